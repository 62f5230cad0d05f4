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
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		return err
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return errors.New("more follows the first JSON value; send each in a request of its own")
	}
	switch body.(type) {
	case *dataset.Dataset, *record.Submission, *record.SavedModel:
		return requireMeans(text)
	}
	return nil
}

// means is the part of a dataset, or of what holds some, where a missing value would pass for a zero.
type means struct {
	Samples     []struct{ Mean *float64 }
	Target      *means
	Legacy, Via []means
}

func requireMeans(text []byte) error {
	var body means
	if err := json.Unmarshal(text, &body); err != nil {
		return err
	}
	for _, data := range slices.Concat(body.Legacy, body.Via, []means{body, *cmp.Or(body.Target, &means{})}) {
		for i, sample := range data.Samples {
			if sample.Mean == nil {
				return fmt.Errorf(`sample %d has no "mean"; give it one, or leave it out`, i+1)
			}
		}
	}
	return nil
}
