package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// eachDocument visits JSON values that follow each other, and the items of any that is a list.
func eachDocument(text string, visit func(line int, document gjson.Result) error) error {
	decoder, line, counted := json.NewDecoder(strings.NewReader(text)), 1, 0
	lineAt := func(offset int) int {
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		return line
	}
	for {
		start := int(decoder.InputOffset())
		start = len(text) - len(strings.TrimLeft(text[start:], " \t\r\n"))
		if err := decoder.Decode(new(skipped)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("line %d: not valid JSON: %w", lineAt(start), err)
		}
		document := gjson.Parse(text[start:decoder.InputOffset()])
		var err error
		if document.IsArray() {
			document.ForEach(func(_, item gjson.Result) bool {
				err = visit(lineAt(start+item.Index), item)
				return err == nil
			})
		} else {
			err = visit(lineAt(start), document)
		}
		if err != nil {
			return err
		}
	}
}

// linesIn gives the line of each item of a document that starts on some line. The items must be asked for in their order.
func linesIn(document gjson.Result, line int) func(item gjson.Result) int {
	counted := 0
	return func(item gjson.Result) int {
		offset := item.Index - document.Index
		line, counted = line+strings.Count(document.Raw[counted:offset], "\n"), offset
		return line
	}
}

// listOf counts the items first, as each takes many times its text.
func listOf(list gjson.Result) ([]gjson.Result, error) {
	if list.Get("#").Int() > MaxRows {
		return nil, errTooManyRows
	}
	return list.Array(), nil
}

// skipped has the decoder check a value, and keep nothing of it.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// fieldsOf names a nested value like outer.inner, and leaves lists out.
func fieldsOf(prefix string, object gjson.Result) (fields []field) {
	const deepest = 4
	object.ForEach(func(key, value gjson.Result) bool {
		switch name := prefix + key.String(); {
		case value.IsObject() && strings.Count(name, ".") < deepest:
			fields = append(fields, fieldsOf(name+".", value)...)
		case value.Type != gjson.JSON:
			fields = append(fields, field{name, cellOf(value)})
		}
		return len(fields) <= MaxColumns
	})
	return fields
}

// cellOf keeps a number's own digits. Null is an empty cell.
func cellOf(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return strings.TrimSpace(value.String())
}

// parseObjects reads JSON Lines, or a list of objects, as rows.
func parseObjects(text string) (*Table, error) {
	// This is much quicker than reading them.
	if strings.Count(text, "}\n{")+strings.Count(text, "}\r\n{") >= MaxRows {
		return nil, errTooManyRows
	}
	b := newBuilder()
	err := eachDocument(text, func(line int, document gjson.Result) error {
		if !document.IsObject() {
			return fmt.Errorf("line %d is not a JSON object; write each row as one, with its columns' names as keys", line)
		}
		return b.add(line, nil, fieldsOf("", document))
	})
	if err == nil && len(b.table.columns) < 2 {
		err = errors.New("the JSON is not a dataset as `export` writes it, a known tool's results, or an object for each row; use one of those, or CSV")
	}
	return &b.table, err
}
