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

// fromTPCCRows keeps the row of New-Order, which is the one with a throughput. A column that the user added is a parameter.
func fromTPCCRows(file *Table) (*Table, error) {
	b, own := newBuilder(), slices.Index(file.Columns(), "max_ms")+1
	for row, line := range file.lines {
		var fields []field
		for _, c := range file.columns {
			fields = append(fields, field{c.name, c.cell(row)})
		}
		if own := cmp.Or(own, len(fields)); fields[2].cell != "" {
			if err := b.add(line, fields[own:], fields[1:own]); err != nil {
				return nil, err
			}
		}
	}
	b.table.separator = file.separator
	return b.laidOut(tpccRun, tpmC)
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
