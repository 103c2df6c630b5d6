package settings

// Models is the settings of models.
type Models struct{}
