package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"harness/internal/record"
)

// openFormatOne opens a copy of a store that has neither shelves nor sketches.
func openFormatOne(t *testing.T) (*Store, string) {
	earlier, err := os.ReadFile("../../testdata/store/format1.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "harness.db")
	must(t, os.WriteFile(path, earlier, 0o600))
	s, err := Open(path)
	must(t, err)
	return s, path
}

func TestShelvesJoinAnEarlierStore(t *testing.T) {
	s, path := openFormatOne(t)
	shelf := s.Templates()
	texts := func() (all string) {
		must(t, shelf.Each(func(each record.Templates) { all += each.Text }))
		return all
	}
	if _, err := shelf.Get("a"); !errors.Is(err, ErrNotFound) || !errors.Is(shelf.Delete("a"), ErrNotFound) || texts() != "" {
		t.Errorf("an empty shelf gives %v and %q", err, texts())
	}
	for _, each := range []record.Templates{{Name: "c", Text: "3"}, {Name: "b", Text: "old"}, {Name: "a", Text: "first "}, {Name: "b", Text: "second"}} {
		must(t, shelf.Put(each.Name, each))
	}
	must(t, shelf.Delete("c"))
	must(t, s.Models().Add("a", record.SavedModel{Templates: "kept with a model"}))
	if err := s.Models().Add("a", record.SavedModel{}); !errors.Is(err, ErrExists) || texts() != "first second" {
		t.Errorf("got %v and %q", err, texts())
	}
	must(t, errors.Join(s.Close(), Verify(path)))

	whole, err := os.ReadFile(path)
	must(t, err)
	for _, text := range []string{"second", "kept with a model"} {
		must(t, os.WriteFile(path, bytes.ReplaceAll(whole, []byte(text), bytes.ToUpper([]byte(text))), 0o600))
		if Verify(path) == nil {
			t.Errorf("a change to %q went unnoticed", text)
		}
	}
}
