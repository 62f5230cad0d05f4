package experiment

import (
	"fmt"
	"regexp"
	"slices"

	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/suggest"
)

// MaxTenants is how many may run together, and maxAllocations leaves room for each of them alone.
const (
	MaxTenants     = 16
	maxAllocations = 64
)

// Tenancy is the part of an experiment that runs several stored campaigns' workloads together.
type Tenancy struct {
	record.Tenancy
	// Own has each tenant's experiment, over just the configurations that it is allocated. It is
	// empty, and the tenants have no metrics, unless the file was read For a submission with their sources.
	Own map[string]*Experiment
}

// For is the kinds with the campaigns that a submission's tenants name.
func (k Kinds) For(submission record.Submission) Kinds {
	k.campaigns = submission.Tenants
	return k
}

// A tenancyParser has a parser for each tenant's own experiment, where that is known.
type tenancyParser struct {
	*parser
	own map[string]*parser
}

func (p *parser) tenancySteps() []step {
	p.Tenancy = &Tenancy{Own: map[string]*Experiment{}}
	t := tenancyParser{p, map[string]*parser{}}
	return []step{
		{"name", p.readName}, {"seed", p.readSeed}, {"tenants", t.readTenants}, {"capacity", t.readCapacity},
		{"allocations", t.readAllocations}, {"predicted", t.readPredicted}, {"metric", t.readMetric},
		{"measure", t.readMeasure}, {"sampling", t.readSampling}, {"measure", p.leaveRepeatsToStrategy},
	}
}

var tenantName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)

func checkTenantName(n section.Node, name string) {
	if !tenantName.MatchString(name) {
		n.Fail("cannot be a name; use up to 40 letters, digits, dashes and underscores")
	}
}

func (p tenancyParser) readTenants(n section.Node) {
	t := p.Tenancy
	n.Entries(func(name string, value section.Node) {
		if checkTenantName(value, name); len(t.Tenants) == MaxTenants {
			n.Fail(fmt.Sprintf("has more than the limit of %d", MaxTenants))
			return
		}
		t.Tenants = append(t.Tenants, p.readTenant(name, value))
	})
	if len(t.Tenants) == 0 {
		n.Fail("is empty; name some, as in {shop: {campaign: shop}, blog: {campaign: blog}}")
	}
}

func (p tenancyParser) readTenant(name string, n section.Node) record.Tenant {
	later := func(section.Node) {}
	n.Read(section.Fields{"campaign": later, "metric": later, "at_least": later, "at_most": later})
	tenant := record.Tenant{Name: name, Campaign: n.Get("campaign").Text()}
	own := p.openCampaign(n.Get("campaign"))
	if own != nil {
		if n.Get("metric").Present() {
			own.readMetric(n.Get("metric"))
		}
		p.own[name], p.Tenancy.Own[name] = own, own.Experiment
		tenant.Metric = dataset.Metric{Name: own.Metric, Direction: own.Direction(own.Metric)}
	}
	readFloors := func(key string, direction dataset.Direction) {
		n.Get(key).Entries(func(metric string, value section.Node) {
			if own != nil && !slices.Contains(own.MetricNames(), metric) {
				value.Fail("is not a metric of " + tenant.Campaign + "; " + suggest.Nearest(metric, own.MetricNames()))
			}
			tenant.Floors = append(tenant.Floors, record.Floor{Metric: metric, Direction: direction, Value: value.Number()})
		})
	}
	readFloors("at_least", dataset.Higher)
	readFloors("at_most", dataset.Lower)
	return tenant
}

// openCampaign returns nil if its source is not at hand.
func (p tenancyParser) openCampaign(n section.Node) *parser {
	source, found := p.kinds.campaigns[n.Text()]
	if !found {
		return nil
	}
	kinds := p.kinds
	kinds.campaigns = nil
	own, _, err := kinds.read(source.Source, source.Defaults)
	switch {
	case err != nil:
		n.Check(fmt.Errorf("its experiment: %w", err))
	case own.Tenancy != nil:
		n.Fail("has tenants itself; name the campaign of one workload")
	case len(own.Workers.Pools) > 0:
		n.Fail("was measured on a pool, and tenants run on the daemon's own machine; measure it there")
	case own.Testbed.Offer().RunningServer && len(p.own) > 0, p.hasRunningServer():
		n.Fail("would share the host with a server that harness did not start, which can only be measured alone")
	default:
		own.Configs, own.Measure.Start = nil, record.FreshStart
		for _, each := range own.Space {
			if len(each.Levels) > 1 {
				own.varied = append(own.varied, each.Name)
			}
		}
		return own
	}
	return nil
}

func (p tenancyParser) hasRunningServer() bool {
	for _, own := range p.own {
		if own.Testbed.Offer().RunningServer {
			return true
		}
	}
	return false
}

func (p tenancyParser) readCapacity(n section.Node) {
	p.Tenancy.Capacity = dataset.Config{}
	n.Entries(func(name string, amount section.Node) {
		read := parameter.Plain
		if _, builtIn := dataset.LookUp(name); builtIn && dataset.UsesUpHost(name) {
			read = parameter.BuiltIn(name)[name]
		}
		if p.Tenancy.Capacity[name] = read(amount); p.Tenancy.Capacity[name].Kind() != dataset.Numeric {
			amount.Fail("is no amount")
		}
	})
}

func (p tenancyParser) readMetric(n section.Node) {
	if len(p.own) == 0 {
		return
	}
	p.parser.readMetric(n)
	for _, a := range p.Tenancy.Allocations {
		runs := func(s record.Share) bool {
			return slices.Contains(dataset.MetricNames(p.Tenancy.metricsOf(s.Tenant)), p.Metric)
		}
		if p.Metric != record.TotalMetric && !slices.ContainsFunc(a.Shares, runs) {
			n.Fail(fmt.Sprintf("%s has no value in allocation %s, which lacks that tenant; give all tenants one metric, or name one of a tenant that is in every allocation", p.Metric, a.Name))
		}
	}
}

// readMeasure leaves the warm-up and the window to each tenant's campaign.
func (p tenancyParser) readMeasure(n section.Node) {
	later := func(section.Node) {}
	n.Read(section.Fields{"repeats": later, "max_failures": later})
	p.parser.readMeasure(n)
}

func (p tenancyParser) readSampling(n section.Node) {
	later := func(section.Node) {}
	n.Read(section.Fields{
		"strategy": func(n section.Node) { section.OneOf(n, record.Grid, record.Compare) }, "by": later, "threshold": later, "budget": later,
	})
	if n.Err() == nil {
		p.parser.readSampling(n)
	}
}

// metrics has the total first, if there is one, and otherwise the first tenant's.
func (t *Tenancy) metrics() (all []dataset.Metric) {
	if len(t.Own) == 0 {
		return nil
	}
	if t.HasTotal() {
		all = []dataset.Metric{{Name: record.TotalMetric, Direction: t.Tenants[0].Metric.Direction}}
	}
	for _, tenant := range t.Tenants {
		all = append(all, t.metricsOf(tenant.Name)...)
	}
	return all
}

// metricsOf begins with the tenant's own.
func (t *Tenancy) metricsOf(tenant string) []dataset.Metric {
	own := t.Tenant(tenant).Metric
	all := append([]dataset.Metric{own}, slices.DeleteFunc(slices.Clone(t.Own[tenant].Metrics()), func(m dataset.Metric) bool { return m == own })...)
	for i := range all {
		all[i].Name = record.MetricOf(tenant, all[i].Name)
	}
	return all
}
