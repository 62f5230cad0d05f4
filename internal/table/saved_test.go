package table

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func readSaved(t *testing.T, name string) Reading {
	text, err := os.ReadFile("../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return read(t, string(text), ReadOptions{})
}

func TestFilesAsTheirToolsSavedThem(t *testing.T) {
	for name, want := range map[string]string{
		"hyperfine.json": "seconds (lower) | level=1 tool=gzip: 0.013 ±0.00201 ×4 | level=1 tool=xz: 0.03075 ±0.00342 ×4 | " +
			"level=6 tool=gzip: 0.03201 ±0.00209 ×4 | level=6 tool=xz: 0.1647 ±0.0295 ×4",
		"hyperfine.csv": "seconds (lower) | level=1 tool=gzip: 0.013 ±0 ×1 | level=1 tool=xz: 0.03075 ±0 ×1 | " +
			"level=6 tool=gzip: 0.03201 ±0 ×1 | level=6 tool=xz: 0.1647 ±0 ×1",
		"hyperfine.md": "seconds (lower) | command=gzip -1 -k -c numbers: 0.013 ±0 ×1 | command=xz -1 -k -c numbers: 0.0307 ±0 ×1 | " +
			"command=gzip -6 -k -c numbers: 0.032 ±0 ×1 | command=xz -6 -k -c numbers: 0.1647 ±0 ×1",
		"google.json": "real_time_ns (lower) | benchmark=BM_Sum size=1000 step=1: 745 ±34.7 ×3 | benchmark=BM_Sum size=10000 step=1: 7359 ±152 ×3 | " +
			"benchmark=BM_Sum size=1000 step=4: 237.6 ±18.4 ×3 | benchmark=BM_Sum size=10000 step=4: 2333 ±230 ×3",
		"go.txt": "ns/op (lower) | benchmark=Sort order=random size=100: 3449 ±542 ×3 | benchmark=Sort order=sorted size=100: 1222 ±207 ×3 | " +
			"benchmark=Sort order=random size=1000: 3.827e+04 ±4.94e+03 ×3 | benchmark=Sort order=sorted size=1000: 6559 ±637 ×3",
	} {
		if got := summary(readSaved(t, "results/"+name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
	if got := fmt.Sprint(readSaved(t, "results/google.json").Warnings); !strings.Contains(got, "skipped 3 rows") || !strings.Contains(got, "line 447") {
		t.Error(got)
	}
	asStored := strings.NewReplacer("true", "1", "false", "0")
	if got, want := summary(readSaved(t, "results/gnumeric.xlsx")), asStored.Replace(summary(readSaved(t, "live/xz-legacy.csv"))); got != want {
		t.Errorf("the workbook:\n got %s\nwant %s", got, want)
	}
}
