package testbed

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// isSparse leaves out a file whose blocks are allocated but unwritten, which the kernel also reports as holes.
func isSparse(info fs.FileInfo) bool {
	const block = 512
	return statOf(info).Blocks*block < info.Size()
}

// copyData keeps the holes of a sparse file, for which the target must be empty.
func copyData(to, from *os.File, original fs.FileInfo) error {
	size := original.Size()
	for start, end := int64(0), size; start < size; start = end {
		if isSparse(original) {
			var err error
			if start, err = from.Seek(start, unix.SEEK_DATA); errors.Is(err, unix.ENXIO) {
				break
			} else if err != nil {
				return err
			}
			if end, err = from.Seek(start, unix.SEEK_HOLE); err != nil {
				return err
			}
		}
		if err := copyRange(to, from, start, end); err != nil {
			return err
		}
	}
	return to.Truncate(size)
}

func copyRange(to, from *os.File, start, end int64) error {
	for _, file := range []*os.File{to, from} {
		if _, err := file.Seek(start, io.SeekStart); err != nil {
			return err
		}
	}
	// Between files, io.CopyN is copy_file_range, which makes a reflink where the filesystem can.
	_, err := io.CopyN(to, from, end-start)
	return err
}

// attributes describes what overwriting a file would not undo: the names of its extended attributes, and the flags of chattr.
func attributes(root *os.Root, name string) string {
	file, err := root.Open(name)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	names := make([]byte, 1024)
	length, namesErr := unix.Flistxattr(int(file.Fd()), names)
	flags, flagsErr := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS)
	return fmt.Sprint(string(names[:max(0, length)]), namesErr, flags, flagsErr)
}
