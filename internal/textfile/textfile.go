// Package textfile reads a file that a person wrote, whichever editor saved it.
// Of the project it imports only quantity.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"harness/internal/quantity"
)

// The two reasons for which Read refuses a file.
var (
	ErrTooLarge = errors.New("the file is above the limit")
	ErrNotText  = errors.New("the file is not UTF-8 text; save it as UTF-8")
)

// Read returns the text as UTF-8, without a byte order mark. UTF-16 is known by its
// mark. The limit is on the bytes as they are stored, and at most one more is read.
func Read(r io.Reader, limit quantity.Bytes) (string, error) {
	return ReadAbout(r, 0, limit)
}

// ReadAbout is Read for a large file whose size is known, which saves copying it as it grows.
func ReadAbout(r io.Reader, size, limit quantity.Bytes) (string, error) {
	tooLarge := fmt.Errorf("%w of %v", ErrTooLarge, limit)
	if size > limit {
		return "", tooLarge
	}
	limited := &io.LimitedReader{R: r, N: int64(limit) + 1}
	var text strings.Builder
	text.Grow(int(size))
	_, err := io.Copy(&text, transform.NewReader(limited, unicode.BOMOverride(encoding.UTF8Validator)))
	switch {
	case limited.N == 0:
		return "", tooLarge
	case errors.Is(err, encoding.ErrInvalidUTF8) || strings.ContainsRune(text.String(), 0):
		return "", ErrNotText
	case err != nil:
		return "", err
	}
	return text.String(), nil
}
