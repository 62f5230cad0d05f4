package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"harness/internal/browsertest"
	"harness/internal/campaign"
)

func TestTheReportOfARealCampaign(t *testing.T) {
	l := newLab(t)
	l.write("work.sh", `#!/bin/sh
[ "$1" = fine ] || { echo '</pre><b id="injected">it broke</b>' >&2; exit 3; }
dd if=/dev/zero of=out bs=64K count=16 oflag=direct`)
	l.ctl("run", l.experiment("mixed", command(`run: [./work.sh, "{{how}}"], inputs: [work.sh]`), `space: {io: [4MiB/s, 16MiB/s], how: [fine, "<i>broken</i>"]}`, once))
	path := filepath.Join(l.dir, "report.html")
	l.ctl("report", "mixed", "--output", path)
	page := browsertest.Open(t, "file://"+path)
	sees := func(selector string, wants ...string) {
		t.Helper()
		got := browsertest.Eval[string](page, `[...document.querySelectorAll('`+selector+`')].map(e => e.textContent).join("\n")`)
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q: %s", selector, want, got)
			}
		}
	}
	sees("header", "2 measured and 2 failed", "4 runs, 2 rejected", "Lowest seconds", "measured at io 16 MiB/s, how fine")
	sees("#maps svg text", "<i>broken</i>", "Bottleneck")
	page.Wait(`document.querySelector("#plots [aria-label^=Disk] polyline").getBBox().width > 100`)
	page.Wait(`document.querySelector("#runs details button").click() ?? !document.querySelector("#injected, i")`)
	sees("#output", `<b id="injected">it broke</b>`)

	// The flags that choose and rename samples apply to the runs too.
	l.ctl("report", "mixed", "--where", "io=4", "--rename", "how=mode", "--metric", "cpu_seconds", "--output", path)
	page.Visit("file://" + path)
	sees("header", "where io=4", "1 measured and 1 failed", "2 runs, 1 rejected", "Lowest cpu_seconds")
	sees("#configuration", "mode fine")
}

func TestBothReportsOfAGuidedCampaignAgreeWithItsStatus(t *testing.T) {
	l := newLab(t)
	l.write("caches.templates", clues)
	status := decode[campaign.Status](l, "run", l.experiment("guided",
		command(`run: [sh, -c, 'echo $((20 + {{upper}}))'], metrics: {speed: {regex: '(\d+)', direction: higher}}`), "metric: speed",
		"space: {threads: [2], upper: [4, 8, 16], lower: [1, 2]}", once, "sampling: {strategy: ensemble, templates: caches.templates, budget: {samples: 6}}"))
	estimate := fmt.Sprintf("<dd>%.1f%%</dd>", status.Model.EstimatedError.Percent())
	for from, document := range map[string]string{"harnessctl": l.writtenReport("guided"), "harnessd": l.served("/v1/campaigns/guided/report")} {
		for _, want := range []string{"5 measured and 1 borrowed", "borrowed from upper 16", `id="regions"`, estimate} {
			if !strings.Contains(document, want) {
				t.Errorf("the report of %s lacks %q", from, want)
			}
		}
	}
}
