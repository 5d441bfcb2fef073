package formats

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const deepestGroup = 32

var (
	// jmeterColumns start every row that is saved with JMeter's defaults.
	jmeterColumns = []string{"timestamp", "elapsed", "label", "responsecode", "responsemessage", "threadname", "datatype", "success"}
	// jmeterAttributes gives the column that each of XML's attributes stands for.
	jmeterAttributes = map[string]string{"ts": "timestamp", "t": "elapsed", "lb": "label", "rc": "responsecode", "rm": "responsemessage", "s": "success", "sc": "samplecount"}
)

func readJMeterCSV(t *table, run *measure.Run) error {
	return t.rows(func() error {
		s, err := jmeterSample(t.text)
		if run.Start > 0 && !strings.ContainsAny(t.text("timestamp"), "0123456789") {
			return errors.New("the row has no time, so it is no sample of JMeter's")
		} else if err == nil {
			run.Record(s)
		}
		return err
	})
}

func jmeterSample(field func(...string) string) (s measure.Sample, err error) {
	s = measure.Sample{
		Kind: measure.Request, Label: cmp.Or(field("label"), field("url")), Start: instant(field("timestamp")),
		Status: field("responsecode"), Message: cmp.Or(field("failuremessage"), field("responsemessage")),
	}
	if strings.HasPrefix(field("responsemessage"), "Number of samples in transaction") {
		s.Kind, s.Message = measure.Group, "a request in it failed"
	} else if count, _ := strconv.Atoi(field("samplecount")); count > 1 {
		return s, errors.New("one row stands for several samples, which hides their times\n  Try: run JMeter with a mode other than Statistical")
	} else if s.Message == "OK" {
		s.Message = "an assertion failed"
	}
	switch success := strings.ToLower(field("success")); success {
	case "true", "false":
		s.Failed = success == "false"
	case "":
		s.Unjudged = true
	default:
		return s, errors.New("success is neither true nor false")
	}
	s.Millis, err = amount("elapsed", field("elapsed"))
	return s, err
}

// An openSample is an element that has not ended yet.
type openSample struct {
	measure.Sample
	// plain is set for a <sample>, which is a transaction if it holds others. What an <httpSample> holds
	// are its redirects and embedded resources, which its own time includes: they are inner.
	plain, inner bool
}

func readJMeterXML(in *input, run *measure.Run) error {
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var open []openSample
	for depth := 0; ; {
		in.nextRecord()
		token, err := decoder.Token()
		switch element := token.(type) {
		case xml.StartElement:
			if depth++; depth > deepestGroup {
				err = fmt.Errorf("elements are nested more than %d deep", deepestGroup)
			} else if isSample(element.Name) {
				open, err = openJMeterSample(open, element)
			} else if element.Name.Local == "failureMessage" && len(open) > 0 {
				var message string
				depth, err = depth-1, decoder.DecodeElement(&message, &element)
				open[len(open)-1].Message = cmp.Or(message, open[len(open)-1].Message)
			}
		case xml.EndElement:
			if depth--; isSample(element.Name) {
				if last := open[len(open)-1]; !last.inner {
					run.Record(last.Sample)
				}
				open = open[:len(open)-1]
			}
		}
		line, _ := decoder.InputPos()
		if fault, is := errors.AsType[*xml.SyntaxError](err); is && strings.HasPrefix(fault.Msg, "unexpected EOF") {
			return fmt.Errorf("line %d: %w", line, errCut)
		} else if is {
			return err
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func isSample(name xml.Name) bool { return name.Local == "sample" || name.Local == "httpSample" }

func openJMeterSample(open []openSample, element xml.StartElement) ([]openSample, error) {
	sample, err := jmeterSample(func(column ...string) string {
		for _, attribute := range element.Attr {
			if jmeterAttributes[attribute.Name.Local] == column[0] {
				return attribute.Value
			}
		}
		return ""
	})
	s := openSample{Sample: sample, plain: element.Name.Local == "sample"}
	if len(open) > 0 {
		parent := &open[len(open)-1]
		if parent.plain {
			parent.Kind = measure.Group
		}
		s.inner = parent.inner || parent.Kind != measure.Group
	}
	return append(open, s), err
}
