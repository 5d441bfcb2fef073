package formats

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// An input is a file's text. It fails once a record has grown too long, so that no parser can fill the memory.
type input struct {
	ctx  context.Context
	text *bufio.Reader
	// record is how far the file had been read when the current record began.
	read, record, most int64
}

func (in *input) Read(p []byte) (int, error) {
	switch {
	case in.ctx.Err() != nil:
		return 0, in.ctx.Err()
	case in.read > largestFile:
		return 0, fmt.Errorf("the file is larger than %d GiB", largestFile>>30)
	case in.read-in.record > in.most:
		return 0, fmt.Errorf("a line, a record or a summary is larger than %d MiB", in.most>>20)
	}
	n, err := in.text.Read(p)
	in.read += int64(n)
	return n, err
}

func (in *input) nextRecord() { in.record = in.read }

// lines hands on those that are not blank. A bad last line with no end is taken for a cut.
func (in *input) lines(each func(line []byte) error) error {
	lines, ended := bufio.NewScanner(in), true
	lines.Buffer(make([]byte, headSize), 4*largestRecord)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		ended = advance > 0 && data[advance-1] == '\n'
		return advance, line, err
	})
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		if in.nextRecord(); len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := each(lines.Bytes()); err != nil && !ended {
			return fmt.Errorf("line %d: %w", number, errCut)
		} else if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return lines.Err()
}

// jsonLines hands on lines that are whole JSON.
func (in *input) jsonLines(each func(line []byte) error) error {
	return in.lines(func(line []byte) error {
		// gjson is the quicker, but only encoding/json bounds the nesting.
		if len(line) > headSize && !json.Valid(line) || !gjson.ValidBytes(line) {
			return errors.New("it is not one JSON object")
		}
		return each(line)
	})
}

// largestAmount keeps sums finite.
const largestAmount = 1e19

func isAmount(value gjson.Result) bool {
	return value.Type == gjson.Number && value.Num >= 0 && value.Num < largestAmount
}

// amount reads a number that is not negative. what names it in the error, which does not quote it: it may be any text.
func amount(what, text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0 && value < largestAmount) {
		return 0, fmt.Errorf("%s is not a plain number, such as 1234.5", what)
	}
	return value, nil
}

var (
	// epoch does not take "1.55178E+12", which is what a spreadsheet leaves of a time.
	epoch       = regexp.MustCompile(`^\d{9,19}(\.\d+)?$`)
	timeLayouts = []string{time.RFC3339, "2006/01/02 15:04:05", time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07:00"}
)

// instant returns milliseconds since 1970, from a date with the year first or from a count of seconds, milliseconds,
// microseconds or nanoseconds. It returns 0 for anything else: 01/02/2024 may be either of two days.
func instant(text string) float64 {
	if epoch.MatchString(text) {
		value, _ := strconv.ParseFloat(text, 64)
		if value < 1e11 {
			return value * 1000
		}
		return value / math.Pow(1000, math.Floor((math.Log10(value)-11)/3))
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return max(0, float64(at.UnixMicro())/1000)
		}
	}
	return 0
}
