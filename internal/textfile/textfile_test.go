package textfile

import (
	"errors"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		stored, want string
		err          error
	}{
		{"12345678", "12345678", nil},
		{"\ufeffcafé", "café", nil},
		{"\xff\xfeh\x00i\x00", "hi", nil},
		{"123456789", "", ErrTooLarge},
		{"caf\xe9s", "", ErrNotText},
		{"h\x00i\x00", "", ErrNotText},
	} {
		got, err := Read(strings.NewReader(c.stored), 8)
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q: got %q, %v; want %q, %v", c.stored, got, err, c.want, c.err)
		}
	}
}
