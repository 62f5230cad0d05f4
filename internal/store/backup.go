package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// Backup returns a consistent copy of the store, which vanishes when closed.
// It is made at the disk's speed, because a transaction held open through a
// slow download would stall every writer.
func (s *Store) Backup() (*os.File, error) {
	file, err := os.CreateTemp(filepath.Dir(s.db.Path()), "backup-")
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.Remove(file.Name()), s.db.View(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(file)
		return err
	}))
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Replaceable says whether a backup may be written to a path: it holds
// nothing, or an earlier backup, and never a live store or some other file.
func Replaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && (info.Size() == 0 || inspect(path) == nil) {
		return nil
	}
	return fmt.Errorf("%s exists and is not an earlier backup; choose another name, or remove it", path)
}
