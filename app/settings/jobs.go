package settings

// Jobs is the settings of jobs.
type Jobs struct{}
