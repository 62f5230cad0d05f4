package main

import (
	"path/filepath"
	"strings"
	"testing"

	"harness/internal/browsertest"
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
