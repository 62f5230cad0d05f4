package store

import (
	bolt "go.etcd.io/bbolt"

	"harness/internal/record"
)

// Shelf is the records of one kind that are kept by name. Its bucket is made
// when the first is put there, so a store without it is whole.
type Shelf[T record.Templates | record.SavedModel] struct {
	store  *Store
	bucket string
}

// Templates is where texts of templates and clues are kept.
func (s *Store) Templates() Shelf[record.Templates] {
	return Shelf[record.Templates]{s, templatesBucket}
}

// Models is where saved models are kept.
func (s *Store) Models() Shelf[record.SavedModel] { return Shelf[record.SavedModel]{s, modelsBucket} }

// Put replaces any record of the name.
func (s Shelf[T]) Put(name string, value T) error { return s.write(name, value, true) }

// Add returns ErrExists if there is a record of the name.
func (s Shelf[T]) Add(name string, value T) error { return s.write(name, value, false) }

func (s Shelf[T]) write(name string, value T, replace bool) error {
	return s.store.update(func(tx *bolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists([]byte(s.bucket))
		if err != nil {
			return err
		}
		if !replace && bucket.Get([]byte(name)) != nil {
			return ErrExists
		}
		return put(bucket, []byte(name), value)
	})
}

// Get returns ErrNotFound if there is no record of the name.
func (s Shelf[T]) Get(name string) (value T, err error) {
	err = s.store.db.View(func(tx *bolt.Tx) error {
		value, err = get[T](tx.Bucket([]byte(s.bucket)), []byte(name))
		return err
	})
	return value, err
}

// Each visits the records in order of name.
func (s Shelf[T]) Each(visit func(T)) error {
	return s.store.db.View(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(s.bucket))
		if bucket == nil {
			return nil
		}
		return bucket.ForEach(func(name, _ []byte) error {
			value, err := get[T](bucket, name)
			if err == nil {
				visit(value)
			}
			return err
		})
	})
}

// Delete returns ErrNotFound if there is no record of the name.
func (s Shelf[T]) Delete(name string) error {
	return s.store.update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(s.bucket))
		if bucket == nil || bucket.Get([]byte(name)) == nil {
			return ErrNotFound
		}
		return bucket.Delete([]byte(name))
	})
}
