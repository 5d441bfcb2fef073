package ticket

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
	"github.com/qamesh/qamesh/services/ticket/internal/tracker"
)

const (
	jira   = ticketv1.Tracker_TRACKER_JIRA
	linear = ticketv1.Tracker_TRACKER_LINEAR

	keyPattern = `[A-Za-z][A-Za-z0-9_]*-\d+`
)

var (
	oneKey     = regexp.MustCompile(keyPattern)
	onlyKeys   = regexp.MustCompile(`^(` + keyPattern + `[\s,]*)+$`)
	onlyLink   = regexp.MustCompile(`^(?i:https?)://\S+$`)
	jiraPath   = regexp.MustCompile(`/(?:browse|issues?|portal/\d+|custom/\d+)/(` + keyPattern + `)/?$`)
	linearPath = regexp.MustCompile(`^/([^/]+)/issue/(` + keyPattern + `)(/|$)`)
	// A comparison in words counts only after one of Jira's own fields, since "Cart is empty" is prose.
	jqlStart = regexp.MustCompile(`(?i)^[\s(]*(not\s+)?(("[^"]+"|[\w.\[\]]+)\s*(!?[=~]|[<>]=|\s(not\s+)?in\s*\w*\()|(created|updated|resolved|due|priority)\s*[<>]|` +
		`(assignee|reporter|resolution|labels|sprint|fixVersion|status)\s+(is\s+(not\s+)?(empty|null)|was|changed)\b|order\s+by\s+(key|created|updated|rank)\b)`)
	jsonStart   = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[\[{\]])`)
	markupStart = regexp.MustCompile(`(?i)^\s*(<!--(?s:.*?)-->\s*)?(<\?xml|<!doctype|<html|<rss|%PDF|\{\\rtf)`)
)

// A reference names tickets in a tracker.
type reference struct {
	// tracker is unspecified if it could be either.
	tracker ticketv1.Tracker
	keys    []string
	jql     string
	// link is set if it was a link to Jira, and workspace if it was one to Linear.
	link      *url.URL
	workspace string
}

func (s server) load(ctx context.Context, req *ticketv1.AnalyzeRequest) (tracker.Batch, error) {
	if file := req.GetFile(); file != nil {
		text, err := inputs.Text(ctx, s.files, file, tracker.MostMB<<20)
		if err != nil {
			return tracker.Batch{}, err
		}
		return read(cmp.Or(file.GetName(), "the file"), text)
	}
	text := strings.TrimSpace(strings.TrimPrefix(req.GetText(), "\ufeff"))
	ref, err := refer(text)
	if err != nil {
		return tracker.Batch{}, err
	} else if ref == nil {
		return read("the text", []byte(text))
	}
	return s.fetch(ctx, ref, cmp.Or(ref.tracker, req.GetTracker()), req.GetAccounts())
}

// read takes saved JSON, or a ticket's own text.
func read(name string, text []byte) (batch tracker.Batch, err error) {
	switch {
	case len(strings.TrimSpace(string(text))) == 0:
		return batch, inputs.Refuse("%s is empty", name)
	case jsonStart.Match(text) || strings.EqualFold(path.Ext(name), ".json"):
		if batch, err = tracker.ReadSaved(text); err != nil {
			return batch, inputs.Refuse("%s: %v", name, err)
		}
		return batch, nil
	case markupStart.Match(text) || slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(name))):
		return batch, inputs.Refuse("%s is an export or a web page, which is not read\n  Try: the ticket's key, its JSON, or its text", name)
	case len(text) > tracker.MostText:
		return batch, inputs.Refuse("%s is larger than the limit of %d KB for a ticket's text", name, tracker.MostText>>10)
	}
	return tracker.Batch{Tickets: []tracker.Ticket{{Pasted: true, Description: richtext.ReadText(string(text))}}}, nil
}

// refer returns nil for text that is itself a ticket.
func refer(text string) (*reference, error) {
	if jql, marked := strings.CutPrefix(text, "jql:"); marked || jqlStart.MatchString(text) && !strings.Contains(text, "\n\n") {
		return &reference{tracker: jira, jql: strings.TrimSpace(jql)}, nil
	} else if onlyKeys.MatchString(text) {
		return &reference{keys: slices.Compact(oneKey.FindAllString(strings.ToUpper(text), -1))}, nil
	} else if !onlyLink.MatchString(text) {
		if len(strings.Fields(text)) == 1 && !jsonStart.MatchString(text) {
			return nil, inputs.Refuse("%.80q is not a ticket's key, link or text, nor JQL", text)
		}
		return nil, nil
	}
	link, err := url.Parse(text)
	if err != nil {
		return nil, inputs.Refuse("the link is not a valid address")
	}
	ref, query := &reference{tracker: jira, link: link}, link.Query()
	if m := linearPath.FindStringSubmatch(link.Path); m != nil {
		return &reference{tracker: linear, workspace: m[1], keys: []string{strings.ToUpper(m[2])}}, nil
	} else if m := jiraPath.FindStringSubmatch(link.Path); m != nil {
		ref.keys = m[1:]
	} else if key := oneKey.FindString(query.Get("selectedIssue")); key != "" {
		ref.keys = []string{key}
	} else if ref.jql = query.Get("jql"); ref.jql == "" {
		filter := query.Get("filter")
		if filter == "" || strings.Trim(filter, "0123456789") != "" {
			return nil, inputs.Refuse("the link to %s names no Jira or Linear ticket\n  Try: one like https://example.atlassian.net/browse/SHOP-12", link.Host)
		}
		ref.jql = "filter = " + filter
	}
	return ref, nil
}

// choose settles on a tracker for which there is an account.
func choose(wanted ticketv1.Tracker, accounts *ticketv1.Accounts) (ticketv1.Tracker, error) {
	hasJira, hasLinear := accounts.GetJira().GetUrl() != "", accounts.GetLinear().GetToken() != nil
	const forJira, forLinear = "JIRA_URL and JIRA_API_TOKEN, and JIRA_EMAIL for Cloud", "LINEAR_API_KEY"
	switch {
	case wanted == jira && !hasJira:
		return 0, status.Error(codes.FailedPrecondition, "no Jira account is set\n  Try: set "+forJira)
	case wanted == linear && !hasLinear:
		return 0, status.Error(codes.FailedPrecondition, "no Linear account is set\n  Try: set "+forLinear)
	case wanted == jira || wanted == linear:
		return wanted, nil
	case hasJira && hasLinear:
		return 0, inputs.Refuse("there are accounts for both Jira and Linear\n  Try: name the tracker")
	case hasJira:
		return jira, nil
	case hasLinear:
		return linear, nil
	}
	return 0, status.Error(codes.FailedPrecondition, "no Jira or Linear account is set\n  Try: set "+forJira+"; or "+forLinear)
}

func (s server) fetch(ctx context.Context, ref *reference, wanted ticketv1.Tracker, accounts *ticketv1.Accounts) (batch tracker.Batch, err error) {
	if len(ref.keys) > tracker.MostTickets {
		return batch, inputs.Refuse("there are more keys than the limit of %d", tracker.MostTickets)
	} else if wanted, err = choose(wanted, accounts); err != nil {
		return batch, err
	}
	var get func(key string) (tracker.Ticket, error)
	if wanted == linear {
		workspace, err := tracker.OpenLinear(accounts, s.key)
		if err != nil {
			return batch, err
		}
		get = func(key string) (tracker.Ticket, error) { return workspace.Get(ctx, key, ref.workspace) }
	} else {
		site, err := tracker.OpenJira(ctx, accounts, s.key)
		if err == nil && ref.link != nil {
			err = site.CheckLink(ref.link)
		}
		if err != nil {
			return batch, err
		} else if ref.keys == nil {
			return site.Search(ctx, ref.jql)
		}
		get = func(key string) (tracker.Ticket, error) { return site.Get(ctx, key) }
	}
	for _, key := range ref.keys {
		ticket, err := get(key)
		if err != nil {
			return batch, err
		}
		batch.Tickets = append(batch.Tickets, ticket)
	}
	return batch, nil
}
