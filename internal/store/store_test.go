package store

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const manyRuns = 2*pageSize + 3

// filled returns a closed store whose campaign "a" has runs seeded 0, 1, 2...
func filled(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "harness.db")
	s, err := Open(path)
	must(t, err)
	must(t, s.Create(record.Campaign{Name: "a"}, record.Submission{Source: "name: a"}, experiment.CurrentDefaults()))
	var entries []Entry
	for seed := range uint64(manyRuns) {
		entries = append(entries, Entry{record.Run{Seed: seed, Metrics: map[string]float64{"tpmC": 1234.5}}, record.Detail{WarmupSeries: []int64{7}}})
	}
	must(t, s.Append(record.Campaign{Name: "a", Progress: record.Progress{Runs: manyRuns}}, entries...))
	must(t, s.Close())
	return path
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(s.Close(), Verify(path))) })
	return s
}

func requireRuns(t *testing.T, s *Store) {
	t.Helper()
	const want = manyRuns
	count := 0
	for entry, err := range s.Runs("a", true) {
		must(t, err)
		if entry.Seed != uint64(count) || entry.Metrics["tpmC"] != 1234.5 || len(entry.WarmupSeries) != 1 {
			t.Fatalf("run %d is %+v", count, entry)
		}
		count++
	}
	if campaigns, err := s.Campaigns(); count != want || err != nil || campaigns[0].Runs != want {
		t.Errorf("%d runs, not %d; %+v, %v", count, want, campaigns, err)
	}
}

func TestRunsComeBackInOrder(t *testing.T) { requireRuns(t, open(t, filled(t))) }

func TestReaderHoldsNoTransaction(t *testing.T) {
	s := open(t, filled(t))
	for range s.Runs("a", false) {
		if open := s.db.Stats().OpenTxN; open != 0 {
			t.Fatalf("%d transactions are open", open)
		}
	}
}

func TestCampaignsAndDatasetsShareNames(t *testing.T) {
	s := open(t, filled(t))
	must(t, s.Import(dataset.Dataset{Name: "b"}))
	for _, err := range []error{s.Import(dataset.Dataset{Name: "a"}), s.Import(dataset.Dataset{Name: "b"}), s.Create(record.Campaign{Name: "b"}, record.Submission{}, record.Defaults{})} {
		if !errors.Is(err, ErrExists) {
			t.Error(err)
		}
	}
	must(t, s.Delete("b"))
	if err := s.Delete("b"); !errors.Is(err, ErrNotFound) {
		t.Error(err)
	}
	requireRuns(t, s)
}

func TestBackupIsAStore(t *testing.T) {
	backup, err := open(t, filled(t)).Backup()
	must(t, err)
	defer backup.Close()
	data, err := io.ReadAll(backup)
	must(t, err)
	path := filepath.Join(t.TempDir(), "copy.db")
	must(t, os.WriteFile(path, data, 0o600))
	requireRuns(t, open(t, path))
}

func TestBadStoresAreRefusedUntouched(t *testing.T) {
	sound, err := os.ReadFile(filled(t))
	must(t, err)
	newer := filled(t)
	db, err := bolt.Open(newer, 0, nil)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error { return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte("99")) }))
	must(t, db.Close())
	fromTheFuture, err := os.ReadFile(newer)
	must(t, err)
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":         {nil, "damaged"},
		"text":          {bytes.Repeat([]byte("not a store\n"), 4000), "damaged"},
		"cut short":     {sound[:5*os.Getpagesize()], "damaged"},
		"one digit off": {bytes.Replace(sound, []byte("1234.5"), []byte("7234.5"), 1), "damaged"},
		"newer":         {fromTheFuture, "format 99"},
	} {
		path := filepath.Join(t.TempDir(), "harness.db")
		must(t, os.WriteFile(path, c.data, 0o600))
		_, err := Open(path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.want) || !bytes.Equal(after, c.data) {
			t.Errorf("%s: %v; changed: %v", name, err, !bytes.Equal(after, c.data))
		}
	}
}

func TestDamagedPageIsRefusedOrHarmless(t *testing.T) {
	sound, err := os.ReadFile(filled(t))
	must(t, err)
	size, refused := os.Getpagesize(), 0
	for seed := range uint64(40) {
		random, data := rand.New(rand.NewPCG(seed, 0)), bytes.Clone(sound)
		// The first two pages are bbolt's own checksummed pair.
		page := data[(2+random.IntN(len(data)/size/2))*size:][:size]
		for i := range page[:[]int{32, size}[seed%2]] {
			page[i] = byte(random.IntN(256) * int(seed%3))
		}
		path := filepath.Join(t.TempDir(), "harness.db")
		must(t, os.WriteFile(path, data, 0o600))
		if s, err := Open(path); err != nil {
			refused++
		} else {
			requireRuns(t, s)
			must(t, s.Close())
		}
	}
	if refused < 20 {
		t.Errorf("only %d of 40 were refused", refused)
	}
}
