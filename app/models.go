package app

import (
	"context"
	"io"

	"forage/app/settings"
	"forage/core/models"
)

func (s *Services) openModels(context.Context, *settings.Settings) error {
	s.Models = &models.Set{}
	return nil
}

func warmModels(context.Context, *settings.Settings, io.Writer) error { return nil }
