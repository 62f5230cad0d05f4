package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/record"
)

// Origin is how a campaign measured a dataset. It is empty for any other data.
type Origin struct {
	Environment *record.Environment `json:"environment,omitempty"`
	Workload    string              `json:"workload,omitempty"`
	// Interleaved says that the runs went round all the configurations, so that drift fell on them alike.
	Interleaved bool `json:"interleaved,omitempty"`
	// By is set where the levels of that parameter were measured in pairs, to a Threshold. Rounds then has the runs.
	By        string            `json:"by,omitempty"`
	Threshold quantity.Fraction `json:"threshold,omitempty"`
	Rounds    []dataset.Series  `json:"rounds,omitempty"`
}

// Difference is something that is not the same on the two sides. A side that lacks it has "".
type Difference struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`
}

func differences(a, b Origin) []Difference {
	if a.Environment == nil || b.Environment == nil {
		return nil
	}
	// Another engine has other variables, and a list of them all would say nothing.
	first, second := settingsAlsoIn(a.Environment.Settings, b.Environment.Settings), settingsAlsoIn(b.Environment.Settings, a.Environment.Settings)
	return slices.Concat(
		differingValues("", a.facts(), b.facts()),
		differingValues("program ", a.Environment.Programs, b.Environment.Programs),
		differingValues(dataset.Server+".", first, second))
}

func (o Origin) facts() map[string]string {
	v := o.Environment
	return map[string]string{
		"host": v.Host.Name, "processor": fmt.Sprintf("%d cores of %s", v.Host.Cores, v.Host.CPUModel),
		// Equal hosts report memory a few pages apart.
		"memory": fmt.Sprintf("%.1fGiB", float64(v.Host.Memory)/float64(quantity.GiB)),
		"system": v.Host.OS, "kernel": v.Host.Kernel, "cgroups": fmt.Sprint("v", v.CgroupVersion), "disk": strings.TrimSpace(v.Disk + " " + v.DiskModel),
		"hypervisor": v.Hypervisor, "server": v.Server, "database": v.External, "harness": v.HarnessVersion, "workload": o.Workload,
	}
}

// identity matches the variables that only tell one server from its twin.
var identity = regexp.MustCompile(`(^|_)(uu?id|hostname|gtid|timestamp)($|_)|_file$`)

func settingsAlsoIn(own, other map[string]string) map[string]string {
	shared := map[string]string{}
	for name, value := range own {
		if _, known := other[name]; known && !identity.MatchString(name) && !strings.HasPrefix(value, "/") {
			shared[name] = value
		}
	}
	return shared
}

func differingValues(prefix string, a, b map[string]string) (differing []Difference) {
	both := map[string]string{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if a[name] != b[name] {
			differing = append(differing, Difference{prefix + name, a[name], b[name]})
		}
	}
	return differing
}
