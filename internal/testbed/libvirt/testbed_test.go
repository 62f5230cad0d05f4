package libvirt

import (
	"testing"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/section"
)

func spec(t *testing.T, source string) Spec {
	t.Helper()
	n, err := section.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	s := decode(n, nil, record.Defaults{})
	if n.Err() != nil {
		t.Fatal(n.Err())
	}
	return s.(Spec)
}

func TestEachParameterReachesItsDomain(t *testing.T) {
	s := spec(t, "{image: /a.img, memory: 1GiB, domains: {db: {vcpus: 2}, storage: {image: /b.img}}}")
	limits := s.limits(dataset.Config{"db.cpu": dataset.Number(0.25), "storage.io": dataset.Number(2), "storage.memory": dataset.Number(128), "buffer_pool": dataset.Number(16)})
	if limits[0] != (actuator.Limits{CPU: 0.25, Memory: 1 << 30, VCPUs: 2}) || s.Domains[0].Source.Image != "/a.img" {
		t.Errorf("%+v has %v", s.Domains[0], limits[0])
	}
	if limits[1] != (actuator.Limits{Read: 2 << 20, Write: 2 << 20, Memory: 128 << 20}) || s.Domains[1].Source.Image != "/b.img" {
		t.Errorf("%+v has %v", s.Domains[1], limits[1])
	}
}

func TestLoadingBootsTakeTheLargestMemory(t *testing.T) {
	s := spec(t, "{image: /root.img, domains: {db: {memory: 512MiB}, storage: {memory: 160MiB}}}")
	levels := func(name string, values ...float64) dataset.Parameter {
		p := dataset.Parameter{Name: name}
		for _, value := range values {
			p.Levels = append(p.Levels, dataset.Number(value))
		}
		return p
	}
	for want, space := range map[[2]float64]dataset.Space{
		{4096, 256}: {levels("db.memory", 2048, 4096), levels("storage.memory", 256, 128)},
		{1024, 160}: {levels("db.memory", 256)},
		{512, 160}:  {levels("db.cpu", 0.5)},
	} {
		sizes := s.limits(s.roomy(space))
		if got := [2]float64{sizes[0].Memory.MiB(), sizes[1].Memory.MiB()}; got != want {
			t.Errorf("%v: %v MiB, want %v", space, got, want)
		}
	}
}
