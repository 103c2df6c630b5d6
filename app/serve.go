package app

import (
	"errors"

	"github.com/spf13/cobra"

	"forage/app/server"
	"forage/app/settings"
)

func serveCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use: "serve", Short: "Serve the REST API", Args: cobra.NoArgs,
		Long: "Serve the REST API. Each flag is also a variable: --max-in-flight is FORAGE_MAX_IN_FLIGHT.\n" +
			"Secrets, such as FORAGE_API_TOKEN, are variables only; `forage settings` lists them all.",
	}, func(command *cobra.Command, config *settings.Settings, _ []string) (err error) {
		tendMemory(command.Context())
		services, err := Open(command.Context(), config, newLogger(config))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, services.Close()) }()
		api, err := server.New(config, &services.Services)
		if err != nil {
			return exit{exitUsage, err}
		}
		if err := services.startWorkers(command.Context(), config); err != nil {
			return err
		}
		return api.Run(command.Context())
	})
}
