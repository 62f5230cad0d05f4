package tpcc

import (
	"strings"
	"testing"
	"text/template"
)

func TestAnEngineWithoutSQLIsRefused(t *testing.T) {
	if _, err := loadDialect("other"); err == nil || !strings.Contains(err.Error(), "no SQL for the dialect other") {
		t.Error(err)
	}
}

func TestAMisspeltParameterIsRefused(t *testing.T) {
	d := dialect{template.Must(template.New("delivery.sql").Parse("SELECT :w, :courier;\n"))}
	if _, err := d.scripts(); err == nil || !strings.Contains(err.Error(), "delivery.sql uses :courier") {
		t.Error(err)
	}
}
