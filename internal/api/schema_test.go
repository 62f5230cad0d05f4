package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"harness/internal/hosttest"
)

func TestRepliesFitTheDocument(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	s.start(naps("done", "0", 2), completed)
	_, text := s.ask(asReader, "GET /v1/openapi.json", "")
	var document struct {
		OpenAPI string
		Paths   map[string]map[string]struct{ Summary string }
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil || document.OpenAPI != "3.1.0" {
		t.Fatalf("%v: %.200s", err, text)
	}
	// Closing each object makes a field that the document lacks an error.
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.ReplaceAll(text, `"additionalProperties":true`, `"additionalProperties":false`)))
	hosttest.Must(t, err)
	compiler := jsonschema.NewCompiler()
	hosttest.Must(t, compiler.AddResource("openapi.json", parsed))
	escape := func(part string) string { return url.PathEscape(strings.ReplaceAll(part, "/", "~1")) }
	checked := 0
	for _, pattern := range s.routes {
		method, path, _ := strings.Cut(pattern, " ")
		if pattern == "/" || pattern == "GET /{$}" {
			continue
		}
		if document.Paths[path][strings.ToLower(method)].Summary == "" {
			t.Errorf("the document lacks %s", pattern)
		}
		if pattern == "POST /v1/doctor" || method == http.MethodDelete {
			continue
		}
		response := s.open(asFull, requestFor(pattern, "done")+"?detail", submission(naps("done", "0", 2)))
		mediaType, status := response.Header.Get("Content-Type"), "200"
		if response.StatusCode != http.StatusOK {
			status = "default"
		}
		if mediaType != jsonType && mediaType != linesType {
			continue
		}
		schema, err := compiler.Compile(fmt.Sprintf("openapi.json#/paths/%s/%s/responses/%s/content/%s/schema", escape(path), strings.ToLower(method), status, escape(mediaType)))
		hosttest.Must(t, err)
		for values := json.NewDecoder(response.Body); values.More(); checked++ {
			var value any
			hosttest.Must(t, values.Decode(&value))
			if err := schema.Validate(value); err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
		}
	}
	if checked < 12 {
		t.Errorf("only %d replies were checked", checked)
	}
}
