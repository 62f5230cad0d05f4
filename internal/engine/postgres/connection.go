package postgres

import (
	"cmp"
	"context"
	"io"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"harness/internal/engine"
)

func (d database) Dial(ctx context.Context) (engine.Conn, error) {
	config := d.config.Config.Copy()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		return engine.Lean(d.config.DialFunc(ctx, network, address))
	}
	session, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, oneAttempt(err)
	}
	return &connection{session: session, socket: session.Conn()}, nil
}

type connection struct {
	session  *pgconn.PgConn
	socket   net.Conn
	prepared int
}

func (c *connection) Exec(statements string) error {
	return c.session.Exec(context.Background(), statements).Close()
}

func (c *connection) Prepare(text string) (engine.Statement, error) {
	c.prepared++
	description, err := c.session.Prepare(context.Background(), "s"+strconv.Itoa(c.prepared), text, nil)
	if err != nil {
		return nil, err
	}
	s := &statement{session: c.session, description: description}
	for _, field := range description.Fields {
		s.columns = append(s.columns, field.Name)
	}
	return s, nil
}

func (c *connection) Copy(statement string, rows io.Reader) error {
	_, err := c.session.CopyFrom(context.Background(), rows, statement)
	return err
}

func (c *connection) Abort() { c.socket.Close() }
func (c *connection) Close() { c.session.Close(context.Background()) }

// A statement sends and receives texts, and leaves their types to the server, as pgbench does.
type statement struct {
	session     *pgconn.PgConn
	description *pgconn.StatementDescription
	columns     []string
	texts       []byte
	arguments   [][]byte
}

func (s *statement) Run(arguments []engine.Value, result *engine.Result) error {
	// An empty text must not be nil, which is NULL.
	s.texts, s.arguments = append(s.texts[:0], 0), s.arguments[:0]
	for _, argument := range arguments {
		var text []byte
		if start := len(s.texts); argument.Kind != engine.Null {
			s.texts = argument.Append(s.texts)
			text = s.texts[start:]
		}
		s.arguments = append(s.arguments, text)
	}
	// The session's own calls set a timer round each write, which a single statement has no need of.
	wire := s.session.Frontend()
	wire.SendBind(&pgproto3.Bind{PreparedStatement: s.description.Name, Parameters: s.arguments})
	wire.SendExecute(&pgproto3.Execute{})
	wire.SendSync(&pgproto3.Sync{})
	if err := wire.Flush(); err != nil {
		return err
	}
	if result != nil {
		*result = engine.Result{Columns: s.columns, First: result.First[:0]}
	}
	return s.receive(wire, result)
}

func (s *statement) receive(wire *pgproto3.Frontend, result *engine.Result) (refusal error) {
	for {
		message, err := wire.Receive()
		if err != nil {
			return cmp.Or(refusal, err)
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			refusal = pgconn.ErrorResponseToPgError(message)
		case *pgproto3.ReadyForQuery:
			return refusal
		case *pgproto3.DataRow:
			if result == nil {
				continue
			}
			if result.Rows++; result.Rows == 1 {
				for i, field := range message.Values {
					result.First = append(result.First, s.value(i, field))
				}
			}
		}
	}
}

func (s *statement) value(column int, field []byte) engine.Value {
	switch {
	case field == nil:
		return engine.Value{Kind: engine.Null}
	case s.description.Fields[column].DataTypeOID == pgtype.BoolOID:
		return engine.Bool(string(field) == "t")
	}
	return engine.String(string(field))
}
