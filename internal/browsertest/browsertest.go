// Package browsertest opens pages in headless Chromium. A test fails if its
// page logs an error, or asks for anything beyond its own file or server. Only
// tests import it.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"harness/internal/hosttest"
)

// stepTimeout bounds each step in the browser.
const stepTimeout = 30 * time.Second

// Page is a browser's one tab.
type Page struct {
	t   testing.TB
	tab context.Context

	mu                          sync.Mutex
	visited, requests, problems []string
}

// Open starts a browser on a file:// URL or on a server at 127.0.0.1, and waits for the page to load.
func Open(t testing.TB, address string) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(hosttest.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// The browser's own services must find no host either.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// A frame in a process of its own would report to no one.
		chromedp.Flag("disable-features", "Translate,IsolateSandboxedIframes"), chromedp.Flag("disable-site-isolation-trials", true),
	)
	p := &Page{t: t}
	browser, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithListener(p.hear))
	t.Cleanup(closeTab)
	// The browser lives as long as the context of its first step, which therefore has no deadline.
	hosttest.Must(t, chromedp.Do(tab))
	p.tab = tab
	t.Cleanup(p.judge)
	p.Resize(1280, 900)
	p.Visit(address)
	return p
}

func (p *Page) hear(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if address := e.Request.URL; !strings.HasPrefix(address, "data:") && !strings.HasPrefix(address, "blob:") {
			p.requests = append(p.requests, address)
		}
	case *runtime.EventExceptionThrown:
		p.problems = append(p.problems, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			problem := "console:"
			for _, arg := range e.Args {
				problem += fmt.Sprintf(" %s%s", arg.Value, arg.Description)
			}
			p.problems = append(p.problems, problem)
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			p.problems = append(p.problems, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (p *Page) judge() {
	for _, problem := range p.Problems() {
		p.t.Errorf("the page reported: %s", problem)
	}
	for _, request := range p.Requests() {
		if !slices.Contains(p.visited, home(request)) {
			p.t.Errorf("the page asked for %s", request)
		}
	}
}

// home is a file's path, or a server's origin.
func home(address string) string {
	switch u, err := url.Parse(address); {
	case err != nil:
		return address
	case u.Scheme == "file":
		return u.Path
	default:
		return u.Scheme + "://" + u.Host
	}
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.tab, stepTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Visit loads another document.
func (p *Page) Visit(address string) {
	p.t.Helper()
	p.visited = append(p.visited, home(address))
	run(p, "opening "+address, chromedp.Navigate(address))
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Wait returns once an expression is truthy.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(stepTimeout); !Eval[bool](p, "Boolean("+expression+")"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s was still false after %v", expression, stepTimeout)
		}
	}
}

// Resize sets the window's size in CSS pixels.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	run(p, "resizing", chromedp.EmulateViewport(width, height))
}

// Screenshot saves the whole page as NAME.png in the folder that HARNESS_SCREENSHOTS names, if any.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if dir := os.Getenv("HARNESS_SCREENSHOTS"); dir != "" {
		picture := run(p, "taking a screenshot", chromedp.FullScreenshot(100))
		hosttest.Must(p.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
	}
}

// Problems returns the console's errors, uncaught exceptions, policy violations
// and failed loads since it was last called. Those no longer fail the test.
func (p *Page) Problems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	problems := p.problems
	p.problems = nil
	return problems
}

// Requests lists every URL that was asked for, except data: and blob: ones.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}
