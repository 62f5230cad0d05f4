package testbed

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"harness/internal/record"
)

// ErrChecksum says that an input is not what its SHA-256 promised.
var ErrChecksum = errors.New("an input changed while it was being sent, or that is not its SHA-256 in lower case; try again")

// StoreInput keeps a file under its SHA-256, if that is what it has.
func (m *Machine) StoreInput(sum string, contents io.Reader) error {
	dir := filepath.Join(m.dir, inputsFolder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "upload-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(draft, hash), contents)
	if err := cmp.Or(err, draft.Chmod(0o700), draft.Sync(), draft.Close()); err != nil {
		return fmt.Errorf("cannot keep an input: %w", err)
	}
	if hex.EncodeToString(hash.Sum(nil)) != sum {
		return ErrChecksum
	}
	return os.Rename(draft.Name(), filepath.Join(dir, sum))
}

// OpenInput opens a stored input.
func (m *Machine) OpenInput(sum string) (*os.File, error) {
	return os.OpenInRoot(filepath.Join(m.dir, inputsFolder), sum)
}

// DropInput deletes a stored input, if there is one.
func (m *Machine) DropInput(sum string) error {
	root, err := os.OpenRoot(filepath.Join(m.dir, inputsFolder))
	if err == nil {
		defer root.Close()
		err = root.Remove(sum)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// KeepInputs deletes every stored input but these.
func (m *Machine) KeepInputs(inputs []record.Input) error {
	wanted := map[string]bool{}
	for _, input := range inputs {
		wanted[input.SHA256] = true
	}
	dir := filepath.Join(m.dir, inputsFolder)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !wanted[entry.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// PlaceInputs copies stored inputs into a workspace, for the unprivileged user.
func (m *Machine) PlaceInputs(dir string, inputs []record.Input) error {
	to, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, input := range inputs {
		if err := m.placeInput(to, input); err != nil {
			return fmt.Errorf("input %s: %w; run the experiment file again to send it", input.Path, err)
		}
	}
	return fs.WalkDir(to.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, to.Lchown(name, m.user.UID, m.user.GID))
	})
}

func (m *Machine) placeInput(to *os.Root, input record.Input) error {
	from, err := m.OpenInput(input.SHA256)
	if err != nil {
		return err
	}
	defer from.Close()
	mode := fs.FileMode(0o600)
	if input.Executable {
		mode = 0o700
	}
	if err := to.MkdirAll(filepath.Dir(input.Path), 0o700); err != nil {
		return err
	}
	file, err := to.OpenFile(input.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return cmp.Or(err, file.Close())
}
