package store

import (
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// EachDetail passes on every run's record.Detail, in order and still as JSON.
// The bytes last only for the call, which must be quick: a transaction is open.
func (s *Store) EachDetail(name string, visit func(encoded []byte) error) error {
	for first, more := uint64(1), true; more; first += pageSize {
		err := s.db.View(func(tx *bolt.Tx) error {
			bucket := campaignBucket(tx, name)
			if bucket == nil {
				return ErrNotFound
			}
			last, details := bucket.Bucket([]byte(runsBucket)).Sequence(), bucket.Bucket([]byte(detailsBucket))
			more = last >= first+pageSize
			for number := first; number < first+pageSize && number <= last; number++ {
				encoded, err := payload(runKey(number), details.Get(runKey(number)))
				if err == nil {
					err = visit(encoded)
				}
				if err != nil {
					return fmt.Errorf("run %d of %s: %w", number, name, err)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
