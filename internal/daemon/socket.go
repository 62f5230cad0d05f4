package daemon

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// maxSocketPath is the kernel's limit, less the final NUL.
const maxSocketPath = 107

// listen opens a socket of mode 0660, in place of one that a killed daemon left.
func listen(path, group string) (net.Listener, error) {
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("the socket's path has more than %d bytes; choose a shorter --socket", maxSocketPath)
	}
	gid, err := groupID(group)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("%w; run harnessd as root, or choose another --socket", err)
	}
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().Type() != fs.ModeSocket {
			return nil, fmt.Errorf("%s exists and is not a socket; choose another --socket", path)
		}
		if conn, err := net.Dial("unix", path); err == nil {
			conn.Close()
			return nil, fmt.Errorf("another daemon is already listening on %s; stop it, or choose another --socket", path)
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	// The mask keeps other users out from the first moment, which a later chmod would not.
	previous := syscall.Umask(0o117)
	listener, err := net.Listen("unix", path)
	syscall.Umask(previous)
	if err != nil {
		return nil, err
	}
	if err := os.Lchown(path, -1, gid); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// groupID is -1, which leaves a file's group alone, for no name.
func groupID(name string) (int, error) {
	if name == "" {
		return -1, nil
	}
	group, err := user.LookupGroup(name)
	if err != nil {
		return 0, fmt.Errorf("%w; create it with groupadd, or choose another --socket-group", err)
	}
	return strconv.Atoi(group.Gid)
}
