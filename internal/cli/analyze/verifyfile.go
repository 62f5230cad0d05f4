package analyze

import (
	"crypto/rand"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/record"
	"harness/internal/section"
)

// experiment is the file that runs a packing, Equal, and each distinct share of the packing alone.
func (d decision) experiment(cmd *cobra.Command, packed packing.Packing, repeats int) (name, text string) {
	name = fmt.Sprintf("verify-%s-%s", time.Now().Format("20060102"), strings.ToLower(rand.Text()[:5]))
	var file section.Tree
	set := func(text string, path ...string) { file = file.With(section.Scalar(text), path...) }
	set(name, "name")
	for i, share := range packed.Shares {
		own := d.sets[d.tenants[i].set]
		set(own.stored.Dataset.Name, "tenants", share.Tenant, "campaign")
		set(own.stored.Dataset.Metric, "tenants", share.Tenant, "metric")
		for key, value := range own.floors(d.tenants[i].floor) {
			set(dataset.FormatNumber(value), "tenants", share.Tenant, key.kind, key.metric)
		}
	}
	for _, r := range packed.Capacity {
		set(withUnit(r.Name, r.Amount), "capacity", r.Name)
	}
	allocate := func(allocation string, i int, share packing.Share) {
		levels := section.Mapping()
		own := d.sets[d.tenants[i].set]
		for _, p := range own.stored.Levels {
			if text, known := own.typedLevel(cmd, p, share.Config); known {
				levels = levels.With(section.Scalar(text), p.Name)
			}
		}
		file = file.With(levels, "allocations", allocation, share.Tenant)
		set(dataset.FormatNumber(modeling.Significant(share.Value, 6)), "predicted", allocation, share.Tenant)
	}
	for i, share := range packed.Shares {
		allocate(record.PackingAllocation, i, share)
	}
	if len(packed.Shares) > 1 && packed.Equal != nil && !d.isEqual(packed) {
		for i, share := range packed.Equal.Shares {
			allocate(record.EqualAllocation, i, share)
		}
	}
	seen := map[string]bool{}
	for i, share := range packed.Shares {
		if key := fmt.Sprint(d.tenants[i].set, share.Config.Key()); len(packed.Shares) > 1 && !seen[key] {
			seen[key] = true
			allocate("alone-"+share.Tenant, i, share)
		}
	}
	set(strconv.Itoa(repeats), "measure", "repeats")
	return name, file.File()
}

// A floorKey is a floor's place in a tenant's section.
type floorKey struct{ kind, metric string }

// floors has the tightest of a tenant's conditions on each metric, under its stored name.
func (set candidateSet) floors(own *modeling.ServiceLevel) map[floorKey]float64 {
	floors := map[floorKey]float64{}
	add := func(metric string, level modeling.ServiceLevel) {
		key := floorKey{"at_least", metric}
		if level.Direction == dataset.Lower {
			key.kind = "at_most"
		}
		if other, found := floors[key]; !found || !level.MetBy(other) {
			floors[key] = level.Value
		}
	}
	if own != nil {
		add(set.stored.Dataset.Metric, *own)
	}
	for _, condition := range set.required {
		add(set.of(condition.Metric).stored.Dataset.Metric, condition.ServiceLevel)
	}
	return floors
}

// typedLevel writes a configuration's level as its campaign's file would. It may be one that --where held fixed.
func (set candidateSet) typedLevel(cmd *cobra.Command, p dataset.Parameter, config dataset.Config) (_ string, known bool) {
	at := dataset.Index(set.params, p.Name)
	if at < 0 {
		i := slices.IndexFunc(set.where, func(held pair) bool { return dataset.Index([]string{p.Name}, held.name) == 0 })
		if i < 0 {
			return "", false
		}
		config = dataset.Space{p}.Conform([]dataset.Config{{p.Name: dataset.ParseLevel(p.Name, set.where[i].value)}})[0]
	} else {
		config = dataset.Config{p.Name: config[set.params[at]]}
	}
	for i, level := range p.Levels {
		if (dataset.Config{p.Name: level}).Key() == config.Key() {
			return p.Typed[i], true
		}
	}
	level := config[p.Name]
	if level.Kind() != dataset.Numeric {
		return level.String(), true
	}
	amount := settable(p.Name, level.Float())
	if amount < 0.99*level.Float() {
		output.Warn(cmd, fmt.Sprintf("an equal share of %s is measured as %s, since %v cannot be set", p.Name, withUnit(p.Name, amount), level))
	}
	return withUnit(p.Name, amount), true
}

// settable rounds an amount between two levels down to one that every system takes.
func settable(name string, amount float64) float64 {
	const poolChunk = 8
	switch dataset.UnitOf(name) {
	case dataset.MiB:
		if dataset.Resource(name) == dataset.BufferPool && amount > poolChunk {
			return poolChunk * math.Floor(amount/poolChunk)
		}
		return math.Floor(amount)
	case dataset.Count, dataset.PerSecond:
		return math.Floor(amount)
	default:
		return math.Floor(amount*1e4) / 1e4
	}
}

func withUnit(name string, amount float64) string {
	number := strconv.FormatFloat(amount, 'f', -1, 64)
	switch unit := dataset.UnitOf(name); unit {
	case dataset.MiB, dataset.MiBps, dataset.Milliseconds:
		return number + string(unit)
	default:
		return number
	}
}
