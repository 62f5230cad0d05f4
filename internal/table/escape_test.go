package table

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEscapeCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ =+@'\t\ra1-]{0,5}`).Draw(t, "text")
		cell := EscapeCell(text)
		if UnescapeCell(cell) != text || strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0 {
			t.Fatalf("%q became %q", text, cell)
		}
	})
}

// TestMain fixes the seed of the property tests; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // Importing rapid defines the flag.
	m.Run()
}
