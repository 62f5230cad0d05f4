package actuator

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func TestCPUSetIsRespelledWithTheSameProcessors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cpus := rapid.SliceOfN(rapid.IntRange(0, 20), 1, 15).Draw(t, "cpus")
		var typed []string
		for _, cpu := range cpus {
			typed = append(typed, strconv.Itoa(cpu))
		}
		set, err := ParseCPUSet(strings.Join(typed, ", "))
		slices.Sort(cpus)
		if err != nil || !slices.Equal(set.CPUs(), slices.Compact(cpus)) {
			t.Fatalf("%q, %v", set, err)
		}
	})
	if set, _ := ParseCPUSet("3,0,1,2,8"); set != "0-3,8" {
		t.Errorf("spelled %q", set)
	}
	for _, bad := range []string{"", "a", "3-1", "-1", "0-99999999"} {
		if _, err := ParseCPUSet(bad); err == nil {
			t.Errorf("accepted %q", bad)
		}
	}
}

func TestPartitionLeadsToItsDisk(t *testing.T) {
	sysfs := t.TempDir()
	disk := filepath.Join(sysfs, "devices/nvme0n1")
	partition := filepath.Join(disk, "nvme0n1p2")
	for _, err := range []error{
		os.MkdirAll(partition, 0o755), os.MkdirAll(filepath.Join(sysfs, "dev/block"), 0o755),
		os.WriteFile(filepath.Join(disk, "dev"), []byte("259:4\n"), 0o644),
		os.WriteFile(filepath.Join(partition, "dev"), []byte("259:1\n"), 0o644),
		os.WriteFile(filepath.Join(partition, "partition"), []byte("2\n"), 0o644),
		os.Symlink(partition, filepath.Join(sysfs, "dev/block/259:1")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got, err := wholeDisk(sysfs, unix.Mkdev(259, 1)); err != nil || got != (Disk{"nvme0n1", 259, 4}) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestMemoryFilesystemCannotBeThrottled(t *testing.T) {
	if _, err := DiskOf("/dev/shm"); err == nil || !strings.Contains(err.Error(), "tmpfs") {
		t.Error(err)
	}
}

func TestAVolumeIsKnownByItsMembers(t *testing.T) {
	sysfs := t.TempDir()
	for path, text := range map[string]string{"sda/device/model": "Slow", "sda/sda1/partition": "1", "sdb/device/model": "Fast", "md0/md/level": "raid1"} {
		path = filepath.Join(sysfs, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+"\n"), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for link, to := range map[string]string{"md0/slaves/sda1": "sda/sda1", "md0/slaves/sdb": "sdb", "dm-0/slaves/md0": "md0"} {
		link = filepath.Join(sysfs, link)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(filepath.Join(sysfs, to), link)); err != nil {
			t.Fatal(err)
		}
	}
	if got := modelOf(filepath.Join(sysfs, "dm-0")); got != "a volume of (raid1 of (Fast, Slow))" {
		t.Error(got)
	}
}
