package actuator

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Stopped names a process in any of the cgroups that a signal or cgroup.freeze has stopped, if there is one.
func (c *Cgroups) Stopped() (name string, found bool) {
	var s settings // A group or a process may end at any moment.
	entries, _ := os.ReadDir(c.cleanupJournal)
	for _, entry := range entries {
		dir, _, _ := strings.Cut(s.text(c.cleanupJournal, entry.Name()), "\n")
		frozen := s.line(dir, "cgroup.events", "frozen") == "1"
		for _, pid := range members(dir) {
			// Unlike stat, status does not wait for a process that a limit holds up in the middle of an exec.
			status := s.text("/proc/"+strconv.Itoa(pid), "status")
			if frozen || strings.Contains(status, "\nState:\tT") {
				name, _, _ = strings.Cut(strings.TrimPrefix(status, "Name:\t"), "\n")
				return fmt.Sprintf("%s (process %d)", name, pid), true
			}
		}
	}
	return "", false
}
