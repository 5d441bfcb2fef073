package portal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	humanize "github.com/dustin/go-humanize"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// The network and console tabs.

var scopeFilter = kit.Filter{Name: "scope", Label: "Scope", Widens: true, Options: []kit.Option{{Label: "The open step"}, {Value: "all", Label: "All steps"}}}

// scope is the step that a log is filtered by; nil for none.
func (d *diagnosis) scope() *uint32 {
	if d.query().Get("scope") != "" {
		return nil
	}
	return new(d.step().GetIndex())
}

// unkept is what a tab shows in place of its log; nil if that could be read.
func (d *diagnosis) unkept(err error) templ.Component {
	if status.Code(err) == codes.FailedPrecondition || status.Code(err) == codes.NotFound {
		return kit.Empty("file", "Nothing to show", sentence(status.Convert(err).Message()))
	} else if err != nil {
		return kit.Empty("alert", "It could not be read", complaint(d.Final(d.r, err)).Message, kit.Link{Text: "Try again", Href: d.to()})
	}
	return nil
}

func (d *diagnosis) nothingIn(noun string) templ.Component {
	if d.scope() == nil {
		return kit.Empty("search", "No "+noun, "The page had none in any step.")
	}
	return kit.Empty("search", "No "+noun+" in this step", "Choose another step, or look at them all.", kit.Link{Text: "Show all steps", Href: d.to("scope", "all")})
}

func (d *diagnosis) network() templ.Component {
	q := kit.Query{URL: d.r.URL, Size: 100}
	if n := number(q.Get("request")); n > 0 {
		got, err := d.api.GetResultRequestDetail(d.ctx, &gatewayv1.GetResultRequestDetailRequest{Id: d.result.GetId(), Attempt: d.attempt.GetNumber(), Number: n})
		return cmp.Or(d.unkept(err), d.exchange(got))
	}
	got, err := d.api.ListResultRequests(d.ctx, &gatewayv1.ListResultRequestsRequest{
		Id: d.result.GetId(), Attempt: d.attempt.GetNumber(), Step: d.scope(), Query: q.Search(), Failed: q.Get("only") != "", PageSize: q.Size, PageToken: q.GetPageToken(),
	})
	type exchange = *gatewayv1.Exchange
	from, span := extent(got.GetRequests())
	list := &kit.List[exchange]{
		Query: q, Noun: "requests", Rows: got.GetRequests(), Next: got.GetNextPageToken(), AlwaysFilters: true, Empty: d.nothingIn("requests"), Filters: []kit.Filter{scopeFilter, choose("only", "Any answer", "failed")},
		Columns: []kit.Column[exchange]{
			{Title: "Status", Class: "tight", Cell: answerOf},
			{Title: "Request", Cell: func(x exchange) templ.Component {
				return kit.Named(fmt.Sprintf("%s %.120s", x.GetMethod(), d.shortened(x.GetUrl())), kit.With(d.r.URL, "request", fmt.Sprint(x.GetNumber())), "")
			}},
			{Title: "Step", Class: "tight", Minor: true, Cell: func(x exchange) templ.Component { return kit.Text(fmt.Sprint(x.GetStep())) }},
			{Title: "Size", Class: "tight", Minor: true, Cell: func(x exchange) templ.Component { return kit.Text(humanize.Bytes(x.GetSize())) }},
			{Title: "Took", Class: "tight", Cell: func(x exchange) templ.Component { return kit.Text(kit.Span(milliseconds(x.GetTotalMs()))) }},
			{Title: "Over " + kit.Span(milliseconds(span)), Class: "tight", Minor: true, Cell: func(x exchange) templ.Component {
				return waterfall(100*float64(x.GetStartTime().AsTime().Sub(from).Milliseconds())/span, 100*x.GetTotalMs()/span, 100*x.GetReceiveMs()/span)
			}},
		},
	}
	return cmp.Or(d.unkept(err), list.Show())
}

func milliseconds(n float64) time.Duration { return time.Duration(n * float64(time.Millisecond)) }

// extent returns when the first began, and the milliseconds from then until all had ended.
func extent(all []*gatewayv1.Exchange) (from time.Time, span float64) {
	for i, x := range all {
		if start := x.GetStartTime().AsTime(); i == 0 || start.Before(from) {
			from = start
		}
	}
	for _, x := range all {
		span = max(span, float64(x.GetStartTime().AsTime().Sub(from).Milliseconds())+x.GetTotalMs())
	}
	return from, max(span, 1)
}

// shortened leaves out the application's own origin.
func (d *diagnosis) shortened(full string) string {
	if base, err := url.Parse(d.result.GetFlow().GetBaseUrl()); err == nil && strings.HasPrefix(full, base.Scheme+"://"+base.Host+"/") {
		return strings.TrimPrefix(full, base.Scheme+"://"+base.Host)
	}
	return full
}

func answerOf(x *gatewayv1.Exchange) templ.Component {
	if x.GetStatus() == 0 {
		return kit.Tags("bad", "No answer")
	}
	return kit.Tags(cmp.Or(when(x.GetStatus() >= 400, "bad"), "quiet"), fmt.Sprint(x.GetStatus()))
}

// indented leaves a body that is not JSON as it is.
func indented(body string) string {
	var out bytes.Buffer
	// Each level of nesting indents all that follows, so a body with many could grow without bound.
	if strings.Count(body, "[")+strings.Count(body, "{") > 1000 || json.Indent(&out, []byte(body), "", "  ") != nil || out.Len() > 1<<20 {
		return body
	}
	return out.String()
}

func (d *diagnosis) console() templ.Component {
	q := kit.Query{URL: d.r.URL, Size: 100}
	got, err := d.api.ListResultConsole(d.ctx, &gatewayv1.ListResultConsoleRequest{
		Id: d.result.GetId(), Attempt: d.attempt.GetNumber(), Step: d.scope(), Query: q.Search(), Errors: q.Get("only") != "", PageSize: q.Size, PageToken: q.GetPageToken(),
	})
	type message = *gatewayv1.ConsoleMessage
	tones := map[string]string{"error": "bad", "exception": "bad", "warning": "warn"}
	list := &kit.List[message]{
		Query: q, Noun: "messages", Rows: got.GetMessages(), Next: got.GetNextPageToken(), AlwaysFilters: true, Empty: d.nothingIn("messages"), Filters: []kit.Filter{scopeFilter, choose("only", "Any level", "errors")},
		Columns: []kit.Column[message]{
			{Title: "Level", Class: "tight", Cell: func(m message) templ.Component { return kit.Tags(cmp.Or(tones[m.GetLevel()], "quiet"), m.GetLevel()) }},
			{Title: "Message", Cell: func(m message) templ.Component { return logged(m.GetText(), d.shortened(m.GetLocation())) }},
			{Title: "Step", Class: "tight", Minor: true, Cell: func(m message) templ.Component { return kit.Text(fmt.Sprint(m.GetStep())) }},
		},
	}
	return cmp.Or(d.unkept(err), list.Show())
}

func messageOf(answer *corev1.HttpAnswer) *gatewayv1.HTTPMessage {
	m := &gatewayv1.HTTPMessage{Body: answer.GetBody()}
	for _, header := range answer.GetHeaders() {
		m.Headers = append(m.Headers, &gatewayv1.HTTPHeader{Name: header.GetName(), Value: header.GetValue()})
	}
	return m
}
