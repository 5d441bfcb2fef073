// Package tracker gets tickets from Jira, Linear or their saved answers, and files bugs in both.
package tracker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

// The limits. Jira's own for a text is 32,767 characters.
const (
	MostMB       = 32
	MostText     = 128 << 10
	MostTickets  = 200
	mostComments = 200
)

// A Ticket is the same from any source.
type Ticket struct {
	// Key is empty for text and for a bare document.
	Key, Title, URL string
	// Type is Jira's, as "Story".
	Type          string
	IsBug, Pasted bool
	Description   []richtext.Block
	// Fields are the custom ones that hold text.
	Fields   []Field
	Comments [][]richtext.Block
	// Gaps say what of it was not read, a phrase each.
	Gaps []string
}

// A Field has no label if it was saved without.
type Field struct {
	Label  string
	Blocks []richtext.Block
}

// A Batch is the tickets of one source.
type Batch struct {
	Tickets []Ticket
	// Cut says why there are more than these; empty if there are not.
	Cut string
}

var bugType = regexp.MustCompile(`(?i)\b(bugs?|defect|regression|fehler|erro|error|bogue|defeito)\b`)

// ReadSaved reads an issue, a page or a list of them, or a bare ADF document.
func ReadSaved(data []byte) (batch Batch, err error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return batch, fmt.Errorf("it is not whole JSON: %w", err)
	}
	const deepest = 6
	var visit func(value, names gjson.Result, depth int)
	visit = func(value, names gjson.Result, depth int) {
		var ticket Ticket
		switch {
		case len(batch.Tickets) > MostTickets || depth > deepest:
			return
		case value.Get("fields").IsObject() && (value.Get("key").Exists() || value.Get("fields.summary").Exists()):
			ticket = jiraTicket(value, names, "")
		case value.Get("title").Type == gjson.String && (value.Get("identifier").Exists() || depth > 0 && value.Get("description").Exists() && value.Get("id").Exists()):
			ticket = linearTicket(value, value.Get("comments.nodes").Array())
		case value.Get("type").Str == "doc":
			ticket.Description = ticket.read(value, nil)
		default:
			if value.Get("nextPageToken").Str != "" || value.Get("pageInfo.hasNextPage").Bool() || value.Get("startAt").Int()+value.Get("issues.#").Int() < value.Get("total").Int() {
				batch.Cut = "the file is one page of a longer list"
			}
			if own := value.Get("names"); own.Exists() {
				names = own
			}
			value.ForEach(func(key, inner gjson.Result) bool {
				if inner.Type == gjson.JSON && (value.IsArray() || envelopes.MatchString(key.Str)) {
					visit(inner, names, depth+1)
				}
				return true
			})
			return
		}
		batch.Tickets = append(batch.Tickets, ticket)
	}
	root := gjson.ParseBytes(data)
	if visit(root, gjson.Result{}, 0); len(batch.Tickets) > 0 {
		batch.limit()
		return batch, nil
	}
	switch said := cmp.Or(jiraErrors(root), linearErrors(root)); {
	case said != "":
		return batch, fmt.Errorf("it holds an error and no ticket: %.300s", said)
	case root.Get("issues.0.id").Exists():
		return batch, errors.New("its issues have no fields\n  Try: search with fields=*all&expand=names")
	case root.Get("issues").IsArray() || root.Get("data.issues").Exists():
		return batch, errors.New("its list of tickets is empty")
	}
	return batch, errors.New("it holds no Jira or Linear ticket\n  Try: a saved answer of either's API")
}

var envelopes = regexp.MustCompile(`^(data|issues?|nodes?|edges|searchIssues|team|project|cycle|viewer|assignedIssues)$`)

func (b *Batch) limit() {
	if len(b.Tickets) > MostTickets {
		b.Tickets, b.Cut = b.Tickets[:MostTickets], fmt.Sprintf("only the first %d tickets are read", MostTickets)
	}
}

// read takes ADF, a string in some markup, or the list of a checklist field. Other values have no text.
func (t *Ticket) read(value gjson.Result, markup func(string) []richtext.Block) (blocks []richtext.Block) {
	switch {
	case len(value.Str) > MostText:
		t.Gaps = append(t.Gaps, fmt.Sprintf("a text of over %d KB was not read", MostText>>10))
	case value.Type == gjson.String:
		return markup(value.Str)
	case value.Get("type").Str == "doc":
		var doc richtext.Node
		if err := json.Unmarshal([]byte(value.Raw), &doc); err != nil {
			t.Gaps = append(t.Gaps, "a text that is not valid ADF was not read")
			return nil
		}
		return richtext.ReadADF(doc)
	case value.IsArray():
		for _, item := range value.Array() {
			if item.Get("checked").Exists() && !item.Get("isHeader").Bool() {
				blocks = append(blocks, richtext.Block{Kind: richtext.Item, Level: 1, Text: item.Get("name").Str})
			}
		}
	}
	return blocks
}

// addComments takes them oldest first.
func (t *Ticket) addComments(comments []gjson.Result, more bool, markup func(string) []richtext.Block) {
	t.Comments = nil
	for _, comment := range comments[:min(len(comments), mostComments)] {
		t.Comments = append(t.Comments, t.read(comment.Get("body"), markup))
	}
	if t.Gaps = slices.DeleteFunc(t.Gaps, func(gap string) bool { return gap == moreComments }); more || len(comments) > mostComments {
		t.Gaps = append(t.Gaps, moreComments)
	}
}

const moreComments = "it has more comments than were read"

// jiraTicket takes the site from the issue if it is given none.
func jiraTicket(issue, names gjson.Result, site string) Ticket {
	fields := issue.Get("fields")
	t := Ticket{Key: issue.Get("key").Str, Title: fields.Get("summary").Str, Type: fields.Get("issuetype.name").Str}
	t.IsBug, t.Description = bugType.MatchString(t.Type), t.read(fields.Get("description"), richtext.ReadWiki)
	if own, _, found := strings.Cut(issue.Get("self").Str, "/rest/api/"); site == "" && found && !strings.Contains(own, gatewayPath) {
		site = own
	}
	if site != "" && t.Key != "" {
		t.URL = site + "/browse/" + url.PathEscape(t.Key)
	}
	if own := issue.Get("names"); own.Exists() {
		names = own
	}
	labels := names.Map()
	fields.ForEach(func(id, value gjson.Result) bool {
		if strings.HasPrefix(id.Str, "customfield_") {
			if blocks := t.read(value, richtext.ReadWiki); len(blocks) > 0 {
				t.Fields = append(t.Fields, Field{labels[id.Str].Str, blocks})
			}
		}
		return true
	})
	comments := fields.Get("comment.comments").Array()
	t.addComments(comments, int64(len(comments)) < fields.Get("comment.total").Int(), richtext.ReadWiki)
	return t
}

func linearTicket(issue gjson.Result, comments []gjson.Result) Ticket {
	t := Ticket{Key: issue.Get("identifier").Str, Title: issue.Get("title").Str, URL: issue.Get("url").Str}
	t.IsBug, t.Description = bugType.MatchString(issue.Get("labels").Raw), t.read(issue.Get("description"), richtext.ReadMarkdown)
	slices.SortStableFunc(comments, func(a, b gjson.Result) int { return strings.Compare(a.Get("createdAt").Str, b.Get("createdAt").Str) })
	t.addComments(comments, issue.Get("comments.pageInfo.hasNextPage").Bool(), richtext.ReadMarkdown)
	return t
}
