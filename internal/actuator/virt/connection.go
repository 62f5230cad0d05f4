// Package virt is the actuator of libvirt domains: it defines, starts, limits,
// meters and removes them. It is the only package that speaks to libvirt, and
// of the project it imports only actuator and quantity.
package virt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"
)

// URIVariable is the variable by which libvirt's own tools find a daemon.
const URIVariable = "LIBVIRT_DEFAULT_URI"

// callTimeout ends a call to a libvirtd that has hung. Starting a domain can take a minute.
const callTimeout = 2 * time.Minute

// ErrLost says that libvirtd stopped answering.
var ErrLost = errors.New("lost the connection to libvirt")

func socketPath() (string, error) {
	text := cmp.Or(os.Getenv(URIVariable), string(libvirt.QEMUSystem))
	uri, err := url.Parse(text)
	if err != nil || uri.Scheme != "qemu" && uri.Scheme != "qemu+unix" || uri.Host != "" || uri.Path != "/system" {
		return "", fmt.Errorf("%s=%s is not this machine's QEMU; unset it, or write it like qemu:///system?socket=PATH", URIVariable, text)
	}
	return cmp.Or(uri.Query().Get("socket"), socketIn("/var/run/libvirt")), nil
}

// socketIn prefers the socket of the modular daemon for QEMU to that of the one libvirtd.
func socketIn(dir string) string {
	modular := filepath.Join(dir, "virtqemud-sock")
	_, err := os.Stat(modular)
	if err == nil {
		return modular
	}
	return filepath.Join(dir, "libvirt-sock")
}

type connection struct {
	socket net.Conn
	rpc    *libvirt.Libvirt
}

func connect(path string) (*connection, error) {
	socket, err := net.Dial("unix", path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("no right to use libvirt's socket %s; run harnessd as root", path)
	} else if err != nil {
		return nil, fmt.Errorf("no libvirtd is listening on %s; install libvirt-daemon-system and qemu-system-x86, and start libvirtd or, where the system has it, virtqemud.socket", path)
	}
	c := &connection{socket, libvirt.NewWithDialer(dialers.NewAlreadyConnected(socket))}
	if err := c.call(func(rpc *libvirt.Libvirt) error { return rpc.ConnectToURI(libvirt.QEMUSystem) }); err != nil {
		c.close()
		return nil, fmt.Errorf("libvirtd at %s did not let harnessd in (%w); run harnessd as root, and install libvirt's QEMU driver", path, err)
	}
	return c, nil
}

// call tells libvirt's own refusals from a broken connection.
func (c *connection) call(calls func(*libvirt.Libvirt) error) error {
	watchdog := time.AfterFunc(callTimeout, func() { c.socket.Close() })
	defer watchdog.Stop()
	err := calls(c.rpc)
	if _, refused := errors.AsType[libvirt.Error](err); err == nil || refused {
		return err
	}
	return fmt.Errorf("%w (%w)", ErrLost, err)
}

// close takes its leave first, or libvirtd would log an error.
func (c *connection) close() {
	_ = c.call((*libvirt.Libvirt).ConnectClose) // It may be lost already.
	c.socket.Close()
}

// numbers reads the whole numbers of a reply.
func numbers(params []libvirt.TypedParam) map[string]int64 {
	all := map[string]int64{}
	for _, param := range params {
		switch value := param.Value.I.(type) {
		case int64:
			all[param.Field] = value
		case uint64:
			all[param.Field] = int64(value)
		case uint32:
			all[param.Field] = int64(value)
		}
	}
	return all
}
