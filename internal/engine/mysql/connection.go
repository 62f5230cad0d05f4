package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/go-sql-driver/mysql"

	"harness/internal/engine"
)

func (d database) Dial(ctx context.Context) (engine.Conn, error) {
	c := &connection{}
	config := d.config.Clone()
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		c.socket, err = engine.Lean(new(net.Dialer).DialContext(ctx, network, address))
		return c.socket, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	if c.session, err = connector.Connect(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

type connection struct {
	session driver.Conn
	socket  net.Conn
}

func (c *connection) Exec(statements string) error {
	_, err := c.session.(driver.ExecerContext).ExecContext(context.Background(), statements, nil)
	return err
}

func (c *connection) Prepare(text string) (engine.Statement, error) {
	prepared, err := c.session.Prepare(text)
	if errorNumber(err) == errNotPreparable {
		return plainStatement{c, text, err}, nil
	} else if err != nil {
		return nil, err
	}
	return &statement{prepared: prepared.(driver.StmtQueryContext)}, nil
}

func (*connection) Copy(string, io.Reader) error {
	return errors.New("this server has no COPY; use a dump of its own kind, or make this one with pg_dump --inserts")
}

func (c *connection) Abort() { c.socket.Close() }
func (c *connection) Close() { c.session.Close() }

// A plainStatement is one that the server will not prepare, such as MySQL's BEGIN.
type plainStatement struct {
	conn    *connection
	text    string
	refusal error
}

func (s plainStatement) Run(arguments []engine.Value, result *engine.Result) error {
	if len(arguments) > 0 || result != nil {
		return s.refusal
	}
	return s.conn.Exec(s.text)
}

type statement struct {
	prepared  driver.StmtQueryContext
	arguments []driver.NamedValue
}

func (s *statement) Run(arguments []engine.Value, result *engine.Result) error {
	s.arguments = s.arguments[:0]
	for i, argument := range arguments {
		s.arguments = append(s.arguments, driver.NamedValue{Ordinal: i + 1, Value: toDriver(argument)})
	}
	rows, err := s.prepared.QueryContext(context.Background(), s.arguments)
	if err != nil {
		return err
	}
	if result != nil {
		err = readRows(rows, result)
	}
	// Closing reads what is left, with any error that comes after some rows.
	return cmp.Or(err, rows.Close())
}

func readRows(rows driver.Rows, result *engine.Result) error {
	*result = engine.Result{Columns: rows.Columns(), First: result.First[:0]}
	fields := make([]driver.Value, len(result.Columns))
	for len(fields) > 0 {
		if err := rows.Next(fields); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if result.Rows++; result.Rows == 1 {
			for _, field := range fields {
				result.First = append(result.First, fromDriver(field))
			}
		}
	}
	return nil
}

func toDriver(v engine.Value) driver.Value {
	switch v.Kind {
	case engine.Boolean, engine.Integer:
		return v.Int
	case engine.Double:
		return v.Float
	case engine.Text:
		return v.Text
	default:
		return nil
	}
}

func fromDriver(field driver.Value) engine.Value {
	switch v := field.(type) {
	case nil:
		return engine.Value{Kind: engine.Null}
	case int64:
		return engine.Int(v)
	case float64:
		return engine.Float(v)
	case []byte:
		return engine.String(string(v))
	default:
		return engine.String(fmt.Sprint(v))
	}
}
