package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// ErrNotFound says that nothing is stored under a name.
var ErrNotFound = errors.New("not found")

// bbolt checksums only its two meta pages, so a flipped digit would otherwise pass as a measurement.
func checksum(key, data []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli)
	return crc32.Update(crc32.Checksum(key, table), table, data)
}

func payload(key, value []byte) ([]byte, error) {
	if len(value) < crc32.Size || binary.BigEndian.Uint32(value) != checksum(key, value[crc32.Size:]) {
		return nil, errors.New("a record fails its checksum")
	}
	return value[crc32.Size:], nil
}

func put[T any](bucket *bolt.Bucket, key []byte, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, append(binary.BigEndian.AppendUint32(nil, checksum(key, data)), data...))
}

func get[T any](bucket *bolt.Bucket, key []byte) (value T, err error) {
	if bucket == nil || bucket.Get(key) == nil {
		return value, ErrNotFound
	}
	data, err := payload(key, bucket.Get(key))
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(data, &value)
	return value, err
}
