package tpcc

import (
	"slices"
	"time"
)

// Kind is one of the five transactions.
type Kind int

// The five transactions.
const (
	NewOrder Kind = iota
	Payment
	OrderStatus
	Delivery
	StockLevel
	kinds
)

// profiles holds each transaction's share of a deck of 100 (clause 5.2.3), and
// its keying time and mean think time (clause 5.2.5.7).
var profiles = [kinds]struct {
	name          string
	cards         int
	keying, think time.Duration
	// parameters names what draw returns, apart from an order's lines.
	parameters string
	draw       func(in *inputs, home int) request
}{
	NewOrder:    {"new_order", 45, 18 * time.Second, 12 * time.Second, "w d c", (*inputs).newOrder},
	Payment:     {"payment", 43, 3 * time.Second, 12 * time.Second, "w d cw cd c cents", (*inputs).payment},
	OrderStatus: {"order_status", 4, 2 * time.Second, 10 * time.Second, "cw cd c", (*inputs).orderStatus},
	Delivery:    {"delivery", 4, 2 * time.Second, 5 * time.Second, "w carrier", (*inputs).delivery},
	StockLevel:  {"stock_level", 4, 2 * time.Second, 5 * time.Second, "w d threshold", (*inputs).stockLevel},
}

func (k Kind) String() string { return profiles[k].name }

// inputs is one connection's seeded sequence of requests.
type inputs struct {
	random
	warehouses int
	deck       []Kind
	arguments  [3 + 3*mostLines]int
}

// hands is how many like parts a deck is dealt in. Each holds one of every costly transaction.
const hands = 4

// newDeck shuffles each hand apart. The costly transactions then cannot bunch,
// which would add to a short window's noise and change no long run's mean.
func (in *inputs) newDeck() []Kind {
	var dealt [hands][]Kind
	card := 0
	for kind, profile := range profiles {
		for range profile.cards {
			dealt[card%hands] = append(dealt[card%hands], Kind(kind))
			card++
		}
	}
	for _, hand := range dealt {
		in.Shuffle(len(hand), func(i, j int) { hand[i], hand[j] = hand[j], hand[i] })
	}
	return slices.Concat(dealt[:]...)
}

// next deals from a shuffled deck, which holds the mix steady even in a short
// run. The home warehouse is drawn anew each time, so that a few connections
// still reach the whole database.
func (in *inputs) next() request {
	if len(in.deck) == 0 {
		in.deck = in.newDeck()
	}
	kind := in.deck[0]
	in.deck = in.deck[1:]
	return profiles[kind].draw(in, in.Between(1, in.warehouses))
}

// thinkTime is exponential, cut off at ten times its mean (clause 5.2.5.4).
func (in *inputs) thinkTime(kind Kind) time.Duration {
	return time.Duration(min(in.ExpFloat64(), 10) * float64(profiles[kind].think))
}
