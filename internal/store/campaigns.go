package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strings"
	"syscall"

	bolt "go.etcd.io/bbolt"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/sketch"
)

// ErrExists says that a campaign or a dataset has the name already.
var ErrExists = errors.New("the name is taken")

func campaignBucket(tx *bolt.Tx, name string) *bolt.Bucket {
	return tx.Bucket([]byte(campaignsBucket)).Bucket([]byte(name))
}

func requireFree(tx *bolt.Tx, name string) error {
	if campaignBucket(tx, name) != nil || tx.Bucket([]byte(datasetsBucket)).Get([]byte(name)) != nil {
		return ErrExists
	}
	return nil
}

// update commits durably. On a full disk its error is syscall.ENOSPC, which bbolt passes on only as text.
func (s *Store) update(change func(*bolt.Tx) error) error {
	err := s.db.Update(change)
	if err != nil && strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
		return fmt.Errorf("cannot write the store: %w", syscall.ENOSPC)
	}
	return err
}

func (s *Store) updateCampaign(name string, change func(*bolt.Bucket) error) error {
	return s.update(func(tx *bolt.Tx) error {
		bucket := campaignBucket(tx, name)
		if bucket == nil {
			return ErrNotFound
		}
		return change(bucket)
	})
}

func readCampaign[T any](s *Store, name, key string) (value T, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		value, err = get[T](campaignBucket(tx, name), []byte(key))
		return err
	})
	return value, err
}

// Create stores a new campaign.
func (s *Store) Create(campaign record.Campaign, submission record.Submission, defaults record.Defaults) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := requireFree(tx, campaign.Name); err != nil {
			return err
		}
		bucket, err := tx.Bucket([]byte(campaignsBucket)).CreateBucket([]byte(campaign.Name))
		if err != nil {
			return err
		}
		_, runsErr := bucket.CreateBucket([]byte(runsBucket))
		_, detailsErr := bucket.CreateBucket([]byte(detailsBucket))
		return errors.Join(runsErr, detailsErr,
			put(bucket, []byte(submissionKey), submission), put(bucket, []byte(defaultsKey), defaults), put(bucket, []byte(stateKey), campaign))
	})
}

// Save replaces a campaign's state.
func (s *Store) Save(campaign record.Campaign) error {
	return s.updateCampaign(campaign.Name, func(bucket *bolt.Bucket) error { return put(bucket, []byte(stateKey), campaign) })
}

// Revise replaces a campaign's state and its submission together.
func (s *Store) Revise(campaign record.Campaign, submission record.Submission) error {
	return s.updateCampaign(campaign.Name, func(bucket *bolt.Bucket) error {
		return errors.Join(put(bucket, []byte(submissionKey), submission), put(bucket, []byte(stateKey), campaign))
	})
}

// SaveSetup stores what a campaign fixed when it first started.
func (s *Store) SaveSetup(name string, setup record.Setup) error {
	return s.updateCampaign(name, func(bucket *bolt.Bucket) error { return put(bucket, []byte(setupKey), setup) })
}

// Setup is ErrNotFound for a campaign that has never started.
func (s *Store) Setup(name string) (record.Setup, error) {
	return readCampaign[record.Setup](s, name, setupKey)
}

// Submission returns what started a campaign.
func (s *Store) Submission(name string) (record.Submission, error) {
	return readCampaign[record.Submission](s, name, submissionKey)
}

// Defaults returns those that a campaign was submitted under.
func (s *Store) Defaults(name string) (record.Defaults, error) {
	return readCampaign[record.Defaults](s, name, defaultsKey)
}

// Campaign returns one campaign's state.
func (s *Store) Campaign(name string) (record.Campaign, error) {
	return readCampaign[record.Campaign](s, name, stateKey)
}

// Campaigns lists every campaign's state, by name.
func (s *Store) Campaigns() (campaigns []record.Campaign, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte(campaignsBucket)).ForEachBucket(func(name []byte) error {
			campaign, err := get[record.Campaign](campaignBucket(tx, string(name)), []byte(stateKey))
			campaigns = append(campaigns, campaign)
			return err
		})
	})
	return campaigns, err
}

// Entry is a run as it is stored.
type Entry struct {
	record.Run
	record.Detail
}

// Append stores runs together with the state that counts them, or neither.
func (s *Store) Append(campaign record.Campaign, entries ...Entry) error {
	return s.updateCampaign(campaign.Name, func(bucket *bolt.Bucket) error {
		runs, details := bucket.Bucket([]byte(runsBucket)), bucket.Bucket([]byte(detailsBucket))
		sketches, err := bucket.CreateBucketIfNotExists([]byte(sketchesBucket))
		if err != nil {
			return err
		}
		runs.FillPercent, details.FillPercent, sketches.FillPercent = 1, 1, 1 // Keys only ever grow.
		for _, entry := range entries {
			number, err := runs.NextSequence()
			if err != nil {
				return err
			}
			key := runKey(number)
			if err := errors.Join(put(runs, key, entry.Run), put(details, key, entry.Detail), put(sketches, key, sketch.Of(entry.Detail))); err != nil {
				return err
			}
		}
		return put(bucket, []byte(stateKey), campaign)
	})
}

func runKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

// pageSize is how many runs one read transaction covers.
const pageSize = 256

// Runs yields a campaign's runs in order. No transaction is open while the
// caller has one, so a slow reader never holds up a writer.
func (s *Store) Runs(name string, withDetail bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for first := uint64(1); ; first += pageSize {
			page, err := s.page(name, first, withDetail)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

func (s *Store) page(name string, first uint64, withDetail bool) (page []Entry, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		bucket := campaignBucket(tx, name)
		if bucket == nil {
			return ErrNotFound
		}
		runs, details := bucket.Bucket([]byte(runsBucket)), bucket.Bucket([]byte(detailsBucket))
		for number := first; number < first+pageSize && number <= runs.Sequence(); number++ {
			var entry Entry
			if entry.Run, err = get[record.Run](runs, runKey(number)); err == nil && withDetail {
				entry.Detail, err = get[record.Detail](details, runKey(number))
			}
			if err != nil {
				return fmt.Errorf("run %d of %s: %w", number, name, err)
			}
			page = append(page, entry)
		}
		return nil
	})
	return page, err
}

// Size is the room that a campaign with its runs, or an imported dataset, takes.
func (s *Store) Size(name string) (size quantity.Bytes, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		size = quantity.Bytes(len(tx.Bucket([]byte(datasetsBucket)).Get([]byte(name))))
		if bucket := campaignBucket(tx, name); bucket != nil {
			stats := bucket.Stats()
			size = quantity.Bytes(stats.BranchInuse + stats.LeafInuse)
		}
		return nil
	})
	return size, err
}

// Delete removes a campaign with its runs, or an imported dataset.
func (s *Store) Delete(name string) error {
	return s.update(func(tx *bolt.Tx) error {
		if requireFree(tx, name) == nil {
			return ErrNotFound
		}
		if campaignBucket(tx, name) != nil {
			return tx.Bucket([]byte(campaignsBucket)).DeleteBucket([]byte(name))
		}
		return tx.Bucket([]byte(datasetsBucket)).Delete([]byte(name))
	})
}
