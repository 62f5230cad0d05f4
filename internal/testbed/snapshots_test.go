package testbed

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestOnlyOldSnapshotsOfOwnDataArePruned(t *testing.T) {
	dir := t.TempDir()
	oldestFirst := []string{"tpcc-2w-a", "sql-own-1-a", "sql-own-2-a", "guests-own-3-a", "sql-own-4-a", "sql-own-5-a", "sql-own-6-a"}
	for i, name := range oldestFirst {
		path := filepath.Join(dir, name)
		if err := os.Mkdir(path, 0o700); err != nil || os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0)) != nil {
			t.Fatal(err)
		}
	}
	err := pruneOwn([]Snapshot{Snapshot(filepath.Join(dir, "sql-own-1-a"))})
	left, _ := filepath.Glob(dir + "/*")
	for i := range left {
		left[i] = filepath.Base(left[i])
	}
	if want := []string{"sql-own-1-a", "sql-own-4-a", "sql-own-5-a", "sql-own-6-a", "tpcc-2w-a"}; err != nil || !slices.Equal(left, want) {
		t.Errorf("%v are left, with %v", left, err)
	}
}
