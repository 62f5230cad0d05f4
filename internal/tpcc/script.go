package tpcc

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Protocol is how a transaction reaches the server. Either way it takes one round trip.
type Protocol string

const (
	// Procedures calls stored procedures, which the server parses once a connection.
	Procedures Protocol = "procedures"
	// Batches sends the statements themselves, and needs no right to create routines.
	Batches Protocol = "batches"
)

// ParseProtocol reads a protocol's name.
func ParseProtocol(name string) (Protocol, error) {
	if p := Protocol(name); p == Procedures || p == Batches {
		return p, nil
	}
	return "", fmt.Errorf("%q is not a protocol; use %s or %s", name, Procedures, Batches)
}

// A script is one transaction as straight-line SQL, so that the same text
// serves both protocols. It reads whole numbers from its :parameters and keeps
// what it finds in @variables.
type script struct {
	// procedure ends in a checksum, so that two versions never share a name.
	procedure  string
	parameters []string
	body       string
	// The body is pieces[0], the argument at slots[0], pieces[1], and so on.
	pieces []string
	slots  []int
}

var parameterPattern = regexp.MustCompile(`:([a-z]\w*)`)

func newScript(name string, parameters []string, statements ...string) *script {
	body := "START TRANSACTION;" + strings.Join(statements, ";") + ";COMMIT"
	// The server sends each result as soon as it has it. Keeping the terminal's
	// output for the end wakes the driver once, not twice.
	if strings.Contains(body, "INTO @screen") {
		body += ";SELECT @screen"
	}
	body = strings.Join(strings.Fields(body), " ")
	s := &script{
		procedure:  fmt.Sprintf("harness_%s_%08x", name, crc32.ChecksumIEEE([]byte(body))),
		parameters: parameters,
		body:       body,
		pieces:     parameterPattern.Split(body, -1),
	}
	for _, match := range parameterPattern.FindAllStringSubmatch(body, -1) {
		s.slots = append(s.slots, slices.Index(parameters, match[1]))
	}
	return s
}

// render appends the text that runs the script.
func (s *script) render(text []byte, protocol Protocol, arguments []int) []byte {
	if protocol == Batches {
		for i, slot := range s.slots {
			text = strconv.AppendInt(append(text, s.pieces[i]...), int64(arguments[slot]), 10)
		}
		return append(text, s.pieces[len(s.slots)]...)
	}
	text = append(append(append(text, "CALL "...), s.procedure...), '(')
	for _, argument := range arguments {
		text = append(strconv.AppendInt(text, int64(argument), 10), ',')
	}
	text[len(text)-1] = ')'
	return text
}

// scripts is every shape that a transaction can take.
type scripts struct {
	newOrder             map[int]*script // By number of lines.
	payment, orderStatus map[lookup]*script
	delivery, stockLevel *script
	all                  []*script
}

func newScripts() *scripts {
	s := &scripts{
		newOrder: map[int]*script{}, payment: map[lookup]*script{}, orderStatus: map[lookup]*script{},
		delivery: deliveryScript(), stockLevel: stockLevelScript(),
	}
	s.all = []*script{s.delivery, s.stockLevel}
	for lines := fewestLines; lines <= mostLines; lines++ {
		s.newOrder[lines] = newOrderScript(lines)
		s.all = append(s.all, s.newOrder[lines])
	}
	for _, by := range []lookup{byNumber, byName} {
		s.payment[by], s.orderStatus[by] = paymentScript(by), orderStatusScript(by)
		s.all = append(s.all, s.payment[by], s.orderStatus[by])
	}
	return s
}

// install creates the procedures that the database lacks.
func (s *scripts) install(ctx context.Context, db *sql.DB) error {
	installed, err := QueryPairs(ctx, db, "SELECT routine_name, routine_type FROM information_schema.routines WHERE routine_schema = DATABASE()")
	if err != nil {
		return err
	}
	for _, script := range s.all {
		if installed[script.procedure] != "" {
			continue
		}
		// A procedure keeps the SQL mode under which it was created.
		_, err := db.ExecContext(ctx, fmt.Sprintf("%s; CREATE PROCEDURE %s(p_%s INT) SQL SECURITY INVOKER BEGIN %s; END",
			strictMode, script.procedure, strings.Join(script.parameters, " INT, p_"), parameterPattern.ReplaceAllString(script.body, "p_$1")))
		if err != nil && !isServerError(err, errProcedureExists) {
			return fmt.Errorf("cannot create stored procedures: %w; grant CREATE ROUTINE, or use the %s protocol", err, Batches)
		}
	}
	return nil
}

// strictMode makes a missing value an error, on which New-Order's rollback relies.
const strictMode = "SET sql_mode = 'STRICT_ALL_TABLES'"

// each writes a pattern once for each number from 1 to n, with the number in place of #.
func each(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i+1))
	}
	return strings.Join(parts, separator)
}
