// Package store keeps campaigns, runs, imported datasets, templates and saved
// models in one bbolt file. It is the only package that imports bbolt.
//
// Format 2 has these buckets and keys. A run's key is its number from 1, as
// eight big-endian bytes. Each value but the format is a CRC-32C, then JSON.
//
//	meta/format
//	datasets/NAME
//	templates/NAME and models/NAME, once there is one
//	campaigns/NAME/{submission, defaults, setup, state, runs/NUMBER, details/NUMBER}
//	campaigns/NAME/sketches/NUMBER, which a run may lack, as it follows from its detail
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Format is the version of the file that this release writes.
const Format = 2

const (
	metaBucket      = "meta"
	datasetsBucket  = "datasets"
	campaignsBucket = "campaigns"
	templatesBucket = "templates"
	modelsBucket    = "models"
	runsBucket      = "runs"
	detailsBucket   = "details"
	sketchesBucket  = "sketches"
	formatKey       = "format"
	submissionKey   = "submission"
	defaultsKey     = "defaults"
	setupKey        = "setup"
	stateKey        = "state"
)

// Without a timeout, a second opener would wait for ever.
const lockTimeout = time.Second

// Store is an open file.
type Store struct{ db *bolt.DB }

// Open creates the store if there is none, and migrates one of an earlier format.
// It writes nothing to one that is damaged or from a newer release.
func Open(path string) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot create the store: %w", err)
		}
	}
	if err := Verify(path); err != nil {
		return nil, err
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockTimeout, FreelistType: bolt.FreelistMapType})
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	s := &Store{db}
	if err := s.migrate(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot bring the store %s up to format %d, so it was left as it was: %w", path, Format, err), s.Close())
	}
	return s, nil
}

// Close waits for transactions to end.
func (s *Store) Close() error { return s.db.Close() }

// create builds the file under another name, so that a store is never half made.
func create(path string) error {
	draft := path + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	db, err := bolt.Open(draft, 0o600, &bolt.Options{Timeout: lockTimeout})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, name := range []string{metaBucket, datasetsBucket, campaignsBucket} {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return writeFormat(tx)
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

type newerFormat int

func (f newerFormat) Error() string {
	return fmt.Sprintf("has format %d, and this release reads up to %d; upgrade harness", int(f), Format)
}

// Verify reads a whole store that nobody has open for writing, and changes nothing.
func Verify(path string) error {
	err := inspect(path)
	_, newer := errors.AsType[newerFormat](err)
	switch {
	case err == nil:
		return nil
	case newer:
		return fmt.Errorf("the store %s %w", path, err)
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("another process has the store %s open; stop it first", path)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; run harnessd as root", err)
	default:
		return fmt.Errorf("the store %s is damaged (%w) and was left untouched; put a backup in its place, or move it away to start empty", path, err)
	}
}

func inspect(path string) (err error) {
	// bbolt panics on a bad page, and faults on one past the end of the file.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return errors.New("it is empty")
	}
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockTimeout, PreLoadFreelist: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return errors.New("it is cut short")
		}
		if err := checkContents(tx); err != nil {
			return err
		}
		var first error
		for problem := range tx.Check() {
			if first == nil {
				first = problem
			}
		}
		return first
	})
}

func checkContents(tx *bolt.Tx) error {
	format, err := readFormat(tx)
	if err != nil {
		return err
	}
	if format > Format {
		return newerFormat(format)
	}
	for _, name := range []string{datasetsBucket, campaignsBucket} {
		if tx.Bucket([]byte(name)) == nil {
			return fmt.Errorf("it has no %s", name)
		}
	}
	for _, name := range []string{datasetsBucket, campaignsBucket, templatesBucket, modelsBucket} {
		if bucket := tx.Bucket([]byte(name)); bucket != nil {
			if err := checkSums(bucket); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSums(bucket *bolt.Bucket) error {
	return bucket.ForEach(func(key, value []byte) error {
		if value == nil {
			return checkSums(bucket.Bucket(key))
		}
		_, err := payload(key, value)
		return err
	})
}
