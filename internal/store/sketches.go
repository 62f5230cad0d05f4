package store

import (
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"harness/internal/record"
	"harness/internal/sketch"
)

// Sketches returns the sketch of each of a campaign's runs, in order.
func (s *Store) Sketches(name string) ([]sketch.Run, error) {
	sketches := []sketch.Run{}
	for first, more := uint64(1), true; more; first += pageSize {
		err := s.db.View(func(tx *bolt.Tx) error {
			bucket := campaignBucket(tx, name)
			if bucket == nil {
				return ErrNotFound
			}
			last := bucket.Bucket([]byte(runsBucket)).Sequence()
			more = last >= first+pageSize
			for number := first; number < first+pageSize && number <= last; number++ {
				run, err := readSketch(bucket, runKey(number))
				if err != nil {
					return fmt.Errorf("run %d of %s: %w", number, name, err)
				}
				sketches = append(sketches, run)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sketches, nil
}

// readSketch derives one that was not stored from the run's detail, which is thirty times as large.
func readSketch(campaign *bolt.Bucket, key []byte) (sketch.Run, error) {
	run, err := get[sketch.Run](campaign.Bucket([]byte(sketchesBucket)), key)
	if !errors.Is(err, ErrNotFound) {
		return run, err
	}
	detail, err := get[record.Detail](campaign.Bucket([]byte(detailsBucket)), key)
	return sketch.Of(detail), err
}
