package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// lenient collects what would have failed a test.
type lenient struct {
	testing.TB
	complaints []string
}

func (l *lenient) Errorf(format string, args ...any) {
	l.complaints = append(l.complaints, fmt.Sprintf(format, args...))
}

func TestAFaultyPageFailsItsTest(t *testing.T) {
	elsewhere := httptest.NewServer(http.NotFoundHandler())
	defer elsewhere.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", "style-src 'none'")
		fmt.Fprintf(w, `<!doctype html><style>p {}</style><img src="%s/picture"><img src="/missing">
			<script>onmessage = () => document.title = "heard"; console.error("logged"); throw new Error("thrown")</script>
			<iframe sandbox="allow-scripts" srcdoc="<script>console.error('framed'); parent.postMessage(1, '*')</script>"></iframe>`, elsewhere.URL)
	}))
	defer server.Close()
	var test lenient
	t.Run("page", func(t *testing.T) {
		test.TB = t
		Open(&test, server.URL).Wait(`document.title == "heard"`)
	})
	if test.Skipped() {
		t.SkipNow()
	}
	complaints := strings.Join(test.complaints, "\n")
	for _, want := range []string{"logged", "thrown", "framed", "Content Security Policy", "404", "asked for " + elsewhere.URL} {
		if !strings.Contains(complaints, want) {
			t.Errorf("no complaint has %q:\n%s", want, complaints)
		}
	}
	if strings.Contains(complaints, "asked for "+server.URL) {
		t.Errorf("the page's own server was held against it:\n%s", complaints)
	}
}
