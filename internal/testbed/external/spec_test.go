package external

import "testing"

func TestNoFormOfPasswordIsShown(t *testing.T) {
	for dsn, want := range map[string]string{
		"root@tcp(127.0.0.1:3306)/bench":                  "root@tcp(127.0.0.1:3306)/bench",
		"me:s3:c/r@t@tcp(db:3306)/bench":                  "me:PASSWORD@tcp(db:3306)/bench",
		"me:secret@/bench":                                "me:PASSWORD@/bench",
		"postgres://me@db:5432/bench":                     "postgres://me@db:5432/bench",
		"postgresql://me:se/cr#et@db/bench":               "postgresql://me:PASSWORD@db/bench",
		"postgres://db:5432/bench?password=s@t&user=me":   "postgres://db:5432/bench?password=PASSWORD&user=me",
		"postgres://me:secret@db/bench?sslpassword=other": "postgres://me:PASSWORD@db/bench?sslpassword=PASSWORD",
	} {
		if got := conceal(dsn); got != want {
			t.Errorf("%s is shown as %s", dsn, got)
		}
	}
}
