package actuator

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// settings reads a cgroup's files, and keeps the first error.
type settings struct{ err error }

func (s *settings) text(dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if s.err == nil {
		s.err = err
	}
	return strings.TrimSpace(string(data))
}

// line returns what follows a key in a file of one key a line.
func (s *settings) line(dir, name, key string) string {
	for line := range strings.Lines(s.text(dir, name)) {
		if rest, found := strings.CutPrefix(line, key+" "); found {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}

// limit reads a number, with each of the kernel's spellings of "unlimited" as zero.
func (s *settings) limit(text string) int64 {
	if text == "" || text == "max" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if s.err == nil {
		s.err = err
	}
	if n < 0 || n >= 1<<62 {
		return 0
	}
	return n
}

// both returns the value of a limit that is set on reads and writes alike.
func (s *settings) both(reads, writes int64) int64 {
	if reads != writes && s.err == nil {
		s.err = fmt.Errorf("reads are limited to %d operations a second and writes to %d", reads, writes)
	}
	return reads
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
