package tracker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"

	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/webapi"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

// gatewayPath is in the address at which tokens with scopes work, which is not the site's.
const gatewayPath = "/ex/jira/"

var jiraAPI = webapi.API{Name: "Jira", MostMB: MostMB, Credential: func(user, token string) (string, string) {
	if user == "" {
		return "Authorization", "Bearer " + token
	}
	return "Authorization", webapi.Basic(user, token)
}}

// Jira is one site, on Cloud or Data Center.
type Jira struct {
	client *webapi.Client
	cloud  bool
	// site is where people see tickets; empty if that is not known.
	site string
}

// OpenJira asks the site what it is. If it does not say, an account with a user is taken for Cloud's.
func OpenJira(ctx context.Context, accounts *ticketv1.Accounts, key secret.Key) (*Jira, error) {
	client, err := jiraAPI.Open(accounts.GetJira(), key, accounts.GetGuard())
	if err != nil {
		return nil, err
	}
	info, err := client.Do(ctx, webapi.Request{Method: http.MethodGet, Path: "/rest/api/2/serverInfo"})
	if err != nil {
		return nil, err
	}
	j := &Jira{client, accounts.GetJira().GetUser() != "", strings.TrimRight(gjson.GetBytes(info.Body, "baseUrl").Str, "/")}
	if kind := gjson.GetBytes(info.Body, "deploymentType").Str; kind != "" {
		j.cloud = kind == "Cloud"
	}
	if strings.Contains(client.Base.Path, gatewayPath) {
		j.cloud = true
	} else if j.site == "" {
		j.site = client.Base.String()
	}
	if j.cloud && accounts.GetJira().GetUser() == "" && accounts.GetJira().GetToken() != nil && !strings.Contains(client.Base.Path, gatewayPath) {
		return nil, client.Errorf(codes.FailedPrecondition, "a token for Jira Cloud needs the email address that it belongs to\n  Try: set JIRA_EMAIL")
	}
	return j, nil
}

// CheckLink refuses a link to another site, whose key would name another ticket here.
func (j *Jira) CheckLink(link *url.URL) error {
	site, err := url.Parse(j.site)
	if strings.EqualFold(link.Host, j.client.Base.Host) || err == nil && strings.EqualFold(link.Host, site.Host) {
		return nil
	}
	return j.client.Errorf(codes.FailedPrecondition, "the link is to %s, but the Jira account is for %s\n  Try: an account for that site or, if they are the same, the ticket's key",
		link.Host, j.client.Words(cmp.Or(j.site, j.client.Base.String())))
}

func (j *Jira) root() string {
	if j.cloud {
		return "/rest/api/3"
	}
	return "/rest/api/2"
}

func jiraErrors(body gjson.Result) string {
	var said []string
	for _, message := range body.Get("errorMessages").Array() {
		said = append(said, message.Str)
	}
	if fields := body.Get("errors"); fields.IsObject() {
		fields.ForEach(func(field, message gjson.Result) bool {
			said = append(said, field.Str+": "+message.Str)
			return true
		})
	}
	return strings.Join(said, "; ")
}

// call returns the status too, which is 0 if there was no answer.
func (j *Jira) call(ctx context.Context, req webapi.Request) (body gjson.Result, status int, err error) {
	req.Path = j.root() + req.Path
	answer, err := j.client.Do(ctx, req)
	if err != nil {
		return body, 0, err
	} else if body = gjson.ParseBytes(answer.Body); answer.OK() {
		return body, answer.Status, j.client.Decode(answer, new(json.RawMessage))
	} else if answer.Status == http.StatusNotFound || answer.Status == http.StatusBadRequest {
		if err := j.checkToken(ctx); err != nil {
			return body, 0, err
		}
	}
	return body, answer.Status, j.client.Failure(answer, jiraErrors(body))
}

// checkToken is needed because Jira takes a bad token for none, and then finds nothing.
func (j *Jira) checkToken(ctx context.Context) error {
	me, err := j.client.Do(ctx, webapi.Request{Method: http.MethodGet, Path: j.root() + "/myself"})
	// A token with scopes may be good, and yet not for this call.
	if err == nil && me.Status == http.StatusUnauthorized && !bytes.Contains(me.Body, []byte("scope")) {
		return j.client.Failure(me, "")
	}
	return nil
}

// Get returns the ticket with that key.
func (j *Jira) Get(ctx context.Context, key string) (Ticket, error) {
	issue, status, err := j.call(ctx, webapi.Request{Method: http.MethodGet, Path: "/issue/" + url.PathEscape(key) + "?expand=names"})
	if status == http.StatusNotFound {
		return Ticket{}, j.client.Errorf(codes.NotFound, "there is no ticket %s at %s, or this account may not see it", key, j.client.Base)
	} else if err != nil {
		return Ticket{}, err
	}
	return j.whole(ctx, issue, gjson.Result{})
}

// whole fetches the comments that an issue came without.
func (j *Jira) whole(ctx context.Context, issue, names gjson.Result) (Ticket, error) {
	t := jiraTicket(issue, names, j.site)
	if t.Key == "" {
		return t, j.client.Errorf(codes.FailedPrecondition, "%s answered with something that is no Jira ticket\n  Try: check the account's address", j.client.Base.Host)
	}
	var comments []gjson.Result
	for more := slices.Contains(t.Gaps, moreComments); more && len(comments) < mostComments; {
		page, _, err := j.call(ctx, webapi.Request{Method: http.MethodGet, Path: fmt.Sprintf("/issue/%s/comment?startAt=%d&maxResults=100", url.PathEscape(t.Key), len(comments))})
		if err != nil {
			return t, err
		}
		got := page.Get("comments").Array()
		comments = append(comments, got...)
		more = len(got) > 0 && int64(len(comments)) < page.Get("total").Int()
		t.addComments(comments, more, richtext.ReadWiki)
	}
	return t, nil
}

// Search returns up to MostTickets.
func (j *Jira) Search(ctx context.Context, jql string) (batch Batch, err error) {
	const mostPages = 50
	query := map[string]any{"jql": jql, "maxResults": 50, "fields": []string{"*all"}, "expand": []string{"names"}}
	req := webapi.Request{Method: http.MethodPost, Path: "/search", Body: query}
	if j.cloud {
		req.Path, query["expand"] = "/search/jql", "names"
	}
	received, seen, tokens := 0, map[string]bool{}, map[string]bool{}
	for pages, more := 1, true; more; pages++ {
		page, _, err := j.call(ctx, req)
		if err != nil {
			return batch, err
		}
		issues, token := page.Get("issues").Array(), page.Get("nextPageToken").Str
		for _, issue := range issues {
			if key := issue.Get("key").Str; !seen[key] && len(batch.Tickets) <= MostTickets {
				ticket, err := j.whole(ctx, issue, page.Get("names"))
				if err != nil {
					return batch, err
				}
				batch.Tickets, seen[key] = append(batch.Tickets, ticket), true
			}
		}
		if received += len(issues); j.cloud {
			query["nextPageToken"], more = token, token != "" && !page.Get("isLast").Bool()
		} else {
			query["startAt"], more = received, len(issues) > 0 && int64(received) < page.Get("total").Int()
		}
		if more && (len(batch.Tickets) >= MostTickets || pages == mostPages || j.cloud && tokens[token]) {
			batch.Cut, more = fmt.Sprintf("the search has more than the %d tickets that were read", len(batch.Tickets)), false
		}
		tokens[token] = true
	}
	if batch.limit(); len(batch.Tickets) == 0 {
		return batch, cmp.Or(j.checkToken(ctx), j.client.Errorf(codes.NotFound, "no ticket that this account may see matches %s", j.client.Words(jql)))
	}
	return batch, nil
}

// File creates the bug once the journal allows it, and then attaches its evidence.
func (j *Jira) File(ctx context.Context, bug Bug, journal Journal) (*ticketv1.FileBugResponse, error) {
	description := bug.fitted(func(blocks []richtext.Block) any {
		if j.cloud {
			return richtext.WriteADF(blocks)
		}
		return richtext.WriteWiki(blocks)
	})
	if err := journal.Begin(ctx); err != nil {
		return nil, err
	}
	made, _, err := j.call(ctx, webapi.Request{Method: http.MethodPost, Path: "/issue", Creates: true, Body: map[string]any{"fields": map[string]any{
		"project": map[string]string{"key": bug.Project}, "issuetype": map[string]string{"name": "Bug"}, "summary": bug.title(), "description": description,
	}}})
	if err == nil && made.Get("key").Str == "" {
		err = j.client.Errorf(codes.Unavailable, "the answer from Jira names no ticket")
	}
	if err != nil {
		return nil, inDoubt(err)
	}
	filed := &ticketv1.FileBugResponse{Key: made.Get("key").Str, Url: made.Get("self").Str}
	if j.site != "" {
		filed.Url = j.site + "/browse/" + url.PathEscape(filed.GetKey())
	}
	journal.Filed(ctx, filed)
	for _, file := range bug.Evidence {
		if err := j.attach(ctx, filed.GetKey(), file); err != nil {
			filed.Warnings = append(filed.Warnings, NotAttached(file.Name, err))
		}
	}
	return filed, nil
}

func (j *Jira) attach(ctx context.Context, key string, file Attachment) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreatePart(map[string][]string{"Content-Disposition": {multipart.FileContentDisposition("file", file.Name)}, "Content-Type": {file.contentType()}})
	if err != nil {
		return err
	}
	_, err = part.Write(file.Content)
	if err = cmp.Or(err, form.Close()); err != nil {
		return err
	}
	_, _, err = j.call(ctx, webapi.Request{
		Method: http.MethodPost, Path: "/issue/" + url.PathEscape(key) + "/attachments", Body: body.Bytes(), Creates: true,
		Header: http.Header{"Content-Type": {form.FormDataContentType()}, "X-Atlassian-Token": {"no-check"}},
	})
	return err
}
