package app

import (
	"context"

	"github.com/spf13/cobra"

	"forage/app/settings"
)

func (s *Services) openJobs(context.Context, *settings.Settings) error { return nil }

func (s *Services) startWorkers(context.Context, *settings.Settings) error { return nil }

func jobCommands() []*cobra.Command { return nil }
