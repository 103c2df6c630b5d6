package view

import (
	json "github.com/goccy/go-json"
)

// Object is a JSON object that keeps the order of its keys. Objects of one kind share their Keys.
type Object struct {
	Keys   []string
	Values []any
}

// Set adds a key.
func (o *Object) Set(key string, value any) {
	o.Keys, o.Values = append(o.Keys, key), append(o.Values, value)
}

// SetText adds a key unless its text is empty.
func (o *Object) SetText(key, text string) {
	if text != "" {
		o.Set(key, text)
	}
}

// MarshalJSON writes the keys in order.
func (o Object) MarshalJSON() ([]byte, error) {
	return AppendJSON(nil, o)
}

// AppendJSON encodes nested objects and lists in one pass. A list is never null.
func AppendJSON(out []byte, value any) ([]byte, error) {
	switch value := value.(type) {
	case Object:
		return appendMembers(out, "{}", value.Keys, value.Values)
	case []any:
		return appendMembers(out, "[]", nil, value)
	}
	encoded, err := json.MarshalWithOption(value, json.DisableHTMLEscape())
	return append(out, encoded...), err
}

func appendMembers(out []byte, brackets string, keys []string, values []any) (_ []byte, err error) {
	out = append(out, brackets[0])
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		if keys != nil {
			if out, err = AppendJSON(out, keys[i]); err != nil {
				return nil, err
			}
			out = append(out, ':')
		}
		if out, err = AppendJSON(out, value); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

// List is items as a list that can be cut to a budget.
func List[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}
