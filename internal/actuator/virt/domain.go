package virt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/digitalocean/go-libvirt"

	"harness/internal/actuator"
	"harness/internal/quantity"
)

// ErrStopped says that a domain is no longer running.
var ErrStopped = errors.New("the guest stopped")

// Spec is one boot of a definition.
type Spec struct {
	// Name ends the domain's name.
	Name string
	// Dir is an empty folder, within QEMU's reach, for the overlays and the console log.
	Dir string
	KVM bool
	// Size gives the memory, vCPUs and cpuset, where they are not to be the definition's.
	Size actuator.Limits
	// Files are offered to the guest through fw_cfg, as opt/harness/NAME.
	Files map[string]string
	// WorkDisk, if set, is a raw image that the guest may write, under the serial number WorkSerial.
	WorkDisk string
	Network  Network
	// CountsRequests keeps QEMU from merging the guest's, which it would count apart and throttle as one.
	CountsRequests bool
}

// Domain is a running transient domain.
type Domain struct {
	entry
	*connection
	handle libvirt.Domain
	dir    string
	// disks is the targets of the disks that are throttled, as one.
	disks []string
}

// Start boots a domain, unlimited, on fresh overlays. The caller must Remove it.
func (d *Domains) Start(ctx context.Context, definition *Definition, spec Spec) (*Domain, error) {
	socket, err := socketPath()
	if err != nil {
		return nil, err
	}
	domain := &Domain{dir: spec.Dir}
	if domain.connection, err = connect(socket); err != nil {
		return nil, err
	}
	if domain.entry, err = d.note(socket); err == nil {
		err = domain.create(ctx, definition, spec, d.prefix+"-"+spec.Name)
	}
	if err != nil {
		return nil, errors.Join(err, domain.Remove())
	}
	return domain, nil
}

func (d *Domain) create(ctx context.Context, definition *Definition, spec Spec, name string) error {
	described, err := definition.instantiate(ctx, spec)
	if err != nil {
		return err
	}
	described.Name, described.UUID = name, d.uuidText()
	for _, disk := range described.Devices.Disks {
		d.disks = append(d.disks, disk.Target.Dev)
	}
	text, err := described.Marshal()
	if err != nil {
		return err
	}
	err = d.call(func(rpc *libvirt.Libvirt) (err error) {
		d.handle, err = rpc.DomainCreateXML(text, 0)
		return err
	})
	if err != nil {
		return fmt.Errorf("libvirt cannot start the domain: %w", err)
	}
	return nil
}

// Remove destroys the domain. It leaves the files in its folder.
func (d *Domain) Remove() error {
	if d.handle.Name != "" {
		// A throttled QEMU is slow to exit. Failing only makes the death slower.
		_ = d.set(actuator.Limits{})
	}
	d.close()
	return d.remove()
}

// Running is nil while the guest runs. Otherwise it is ErrStopped or ErrLost.
func (d *Domain) Running() error {
	var state, reason int32
	err := d.call(func(rpc *libvirt.Libvirt) (err error) {
		state, reason, err = rpc.DomainGetState(d.handle, 0)
		return err
	})
	switch {
	case libvirt.IsNotFound(err):
		return ErrStopped
	case err != nil:
		return err
	case libvirt.DomainState(state) == libvirt.DomainPaused && libvirt.DomainPausedReason(reason) == libvirt.DomainPausedIoerror:
		return fmt.Errorf("%w on an error of the host's disk", ErrStopped)
	case libvirt.DomainState(state) != libvirt.DomainRunning:
		return ErrStopped
	}
	return nil
}

// ShutDown asks the guest to power off, and waits until QEMU has let go of its disks.
func (d *Domain) ShutDown(ctx context.Context) error {
	err := d.call(func(rpc *libvirt.Libvirt) error { return rpc.DomainShutdown(d.handle) })
	for !errors.Is(err, ErrLost) {
		// The agent's answer may be lost in the power-off that it began, so only the outcome counts.
		if err = d.call(func(rpc *libvirt.Libvirt) error {
			_, err := rpc.DomainLookupByUUID(d.uuid)
			return err
		}); libvirt.IsNotFound(err) {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return err
}

const consoleFile = "console.log"

// Console is the end of what the guest has printed on its first serial port.
func (d *Domain) Console(most quantity.Bytes) string {
	file, err := os.Open(filepath.Join(d.dir, consoleFile))
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-int64(most), io.SeekEnd) // A shorter log is read from its start.
	text, _ := io.ReadAll(io.LimitReader(file, int64(most)))
	return string(text)
}
