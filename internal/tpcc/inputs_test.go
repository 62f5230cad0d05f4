package tpcc

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"harness/internal/populate"
)

func testInputs(seed uint64, warehouses int) *inputs {
	return &inputs{random: newRandom(seed, 0), warehouses: warehouses}
}

// A share counts how often something held.
type share struct{ hits, of float64 }

func (s *share) add(hit bool) {
	if s.of++; hit {
		s.hits++
	}
}

// TestMixMeetsTheSpecification audits the inputs against clauses 5.2.3 and 5.5.1.5.
func TestMixMeetsTheSpecification(t *testing.T) {
	in := testInputs(1, 4)
	var mix [kinds]share
	var rollbacks, remoteLines, remotePayments, paymentsByName, statusByName, firstWarehouse share
	parameters := map[shape][]string{}
	for _, shape := range shapes() {
		parameters[shape] = shape.parameters()
	}
	for range 300_000 {
		r := in.next()
		for kind := range kinds {
			mix[kind].add(r.Kind == kind)
		}
		if len(r.arguments) != len(parameters[r.shape]) {
			t.Fatalf("%+v takes %v, not %v", r.shape, parameters[r.shape], r.arguments)
		}
		home := r.arguments[0]
		firstWarehouse.add(home == 1)
		switch r.Kind {
		case NewOrder:
			rollbacks.add(r.rollsBack)
			if last := r.arguments[len(r.arguments)-3]; (last == unusedItem) != r.rollsBack {
				t.Fatalf("the last item is %d, and rollsBack is %v", last, r.rollsBack)
			}
			for line := range slices.Chunk(r.arguments[3:], 3) {
				remoteLines.add(line[1] != home)
			}
		case Payment:
			remotePayments.add(r.arguments[2] != home)
			paymentsByName.add(r.Lookup == byName)
		case OrderStatus:
			statusByName.add(r.Lookup == byName)
		default:
		}
	}
	for name, c := range map[string]struct {
		share
		low, high float64
	}{
		"New-Order": {mix[NewOrder], 0.45, 0.45}, "Payment": {mix[Payment], 0.43, 0.43}, "Order-Status": {mix[OrderStatus], 0.04, 0.04},
		"Delivery": {mix[Delivery], 0.04, 0.04}, "Stock-Level": {mix[StockLevel], 0.04, 0.04},
		"rollbacks": {rollbacks, 0.009, 0.011}, "remote lines": {remoteLines, 0.0095, 0.0105}, "remote payments": {remotePayments, 0.14, 0.16},
		"payments by name": {paymentsByName, 0.57, 0.63}, "statuses by name": {statusByName, 0.57, 0.63},
		"orders a line": {share{rollbacks.of, remoteLines.of}, 1 / 10.5, 1 / 9.5}, "home warehouse 1": {firstWarehouse, 0.24, 0.26},
	} {
		if got := c.hits / c.of; got < c.low || got > c.high {
			t.Errorf("%s: %.4f is outside %v to %v", name, got, c.low, c.high)
		}
	}
}

// TestSkewIsNURands compares the draws with NURand's exact distribution. A
// uniform draw, or a constant drawn anew each time, is at a distance over 0.3.
func TestSkewIsNURands(t *testing.T) {
	in := testInputs(2, 1)
	someName := func() int {
		for {
			if by, number := in.someCustomer(); by == byName {
				return number
			}
		}
	}
	for name, c := range map[string]struct {
		a, shift, x, y, bucket int
		draw                   func() int
	}{
		"item": {8191, itemShift, 1, items, 64, in.item}, "customer": {1023, customerShift, 1, 3000, 1, in.customer}, "last name": {255, lastNameAtRun, 0, 999, 1, someName},
	} {
		const draws = 500_000
		n := c.y - c.x + 1
		gaps := make([]float64, n/c.bucket+1)
		// Bits below a bucket's width barely move a value between buckets, so one of every 63 values of A stands for the rest.
		step := max(1, c.bucket-1)
		for a := 0; a <= c.a; a += step {
			for b := c.x; b <= c.y; b++ {
				gaps[((a|b)+c.shift)%n/c.bucket] += 1 / float64((c.a/step+1)*n)
			}
		}
		for range draws {
			gaps[(c.draw()-c.x)/c.bucket] -= 1.0 / draws
		}
		distance := 0.0
		for _, gap := range gaps {
			distance += math.Abs(gap) / 2
		}
		if t.Logf("%s: distance %.3f", name, distance); distance > 0.05 {
			t.Errorf("%s: total variation distance %.3f", name, distance)
		}
	}
	if delta := lastNameAtRun - lastNameAtLoad; delta < 65 || delta > 119 || delta == 96 || delta == 112 {
		t.Errorf("the last-name constants are %d apart", delta)
	}
}

func TestThinkTimeHasItsMeanAndCap(t *testing.T) {
	in := testInputs(3, 1)
	var sum, longest time.Duration
	for range 100_000 {
		think := in.thinkTime(NewOrder)
		sum, longest = sum+think, max(longest, think)
	}
	if mean := sum.Seconds() / 100_000; math.Abs(mean-12) > 0.2 || longest > 120*time.Second {
		t.Errorf("mean %.2f s, longest %v", mean, longest)
	}
}

func TestSeedDecidesInputsAndRows(t *testing.T) {
	generate := func(seed uint64) string {
		var text []byte
		for in, n := testInputs(seed, 2), 0; n < 50; n++ {
			text = fmt.Append(text, in.next())
		}
		return string(text) + rowsOf(population{1, seed}, population.districts)
	}
	if first, again, other := generate(1), generate(1), generate(2); first != again || first == other {
		t.Error("the output does not follow the seed")
	}
}

func rowsOf(p population, rows func(population, *populate.Rows)) string {
	var text strings.Builder
	_, _ = populate.Table{Rows: func(out *populate.Rows) { rows(p, out) }}.Write(&text) // A builder takes any write.
	return text.String()
}

func TestPopulationRules(t *testing.T) {
	if name := lastName(371); name != "PRICALLYOUGHT" {
		t.Errorf("371 is %s, and clause 4.3.2.3 spells it PRICALLYOUGHT", name)
	}
	p := population{1, 1}
	if original := strings.Count(rowsOf(p, population.items), "ORIGINAL"); original < 9500 || original > 10_500 {
		t.Errorf("%d items are ORIGINAL", original)
	}
	names, bad := map[string]bool{}, 0
	for row := range strings.Lines(rowsOf(p, population.customers)) {
		fields := strings.Split(strings.TrimSpace(row), "\t")
		if names[fields[1]+fields[5]] = true; fields[13] == "BC" {
			bad++
		}
		if data := fields[20]; len(data) < 300 || len(data) > 500 || !strings.HasSuffix(fields[10], "11111") || len(fields[15]) != 6 || fields[15] > "0.5000" {
			t.Fatal(row)
		}
	}
	if len(names) != 10*1000 || bad < 2800 || bad > 3200 {
		t.Errorf("%d last names over the districts, %d customers with bad credit", len(names), bad)
	}
}

func TestCostlyTransactionsDoNotBunch(t *testing.T) {
	in := testInputs(1, 1)
	for range 200 {
		var dealt [kinds]int
		for range 25 {
			dealt[in.next().Kind]++
		}
		if dealt[OrderStatus] != 1 || dealt[Delivery] != 1 || dealt[StockLevel] != 1 || dealt[NewOrder] < 11 {
			t.Fatalf("a hand holds %v", dealt)
		}
	}
}
