package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"harness/internal/quantity"
)

// Environment is what a campaign's numbers are true of.
type Environment struct {
	Host           Host   `json:"host"`
	CgroupVersion  int    `json:"cgroup_version"`
	Disk           string `json:"disk,omitempty"`
	HarnessVersion string `json:"harness_version"`
	Server         string `json:"server,omitempty"`
	// External is the database and the address of a server that harness did not start.
	External string `json:"external,omitempty"`
	// DiskModel is the disk's own name for itself, if it has one.
	DiskModel string `json:"disk_model,omitempty"`
	// Hypervisor is set for a testbed of virtual machines, and Emulated if they ran without KVM.
	Hypervisor string `json:"hypervisor,omitempty"`
	Emulated   bool   `json:"emulated,omitempty"`
	// GuestShape is a digest of the guests' sizes and their files', and GuestStamp of those very files on this host.
	GuestShape string `json:"guest_shape,omitempty"`
	GuestStamp string `json:"guest_stamp,omitempty"`
	// Settings is the server's variables in the first configuration.
	Settings map[string]string `json:"settings,omitempty"`
	// Programs is those that a command and its hooks name, but for its inputs, which are stored with the campaign.
	Programs Digests `json:"programs,omitempty"`
}

// Digests identifies files by their contents. A key is a path, or a name that is looked for in PATH.
type Digests map[string]string

// Check returns an error for the first file that both have, with different contents.
func (d Digests) Check(now Digests) error {
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if then, known := d[name]; known && then != now[name] {
			return fmt.Errorf("%s has changed since the campaign began (from %s to %s); put that back, or measure under a new name with this dataset as its legacy", name, then, now[name])
		}
	}
	return nil
}

// System describes what may not change during a campaign.
func (v Environment) System() string {
	system := fmt.Sprintf("%d cores of %s, Linux %s, cgroup v%d, %s", v.Host.Cores, v.Host.CPUModel, v.Host.Kernel, v.CgroupVersion, cmp.Or(v.Server, "no server"))
	switch {
	case v.Emulated:
		system += fmt.Sprintf(", guests %s emulated by %s", v.GuestShape, v.Hypervisor)
	case v.Hypervisor != "":
		system += fmt.Sprintf(", guests %s on KVM with %s", v.GuestShape, v.Hypervisor)
	}
	return system
}

// HasServersOf says whether the servers of another environment are all among this one's.
func (v Environment) HasServersOf(other Environment) bool {
	own := strings.Split(v.Server, " and ")
	return !slices.ContainsFunc(strings.Split(other.Server, " and "), func(server string) bool { return !slices.Contains(own, server) })
}

// Kind is the same for hosts whose runs may share a sample. Equal hosts report memory a few pages apart.
func (v Environment) Kind() string {
	disk := "a disk"
	if v.Disk == "" {
		disk = "no disk"
	}
	return fmt.Sprintf("%s, %.0fGiB, %s", v.System(), float64(v.Host.Memory)/float64(quantity.GiB), cmp.Or(v.DiskModel, disk))
}

// Host describes a machine.
type Host struct {
	Name     string         `json:"name"`
	OS       string         `json:"os"`
	Kernel   string         `json:"kernel"`
	Arch     string         `json:"arch"`
	CPUModel string         `json:"cpu_model"`
	Cores    int            `json:"cores"`
	Memory   quantity.Bytes `json:"memory_bytes"`
}
