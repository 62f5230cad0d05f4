// Command manuals writes both programs' man pages and shell completions under
// the folder that it is given, laid out as in /usr/share.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"harness/internal/cli"
	"harness/internal/daemon"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manuals FOLDER")
		os.Exit(2)
	}
	if err := errors.Join(write(os.Args[1], cli.Root(), "1"), write(os.Args[1], daemon.Command(), "8")); err != nil {
		fmt.Fprintln(os.Stderr, "manuals:", err)
		os.Exit(1)
	}
}

func write(share string, root *cobra.Command, section string) error {
	man, bash := filepath.Join(share, "man", "man"+section), filepath.Join(share, "bash-completion", "completions")
	zsh, fish := filepath.Join(share, "zsh", "site-functions"), filepath.Join(share, "fish", "vendor_completions.d")
	for _, dir := range []string{man, bash, zsh, fish} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	asMarkdown(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: section, Source: "harness " + root.Version, Manual: "harness"}, man),
		root.GenBashCompletionFileV2(filepath.Join(bash, root.Name()), true),
		root.GenZshCompletionFile(filepath.Join(zsh, "_"+root.Name())),
		root.GenFishCompletionFile(filepath.Join(fish, root.Name()+".fish"), true),
	)
}

var markup = regexp.MustCompile(`[\\*_<>\[\]]`)

// asMarkdown escapes the help, which is plain text, because cobra reads it as Markdown for a man page.
func asMarkdown(cmd *cobra.Command) {
	escape := func(text string) string { return markup.ReplaceAllString(text, `\$0`) }
	if name, rest, found := strings.Cut(cmd.Use, " "); found {
		cmd.Use = name + " " + escape(rest)
	}
	cmd.Long = escape(cmd.Long)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Usage = escape(flag.Usage) })
	for _, child := range cmd.Commands() {
		asMarkdown(child)
	}
}
