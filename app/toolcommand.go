package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"forage/app/settings"
	"forage/core/scrape"
	"forage/core/tools"
	"forage/core/wire"
)

// toolCommand derives a command from a tool: a flag for each field of its input.
func toolCommand(tool *tools.Tool) *cobra.Command {
	argument, _, _ := strings.Cut(strings.ToUpper(tool.Command.Argument), "_")
	command := &cobra.Command{
		Use: tool.Name + " " + argument, Short: tool.Description, Example: tool.Command.Example, Args: cobra.MaximumNArgs(1),
		Long: tool.Description + "\n\nSettings such as --data-dir and --offline apply too; `forage settings` lists them.",
	}
	if tool.Command.Arguments != "" {
		command.Use, command.Args = command.Use+"...", cobra.ArbitraryArgs
	}
	asJSON := command.Flags().Bool("json", false, "Print the whole result as one JSON document.")
	addInputFlags(command.Flags(), tool)
	return withSettings(command, func(command *cobra.Command, config *settings.Settings, args []string) error {
		output, err := callTool(command, config, tool, args)
		switch {
		case err != nil && *asJSON:
			return errors.Join(exit{exitCode(err), err}, wire.Encode(command.OutOrStdout(), wire.FailureOf(err)))
		case err != nil:
			return err
		}
		return printOutput(command.OutOrStdout(), command.ErrOrStderr(), output, *asJSON)
	})
}

func callTool(command *cobra.Command, config *settings.Settings, tool *tools.Tool, args []string) (_ tools.Output, err error) {
	fields, err := inputFields(command.Flags(), tool, command.InOrStdin())
	if err != nil {
		return nil, err
	}
	switch {
	case len(args) == 1:
		fields[tool.Command.Argument] = args[0]
	case len(args) > 1:
		fields[tool.Command.Arguments] = args
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	// A one-shot command reports through its result.
	if config.LogLevel == slog.LevelInfo {
		config.LogLevel = slog.LevelWarn
	}
	services, err := Open(command.Context(), config, newLogger(config))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, services.Close()) }()
	// The tool that made the flags knew no settings.
	configured := tools.All(config.Limits())
	tool = configured[slices.IndexFunc(configured, func(other *tools.Tool) bool { return other.Name == tool.Name })]
	return tool.Call(scrape.WithCaller(command.Context(), scrape.Caller{Local: true}), &services.Services, body)
}

func printOutput(stdout, stderr io.Writer, output tools.Output, asJSON bool) (err error) {
	text, notes, failed := output.Readable()
	if asJSON {
		err = wire.Encode(stdout, output)
	} else {
		if isTerminal(stdout) {
			text = printable(text)
		}
		if text != "" {
			_, err = fmt.Fprintln(stdout, strings.TrimSuffix(text, "\n"))
		}
		for _, note := range notes {
			fmt.Fprintln(stderr, "forage:", printable(note))
		}
	}
	if err == nil && failed {
		return exit{code: exitFailed}
	}
	return err
}

func isTerminal(writer io.Writer) bool {
	file, ok := writer.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// printable drops the control characters with which a page could give commands to a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
