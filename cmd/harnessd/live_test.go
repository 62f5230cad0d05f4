package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"harness/internal/browsertest"
	"harness/internal/hosttest"
)

// withPassword is a URL that answers the browser's prompt by itself.
func withPassword(url string) string {
	return strings.Replace(url, "://", "://viewer:"+readToken+"@", 1)
}

func shows(selector, text string) string {
	return fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text)
}

const reportShown = `document.querySelector("#frames iframe:not(.waiting)")`

func TestTheLivePageFollowsACampaign(t *testing.T) {
	l := newDatabaseLab(t)
	url := l.listen("127.0.0.1:0")
	page := browsertest.Open(t, withPassword(url))
	page.Wait(shows("#queue", "no campaign yet"))
	l.ctl("run", "--detach", l.experiment("watched", tpccWorkload, "space: {cpu: [25%, 50%, 100%]}", "measure: {warmup: 0s, duration: 2s, repeats: 9}"))
	l.ctl("run", "--detach", l.naps("next", 1))
	l.awaitWindow("watched", 0)
	page.Wait(shows("#trials", "measuring") + " && " + shows("#trials", "cpu=") + " && " + shows("#queue tbody tr:last-child", "nextqueued"))
	// A rate above zero is a point above the axis.
	page.Wait(`[...document.querySelectorAll("#trials polyline")].some(line => line.points.length > 2 && line.points[2].y < 160)`)
	runs := `document.querySelector("#campaign progress").value`
	page.Wait(fmt.Sprintf("%s > %d", runs, browsertest.Eval[int](page, runs)))
	page.Wait(`document.querySelectorAll("#runs .marks > *").length >= 2 && ` + reportShown)
	if status := l.status("watched"); status.State.Ended() {
		t.Errorf("the report came only once the campaign was %s", status.State)
	}
	if moving := browsertest.Eval[int](page, `document.getAnimations().length + document.querySelectorAll("progress:indeterminate").length`); moving > 0 {
		t.Errorf("%d things are animated", moving)
	}
	// A frame is painted only while it is in the window.
	page.Resize(1280, 2400)
	page.Screenshot("live-wide")
	page.Resize(390, 2400)
	page.Wait("document.documentElement.scrollWidth <= 390")
	page.Screenshot("live-narrow")

	l.ctl("pause", "watched")
	page.Wait(shows("#campaign", "nextcompleted"))
	browsertest.Eval[bool](page, `!document.querySelector('#queue a[href="#/watched"]').click()`)
	page.Wait(shows("#campaign", "watchedpaused") + " && " + reportShown + `?.src.endsWith("/watched/report")`)
	page.Visit(browsertest.Eval[string](page, reportShown+".src"))
	page.Wait(`document.querySelector("svg") && ` + shows("body", "tpmC"))
}

func TestTheLivePageShowsAPoolKeepsMarkupAsTextAndReconnects(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)></script><b>`
	r := unstartedRack(t)
	r.flags = append(r.flags, "--broker-listen", r.broker)
	url := r.listen("127.0.0.1:0")
	page := browsertest.Open(t, withPassword(url))
	page.Wait(shows("#connection", "live"))
	safe := func(selector string) {
		t.Helper()
		page.Wait(shows(selector, markup))
		if browsertest.Eval[bool](page, `document.querySelector("img, b") !== null`) {
			t.Errorf("markup in %s became elements", selector)
		}
	}
	r.join("rack", "spare")
	space := fmt.Sprintf("space: {label: [%q]}", markup)
	r.ctl("run", "--detach", r.experiment("slow", "workers: {pool: rack}", command(`run: [sh, -c, "sleep 600", "{{label}}"]`), space))
	safe("#trials")
	page.Wait(shows("#workers", "sparebusyslow: measuring"))
	response, err := http.Get(withPassword(url) + "/metrics")
	hosttest.Must(t, err)
	defer response.Body.Close()
	metrics, _ := io.ReadAll(response.Body)
	for _, want := range []string{`harness_worker_state{pool="rack",state="busy",worker="spare"} 1`, `harness_trial_phase{campaign="slow",phase="measuring",worker="spare"} 1`} {
		if !strings.Contains(string(metrics), want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	r.ctl("cancel", "slow")
	r.try("run", r.experiment("noisy", command(`run: [sh, -c, 'echo "$0"; exit 1', "{{label}}"]`), space))
	safe("#campaign pre")
	safe("#runs")
	page.Wait(reportShown)
	for _, problem := range page.Problems() {
		t.Error(problem)
	}

	r.stop(syscall.SIGTERM)
	page.Wait(shows("#connection", "disconnected"))
	r.listen(strings.TrimPrefix(url, "http://"))
	r.ctl("delete", "slow", "--yes")
	page.Wait(shows("#connection", "live") + " && !" + shows("#queue", "slow"))
	for _, problem := range page.Problems() {
		if !strings.Contains(problem, "ERR_CONNECTION_REFUSED") {
			t.Error(problem)
		}
	}
	page.Visit(browsertest.Eval[string](page, reportShown+".src"))
	safe("body")
}
