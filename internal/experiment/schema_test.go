package experiment_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"harness/internal/builtin"
	"harness/internal/experiment"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
)

func validator(t *testing.T) func(source string) error {
	compiler := jsonschema.NewCompiler()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(experiment.Schema))
	if err == nil {
		err = compiler.AddResource("schema.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	return func(source string) error {
		encoded, err := yaml.YAMLToJSON([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(instance)
	}
}

func TestSchemaAcceptsEveryExample(t *testing.T) {
	validate := validator(t)
	files, _ := filepath.Glob("../../examples/*.yaml")
	guests, _ := filepath.Glob("../../examples/vm/*.yaml")
	for _, file := range slices.Concat(files, guests, []string{"../cli/starter.yaml"}) {
		source, err := os.ReadFile(file)
		if parse(t, string(source)); err != nil || validate(string(source)) != nil {
			t.Errorf("%s: %v, %v", file, err, validate(string(source)))
		}
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range pages {
		text, _ := os.ReadFile(page)
		for _, block := range regexp.MustCompile("(?s)```yaml\n(name: .*?)```").FindAllStringSubmatch(string(text), -1) {
			if parse(t, block[1]); validate(block[1]) != nil {
				t.Errorf("%s: %v", page, validate(block[1]))
			}
		}
	}
	for _, flaw := range []string{"measure: {duration: 30}", "sampling: {strategy: maping}", "testbed: {kind: libvirt, image: relative}", "workers: {mixed: true}"} {
		if validate(database+oneLevel+flaw) == nil {
			t.Errorf("the schema accepts %s", flaw)
		}
	}
}

// For a key that is like none, the parser lists all that it knows.
func TestSchemaHasTheParsersKeys(t *testing.T) {
	const odd = "qqqqqqqqqqqqqqqqqqqqqqqq: 1"
	validate := validator(t)
	for path, source := range map[string]string{
		"properties":                                                                  database + oneLevel + "%s",
		"definitions.tpcw.properties":                                                 "name: x\n" + oneLevel + "workload: {kind: tpcw, %s}",
		"definitions.rubis.properties":                                                "name: x\n" + oneLevel + "workload: {kind: rubis, %s}",
		"definitions.sql.properties":                                                  "name: x\n" + oneLevel + "workload: {kind: sql, scripts: a.sql, %s}",
		"definitions.script.anyOf.1.properties":                                       "name: x\n" + oneLevel + "workload: {kind: sql, scripts: {file: a.sql, %s}}",
		"definitions.setup.anyOf.1.properties":                                        "name: x\n" + oneLevel + "workload: {kind: sql, scripts: a.sql, setup: {file: b.sql, %s}}",
		"definitions.tpcc.properties":                                                 "name: x\n" + oneLevel + "workload: {kind: tpcc, %s}",
		"properties.workload.then.properties":                                         program("%s", oneLevel),
		"properties.workload.then.properties.service.properties":                      program("service: {%s}", oneLevel),
		"properties.workload.then.properties.metrics.additionalProperties.properties": program("metrics: {m: {%s}}", oneLevel),
		"definitions.external.properties":                                             database + oneLevel + "testbed: {kind: external, dsn: /x, %s}",
		"definitions.local.properties":                                                database + oneLevel + "testbed: {%s}",
		"properties.testbed.then.properties":                                          database + oneLevel + "testbed: {kind: libvirt, %s}",
		"properties.testbed.then.properties.account.properties":                       database + oneLevel + "testbed: {kind: libvirt, account: {%s}}",
		"properties.testbed.then.properties.domains.additionalProperties.properties":  database + oneLevel + "testbed: {kind: libvirt, domains: {a: {%s}}}",
		"properties.tenants.additionalProperties.properties":                          "name: x\nallocations: {x: {a: {}}}\ntenants: {a: {campaign: a, %s}}",
		"properties.workers.properties":                                               database + oneLevel + "workers: {%s}",
		"properties.hooks.properties":                                                 database + oneLevel + "hooks: {%s}",
		"definitions.hook.anyOf.1.properties":                                         database + oneLevel + "hooks: {after_trial: {%s}}",
		"properties.measure.properties":                                               database + oneLevel + "measure: {%s}",
		"properties.measure.properties.repeats.anyOf.1.properties":                    database + oneLevel + "measure: {repeats: {%s}}",
		"properties.sampling.properties":                                              database + oneLevel + "sampling: {%s}",
		"properties.sampling.properties.budget.properties":                            database + oneLevel + "sampling: {budget: {%s}}",
	} {
		source = strings.Replace(source, "%s", odd, 1)
		_, err := builtin.Parse(source)
		// The keys of a file with tenants are not offered in one with a workload.
		ofTenants := func(key string) bool {
			return slices.Contains([]string{"tenants", "capacity", "allocations", "predicted"}, key)
		}
		keys := strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(gjson.Get(experiment.Schema, path).Map())), ofTenants), ", ")
		if !strings.HasSuffix(fmt.Sprint(err), "use one of "+keys) || validate(source) == nil {
			t.Errorf("%s has %s, and the parser says: %v", path, keys, err)
		}
	}
}
