package app

import (
	"context"

	"github.com/spf13/cobra"

	"forage/app/settings"
)

func (s *Services) openSearch(context.Context, *settings.Settings) error { return nil }

func searchCommands() []*cobra.Command { return nil }
