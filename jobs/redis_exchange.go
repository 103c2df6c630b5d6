package jobs

import (
	"context"
	"strconv"
	"time"
)

// Exchange implements Store.
func (r *Redis) Exchange(ctx context.Context, offer Offer) (Grant, error) {
	c := &call{}
	reports := make([]map[string]any, len(offer.Reports))
	for i, report := range offer.Reports {
		reports[i] = c.report(report)
	}
	renew := make([][2]string, len(offer.Renew))
	for i, id := range offer.Renew {
		renew[i] = [2]string{id.Job, hexKey(id.Key)}
	}
	c.Fields = map[string]any{
		"worker": offer.Worker, "busy": offer.Busy, "free": offer.Free, "reports": reports, "renew": renew, "known": append([]string{}, offer.Known...),
	}
	reply, err := r.run(ctx, "exchange", c)
	if err != nil {
		return Grant{}, err
	}
	parts := reply.([]any)
	grant := Grant{Wait: time.Duration(parts[3].(int64)) * time.Millisecond}
	for _, part := range parts[0].([]any) {
		fields := part.([]any)
		key, _ := strconv.ParseUint(fields[1].(string), 16, 64)
		grant.Claims = append(grant.Claims, Claim{
			TaskID: TaskID{fields[0].(string), key}, Payload: []byte(fields[2].(string)), Repeat: fields[3] == "1",
			Pace: time.Duration(fields[4].(int64)) * time.Millisecond, Lapses: int(fields[5].(int64)),
		})
	}
	for _, place := range parts[1].([]any) {
		grant.Lost = append(grant.Lost, offer.Renew[place.(int64)-1])
	}
	for _, id := range parts[2].([]any) {
		grant.Ended = append(grant.Ended, id.(string))
	}
	return grant, nil
}

func (c *call) report(report Report) map[string]any {
	records := make([]map[string]any, len(report.Records))
	for i, record := range report.Records {
		marks := make([]string, len(record.Unique))
		for j, mark := range record.Unique {
			marks[j] = hexKey(mark)
		}
		records[i] = map[string]any{"outcome": record.Outcome, "data": c.blob(record.Data), "marks": marks, "duplicate": c.blob(record.Duplicate)}
	}
	return map[string]any{
		"job": report.Job, "key": hexKey(report.Key), "records": records, "tasks": c.tasks(report.Tasks), "notes": orNone(report.Notes),
		"again": c.blob(report.Again), "after": report.After.Milliseconds(), "rest": report.Rest.Milliseconds(), "pace": report.Pace.Milliseconds(),
	}
}

// orNone keeps a nil map from becoming a null.
func orNone(notes map[string]string) map[string]string {
	if notes == nil {
		return map[string]string{}
	}
	return notes
}
