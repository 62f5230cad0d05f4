package trial

import (
	"testing"

	"harness/internal/experiment"
)

func TestLoadingBootsTakeTheLargestMemory(t *testing.T) {
	for space, want := range map[string][2]float64{
		"db.memory: [2GiB, 4GiB], storage.memory: [256MiB, 128MiB]": {4096, 256},
		"db.memory: [256MiB]": {1024, 160},
		"db.cpu: [50%]":       {512, 160},
	} {
		e, err := experiment.Parse(`name: sizes
testbed: {kind: libvirt, image: /root.img, domains: {db: {memory: 512MiB}, storage: {memory: 160MiB}}}
workload: {kind: tpcc, warehouses: 1}
space: {` + space + "}")
		if err != nil {
			t.Fatal(err)
		}
		g := guestServer{&Bench{experiment: e}}
		sizes := g.domainLimits(g.roomy())
		if got := [2]float64{sizes[0].Memory.MiB(), sizes[1].Memory.MiB()}; got != want {
			t.Errorf("%s: %v MiB, want %v", space, got, want)
		}
	}
}
