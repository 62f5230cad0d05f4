package virt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"libvirt.org/go/libvirtxml"
)

// A layer is one file of a disk.
type layer struct {
	Path   string `json:"filename"`
	Format string `json:"format"`
	// ours says that libvirt may give the file to QEMU's user. A user's own keeps its owner.
	ours bool
}

// A chain is a disk's files, from the top one down to the base.
type chain []layer

func qemuImg(ctx context.Context, args ...string) ([]byte, error) {
	output, err := exec.CommandContext(ctx, "qemu-img", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(string(bytes.TrimSpace(exit.Stderr)))
	} else if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("qemu-img was not found; install the qemu-utils package")
	}
	return output, err
}

func requireFile(what, path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no %s %s on the daemon's machine; give its absolute path there, or build a guest with scripts/guest", what, path)
	case err == nil && info.IsDir():
		return fmt.Errorf("the %s %s is a folder; name the file in it", what, path)
	}
	return err
}

// readChain takes the format from the image itself if none is given.
func readChain(ctx context.Context, path, format string) (c chain, err error) {
	if err := requireFile("image", path); err != nil {
		return nil, err
	}
	args := []string{"info", "--output=json", "--backing-chain"}
	if format != "" {
		args = append(args, "-f", format)
	}
	described, err := qemuImg(ctx, append(args, "--", path)...)
	if err != nil {
		return nil, fmt.Errorf("cannot use the image %s, which no running domain may be writing: %w", path, err)
	}
	return c, json.Unmarshal(described, &c)
}

func overlayPath(dir string, disk int) string {
	return filepath.Join(dir, fmt.Sprintf("disk%d.qcow2", disk))
}

func (c chain) under(overlay string) chain { return append(chain{{overlay, "qcow2", true}}, c...) }

// overlay makes a file that takes all writes to the chain.
func (c chain) overlay(ctx context.Context, path string) (chain, error) {
	// With subclusters of 4 KiB, a first write to a page copies nothing from the base.
	_, err := qemuImg(ctx, "create", "-q", "-f", "qcow2", "-o", "cluster_size=128k,extended_l2=on", "-F", c[0].Format, "-b", c[0].Path, path)
	if err != nil {
		return nil, fmt.Errorf("cannot make an overlay: %w", err)
	}
	return c.under(path), os.Chmod(path, 0o600)
}

func (l layer) source() *libvirtxml.DomainDiskSource {
	var labels []libvirtxml.DomainDeviceSecLabel
	if !l.ours {
		labels = []libvirtxml.DomainDeviceSecLabel{{Model: "dac", Relabel: "no"}}
	}
	if info, err := os.Stat(l.Path); err == nil && info.Mode()&fs.ModeDevice != 0 {
		return &libvirtxml.DomainDiskSource{Block: &libvirtxml.DomainDiskSourceBlock{Dev: l.Path, SecLabel: labels}}
	}
	return &libvirtxml.DomainDiskSource{File: &libvirtxml.DomainDiskSourceFile{File: l.Path, SecLabel: labels}}
}

// backing ends with the empty element that tells libvirt to look no further.
func (c chain) backing() *libvirtxml.DomainDiskBackingStore {
	if len(c) == 0 {
		return &libvirtxml.DomainDiskBackingStore{}
	}
	return &libvirtxml.DomainDiskBackingStore{Format: &libvirtxml.DomainDiskFormat{Type: c[0].Format}, Source: c[0].source(), BackingStore: c[1:].backing()}
}

// attach bypasses the host's page cache, which would make one trial's reads depend on the last.
func (c chain) attach(disk *libvirtxml.DomainDisk) {
	if disk.Driver == nil {
		disk.Driver = &libvirtxml.DomainDiskDriver{}
	}
	disk.Driver.Name, disk.Driver.Type, disk.Driver.Cache = "qemu", c[0].Format, "none"
	disk.Source, disk.BackingStore = c[0].source(), c[1:].backing()
	disk.IOTune, disk.Shareable, disk.Transient, disk.Mirror = nil, nil, nil, nil
}
