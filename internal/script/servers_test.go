package script_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/loadgen"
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

// start sends a script from so many connections, until the generator is stopped.
func (f fixture) start(text string, connections int) (*loadgen.Generator, error) {
	mix, err := script.Compile([]script.Source{{Name: "a", File: "a.sql", Text: text, Weight: 1}},
		script.Options{Syntax: f.database.Syntax(), Variables: map[string]engine.Value{"word": engine.String(awkward), "empty": engine.String(""), "pause": engine.Int(0)}})
	hosttest.Must(f, err)
	generator, err := mix.Connect(f.Context(), f.database, loadgen.Options{Connections: connections, Seed: 1})
	if err == nil {
		generator.Start()
	}
	return generator, err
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
			CREATE TABLE gate (id INTEGER PRIMARY KEY);
			INSERT INTO gate VALUES (0);
			CREATE TABLE log (id BIGINT PRIMARY KEY, word VARCHAR(50), blank VARCHAR(1) NOT NULL, nothing INTEGER)`))

	f.retriesADeadlock()
	f.stopsInsideATransaction()
	for text, want := range map[string]string{
		"SELECT 1;\n\\if false\nSELECT missing FROM accounts;\n\\endif":                         "a.sql, line 3: ",
		"SELECT 1;\nINSERT INTO accounts VALUES (0, 0);":                                        "a.sql, line 2: ",
		"SELECT id FROM accounts \\gset":                                                        `a.sql, line 1: \gset needs one row, and the query gave 2`,
		"SELECT (SELECT b.id FROM accounts b WHERE b.id <= a.id) FROM accounts a ORDER BY a.id": "a.sql, line 1: ",
	} {
		generator, err := f.start(text, 1)
		if err == nil {
			err = systemtest.StopWhen(f, generator, "a commit", func() bool { return generator.Commits() > 0 })
		}
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if err := f.setUp("SELECT 1;\n\nCREATE TABLE log (id INTEGER);"); !strings.HasPrefix(fmt.Sprint(err), "setup.sql, line 3: ") {
		t.Error(err)
	}
}

// unlockedAccounts waits for no lock, and keeps none.
const unlockedAccounts = "SELECT COUNT(*) FROM (SELECT id FROM accounts FOR UPDATE SKIP LOCKED) unlocked"

// retriesADeadlock has two connections make one transaction each. Each locks its own account, and a gate holds it until the other has too.
// They then need each other's. A retry may deadlock again, so the test waits for both commits.
func (f fixture) retriesADeadlock() {
	db, err := f.database.Open(f.Context())
	hosttest.Must(f, err)
	defer db.Close()
	gate, err := db.BeginTx(f.Context(), nil)
	hosttest.Must(f, err)
	_, err = gate.Exec("SELECT id FROM gate FOR UPDATE")
	hosttest.Must(f, err)
	generator, err := f.start(`\sleep :pause s
		\set pause 600
		BEGIN;
			SELECT balance, NULL AS nothing FROM accounts WHERE id = :client_id FOR UPDATE \gset own_
			SELECT id FROM gate FOR UPDATE;
			\set raised :own_balance + 1
			\set other 1 - :client_id
			UPDATE accounts SET balance = balance + 1 WHERE id = :other;
			UPDATE accounts SET balance = :raised WHERE id = :client_id;
			INSERT INTO log VALUES (:serial, :word, :empty, :own_nothing);
			COMMIT;`, 2)
	hosttest.Must(f, err)
	hosttest.Await(f, "both accounts to be locked", func() bool { return f.ask(unlockedAccounts) == "0" })
	hosttest.Must(f, gate.Rollback())
	hosttest.Must(f, systemtest.StopWhen(f, generator, "both commits", func() bool { return generator.Commits() >= 2 }))

	window, balances := generator.Window(), f.ask("SELECT CONCAT(MIN(balance), ' ', MAX(balance)) FROM accounts")
	if window.Transactions != 2 || window.Retries == 0 || balances != "2.50 2.50" {
		f.Errorf("%+v, with balances of %s", window, balances)
	}
	if logged := f.ask("SELECT CONCAT(COUNT(*) - COUNT(nothing), MAX(word)) FROM log"); logged != "2"+awkward {
		f.Errorf("two transactions logged %s", logged)
	}
}

// stopsInsideATransaction stops each connection in its sleep, while the others wait for its lock.
func (f fixture) stopsInsideATransaction() {
	generator, err := f.start("BEGIN; UPDATE accounts SET balance = 0 WHERE id = 0;\n\\sleep 600 s\nCOMMIT;", 3)
	hosttest.Must(f, err)
	hosttest.Must(f, systemtest.StopWhen(f, generator, "the lock", func() bool { return generator.Stalled() && f.ask(unlockedAccounts) == "1" }))
	if balance := f.ask("SELECT MIN(balance) FROM accounts"); balance != "2.50" {
		f.Errorf("a transaction that was stopped left a balance of %s", balance)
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
