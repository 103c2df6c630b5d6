package app

import (
	"context"
	"io"

	"forage/app/settings"
)

func warmModels(context.Context, *settings.Settings, io.Writer) error { return nil }
