package analyze

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/verify"
)

func writePacking(cmd *cobra.Command, format output.Format, sets []candidateSet, v verification) error {
	w, packed := cmd.OutOrStdout(), v.Packing
	if format == output.JSON {
		return writePackingJSON(w, sets[0].metric, v)
	}
	var params []string
	spellings := dataset.Spellings{}
	for _, set := range sets {
		maps.Copy(spellings, set.spellings)
		for _, name := range set.params {
			if !slices.Contains(params, name) {
				params = append(params, name)
			}
		}
	}
	if format == output.CSV {
		fmt.Fprintln(cmd.ErrOrStderr(), packingHeadline(sets[0].metric, packed))
		if v.measured != nil {
			fmt.Fprint(cmd.ErrOrStderr(), v.summary())
		}
		return writeShares(w, format, params, spellings, packed, packed.Allocation, v.measured)
	}
	fmt.Fprintf(w, "%s\n\n", packingHeadline(sets[0].metric, packed))
	err := writeShares(w, format, params, spellings, packed, packed.Allocation, v.measured)
	if err == nil && packed.Equal != nil {
		fmt.Fprintf(w, "\n%s\n\n", equalHeadline(packed))
		err = writeShares(w, format, params, spellings, packed, *packed.Equal, v.equal)
	}
	if v.measured != nil {
		fmt.Fprint(w, "\n", v.summary())
	}
	return err
}

func weighted(a packing.Allocation) bool {
	return slices.ContainsFunc(a.Shares, func(s packing.Share) bool { return s.Weight != 1 })
}

func describeTotal(a packing.Allocation) string {
	if weighted(a) {
		return fmt.Sprintf("%s, or %s weighted", output.Round(a.Total), output.Round(a.WeightedTotal))
	}
	return output.Round(a.Total)
}

func packingHeadline(metric string, packed packing.Packing) string {
	beyond := "more"
	if packed.Direction == dataset.Lower {
		beyond = "less"
	}
	rivals := "no allocation of these levels"
	if packed.Floored {
		rivals += " that meets the floors"
	}
	how := fmt.Sprintf("solved exactly: %s gives %s", rivals, beyond)
	if packed.Solver == packing.Annealing {
		how = fmt.Sprintf("found by annealing: %s gives %s than %s", rivals, beyond, output.Round(packed.Bound))
	}
	if weighted(packed.Allocation) {
		how += " once weighted"
	}
	return fmt.Sprintf("Total %s %s, %s.", strings.Join(strings.Fields(metric), " "), describeTotal(packed.Allocation), how)
}

func equalHeadline(packed packing.Packing) string {
	line := fmt.Sprintf("Equal shares give %s.", describeTotal(*packed.Equal))
	gain := 100 * packed.Direction.Score(packed.WeightedTotal-packed.Equal.WeightedTotal) / math.Abs(packed.Equal.WeightedTotal)
	if gain >= 0.05 && !math.IsInf(gain, 0) {
		line += fmt.Sprintf(" The packing is %.1f%% better.", gain)
	}
	return line
}

// writeShares prints a row for each tenant. A table adds their sum.
func writeShares(w io.Writer, format output.Format, params []string, spellings dataset.Spellings, packed packing.Packing, a packing.Allocation, got *verify.Allocation) error {
	measured := measuredColumns(got)
	columns := slices.Concat([]string{"tenant"}, params, optionColumns(), measuredNames(measured))
	if weighted(a) {
		columns = append(columns, "weight")
	}
	marks := marking{unsteady: slices.ContainsFunc(a.Shares, func(s packing.Share) bool { return s.Unsteady > 0 })}
	columns = marks.header(columns)
	rows := output.NewRows(w, format, columns...)
	add := func(name string, config dataset.Config, rest ...output.Cell) {
		cells := make([]output.Cell, len(columns))
		cells[0] = output.Text(name)
		for i, param := range params {
			if level, found := config[param]; found {
				cells[1+i] = output.Spelled(param, level, spellings)
			}
		}
		copy(cells[1+len(params):], rest)
		rows.Add(cells...)
	}
	for i, share := range a.Shares {
		cells := optionCells(share.Option)
		if got != nil {
			cells = append(cells, measuredCells(measured, got.Shares[i])...)
		}
		if weighted(a) {
			cells = append(cells, output.Level(dataset.Number(share.Weight)))
		}
		add(share.Tenant, share.Config, marks.row(cells, share.Unsteady, nil)...)
	}
	if format == output.Table {
		used := dataset.Config{}
		for _, r := range packed.Capacity {
			used[r.Name] = dataset.Number(modeling.Significant(a.Used(r.Name), 10))
		}
		cells := []output.Cell{output.Measured(a.Total), output.Measured(a.Low), output.Measured(a.High), {}}
		if got != nil {
			cells = append(cells, measuredCells(measured, verify.Share{Measured: got.Total})...)
		}
		add("total", used, cells...)
	}
	return rows.Close()
}

type shareJSON struct {
	Name     string         `json:"name"`
	Weight   float64        `json:"weight"`
	Config   dataset.Config `json:"config"`
	Value    float64        `json:"predicted"`
	Low      *float64       `json:"low"`
	High     *float64       `json:"high"`
	Basis    modeling.Basis `json:"basis"`
	Unsteady int            `json:"unsteady_runs,omitempty"`
	*measuredJSON
}

// finiteOrNull is for the end of an interval, which may be beyond JSON's numbers.
func finiteOrNull(n float64) *float64 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return nil
	}
	return &n
}

type allocationJSON struct {
	Total         float64            `json:"total"`
	Low           *float64           `json:"low"`
	High          *float64           `json:"high"`
	WeightedTotal float64            `json:"weighted_total"`
	Used          map[string]float64 `json:"used"`
	Tenants       []shareJSON        `json:"tenants"`
	*measuredTotalJSON
}

func newAllocationJSON(a packing.Allocation, capacity []packing.Resource, measured *verify.Allocation) allocationJSON {
	j := allocationJSON{Total: a.Total, Low: finiteOrNull(a.Low), High: finiteOrNull(a.High), WeightedTotal: a.WeightedTotal, Used: map[string]float64{}}
	for _, r := range capacity {
		j.Used[r.Name] = a.Used(r.Name)
	}
	for _, s := range a.Shares {
		j.Tenants = append(j.Tenants, shareJSON{s.Tenant, s.Weight, s.Config, s.Value, finiteOrNull(s.Low), finiteOrNull(s.High), s.Basis, s.Unsteady, nil})
	}
	j.addMeasured(measured)
	return j
}

func writePackingJSON(w io.Writer, metric string, v verification) error {
	packed := v.Packing
	var equal *allocationJSON
	if packed.Equal != nil {
		equal = new(newAllocationJSON(*packed.Equal, packed.Capacity, v.equal))
	}
	return output.WriteJSON(w, struct {
		Metric    string         `json:"metric"`
		Direction string         `json:"direction"`
		Solver    packing.Solver `json:"solver"`
		Bound     float64        `json:"bound"`
		allocationJSON
		Equal    *allocationJSON `json:"equal"`
		Campaign string          `json:"campaign,omitempty"`
		Attempts []attemptJSON   `json:"attempts,omitempty"`
	}{
		metric, packed.Direction.Verb(), packed.Solver, packed.Bound, newAllocationJSON(packed.Allocation, packed.Capacity, v.measured), equal,
		v.campaign, attemptsJSON(v.all, packed.Capacity),
	})
}
