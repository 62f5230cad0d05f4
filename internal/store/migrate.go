package store

import (
	"encoding/json"
	"errors"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// migrations has the step from each format to the next, starting at format 1.
var migrations = [Format - 1]func(*bolt.Tx) error{addDefaults}

// migrate brings a verified store up to Format, wholly or not at all.
func (s *Store) migrate() error {
	var format int
	err := s.db.View(func(tx *bolt.Tx) (err error) {
		format, err = readFormat(tx)
		return err
	})
	if err != nil || format == Format {
		return err
	}
	return s.update(func(tx *bolt.Tx) error {
		for _, step := range migrations[format-1:] {
			if err := step(tx); err != nil {
				return err
			}
		}
		return writeFormat(tx)
	})
}

func readFormat(tx *bolt.Tx) (int, error) {
	if meta := tx.Bucket([]byte(metaBucket)); meta != nil {
		if format, err := strconv.Atoi(string(meta.Get([]byte(formatKey)))); err == nil && format >= 1 {
			return format, nil
		}
	}
	return 0, errors.New("it has no format version")
}

func writeFormat(tx *bolt.Tx) error {
	return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte(strconv.Itoa(Format)))
}

// formatOneDefaults are those under which every campaign of format 1 was submitted.
const formatOneDefaults = `{
	"tpcc": {"warehouses": 1, "connections": 8, "think_time": false, "protocol": "procedures"},
	"measure": {
		"warmup_ns": 60000000000, "auto_warmup": true, "duration_ns": 45000000000, "auto_duration": false,
		"repeats": {"min": 3, "max": 30, "precision": 0.05}, "max_failures": 5
	},
	"strategy": "grid", "sampler": "variance",
	"timeout_ns": 3600000000000, "boot_timeout_ns": 180000000000,
	"account": {"user": "harness", "password": "harness"}
}`

func addDefaults(tx *bolt.Tx) error {
	var names []string
	err := tx.Bucket([]byte(campaignsBucket)).ForEachBucket(func(name []byte) error {
		names = append(names, string(name))
		return nil
	})
	for _, name := range names {
		err = errors.Join(err, put(campaignBucket(tx, name), []byte(defaultsKey), json.RawMessage(formatOneDefaults)))
	}
	return err
}
