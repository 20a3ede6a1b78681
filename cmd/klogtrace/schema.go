package main

import (
	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
)

func newSchemaCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of report --format json",
		Args: func(command *cobra.Command, args []string) error {
			if err := cobra.NoArgs(command, args); err != nil {
				return usageError{err}
			}
			return nil
		},
		RunE: func(*cobra.Command, []string) error {
			schema, err := report.Schema()
			if err != nil {
				return err
			}
			return writeJSON(c, schema)
		},
	}
}
