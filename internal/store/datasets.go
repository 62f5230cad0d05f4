package store

import (
	bolt "go.etcd.io/bbolt"

	"harness/internal/dataset"
)

// Import stores a dataset that no campaign filled.
func (s *Store) Import(data dataset.Dataset) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := requireFree(tx, data.Name); err != nil {
			return err
		}
		return put(tx.Bucket([]byte(datasetsBucket)), []byte(data.Name), data)
	})
}

// Imported returns an imported dataset.
func (s *Store) Imported(name string) (data dataset.Dataset, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		data, err = get[dataset.Dataset](tx.Bucket([]byte(datasetsBucket)), []byte(name))
		return err
	})
	return data, err
}

// ImportedNames lists the imported datasets in order.
func (s *Store) ImportedNames() (names []string, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte(datasetsBucket)).ForEach(func(name, _ []byte) error {
			names = append(names, string(name))
			return nil
		})
	})
	return names, err
}
