package main

import (
	"strings"
	"syscall"
	"testing"
)

func TestTemplatesAndModelsOutliveTheDaemon(t *testing.T) {
	l := newLab(t)
	samples := l.write("samples.csv", "cpu,seconds\n0.5,18\n1,10\n2,6\n4,4\n8,3\n")
	l.ctl("templates", "import", l.write("mine.templates", "TEMPLATE AMDAHL RELATION f(cpu, y) { y = serial + parallel / cpu }"))
	predict := []string{"predict", "--samples", samples, "--templates", "AMDAHL", "--members", "AMDAHL", "--save", "scaling"}
	before := l.ctl(predict...)
	l.refused(predict, "scaling already")
	l.stop(syscall.SIGTERM)
	l.start()

	if templates, models := l.table("templates", "list"), l.table("models", "list"); len(templates) != 1 || len(models) != 1 || models[0]["data"] != samples {
		t.Errorf("the lists are %v and %v", templates, models)
	}
	l.ctl("templates", "delete", "AMDAHL", "--yes")
	l.refused([]string{"templates", "show", "AMDAHL"}, "templates list")
	if after := l.ctl("predict", "--model", "scaling"); after != before {
		t.Errorf("saved\n%sand reloaded\n%s", before, after)
	}
	if regions := l.ctl("regions", "--model", "scaling", "--divisions", "1"); !strings.Contains(regions, "serial=2 parallel=8") {
		t.Errorf("got %s", regions)
	}
	l.ctl("models", "delete", "scaling", "--yes")
	l.refused([]string{"predict", "--model", "scaling"}, "models list")
}
