package script_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/loadgen"
	"harness/internal/record"
	"harness/internal/script"
	"harness/internal/testbed"
)

type fixture struct {
	testing.TB
	database engine.Database
}

func (f fixture) setUp(text string) error {
	return script.Setup(f.Context(), f.database, "setup.sql", strings.NewReader(text))
}

func (f fixture) ask(query string) (answer string) {
	f.Helper()
	db, err := f.database.Open(f.Context())
	hosttest.Must(f, err)
	defer db.Close()
	hosttest.Must(f, db.QueryRowContext(f.Context(), query).Scan(&answer))
	return answer
}

const awkward = `'); DROP TABLE log; -- \ "ü`

func (f fixture) run(text string, connections int) (record.Window, error) {
	mix, err := script.Compile([]script.Source{{Name: "a", File: "a.sql", Text: text, Weight: 1}},
		script.Options{Syntax: f.database.Syntax(), Variables: map[string]engine.Value{"word": engine.String(awkward), "empty": engine.String(""), "pause": engine.Int(0)}})
	hosttest.Must(f, err)
	generator, err := mix.Connect(f.Context(), f.database, loadgen.Options{Connections: connections, Seed: 1})
	if err != nil {
		return record.Window{}, err
	}
	// PostgreSQL takes a second to find a deadlock.
	return generator.Run(f.Context(), 0, 1500*time.Millisecond)
}

func TestOnRealServers(t *testing.T) {
	t.Parallel()
	systemtest.OnEachServer(t, func(t *testing.T, program string) {
		system := systemtest.Empty(t, program)
		for name, test := range map[string]func(*testing.T, testbed.System){"scripts": testScripts, "TPC-W": testTPCW, "RUBiS": testRUBiS} {
			t.Run(name, func(t *testing.T) { test(t, system) })
		}
	})
}

func testScripts(t *testing.T, system testbed.System) {
	f := fixture{t, system.Server().Database()}
	hosttest.Must(t, f.setUp(`CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance NUMERIC(9, 2));
			INSERT INTO accounts VALUES (0, 0.5), (1, 0.5);
			CREATE TABLE log (id BIGINT PRIMARY KEY, word VARCHAR(50), blank VARCHAR(1) NOT NULL, nothing INTEGER)`))

	// Each of the two connections makes one transaction. They lock the accounts in opposite orders, so they deadlock.
	window, err := f.run(`\sleep :pause s
		\set pause 60
		BEGIN;
			SELECT balance, NULL AS nothing FROM accounts WHERE id = :client_id FOR UPDATE \gset own_
			\sleep 20 ms
			\set raised :own_balance + 1
			\set other 1 - :client_id
			UPDATE accounts SET balance = balance + 1 WHERE id = :other;
			UPDATE accounts SET balance = :raised WHERE id = :client_id;
			INSERT INTO log VALUES (:serial, :word, :empty, :own_nothing);
			COMMIT;`, 2)
	hosttest.Must(t, err)
	want := fmt.Sprint(window.Transactions, ".50")
	if window.Transactions != 2 || window.Retries == 0 || f.ask("SELECT MIN(balance) FROM accounts") != want || f.ask("SELECT MAX(balance) FROM accounts") != want {
		t.Errorf("%+v, with a balance of %s", window, f.ask("SELECT MIN(balance) FROM accounts"))
	}
	if logged := f.ask("SELECT CONCAT(COUNT(*) - COUNT(nothing), MAX(word)) FROM log"); logged != fmt.Sprint(window.Transactions, awkward) {
		t.Errorf("%d transactions logged %s", window.Transactions, logged)
	}

	// Each is stopped in its sleep, while another waits for its lock.
	if _, err := f.run("BEGIN; UPDATE accounts SET balance = 0 WHERE id = 0;\n\\sleep 60 s\nCOMMIT;", 3); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		"SELECT 1;\n\\if false\nSELECT missing FROM accounts;\n\\endif":                         "a.sql, line 3: ",
		"SELECT 1;\nINSERT INTO accounts VALUES (0, 0);":                                        "a.sql, line 2: ",
		"SELECT id FROM accounts \\gset":                                                        `a.sql, line 1: \gset needs one row, and the query gave 2`,
		"SELECT (SELECT b.id FROM accounts b WHERE b.id <= a.id) FROM accounts a ORDER BY a.id": "a.sql, line 1: ",
	} {
		if _, err := f.run(text, 1); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if err := f.setUp("SELECT 1;\n\nCREATE TABLE log (id INTEGER);"); !strings.HasPrefix(fmt.Sprint(err), "setup.sql, line 3: ") {
		t.Error(err)
	}
}

// reloads dumps a database with the server's own tool, empties it, and sets it up from the dump.
func (f fixture) reloads(dump *exec.Cmd, empty, query string) {
	before := f.ask(query)
	dump.Stderr = f.Output()
	text, err := dump.Output()
	hosttest.Must(f, err)
	for _, saved := range [][]byte{text, append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)} {
		hosttest.Must(f, f.setUp(empty))
		hosttest.Must(f, f.setUp(strings.NewReplacer("tpcc", "elsewhere", "`root`@", "`gone`@", "OWNER TO ", "OWNER TO gone_").Replace(string(saved))))
		hosttest.Must(f, f.database.Analyze(f.Context()))
		if after := f.ask(query); after != before {
			f.Errorf("%q became %q", before, after)
		}
	}
}

func TestMariaDBsOwnDumpLoads(t *testing.T) {
	t.Parallel()
	f := fixture{t, systemtest.Empty(t, hosttest.Program(t, "mariadbd")).Server().Database()}
	hosttest.Must(t, f.setUp(`CREATE TABLE notes (id INTEGER PRIMARY KEY, note TEXT, raw BLOB);
		INSERT INTO notes VALUES (1, 'it''s; a \\ -- /* note\n', 0xff00fe27);
		CREATE VIEW all_notes AS SELECT * FROM notes;
		DELIMITER //
		CREATE TRIGGER stamp BEFORE UPDATE ON notes FOR EACH ROW BEGIN SET NEW.note = ';'; END//
		CREATE FUNCTION one() RETURNS INTEGER DETERMINISTIC BEGIN RETURN 1; END//`))
	socket := filepath.Join(f.ask("SELECT @@datadir"), f.ask("SELECT @@socket"))
	f.reloads(exec.Command(hosttest.Program(t, "mariadb-dump"), "--no-defaults", "-uroot", "-S", socket, "--routines", "--databases", engine.DatabaseName),
		"DROP VIEW all_notes; DROP TABLE notes; DROP FUNCTION one", "SELECT CONCAT(note, HEX(raw), one()) FROM all_notes")

	hosttest.Must(t, f.setUp("CREATE TABLE old (id INTEGER) ENGINE=MyISAM"))
	if err := f.database.Analyze(t.Context()); !strings.Contains(fmt.Sprint(err), "table old uses MyISAM") {
		t.Error(err)
	}
	if err := f.setUp("USE a;\nUSE b;"); !strings.Contains(fmt.Sprint(err), "line 2: \"USE b\" chooses a second database") {
		t.Error(err)
	}
}

func TestPostgreSQLsOwnDumpLoads(t *testing.T) {
	t.Parallel()
	program := hosttest.NewestPostgres(t)
	f := fixture{t, systemtest.Empty(t, program).Server().Database()}
	hosttest.Must(t, f.setUp(`CREATE TABLE notes (id SERIAL PRIMARY KEY, note TEXT, raw BYTEA);
		INSERT INTO notes VALUES (1, E'it''s; a \\ -- /* note\n\\.\n', '\xff00fe27');
		CREATE FUNCTION one() RETURNS INTEGER BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END;
		CREATE FUNCTION two() RETURNS INTEGER LANGUAGE plpgsql AS $$ BEGIN RETURN 2; END; $$;`))
	dump := exec.Command(filepath.Join(filepath.Dir(program), "pg_dump"), "--create",
		"-h", f.ask("SHOW data_directory"), "-p", f.ask("SHOW port"), "-U", f.ask("SELECT current_user"), engine.DatabaseName)
	f.reloads(dump, "DROP TABLE notes; DROP FUNCTION one; DROP FUNCTION two", "SELECT CONCAT(note, raw, one(), two()) FROM notes")
}
