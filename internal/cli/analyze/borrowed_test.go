package analyze

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/table"
)

func TestBorrowedValuesAreMarkedAndNeverReadBack(t *testing.T) {
	cache := func(size float64) dataset.Config { return dataset.Config{"page_cache": dataset.Number(size)} }
	data := dataset.Dataset{Name: "caches", Params: []string{"page_cache"}, Metric: "page_latency_us", Samples: []dataset.Sample{
		{Config: cache(32), Mean: 7, Runs: 1}, {Config: cache(64), Mean: 7, BorrowedFrom: cache(32)}, {Config: cache(512), Mean: 3, Runs: 1},
	}}
	for format, mark := range map[output.Format]string{output.Table: "page_cache=32", output.CSV: "64,7,,,page_cache=32", output.JSON: `"borrowed_from"`, Benchmark: "page_cache=32"} {
		var out strings.Builder
		if err := WriteDataset(&out, format, data, nil); err != nil || strings.Count(out.String(), mark) != 1 || format == Benchmark && strings.Contains(out.String(), "=64") {
			t.Errorf("%s: %v in\n%s", format, err, &out)
		}
		if format != output.CSV && format != output.JSON {
			continue
		}
		path := filepath.Join(t.TempDir(), "caches."+string(format))
		if err := os.WriteFile(path, []byte(out.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := table.ReadFile(path, table.ReadOptions{})
		if err != nil || len(got.Params) != 1 || got.Metric != data.Metric || len(got.Samples) != 2 || got.Samples[1].Mean != 3 {
			t.Errorf("%s read back as %+v, %v", format, got, err)
		}
	}
}
