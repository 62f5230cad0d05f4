package engine

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// Lean wraps a driver's socket, so that its reads and writes do not pass through the runtime's scheduler. A write
// often hands the CPU to the server. The runtime takes that for a blocked call and wakes another thread, which
// costs more than the call did. The socket never blocks, so nothing is lost by not telling it.
// It takes what a dial returns.
func Lean(conn net.Conn, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		conn.Close()
		return nil, err
	}
	c := &leanConn{Conn: conn, raw: raw, reading: transfer{call: syscall.SYS_READ}, writing: transfer{call: syscall.SYS_WRITE}}
	c.reading.try, c.writing.try = c.reading.attempt, c.writing.attempt
	return c, nil
}

type leanConn struct {
	net.Conn
	raw              syscall.RawConn
	reading, writing transfer
}

// A transfer is one direction's call that is under way.
type transfer struct {
	call   uintptr
	buffer []byte
	count  int
	errno  syscall.Errno
	// try is attempt, bound once.
	try func(descriptor uintptr) (done bool)
}

func (t *transfer) attempt(descriptor uintptr) (done bool) {
	count, _, errno := syscall.RawSyscall(t.call, descriptor, uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)))
	t.count, t.errno = int(count), errno
	return errno != syscall.EAGAIN
}

func (t *transfer) run(wait func(func(uintptr) bool) error, buffer []byte) (int, error) {
	if t.buffer = buffer; len(buffer) == 0 {
		return 0, nil
	}
	switch err := wait(t.try); {
	case err != nil:
		return 0, err
	case t.errno != 0:
		return 0, os.NewSyscallError("socket", t.errno)
	case t.count == 0:
		return 0, io.EOF
	}
	return t.count, nil
}

func (c *leanConn) Read(into []byte) (int, error) { return c.reading.run(c.raw.Read, into) }

func (c *leanConn) Write(from []byte) (written int, err error) {
	for written < len(from) && err == nil {
		var count int
		count, err = c.writing.run(c.raw.Write, from[written:])
		written += count
	}
	return written, err
}
