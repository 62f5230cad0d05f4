package actuator

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// Disk is a whole block device, which is what the kernel throttles.
type Disk struct {
	Name         string
	Major, Minor int64
}

func (d Disk) number() string { return fmt.Sprintf("%d:%d", d.Major, d.Minor) }

// DiskOf finds the disk under a directory.
func DiskOf(dir string) (Disk, error) {
	path, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Disk{}, err
	}
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Disk{}, err
	}
	if unix.Major(stat.Dev) != 0 {
		return wholeDisk("/sys", stat.Dev)
	}
	holder, err := mountOf(path)
	if err != nil {
		return Disk{}, err
	}
	// btrfs reports an anonymous device, and names its real one as the mount's source.
	if holder.FSType == "btrfs" && unix.Stat(holder.Source, &stat) == nil {
		return wholeDisk("/sys", stat.Rdev)
	}
	return Disk{}, fmt.Errorf("%s is on %s, which has no disk of its own to throttle; put the data directory on ext4 or XFS", dir, holder.FSType)
}

// DiskBehind is DiskOf for a link in /proc, whose text may name a path of another mount namespace.
func DiskBehind(link string) (Disk, error) {
	var stat unix.Stat_t
	if unix.Stat(link, &stat) == nil && unix.Major(stat.Dev) != 0 {
		return wholeDisk("/sys", stat.Dev)
	}
	path, _ := os.Readlink(link) // DiskOf reports a path that leads nowhere.
	var own unix.Stat_t
	if unix.Stat(path, &own) != nil || own.Dev != stat.Dev {
		return Disk{}, fmt.Errorf("%s has no disk of its own to throttle; keep a container's data on a volume", path)
	}
	return DiskOf(path)
}

func mountOf(path string) (*mountinfo.Info, error) {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		return !strings.HasPrefix(path+"/", strings.TrimSuffix(m.Mountpoint, "/")+"/"), false
	})
	if err != nil || len(mounts) == 0 {
		return nil, fmt.Errorf("cannot find the mount that holds %s: %w", path, err)
	}
	deepest := mounts[0]
	for _, m := range mounts {
		if len(m.Mountpoint) >= len(deepest.Mountpoint) {
			deepest = m
		}
	}
	return deepest, nil
}

// wholeDisk walks sysfs from a device to itself or, for a partition, its parent.
func wholeDisk(sysfs string, device uint64) (Disk, error) {
	dir, err := filepath.EvalSymlinks(fmt.Sprintf("%s/dev/block/%d:%d", sysfs, unix.Major(device), unix.Minor(device)))
	if err != nil {
		return Disk{}, fmt.Errorf("cannot find the data directory's disk in sysfs: %w", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "partition")); err == nil {
		dir = filepath.Dir(dir)
	}
	number, err := os.ReadFile(filepath.Join(dir, "dev"))
	if err != nil {
		return Disk{}, err
	}
	disk := Disk{Name: filepath.Base(dir)}
	_, err = fmt.Sscanf(string(number), "%d:%d", &disk.Major, &disk.Minor)
	return disk, err
}

// Model is the disk's own name for itself. A virtual disk may have none.
func (d Disk) Model() string {
	var s settings
	return s.text(filepath.Join("/sys/block", d.Name, "device"), "model")
}
