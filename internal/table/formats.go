package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"harness/internal/quantity"
	"harness/internal/textfile"
)

// A bracket alone would also match a title such as "[draft]".
var jsonStart = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\]])`)

// parse goes by what a file holds, and never by its name. The size is 0 where it is not known.
func parse(r io.Reader, size quantity.Bytes) (*Table, error) {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(len(zipStart)); string(start) == zipStart {
		return parseWorkbook(buffered)
	}
	text, err := textfile.ReadAbout(buffered, size, MaxFileSize)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, fmt.Errorf("%w; remove the columns or rows that are not needed", err)
	case errors.Is(err, textfile.ErrNotText):
		return nil, errors.New("the file is not UTF-8 text; save it as CSV UTF-8, or as .xlsx")
	case err != nil:
		return nil, err
	}
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	// A search of the whole would be slow, and each form shows itself early.
	start := text[:min(len(text), 1<<16)]
	var t *Table
	switch {
	case jsonStart.MatchString(start):
		return parseJSON(text)
	case benchmarkLine.MatchString(start):
		return parseBenchmarks(text)
	case tpccHeadline.MatchString(start):
		return parseTPCCText(text)
	case markdownRule.MatchString(start):
		t, err = parseMarkdown(text)
	default:
		t, err = parseSeparated(text)
	}
	if err != nil {
		return nil, err
	}
	return recognise(t)
}

// recognise gives a table its layout, if its columns are those of a known tool.
func recognise(t *Table) (*Table, error) {
	switch {
	case t.startsWith(hyperfineColumns()...):
		return fromHyperfineCSV(t)
	case isHyperfineMarkdown(t):
		return fromHyperfineMarkdown(t)
	case isJMH(t):
		return fromJMH(t)
	case t.startsWith("transaction", "count", "tpmC", "mean_ms"):
		return fromTPCCRows(t), nil
	case isBenchmarkDotNet(t):
		return fromBenchmarkDotNet(t), nil
	}
	return t, nil
}

func parseJSON(text string) (*Table, error) {
	var first gjson.Result
	gjson.ForEachLine(text, func(document gjson.Result) bool { first = document; return false })
	switch {
	case first.Get("samples").IsArray() && first.Get("samples.0").Type != gjson.Number,
		first.Get("params").IsArray() && first.Get("metric").Exists(), first.IsObject() && len(first.Raw) <= 2:
		return parseDataset([]byte(text))
	case first.Get("results.0.command").Exists():
		return parseHyperfineJSON(text)
	case first.Get("benchmarks").IsArray() && first.Get("context").IsObject():
		return parseGoogleBenchmark(text)
	case first.Get("0.primaryMetric").Exists():
		return parseJMHJSON(text)
	case first.Get("tpmC").Exists() && first.Get("latencies").IsArray():
		return parseTPCCJSON(text)
	}
	return parseObjects(text)
}
