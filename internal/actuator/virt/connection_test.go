package virt

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAModularDaemonIsFound(t *testing.T) {
	dir := t.TempDir()
	if got := socketIn(dir); got != filepath.Join(dir, "libvirt-sock") {
		t.Error(got)
	}
	modular := filepath.Join(dir, "virtqemud-sock")
	if err := os.WriteFile(modular, nil, 0o600); err != nil || socketIn(dir) != modular {
		t.Error(socketIn(dir), err)
	}
}
