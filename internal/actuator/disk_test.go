package actuator_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"harness/internal/actuator"
	"harness/internal/hosttest"
)

// btrfsOn mounts a new filesystem on so many loop devices.
func btrfsOn(t *testing.T, disks int) string {
	dir, mkfs := hosttest.Dir(t), hosttest.Program(t, "mkfs.btrfs")
	var devices []string
	for range disks {
		image, err := os.CreateTemp(dir, "image")
		hosttest.Must(t, err)
		hosttest.Must(t, image.Truncate(128<<20))
		image.Close()
		device, err := exec.Command(hosttest.Program(t, "losetup"), "--find", "--show", image.Name()).Output()
		hosttest.Must(t, err)
		devices = append(devices, strings.TrimSpace(string(device)))
		t.Cleanup(func() {
			hosttest.Must(t, exec.Command(hosttest.Program(t, "losetup"), "--detach", strings.TrimSpace(string(device))).Run())
		})
	}
	hosttest.Must(t, exec.Command(mkfs, devices...).Run())
	mounted := filepath.Join(dir, "mounted")
	hosttest.Must(t, os.Mkdir(mounted, 0o755))
	hosttest.Must(t, syscall.Mount(devices[0], mounted, "btrfs", 0, "device="+strings.Join(devices, ",device=")))
	t.Cleanup(func() { hosttest.Must(t, syscall.Unmount(mounted, 0)) })
	return mounted
}

func TestBtrfsIsThrottledOnlyOnOneDisk(t *testing.T) {
	if disk, err := actuator.DiskOf(btrfsOn(t, 1)); err != nil || !strings.HasPrefix(disk.Name, "loop") {
		t.Errorf("one disk gives %v, %v", disk, err)
	}
	if disk, err := actuator.DiskOf(btrfsOn(t, 2)); err == nil || !strings.Contains(err.Error(), "2 devices") {
		t.Errorf("two disks give %v, %v", disk, err)
	}
}
