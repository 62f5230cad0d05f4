package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"harness/internal/quantity"
	"harness/internal/textfile"
)

// The environment variables that hold tokens.
const (
	TokenVariable     = "HARNESS_TOKEN"
	ReadTokenVariable = "HARNESS_READ_TOKEN"
)

// Token is a secret that opens the TCP port. The empty one opens nothing.
type Token string

// Tokens is those that a daemon accepts.
type Tokens struct{ Full, ReadOnly Token }

var tokenPattern = regexp.MustCompile(`^[!-~]{16,512}$`)

// LoadToken reads a token from a file or, if none is named, from an environment variable, which may be unset.
func LoadToken(path, variable string) (Token, error) {
	text, from := os.Getenv(variable), variable
	if path != "" {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("cannot read a token: %w", err)
		}
		defer file.Close()
		from = path
		text, err = textfile.Read(file, 4*quantity.KiB)
		// A file that is long or is not text holds no token, which the check below says.
		if err != nil && !errors.Is(err, textfile.ErrTooLarge) && !errors.Is(err, textfile.ErrNotText) {
			return "", fmt.Errorf("cannot read a token: %w", err)
		}
	} else if text == "" {
		return "", nil
	}
	text = strings.TrimSpace(text)
	if !tokenPattern.MatchString(text) {
		return "", fmt.Errorf("%s must hold only a token: one word of 16 to 512 ASCII characters, such as `openssl rand -hex 32` prints", from)
	}
	return Token(text), nil
}

// matches takes the same time wherever the two differ, and whatever their lengths.
func (t Token) matches(offered string) bool {
	want, got := sha256.Sum256([]byte(t)), sha256.Sum256([]byte(offered))
	return t != "" && subtle.ConstantTimeCompare(want[:], got[:]) == 1
}
