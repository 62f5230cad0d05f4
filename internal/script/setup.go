package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"harness/internal/engine"
	"harness/internal/sqltext"
)

// Setup runs a file of statements on a connection of its own. The file may be a plain dump of one database,
// whose name, owners and grants are passed over. Errors name the file.
func Setup(ctx context.Context, database engine.Database, file string, contents io.Reader) error {
	conn, err := database.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Abort)()
	// A dump may hold bytes that are no text, so only a byte order mark changes how it is read.
	contents = transform.NewReader(contents, unicode.BOMOverride(transform.Nop))
	s := setup{conn: conn, syntax: database.Syntax(), scanner: sqltext.NewScanner(contents, database.Syntax())}
	if err := s.run(); err != nil {
		return fmt.Errorf("%s, %w", file, err)
	}
	// A dump with autocommit off may end without one.
	return conn.Exec("COMMIT")
}

type setup struct {
	conn    engine.Conn
	syntax  engine.Syntax
	scanner *sqltext.Scanner
	// chosen is the line with which the dump chose its database, if it has.
	chosen string
}

func (s *setup) run() error {
	for {
		piece, err := s.scanner.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err = s.perform(piece)
		if _, located := errors.AsType[*sqltext.Error](err); err != nil && !located {
			err = &sqltext.Error{Line: piece.Line, Err: err}
		}
		if err != nil {
			return err
		}
	}
}

var (
	copyPattern  = regexp.MustCompile(`(?i)\bFROM\s+STDIN\b`)
	ownerPattern = regexp.MustCompile(`(?i)\sOWNER\s+TO\s+("[^"]*"|\S+)$`)
	// definerPattern finds the account that a view, a trigger or a routine would run as.
	definerPattern = regexp.MustCompile("DEFINER\\s*=\\s*(`[^`]*`|'[^']*')@(`[^`]*`|'[^']*')")
)

func (s *setup) perform(piece sqltext.Piece) error {
	switch {
	case piece.IsCommand:
		return s.command(piece.Text)
	case piece.Line == 1 && (strings.HasPrefix(piece.Text, "PGDMP") || strings.HasPrefix(piece.Text, "\x1f\x8b")):
		return errors.New("the file is compressed, or one of pg_dump's archives; give plain SQL, as gunzip or pg_restore -f writes it")
	case piece.Begins("USE"):
		return s.choose(piece.Text)
	case concernsOnlyItsOrigin(piece), s.syntax.SchemasAreDatabases && slices.ContainsFunc([]string{"CREATE SCHEMA", "ALTER SCHEMA", "DROP SCHEMA"}, piece.Begins):
		return nil
	case piece.Begins("COPY") && copyPattern.MatchString(piece.Text):
		return s.conn.Copy(piece.Text, s.scanner.Rows())
	case piece.Begins("CREATE"):
		return s.conn.Exec(definerPattern.ReplaceAllLiteralString(piece.Text, "DEFINER=CURRENT_USER"))
	}
	return s.conn.Exec(piece.Text)
}

// concernsOnlyItsOrigin says whether a statement is about the database or the accounts that a dump was made from.
func concernsOnlyItsOrigin(piece sqltext.Piece) bool {
	beginnings := []string{
		"CREATE DATABASE", "CREATE OR REPLACE DATABASE", "CREATE OR REPLACE SCHEMA", "DROP DATABASE", "ALTER DATABASE", "COMMENT ON DATABASE",
		"GRANT", "REVOKE", "ALTER DEFAULT PRIVILEGES", "SET GLOBAL GTID_PURGED",
		// pg_dump sets this from version 17, to no limit, and older servers do not know it.
		"SET TRANSACTION_TIMEOUT 0",
	}
	return slices.ContainsFunc(beginnings, piece.Begins) || piece.Begins("ALTER") && ownerPattern.MatchString(piece.Text)
}

func (s *setup) command(text string) error {
	switch name := strings.Fields(text)[0]; name {
	case `\restrict`, `\unrestrict`:
		return nil
	case `\connect`, `\c`:
		return s.choose(text)
	default:
		return fmt.Errorf("%.40s is not supported in a setup file, which holds plain SQL", name)
	}
}

func (s *setup) choose(line string) error {
	if s.chosen != "" && s.chosen != line {
		return fmt.Errorf("%q chooses a second database, after %q; dump only the one that the scripts use", line, s.chosen)
	}
	s.chosen = line
	return nil
}
