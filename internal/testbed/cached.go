package testbed

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"harness/internal/actuator"
	"harness/internal/quantity"
)

var (
	libraryFolders = []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/lib"}
	codeExtensions = []string{".py", ".pyc", ".pl", ".pm", ".rb", ".js", ".mjs", ".cjs", ".lua", ".php", ".sh", ".jar", ".jsa", ".class", ".dll", ".beam", ".wasm"}
	// codeSignatures start an ELF file, a script and the image of a Java runtime's modules.
	codeSignatures = [][]byte{[]byte("\x7fELF"), []byte("#!"), {0xda, 0xda, 0xfe, 0xca}}
)

// IsCode says whether a file is a program, a library or a module of an interpreter.
func IsCode(path string) bool {
	if isUnder(path, libraryFolders...) || slices.Contains(codeExtensions, filepath.Ext(path)) {
		return true
	}
	file, _, err := openPlain(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// Reading ahead would fill the page cache.
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_RANDOM)
	head := make([]byte, 4)
	length, _ := file.Read(head) // A file that cannot be read has no signature.
	return slices.ContainsFunc(codeSignatures, func(signature []byte) bool { return bytes.HasPrefix(head[:length], signature) })
}

// Throttles says whether a read limit applies to the disk that holds a file.
func (m *Machine) Throttles(path string) bool {
	disk, err := actuator.DiskOf(path)
	if errors.Is(err, fs.ErrNotExist) {
		disk, err = actuator.DiskOf(filepath.Dir(path))
	}
	return err == nil && disk == m.Disk
}

// EvictFile takes a file out of the page cache, and returns how much of it stayed, as pages that a process has mapped do.
func EvictFile(path string) (stayed quantity.Bytes, _ error) {
	file, info, err := openPlain(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if err := evict(file); err != nil || info.Size() == 0 {
		return 0, err
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return 0, os.NewSyscallError("mmap", err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	pages := make([]byte, (len(mapped)+os.Getpagesize()-1)/os.Getpagesize())
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&mapped[0])), uintptr(len(mapped)), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		return 0, os.NewSyscallError("mincore", errno)
	}
	for _, page := range pages {
		stayed += quantity.Bytes(int(page&1) * os.Getpagesize())
	}
	return stayed, nil
}
