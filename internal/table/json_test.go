package table

import (
	"fmt"
	"strings"
	"testing"

	"harness/internal/dataset"
)

func TestOnlyAStoredDatasetMayHaveTooManyLevels(t *testing.T) {
	data := dataset.Dataset{Metric: "tps"}
	for p := range dataset.MaxParameters {
		data.Params = append(data.Params, fmt.Sprint("k", p))
	}
	count := dataset.MaxLevels/len(data.Params) + 1
	for i := range count {
		config := make(dataset.Config, len(data.Params))
		for p, name := range data.Params {
			config[name] = dataset.Number(float64(i >> p & 1))
		}
		data.Samples = append(data.Samples, dataset.Sample{Config: config, Mean: float64(i), Runs: 1})
	}
	if stored, err := Tabulate(data).Read(ReadOptions{}); err != nil || len(stored.Dataset.Samples) != count {
		t.Errorf("%d samples of %d: %v", len(stored.Dataset.Samples), count, err)
	}
	file := fmt.Sprintf(`{"metric": "tps", "params": ["%s"], "samples": [%s{}]}`, strings.Join(data.Params, `", "`), strings.Repeat("{},", count-1))
	if _, err := tryRead(file, ReadOptions{}); err == nil || !strings.Contains(err.Error(), "levels in all") {
		t.Errorf("the file: %v", err)
	}
}
