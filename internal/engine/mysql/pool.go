package mysql

import (
	"fmt"

	"harness/internal/engine"
	"harness/internal/quantity"
)

func isBefore(r engine.Release, major, minor int) bool {
	var ownMajor, ownMinor int
	_, _ = fmt.Sscanf(r.Version, "%d.%d", &ownMajor, &ownMinor) // Identify has matched it.
	return ownMajor < major || ownMajor == major && ownMinor < minor
}

// hasFixedChunks is false from MariaDB 10.8, which fits its chunks to the pool.
func hasFixedChunks(r engine.Release) bool { return r.Product == mySQL || isBefore(r, 10, 8) }

// poolInstances is the server's stock number, each with a page cleaner, or the next lower one that divides the pool.
func poolInstances(r engine.Release, pool quantity.Bytes, processors int) int {
	instances := 8
	switch {
	case pool < quantity.GiB, r.Product != mySQL && !isBefore(r, 10, 5):
		return 1
	case r.Product == mySQL && !isBefore(r, 8, 4):
		if pool == quantity.GiB {
			return 1
		}
		instances = min(int(pool/(256*quantity.MiB)), processors/4, 64)
	}
	for instances > 1 && pool%(quantity.Bytes(instances)*quantity.MiB) != 0 {
		instances--
	}
	return max(instances, 1)
}

// poolChunk picks a chunk that divides one of the pool's instances, because the server rounds each up to whole chunks.
func poolChunk(pool quantity.Bytes) quantity.Bytes {
	chunk := 128 * quantity.MiB
	for chunk > quantity.MiB && pool%chunk != 0 {
		chunk -= quantity.MiB
	}
	return chunk
}
