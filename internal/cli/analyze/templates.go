package analyze

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/modeling/template"
	"harness/internal/record"
)

func templatesCommand(daemon Daemon) *cobra.Command {
	cmd := commandGroup("templates", "Keep templates and clues in the store, by name")
	cmd.AddCommand(importTemplatesCommand(daemon), listTemplatesCommand(daemon), &cobra.Command{
		Use: "show NAME", Short: "Print stored templates and clues", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stored, err := daemon.Library().Templates(cmd.Context(), args[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), stored.Text)
			}
			return err
		},
	}, deleteCommand(daemon, "stored templates and clues", Library.DeleteTemplates))
	return cmd
}

// commandGroup is a command that only holds others. Being runnable makes it refuse an unknown one.
func commandGroup(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

func importTemplatesCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE [--name NAME]",
		Short: "Store a file of templates and clues",
		Long: `Store a file of templates and clues, which --templates and experiments can then
name. It replaces any of the same name. Campaigns and saved models keep their own copies.`,
		Example: "  harnessctl templates import examples/tpcc.templates",
		Args:    cobra.ExactArgs(1),
	}
	name := cmd.Flags().String("name", "", "the `NAME` to store it under (default: its one template's or clue's, or else the file's)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, names, err := readTemplateFile(args[0])
		if err != nil {
			return err
		}
		own := names[0]
		if len(names) > 1 {
			own = strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0]))
		}
		stored := record.Templates{Name: cmp.Or(*name, own), Text: text}
		if err := daemon.Library().SaveTemplates(cmd.Context(), stored); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "imported %s: %s\n", stored.Name, strings.Join(names, ", "))
		return nil
	}
	return cmd
}

func listTemplatesCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the stored templates and clues", Args: cobra.NoArgs}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		all, err := daemon.Library().AllTemplates(cmd.Context())
		if err != nil {
			return err
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "name", "templates", "clues")
		for _, stored := range all {
			file, err := template.Parse(stored.Text)
			if err != nil {
				output.Warn(cmd, fmt.Sprintf("%s: %v", stored.Name, err))
			}
			templates, clues := file.Names()
			rows.Add(output.Text(stored.Name), output.Text(strings.Join(templates, " ")), output.Text(strings.Join(clues, " ")))
		}
		return rows.Close()
	}
	return cmd
}

func deleteCommand(daemon Daemon, what string, remove func(Library, context.Context, string) error) *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Delete " + what + " for good", Args: cobra.ExactArgs(1)}
	sure := cmd.Flags().Bool("yes", false, "confirm that there may be no other copy")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*sure {
			return fmt.Errorf("this deletes %s for good; add --yes to go ahead", args[0])
		}
		return remove(daemon.Library(), cmd.Context(), args[0])
	}
	return cmd
}
