package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// authenticate admits a request by its token.
func (s *server) authenticate(tokens Tokens) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		denied := tokens.authorize(r, s.router.pattern(r))
		if denied == nil {
			s.router.ServeHTTP(w, r)
			return
		}
		if denied.status == http.StatusUnauthorized {
			w.Header().Add("WWW-Authenticate", `Basic realm="harness: any name, and a token as the password"`)
			w.Header().Add("WWW-Authenticate", "Bearer")
		}
		// Otherwise the answer would wait for a body that may never come.
		w.Header().Set("Connection", "close")
		denied.write(w)
	})
}

func (t Tokens) authorize(r *http.Request, pattern string) *problem {
	_, offered, asPassword := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		offered = rest
	}
	offered = strings.TrimSpace(offered)
	full := t.Full.matches(offered)
	switch {
	case offered == "":
		return &problem{http.StatusUnauthorized, "this needs a token; send the header `Authorization: Bearer TOKEN`, or give it to a browser as the password"}
	case !full && !t.ReadOnly.matches(offered):
		return &problem{http.StatusUnauthorized, "the token is wrong; use one that harnessd was started with"}
	case onlyReads(r.Method, pattern):
		return nil
	case !full:
		return &problem{http.StatusForbidden, "the token is read-only; this needs the full token"}
	case asPassword:
		// A browser repeats a password on requests that other sites make it send.
		return &problem{http.StatusForbidden, "a token given as a password only reads; send the header `Authorization: Bearer TOKEN`"}
	}
	return nil
}

// onlyReads leaves out the experiment files, which may hold secrets, and a backup, which has them and writes to the measured disk.
func onlyReads(method, pattern string) bool {
	return (method == http.MethodGet || method == http.MethodHead) && pattern != backupRoute && pattern != experimentRoute
}

func securitySchemes() map[string]*huma.SecurityScheme {
	return map[string]*huma.SecurityScheme{
		"token":     {Type: "http", Scheme: "bearer", Description: "The full token."},
		"readToken": {Type: "http", Scheme: "bearer", Description: "The read-only token."},
		"password":  {Type: "http", Scheme: "basic", Description: "Any name, with either token as the password."},
	}
}

// security lists the schemes that open a route.
func security(method, pattern string) []map[string][]string {
	if onlyReads(method, pattern) {
		return []map[string][]string{{"token": {}}, {"readToken": {}}, {"password": {}}}
	}
	return []map[string][]string{{"token": {}}}
}
