package settings

import "time"

// Jobs is the settings of jobs.
type Jobs struct {
	Workers         int           `name:"workers" default:"32" zero:"ok" max:"10000" doc:"How many pages of jobs this process reads at once; 0 makes an API-only node"`
	HostConcurrency int           `name:"host-concurrency" default:"8" doc:"How many pages all jobs and workers together read from one host at once"`
	JobRetention    time.Duration `name:"job-retention" default:"24h" doc:"How long a job and its results are kept after it ends"`
	JobStoreSize    Size          `name:"job-store-size" default:"4GB" doc:"The budget for the compressed results of jobs, on disk or in Redis"`
	WebhookSecret   string        `name:"webhook-secret" secret:"true" doc:"The key that webhooks are signed with"`
}
