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

// Outline is what a list says of an imported dataset.
type Outline struct {
	Name, Metric string
	Samples      int
}

// ImportedOutline takes little memory, however large the dataset is.
func (s *Store) ImportedOutline(name string) (outline Outline, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		data, err := get[struct {
			Metric  string
			Samples []struct{}
		}](tx.Bucket([]byte(datasetsBucket)), []byte(name))
		outline = Outline{name, data.Metric, len(data.Samples)}
		return err
	})
	return outline, err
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
