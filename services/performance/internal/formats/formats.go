// Package formats reads the result files of load-testing tools. It knows them by content, and streams the logs.
package formats

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const (
	headSize = 64 << 10
	// largestFile is counted after gzip is undone.
	largestFile, largestSummary, largestRecord = 32 << 30, 64 << 20, 16 << 20
)

var (
	errCut     = errors.New("the file is cut off\n  Try: wait for the test to end, or copy the file again")
	errUnknown = errors.New("this is not a result file of k6, JMeter, Locust, Gatling, Artillery or vegeta\n  Try: give the tool's own JSON, CSV, XML or log, with no lines added above it")
)

// A format reads one kind of file into a run.
type format struct {
	tool, name string
	read       func(*input, *measure.Run) error
}

// Read returns what one file tells. Its errors are for people, and do not name the file.
func Read(ctx context.Context, name string, file io.Reader) (*measure.Run, error) {
	raw := bufio.NewReaderSize(file, headSize)
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, cutOff(err)
		}
		raw = bufio.NewReaderSize(unzipped, headSize)
	}
	in := &input{ctx: ctx, text: bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), headSize), most: largestRecord}
	head, err := in.text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, cutOff(err)
	}
	f, err := recognize(in, string(head))
	if err != nil {
		return nil, cutOff(err)
	}
	run := measure.NewRun(f.tool)
	run.Sources = []*performancev1.Source{{Name: name, Format: f.tool + " " + f.name}}
	if err := f.read(in, run); err != nil {
		return nil, cutOff(err)
	}
	if run.Sampled() && run.Total.Times == nil {
		run.TotalGroups()
		run.Note("The log holds groups of requests but no single ones, so the total counts groups.")
	}
	return run, nil
}

func cutOff(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return err
}

var (
	gatlingText   = regexp.MustCompile(`^(RUN|ASSERTION|USER|REQUEST)\t`)
	gatlingBinary = regexp.MustCompile(`^\x00\x00\x00\x00[\x03-\x20]\d+\.\d+`)
	vegetaText    = regexp.MustCompile(`(?m)^Requests +\[total, rate`)
)

func recognize(in *input, head string) (format, error) {
	text := strings.TrimSpace(head)
	has := func(path string) bool { return gjson.Get(text, path).Exists() }
	switch {
	case text == "":
		return format{}, errors.New("the file is empty")
	case gatlingBinary.MatchString(head):
		return format{}, errors.New("this is a binary Gatling log, as newer versions write, and only text logs can be read\n  Try: give js/stats.json from Gatling's report, if it has one")
	case strings.Contains(text[:min(len(text), 512)], "\x00"):
		if strings.Contains(text, "\x06Result") && strings.Contains(text, "\x07Latency") {
			return format{}, errors.New("this is vegeta's binary (gob) encoding\n  Try: vegeta encode --to json results.bin > results.jsonl")
		}
		return format{}, errors.New("the file is not text\n  Try: unpack it if it is an archive, or save it as UTF-8")
	case text[0] == '{' && has("metric") && has("type"):
		return format{"k6", "JSON log", readK6Log}, nil
	case text[0] == '{' && has("latency") && has("code"):
		return format{"vegeta", "JSON results", readVegetaLog}, nil
	case text[0] == '{':
		return recognizeSummary(in)
	case text[0] == '<' && strings.Contains(text, "<testResults"):
		return format{"JMeter", "XML log", readJMeterXML}, nil
	case gatlingText.MatchString(text):
		return format{"Gatling", "log", readGatlingLog}, nil
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		return format{}, errors.New("the lines end in a carriage return alone\n  Try: save the file with Unix or Windows line ends")
	case vegetaText.MatchString(text):
		return format{"vegeta", "text report", readVegetaText}, nil
	}
	return recognizeTable(text)
}

func recognizeSummary(in *input) (format, error) {
	in.most = largestSummary
	text, err := io.ReadAll(in)
	if err != nil {
		return format{}, err
	}
	if fault, is := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{})); is {
		if err := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(text))).Decode(&struct{}{}); errors.Is(err, io.ErrUnexpectedEOF) {
			return format{}, errCut
		}
		return format{}, fmt.Errorf("line %d: this is neither a load test's log nor one JSON document: %w", 1+bytes.Count(text[:fault.Offset], []byte("\n")), fault)
	}
	doc := gjson.ParseBytes(text)
	for _, known := range []struct {
		path, tool, name string
		read             func(gjson.Result, *measure.Run) error
	}{
		{"metrics", "k6", "summary", readK6Summary},
		{"results.metrics", "k6", "machine-readable summary", readK6NewSummary},
		{"aggregate", "Artillery", "report", readArtillery},
		{"latencies.mean", "vegeta", "JSON report", readVegetaReport},
		{"stats.numberOfRequests", "Gatling", "statistics", readGatlingStats},
		{"numberOfRequests", "Gatling", "global statistics", readGatlingStats},
	} {
		if doc.Get(known.path).Exists() {
			return format{known.tool, known.name, func(_ *input, run *measure.Run) error { return known.read(doc, run) }}, nil
		}
	}
	return format{}, errUnknown
}

// figuresOf takes the numbers that are at the paths. It leaves out what is null, or missing.
func figuresOf(doc gjson.Result, paths map[string]string) measure.Figures {
	figures := measure.Figures{}
	for name, path := range paths {
		if value := doc.Get(path); isAmount(value) {
			figures[name] = value.Num
		}
	}
	return figures
}
