package api

import (
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/record"
)

func TestADatasetIsSizedBeforeItIsDecoded(t *testing.T) {
	large := `{"params": ["a"], "samples": [` + strings.Repeat("{},", dataset.MaxConfigurations) + `{}]}`
	var data dataset.Dataset
	if err := decodeBody([]byte(large), &data); err == nil || !strings.Contains(err.Error(), "above the limit") || data.Samples != nil {
		t.Errorf("a dataset: %v", err)
	}
	if err := decodeBody([]byte(`{"legacy": [`+large+`]}`), &record.Submission{}); err == nil || !strings.Contains(err.Error(), "above the limit") {
		t.Errorf("a submission: %v", err)
	}
}
