package actuator

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
		if devices := btrfsDevices(stat.Rdev); devices != 1 {
			return Disk{}, fmt.Errorf("%s is on btrfs with %d devices, and a limit on one would leave the others free; put the data directory on one disk, or on LVM or md", dir, devices)
		}
		return wholeDisk("/sys", stat.Rdev)
	}
	return Disk{}, fmt.Errorf("%s is on %s, which has no disk of its own to throttle; put the data directory on ext4 or XFS", dir, holder.FSType)
}

// btrfsDevices counts the members of the filesystem that a device is part of. It is 0 if sysfs does not say.
func btrfsDevices(device uint64) int {
	dir, _ := filepath.EvalSymlinks(fmt.Sprintf("/sys/dev/block/%d:%d", unix.Major(device), unix.Minor(device)))
	member, _ := filepath.Glob(filepath.Join("/sys/fs/btrfs/*/devices", filepath.Base(dir)))
	if len(member) == 0 {
		return 0
	}
	all, _ := os.ReadDir(filepath.Dir(member[0]))
	return len(all)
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

// Model is the disk's own name for itself or, under LVM or md, that of its members. A virtual disk may have none.
func (d Disk) Model() string { return modelOf(filepath.Join("/sys/block", d.Name)) }

func modelOf(dir string) string {
	var s settings // Each kind of device has only some of these files.
	dir, _ = filepath.EvalSymlinks(dir)
	if exists(dir, "partition") {
		dir = filepath.Dir(dir)
	}
	members, _ := filepath.Glob(filepath.Join(dir, "slaves", "*"))
	if members == nil {
		return s.text(dir, "device/model")
	}
	for i, member := range members {
		members[i] = cmp.Or(modelOf(member), "a disk")
	}
	slices.Sort(members)
	return fmt.Sprintf("%s of (%s)", cmp.Or(s.text(dir, "md/level"), "a volume"), strings.Join(members, ", "))
}
