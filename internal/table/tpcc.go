package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// These read the three forms of `harnessctl tpcc run`. Runs that were appended to one file are repeats.
const tpmC, tpccRun = "tpmC", "harnessctl tpcc run"

var tpccHeadline = regexp.MustCompile(`(?m)^(\d+) tpmC \(TPC-C-like`)

func parseTPCCText(text string) (*Table, error) {
	b, number := newBuilder(), 0
	for line := range strings.Lines(text) {
		number++
		if found := tpccHeadline.FindStringSubmatch(line); found != nil {
			if err := b.add(number, nil, []field{{tpmC, found[1]}}); err != nil {
				return nil, err
			}
		}
	}
	return b.laidOut(tpccRun, tpmC)
}

// fromTPCCRows takes a column that the user added for a parameter. Only the row of New-Order has a throughput.
func fromTPCCRows(t *Table) *Table {
	own := cmp.Or(slices.Index(t.Columns(), "max_ms")+1, len(t.columns))
	t.layout = &layout{params: slices.Concat(t.columns[:1], t.columns[own:]), optional: t.columns[:1], metric: t.columns[2]}
	return t
}

// parseTPCCJSON takes a key that the user added for a parameter.
func parseTPCCJSON(text string) (*Table, error) {
	b := newBuilder()
	own := []string{tpmC, "new_orders", "seconds", "transactions", "rollbacks", "retries", "errors", "busy_ns", "mix"}
	err := eachDocument(text, func(line int, document gjson.Result) error {
		var params, rest []field
		for _, f := range fieldsOf("", document) {
			if key, _, _ := strings.Cut(f.name, "."); slices.Contains(own, key) {
				rest = append(rest, f)
			} else {
				params = append(params, f)
			}
		}
		return b.add(line, params, rest)
	})
	if err != nil {
		return nil, err
	}
	return b.laidOut(tpccRun, tpmC)
}
