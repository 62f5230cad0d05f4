// Package report writes a dataset, its model and its runs as one HTML document
// that asks for nothing else. Its caller brings the data: it imports neither
// campaign nor store.
package report

import (
	"bytes"
	"context"
	"io"
	"slices"
)

// Write writes nothing unless the whole report could be made. The same input gives the same bytes.
func Write(ctx context.Context, w io.Writer, in Input) error {
	s, err := newSurface(in)
	if err != nil {
		return err
	}
	errors, err := s.errors(ctx)
	if err != nil {
		return err
	}
	packed, err := s.packing(ctx)
	if err != nil {
		return err
	}
	p := &page{Name: in.Target.Name, Answer: s.answer(errors)}
	p.Data.Selection = in.Selection
	if s.emulated() > 0 {
		p.Data.Stamp = "EMULATED"
	}
	sections := []*section{s.tenants(), s.comparison()}
	// Allocations are names, and make no surface.
	if !s.hasTenants() {
		sections = append(sections, s.maps(p), s.load(), s.effects(), s.transfer(), s.learning(errors), s.regionTable(), packed)
	}
	p.Sections = slices.DeleteFunc(append(sections, s.runs(p), s.samples(), s.provenance()), func(each *section) bool { return each == nil })
	var document bytes.Buffer
	if err := p.write(&document); err != nil {
		return err
	}
	_, err = document.WriteTo(w)
	return err
}
