// Package fleet spreads a campaign's trials over a pool of workers. NATS
// JetStream queues, leases and redelivers them; what to measure, and which
// result to keep, is the coordinator's campaign's to say.
//
// A pool has one order at a time, in a key-value bucket. Its trials and their
// outcomes are two work queues, its input files are a stream, and each worker
// announces its presence on a plain subject.
package fleet

import (
	"time"

	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/trial"
)

// protocol changes whenever a worker of one release would misread, or measure otherwise than, another's orders.
const protocol = 2

// The names on the broker.
const (
	trialsStream   = "HARNESS_TRIALS"
	outcomesStream = "HARNESS_OUTCOMES"
	inputsStream   = "HARNESS_INPUTS"
	ordersBucket   = "harness-orders"
)

// A topic is a kind of message. It starts the message's subject, and its signature covers it.
type topic string

const (
	orders    topic = "harness.orders"
	trials    topic = "harness.trials"
	outcomes  topic = "harness.outcomes"
	inputs    topic = "harness.inputs"
	presences topic = "harness.workers"
)

func (t topic) of(pool string) string { return string(t) + "." + pool }

const (
	// heartbeat is the time between a worker's announcements.
	heartbeat = time.Second
	// maxDeliveries is how many workers may take a trial and not return it.
	maxDeliveries = 3
)

// Order asks a pool to get ready for a campaign's trials.
type Order struct {
	// ID is the same each time that one campaign starts, and differs from any other's.
	ID       string `json:"id"`
	Campaign string `json:"campaign"`
	Pool     string `json:"pool"`
	// Source, Templates and Inputs are as in the submission.
	Source    string            `json:"source"`
	Templates map[string]string `json:"templates,omitempty"`
	Inputs    []record.Input    `json:"inputs,omitempty"`
	// Defaults are the campaign's, whatever the worker's own are.
	Defaults record.Defaults `json:"defaults"`
	// Kind is the kind of host that may take trials. It is empty until the pool's workers have been heard.
	Kind  string `json:"kind,omitempty"`
	Mixed bool   `json:"mixed,omitempty"`
	// Programs is what each host must have, unless the pool is mixed.
	Programs record.Digests `json:"programs,omitempty"`
	// Dismissed names the workers that must take no part.
	Dismissed []string `json:"dismissed,omitempty"`
}

func (o Order) subject(t topic) string { return t.of(o.Pool) + "." + o.ID }
func (o Order) consumer() string       { return o.Pool + "-" + o.ID }
func (o Order) admits(kind string) bool {
	return o.Kind != "" && (o.Mixed || kind == o.Kind)
}

// An assignment is a trial on its way to a worker.
type assignment struct {
	record.Trial
	Order string `json:"order"`
}

// An outcome is a trial's result on its way back. It begins like the assignment.
type outcome struct {
	assignment
	Result trial.Result `json:"result"`
	// Kind and Machine are as in the worker's presence.
	Kind    string `json:"kind"`
	Machine string `json:"machine"`
}

// State is what a worker is doing.
type State string

// A worker is refused when it cannot, or may not, take the trials of its pool's order.
const (
	Idle    State = "idle"
	Busy    State = "busy"
	Lost    State = "lost"
	Refused State = "refused"
)

// Presence is what a worker says of itself. Every protocol keeps its first five fields.
type Presence struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Pool    string `json:"pool"`
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`

	Hardware string `json:"hardware"`
	// Machine is the same for all that run on one kernel.
	Machine string `json:"machine"`
	// Runs counts the trials made since the worker started.
	Runs int `json:"runs"`
	// Order and Campaign are set until the host is clean of them.
	Order    string `json:"order,omitempty"`
	Campaign string `json:"campaign,omitempty"`
	// Kind is set once the worker is prepared. Environment comes with it while the order has no kind.
	Kind        string              `json:"kind,omitempty"`
	Environment *record.Environment `json:"environment,omitempty"`
	// Activity, Config and Started describe a busy worker. It has no configuration while it prepares.
	Activity trial.Activity `json:"activity"`
	Config   dataset.Config `json:"config,omitempty"`
	Started  time.Time      `json:"started"`

	// The coordinator fills in the rest.
	Version string    `json:"-"`
	Seen    time.Time `json:"-"`
}
