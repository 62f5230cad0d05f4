package api

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/hosttest"
)

func asPassword(token string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+token))
}

func TestEveryRouteNeedsAToken(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	if !slices.Contains(s.routes, backupRoute) || !slices.Contains(s.routes, "/") {
		t.Fatalf("the router lists only %q", s.routes)
	}
	requests := []string{"OPTIONS *", "HEAD /metrics", "GET /v1//campaigns", "GET /v1/campaigns?token=" + fullToken}
	for _, pattern := range s.routes {
		requests = append(requests, requestFor(pattern, "name"))
	}
	for _, request := range requests {
		for _, authorization := range []string{"", "Bearer", fullToken, asFull + "x", asFull[:len(asFull)-1], asPassword(""), asPassword("wrong")} {
			status, reply := s.ask(authorization, request, "")
			if status != http.StatusUnauthorized || !strings.HasPrefix(reply, `{"error":`) && !strings.HasPrefix(request, "HEAD") {
				t.Errorf("%s with %q: %d %s", request, authorization, status, reply)
			}
		}
	}
	t.Logf("%d routes", len(s.routes))
}

// state sums up the data directory and the queue.
func (s *testServer) state() string {
	sum := sha256.New()
	hosttest.Must(s, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		contents, _ := os.ReadFile(path) // A folder has none.
		fmt.Fprintln(sum, path, info.ModTime(), sha256.Sum256(contents))
		return nil
	}))
	_, queue := s.ask(asFull, "GET /v1/campaigns", "")
	return fmt.Sprintf("%x %s", sum.Sum(nil), queue)
}

func TestOnlyTheFullTokenChangesAnything(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	s.start(naps("done", "0", 1), completed)
	s.start(naps("paused", "600", 1), measuring)
	_, err := s.Manager.Pause("paused")
	hosttest.Must(t, err)
	bodies := map[string]string{"POST /v1/campaigns": submission(naps("new", "0", 1)), "POST /v1/datasets": fmt.Sprintf(table, "table")}
	before := s.state()
	for _, authorization := range []string{asReader, asPassword(readToken), asPassword(fullToken)} {
		for _, pattern := range s.routes {
			for _, name := range []string{"done", "paused", sumOfNothing} {
				response := s.open(authorization, requestFor(pattern, name), bodies[pattern])
				response.Body.Close()
				reads := pattern == "/" || strings.HasPrefix(pattern, "GET ") && pattern != backupRoute && pattern != experimentRoute
				if status := response.StatusCode; reads && status != http.StatusOK && status != http.StatusNotFound || !reads && status != http.StatusForbidden {
					t.Errorf("%s for %s with %q: %d", pattern, name, authorization, status)
				}
			}
		}
	}
	if after := s.state(); after != before {
		t.Errorf("the state was\n%s\nand is\n%s", before, after)
	}
	for _, request := range []string{"POST /v1/campaigns/paused/cancel", "DELETE /v1/datasets/done", "POST /v1/datasets", "PUT /v1/inputs/" + sumOfNothing} {
		before = s.state()
		if status, reply := s.ask(asFull, request, bodies[request]); status != http.StatusOK || s.state() == before {
			t.Errorf("%s with the full token changes nothing: %d %s", request, status, reply)
		}
	}
}

func TestOnlyAnEqualTokenOpens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[ab]{0,3}`)
		tokens, offered := Tokens{Token(word.Draw(t, "full")), Token(word.Draw(t, "read"))}, word.Draw(t, "offered")
		for method, opens := range map[string]bool{
			http.MethodGet:  Token(offered) == tokens.Full || Token(offered) == tokens.ReadOnly,
			http.MethodPost: Token(offered) == tokens.Full,
		} {
			r := httptest.NewRequest(method, "/", nil)
			r.Header.Set("Authorization", "bearer "+offered)
			if denied := tokens.authorize(r, "/"); (denied == nil) != (opens && offered != "") {
				t.Fatalf("%s: %v", method, denied)
			}
		}
	})
}

func TestTokenFiles(t *testing.T) {
	const token = "0123456789abcdef"
	path := filepath.Join(t.TempDir(), "token")
	t.Setenv(TokenVariable, "a-token-from-the-environment")
	for contents, good := range map[string]bool{
		token: true, token + "\n": true, "\ufeff " + token + "\r\n\r\n": true, "\xff\xfe" + strings.Join(strings.Split(token, ""), "\x00") + "\x00": true,
		"": false, "short\n": false, token + "\n" + token: false, "token: " + token: false, strings.Repeat(token, 1000): false,
	} {
		hosttest.Must(t, os.WriteFile(path, []byte(contents), 0o600))
		got, err := LoadToken(path, TokenVariable)
		if good && got != token || !good && (err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), token)) {
			t.Errorf("%.40q: %q, %v", contents, got, err)
		}
	}
	if got, err := LoadToken("", TokenVariable); got != "a-token-from-the-environment" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestClientKeepsTheTokenSafe(t *testing.T) {
	t.Setenv(TokenVariable, fullToken)
	for address, says := range map[Address]string{
		{URL: "http://host.invalid:7433"}:                        "in the clear",
		{URL: "https://me:" + fullToken + "@host.invalid"}:       "--token-file",
		{URL: "host.invalid:7433"}:                               "like https://",
		{URL: "https://host.invalid", Socket: "socket"}:          "choose one",
		{URL: "https://host.invalid", CAFile: "authenticate.go"}: "no certificate",
	} {
		if _, err := address.link(); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), fullToken) {
			t.Errorf("%+v: %v", address, err)
		}
	}
}
