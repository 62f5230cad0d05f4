package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/record"
)

// decodeBody refuses what a plain decoder would pass over or fill in.
func decodeBody(text []byte, body any) error {
	var whole outline
	switch body.(type) {
	case *dataset.Dataset, *record.Submission, *record.SavedModel:
		// What is malformed is left to the decoder below.
		_ = json.Unmarshal(text, &whole)
	}
	parts := slices.Concat(whole.Legacy, whole.Via, []outline{whole, *cmp.Or(whole.Target, &outline{})})
	for _, data := range parts {
		if err := dataset.CheckSize(len(data.Samples), len(data.Params)); err != nil {
			return err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		return err
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return errors.New("more follows the first JSON value; send each in a request of its own")
	}
	for _, data := range parts {
		for i, sample := range data.Samples {
			if sample.Mean == nil {
				return fmt.Errorf(`sample %d has no "mean"; give it one, or leave it out`, i+1)
			}
		}
	}
	return nil
}

// outline is enough of a dataset, or of what holds some, to tell its size and to tell a missing mean from a zero.
type outline struct {
	Params      []string
	Samples     []struct{ Mean *float64 }
	Target      *outline
	Legacy, Via []outline
}
