package script

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"harness/internal/engine"
	"harness/internal/formula"
	"harness/internal/loadgen"
)

// Connect opens a generator's connections, of which the options give the number, the rate and the seed.
// The first prepares every statement, so that a mistake shows before any is sent.
func (m *Mix) Connect(ctx context.Context, database engine.Database, options loadgen.Options) (*loadgen.Generator, error) {
	for _, p := range m.scripts {
		options.Kinds = append(options.Kinds, loadgen.Kind{Name: p.Name, Counted: true})
	}
	// No run makes a transaction each microsecond, so a later run on the same data starts above this one's.
	serials := new(atomic.Int64)
	serials.Store(time.Now().UnixMicro())
	options.NewClient = func(number int, conn engine.Conn, timer *loadgen.Timer) (loadgen.Client, error) {
		c := m.newClient(number, options.Seed, serials)
		c.database, c.conn, c.timer = database, conn, timer
		if number > 0 {
			return c, nil
		}
		return c, c.prepareAll()
	}
	return loadgen.Connect(ctx, database, options)
}

// A client runs one connection's scripts.
type client struct {
	*Mix
	database engine.Database
	conn     engine.Conn
	timer    *loadgen.Timer
	serials  *atomic.Int64
	// prepared is by a statement's number, and nil until that is first used.
	prepared []engine.Statement

	env    formula.Env
	source *rand.PCG
	// weights is the running sum of the scripts'.
	weights []float64
	// drawn is the current script, which each attempt starts with these variables and random numbers.
	drawn          *program
	startVariables []engine.Value
	startSource    rand.PCG

	arguments []engine.Value
	result    engine.Result
}

func (m *Mix) newClient(number int, seed uint64, serials *atomic.Int64) *client {
	c := &client{Mix: m, serials: serials, prepared: make([]engine.Statement, m.statements), source: loadgen.NewSource(seed, uint64(number))}
	c.env = formula.Env{Variables: make([]engine.Value, len(m.names)), Random: rand.New(c.source)}
	for name, value := range m.given {
		c.set(name, value)
	}
	c.set(clientID, engine.Int(int64(number)))
	c.set(randomSeed, engine.Int(int64(seed)))
	var sum float64
	for _, p := range m.scripts {
		sum += p.Weight
		c.weights = append(c.weights, sum)
	}
	return c
}

// set passes over a variable that no script names.
func (c *client) set(name string, value engine.Value) {
	if slot, named := c.slots[name]; named {
		c.env.Variables[slot] = value
	}
}

func (c *client) prepareAll() error {
	for _, p := range c.scripts {
		for _, s := range p.steps {
			if s.action != runStatement || s.statement.deferred {
				continue
			}
			if _, err := c.prepare(s.statement); err != nil {
				return p.explain(s.line, err)
			}
		}
	}
	return nil
}

func (c *client) prepare(s *statement) (_ engine.Statement, err error) {
	if c.prepared[s.number] == nil {
		c.prepared[s.number], err = c.conn.Prepare(s.text)
	}
	return c.prepared[s.number], err
}

func (c *client) Draw() loadgen.Transaction {
	kind, _ := slices.BinarySearch(c.weights, (1-c.env.Random.Float64())*c.weights[len(c.weights)-1])
	c.set(serial, engine.Int(c.serials.Add(1)))
	c.drawn, c.startVariables, c.startSource = &c.scripts[kind], append(c.startVariables[:0], c.env.Variables...), *c.source
	return loadgen.Transaction{Kind: kind}
}

func (c *client) Attempt() (loadgen.Outcome, error) {
	copy(c.env.Variables, c.startVariables)
	*c.source = c.startSource
	// opened is the line of the BEGIN whose transaction is open, or 0.
	opened := 0
	for next := 0; next < len(c.drawn.steps); next++ {
		s := &c.drawn.steps[next]
		skips, err := c.perform(s)
		switch {
		case err != nil && c.database.Classify(err) == engine.Conflict:
			return loadgen.Conflicted, c.conn.Exec("ROLLBACK")
		case err != nil:
			return 0, c.drawn.explain(s.line, err)
		case skips:
			next = s.target - 1
		case s.action == runStatement && s.statement.bracket == opens:
			opened = s.line
		case s.action == runStatement && s.statement.bracket == closes:
			opened = 0
		}
	}
	if opened > 0 {
		return 0, c.drawn.explain(opened, errors.New("the script ends inside this transaction; add COMMIT"))
	}
	return loadgen.Committed, nil
}

// perform says whether the script goes on from the step's target.
func (c *client) perform(s *step) (skips bool, err error) {
	switch s.action {
	case runStatement:
		return false, c.run(s.statement)
	case setVariable:
		c.env.Variables[s.slot], err = s.formula(&c.env)
		return false, err
	case sleep:
		seconds, err := s.formula.Seconds(&c.env, s.unit)
		if err != nil {
			return false, err
		}
		const longest = 1e6
		return false, c.timer.Sleep(time.Duration(min(seconds, longest) * float64(time.Second)))
	case skipUnless:
		holds, err := s.formula.Holds(&c.env)
		return !holds, err
	default:
		return true, nil
	}
}

func (c *client) run(s *statement) error {
	prepared, err := c.prepare(s)
	if err != nil {
		return err
	}
	c.arguments = c.arguments[:0]
	for _, slot := range s.arguments {
		if c.env.Variables[slot].Kind == engine.Unset {
			return formula.Unset(c.names[slot])
		}
		c.arguments = append(c.arguments, c.env.Variables[slot])
	}
	if !s.keeps {
		return prepared.Run(c.arguments, nil)
	}
	if err := prepared.Run(c.arguments, &c.result); err != nil {
		return err
	}
	if c.result.Rows != 1 {
		return fmt.Errorf(`\gset needs one row, and the query gave %d; add LIMIT 1, or use an aggregate such as MAX`, c.result.Rows)
	}
	for i, column := range c.result.Columns {
		c.set(s.prefix+column, c.result.First[i])
	}
	return nil
}
