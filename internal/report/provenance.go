package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/version"
	"harness/internal/workload"
)

func (s *surface) provenance() *section {
	out := &section{ID: "provenance", Title: "Provenance", Lead: "What these numbers are true of."}
	metric := withUnit(s.Target.Metric)
	if s.Direction != "" {
		metric += fmt.Sprintf("; %s is better", s.Direction)
	}
	out.Facts = []fact{{"Dataset", s.Target.Name}, {"Selection", s.Selection}, {"Metric", metric}}
	for _, param := range dataset.SpaceOf(s.Target.Params, s.study.Space()) {
		out.Facts = append(out.Facts, fact{withUnit(param.Name), s.levels(param)})
	}
	for _, legacy := range s.Legacy {
		out.Facts = append(out.Facts, fact{"Legacy", fmt.Sprintf("%s, with %s of %s", legacy.Name, count(len(legacy.Samples), "sample"), legacy.Metric)})
	}
	if s.hasParams() {
		out.Facts = append(out.Facts, fact{"Model", fmt.Sprintf("%s, seed %d", s.fitted.Recipe.Name(), s.Recipe.Seed)})
	}
	if s.Campaign != nil {
		s.describeCampaign(out)
	}
	out.Facts = append(out.Facts, fact{"Report by", "harness " + version.String()})
	if s.Target.Metric == workload.TpmC {
		out.Notes = append(out.Notes, "The workload is TPC-C-like. These are not audited TPC-C results.")
	}
	return out
}

func (s speller) levels(param dataset.Parameter) string {
	const most = 24
	if last := len(param.Levels) - 1; last >= most {
		return fmt.Sprintf("%s from %s to %s", count(last+1, "level"),
			s.spellings.Level(param.Name, param.Levels[0]), s.spellings.Level(param.Name, param.Levels[last]))
	}
	var texts []string
	for _, level := range param.Levels {
		texts = append(texts, s.spellings.Level(param.Name, level))
	}
	return strings.Join(texts, ", ")
}

func (s *surface) describeCampaign(out *section) {
	status, runs := s.Campaign.Status, s.allRuns()
	out.Facts = append(out.Facts,
		fact{"Workload", status.Workload},
		fact{"Strategy", fmt.Sprintf("%s, seed %d", status.Strategy, status.Seed)},
		fact{"State", strings.TrimSuffix(fmt.Sprintf("%s: %s", status.State, status.Message), ": ")})
	if len(runs) > 0 {
		// On a pool, runs are numbered as they end.
		var times []time.Time
		byHost := map[string]int{}
		for _, run := range runs {
			byHost[run.Host]++
			if !run.Started.IsZero() {
				times = append(times, run.Started, run.Started.Add(run.Elapsed))
			}
		}
		if slices.SortFunc(times, time.Time.Compare); len(times) > 0 {
			out.Facts = append(out.Facts, fact{"Measured", moment(times[0]) + " to " + moment(times[len(times)-1]) + " UTC"})
		}
		delete(byHost, "")
		var hosts []string
		for _, host := range slices.Sorted(maps.Keys(byHost)) {
			hosts = append(hosts, fmt.Sprintf("%s (%s)", host, count(byHost[host], "run")))
		}
		out.Facts = append(out.Facts, fact{"Pool", status.Pool}, fact{"Runs made on", list(hosts)})
	}
	if emulated := s.emulated(); emulated > 0 {
		out.Facts = append(out.Facts, fact{"Emulated", count(emulated, "run") + ", without hardware virtualisation"})
	}
	v := status.Environment
	if v == nil {
		return
	}
	out.Facts = append(out.Facts,
		fact{"Host", fmt.Sprintf("%s: %s of %s (%s), %v", v.Host.Name, count(v.Host.Cores, "core"), v.Host.CPUModel, v.Host.Arch, v.Host.Memory)},
		fact{"System", fmt.Sprintf("%s, Linux %s, cgroup v%d", v.Host.OS, v.Host.Kernel, v.CgroupVersion)},
		fact{"Disk", strings.TrimSpace(v.Disk + " " + v.DiskModel)}, fact{"Hypervisor", v.Hypervisor}, fact{"Server", v.Server}, fact{"External database", v.External},
		fact{"Measured by", "harness " + v.HarnessVersion})
	if len(v.Settings) > 0 {
		t := table{Title: "Server variables in the first configuration", Folded: true, Columns: []column{{Name: "variable"}, {"value", "prose"}}}
		for _, name := range slices.Sorted(maps.Keys(v.Settings)) {
			t.add(row{Cells: []string{name, v.Settings[name]}})
		}
		out.Tables = append(out.Tables, t)
	}
}
