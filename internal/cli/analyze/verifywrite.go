package analyze

import (
	"fmt"
	"math"
	"slices"

	"harness/internal/cli/output"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/verify"
)

// A measuredColumn is shown where some tenant has a value in it.
type measuredColumn struct {
	name string
	cell func(verify.Share) output.Cell
}

// measuredColumns is empty for an allocation that was not measured.
func measuredColumns(a *verify.Allocation) []measuredColumn {
	if a == nil {
		return nil
	}
	part := func(name string, of func(modeling.Prediction) float64) measuredColumn {
		return measuredColumn{name, func(s verify.Share) output.Cell {
			if s.Measured == nil {
				return output.Cell{}
			}
			return output.Measured(of(*s.Measured))
		}}
	}
	columns := []measuredColumn{
		part("measured", func(p modeling.Prediction) float64 { return p.Value }),
		part("measured_low", func(p modeling.Prediction) float64 { return p.Low }),
		part("measured_high", func(p modeling.Prediction) float64 { return p.High }),
	}
	if slices.ContainsFunc(a.Shares, func(s verify.Share) bool { return s.Alone != nil }) {
		columns = append(columns, measuredColumn{"alone", func(s verify.Share) output.Cell {
			if s.Alone == nil {
				return output.Cell{}
			}
			return output.Measured(s.Alone.Value)
		}})
	}
	if slices.ContainsFunc(a.Shares, func(s verify.Share) bool { return s.Outcome() != "" }) {
		columns = append(columns, measuredColumn{"floors", func(s verify.Share) output.Cell {
			if s.Outcome() == "" {
				return output.Cell{}
			}
			return output.Text(string(s.Outcome()))
		}})
	}
	return columns
}

func measuredNames(columns []measuredColumn) (names []string) {
	for _, column := range columns {
		names = append(names, column.name)
	}
	return names
}

func measuredCells(columns []measuredColumn, share verify.Share) (cells []output.Cell) {
	for _, column := range columns {
		cells = append(cells, column.cell(share))
	}
	return cells
}

func withInterval(p modeling.Prediction) string {
	return fmt.Sprintf("%s (%s to %s)", output.Round(p.Value), output.Round(p.Low), output.Round(p.High))
}

// against words a value's distance from another, as in "8.1% below".
func against(value, other float64) string {
	change := 100 * (value - other) / math.Abs(other)
	if change < 0 {
		return fmt.Sprintf("%.1f%% below", -change)
	}
	return fmt.Sprintf("%.1f%% above", change)
}

// summary is a few sentences, each on a line.
func (v verification) summary() (text string) {
	total := v.measured.Total
	if total == nil {
		return fmt.Sprintf("The packing has no measured total: %s. Its runs are in %s.\n", v.complaint(), v.campaign)
	}
	text = fmt.Sprintf("Measured together, the packing gives %s, %s its prediction.\n", withInterval(*total), against(total.Value, v.Total))
	if v.equal == v.measured {
		text += "The packing is the equal division.\n"
	} else if v.equal != nil && v.equal.Total != nil {
		equal := *v.equal.Total
		text += fmt.Sprintf("Equal gives %s, so the packing is %s it", withInterval(equal), against(total.Value, equal.Value))
		if !differ(*total, equal) {
			text += ", which is within the noise"
		}
		text += ".\n"
	}
	if cost := v.measured.Interference(); cost != nil {
		text += fmt.Sprintf("The total is %.3g times (%.3g to %.3g) that of the same tenants alone.\n", cost.Value, cost.Low, cost.High)
	}
	if v.failure == nil && slices.ContainsFunc(v.measured.Shares, func(s verify.Share) bool { return len(s.Floors) > 0 }) {
		text += "Every floor held.\n"
	}
	return text + fmt.Sprintf("This is attempt %d of %d. Its runs are in %s.\n", v.number, len(v.all), v.campaign)
}

// measuredJSON follows a tenant's fields, and measuredTotalJSON an allocation's. Both are left out without --verify.
type measuredJSON struct {
	Measured *float64       `json:"measured"`
	Low      *float64       `json:"measured_low"`
	High     *float64       `json:"measured_high"`
	Alone    *float64       `json:"alone,omitempty"`
	Floors   []verify.Floor `json:"floors,omitempty"`
}

type measuredTotalJSON struct {
	MeasuredTotal *float64 `json:"measured_total"`
	MeasuredLow   *float64 `json:"measured_total_low"`
	MeasuredHigh  *float64 `json:"measured_total_high"`
	Holds         bool     `json:"holds"`
}

func ends(p *modeling.Prediction) (value, low, high *float64) {
	if p == nil {
		return nil, nil, nil
	}
	return &p.Value, &p.Low, &p.High
}

func (j *allocationJSON) addMeasured(a *verify.Allocation) {
	if a == nil {
		return
	}
	j.measuredTotalJSON = &measuredTotalJSON{Holds: a.Holds()}
	j.MeasuredTotal, j.MeasuredLow, j.MeasuredHigh = ends(a.Total)
	for i, share := range a.Shares {
		m := &measuredJSON{Floors: share.Floors}
		m.Measured, m.Low, m.High = ends(share.Measured)
		m.Alone, _, _ = ends(share.Alone)
		j.Tenants[i].measuredJSON = m
	}
}

type attemptJSON struct {
	Campaign string `json:"campaign"`
	allocationJSON
}

func attemptsJSON(all []attempt, capacity []packing.Resource) (list []attemptJSON) {
	for _, a := range all {
		list = append(list, attemptJSON{a.campaign, newAllocationJSON(a.Allocation, capacity, a.measured)})
	}
	return list
}
