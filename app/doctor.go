package app

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"forage/app/settings"
	"forage/core/search"
	"forage/core/wire"
)

// finding is the result of one of the doctor's checks.
type finding struct {
	Name string `json:"name"`
	// Status is ok, or the code of what is wrong.
	Status    string `json:"status"`
	Detail    string `json:"detail"`
	LatencyMs int64  `json:"latency_ms"`
}

func (f finding) ok() bool { return f.Status == "ok" }

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check the settings and, with --engines, which search engines work from here", Args: cobra.NoArgs,
	}
	engines := command.Flags().Bool("engines", false, "Ask each search engine and provider in use one real query. It fails if none works.")
	all := command.Flags().Bool("all", false, "As --engines, and also ask the engines that are not in use.")
	asJSON := command.Flags().Bool("json", false, "Print the findings as one JSON document.")
	return withSettings(command, func(command *cobra.Command, config *settings.Settings, _ []string) (err error) {
		services, err := Open(command.Context(), config, newLogger(config))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, services.Close()) }()
		findings := []finding{{Name: "settings", Status: "ok", Detail: "valid; --engines checks search"}}
		if *engines || *all {
			findings = engineFindings(services.Searcher.Check(command.Context(), *all))
		}
		if err := errors.Join(command.Context().Err(), printFindings(command.OutOrStdout(), findings, *asJSON)); err != nil {
			return err
		}
		if !slices.ContainsFunc(findings, finding.ok) {
			return exit{exitFailed, errors.New("no search engine works from here")}
		}
		return nil
	})
}

func engineFindings(outcomes []search.Outcome) (findings []finding) {
	for _, outcome := range outcomes {
		found := finding{outcome.Engine, "ok", fmt.Sprintf("%d results", outcome.Count), outcome.Latency.Milliseconds()}
		if failure := outcome.Failure; failure != nil {
			found.Status, found.Detail = string(failure.Problem), failure.Message
		}
		findings = append(findings, found)
	}
	return findings
}

func printFindings(to io.Writer, findings []finding, asJSON bool) error {
	if asJSON {
		return wire.Encode(to, map[string]any{"checks": findings})
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CHECK\tSTATUS\tTIME\tDETAIL")
	for _, found := range findings {
		fmt.Fprintf(table, "%s\t%s\t%d ms\t%s\n", found.Name, found.Status, found.LatencyMs, printable(found.Detail))
	}
	return table.Flush()
}
