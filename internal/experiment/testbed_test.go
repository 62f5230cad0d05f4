package experiment_test

import (
	"strings"
	"testing"

	"harness/internal/builtin"
	"harness/internal/experiment"
	"harness/internal/record"
)

const twoDomains = database + "testbed: {kind: libvirt, image: /a.img, memory: 1GiB, domains: {db: {vcpus: 2}, storage: {image: /b.img}}}\n"

func TestSeveralPoolsNarrowToOne(t *testing.T) {
	source := database + oneLevel + "workers: {pool: [old, new]}"
	if e, err := builtin.ParseFor(record.Submission{Source: source, Pool: "new"}, experiment.CurrentDefaults()); err != nil || e.Name != "x-new" || e.Pool() != "new" {
		t.Errorf("%+v, %v", e, err)
	}
	if _, err := builtin.ParseFor(record.Submission{Source: source}, experiment.CurrentDefaults()); err == nil {
		t.Error("no pool was chosen")
	}
}

func TestTestbedAndPoolErrors(t *testing.T) {
	const oneDomain = database + "testbed: {kind: libvirt, image: /a.img}\n"
	for source, want := range map[string]string{
		twoDomains + oneLevel:                                     "use db.cpu or storage.cpu",
		twoDomains + "space: {bd.cpu: [1]}":                       "does not say which domain",
		twoDomains + "space: {db.io: [1M/s], db.io_read: [1M/s]}": "use either",
		oneDomain + "space: {page_cache: [64MiB]}":                "follows from its memory",
		oneDomain + "space: {memory: [1.5MiB]}":                   "whole number of MiB",
		database + "space: {vcpus: [1]}":                          "not a parameter",
		database + oneLevel + "testbed: {image: /a.img}":          "add kind: libvirt",
		database + oneLevel + "testbed: {kind: libvirt}":          "needs an image or an xml",
		database + oneLevel + "testbed: {kind: libvirt, xml: a}":  "not an absolute path",
		strings.Replace(twoDomains, "db:", "server:", 1):          "cannot be a domain's name",
		database + oneLevel + "workers: {pool: a.b}":              "cannot be a pool's name",
		database + oneLevel + "workers: {pool: [a, a]}":           "name each pool once",
		database + oneLevel + "workers: {mixed: true}":            "names no pool",
	} {
		if _, err := builtin.Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v\nnot %s", source, err, want)
		}
	}
}
