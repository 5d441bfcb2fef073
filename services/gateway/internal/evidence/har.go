package evidence

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"sort"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

const (
	longestBody      = 64 << 10
	longestListedURL = 500
)

// A summary is what a list needs of a HAR's entry.
type summary struct {
	StartedDateTime time.Time
	Time            float64
	Timings         struct{ Receive float64 }
	Request         struct{ Method, URL string }
	Response        struct {
		Status  int
		Failure string `json:"_failureText"`
		Content struct {
			Size     int64
			MimeType string
		}
	}
}

func (e summary) exchange(number int, starts []*corev1.StepStart) *gatewayv1.Exchange {
	kind, _, _ := mime.ParseMediaType(e.Response.Content.MimeType) // It may have none.
	x := &gatewayv1.Exchange{
		Number: uint32(number), StartTime: timestamppb.New(e.StartedDateTime), Method: e.Request.Method, Url: e.Request.URL, Status: uint32(max(0, e.Response.Status)), Failure: e.Response.Failure,
		ContentType: strings.TrimPrefix(kind, "x-unknown"), Size: uint64(max(0, e.Response.Content.Size)), TotalMs: max(0, e.Time), ReceiveMs: max(0, e.Timings.Receive),
	}
	// A HAR has whole milliseconds.
	if after := sort.Search(len(starts), func(i int) bool {
		return starts[i].GetTime().AsTime().Truncate(time.Millisecond).After(e.StartedDateTime)
	}); after > 0 {
		x.Step = starts[after-1].GetIndex()
	}
	return x
}

// A listed entry has its place in the file.
type listed struct {
	*gatewayv1.Exchange
	from, to int64
}

// list holds one entry's bodies at a time.
func list(har io.Reader, starts []*corev1.StepStart) (all []listed, err error) {
	dec := json.NewDecoder(har)
	if err := cmp.Or(enter(dec, "log"), enter(dec, "entries")); err != nil {
		return nil, err
	}
	for _, err = dec.Token(); err == nil && dec.More(); {
		var e summary
		from := dec.InputOffset()
		err = dec.Decode(&e)
		e.Request.URL = fmt.Sprintf("%.*s", longestListedURL, e.Request.URL)
		all = append(all, listed{e.exchange(len(all)+1, starts), from, dec.InputOffset()})
	}
	return all, err
}

// enter goes into an object, as far as the value of one key.
func enter(dec *json.Decoder, key string) error {
	for _, err := dec.Token(); ; err = dec.Decode(new(json.RawMessage)) {
		if err != nil {
			return err
		} else if name, err := dec.Token(); err != nil || name == key {
			return err
		}
	}
}

type message struct {
	Headers           []struct{ Name, Value string }
	PostData, Content struct{ Text, Encoding string }
}

func (m message) shown() *gatewayv1.HTTPMessage {
	body := cmp.Or(m.PostData, m.Content)
	shown := &gatewayv1.HTTPMessage{Binary: body.Encoding != "" && body.Text != ""}
	if !shown.GetBinary() {
		shown.Body, shown.Cut = strings.ToValidUTF8(body.Text[:min(len(body.Text), longestBody)], ""), len(body.Text) > longestBody
	}
	for _, header := range m.Headers {
		shown.Headers = append(shown.Headers, &gatewayv1.HTTPHeader{Name: header.Name, Value: header.Value})
	}
	return shown
}
