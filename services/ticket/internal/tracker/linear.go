package tracker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/webapi"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

var linearAPI = webapi.API{
	Name: "Linear", URL: "https://api.linear.app", MostMB: MostMB,
	Credential: func(_, token string) (string, string) {
		if strings.HasPrefix(token, "lin_oauth_") {
			token = "Bearer " + token
		}
		return "Authorization", token
	},
	Limited: func(answer webapi.Answer) bool { return hasError(gjson.ParseBytes(answer.Body), "ratelimited") },
}

// hasError looks for a word in each error's code and type, which may come with any HTTP status.
func hasError(body gjson.Result, word string) bool {
	return strings.Contains(strings.ToLower(body.Get("errors.#.extensions.[code,type]").Raw), word)
}

func linearErrors(body gjson.Result) string {
	var said []string
	if all := body.Get("errors"); all.IsArray() {
		for _, each := range all.Array() {
			said = append(said, cmp.Or(each.Get("extensions.userPresentableMessage").Str, each.Get("message").Str))
		}
	}
	return strings.Join(said, "; ")
}

// Linear is one workspace.
type Linear struct{ client *webapi.Client }

// OpenLinear takes an address with or without /graphql.
func OpenLinear(accounts *ticketv1.Accounts, key secret.Key) (*Linear, error) {
	client, err := linearAPI.Open(accounts.GetLinear(), key, accounts.GetGuard())
	if err != nil {
		return nil, err
	}
	client.Base.Path = strings.TrimSuffix(client.Base.Path, "/graphql")
	return &Linear{client}, nil
}

func (l *Linear) call(ctx context.Context, query string, variables map[string]any) (gjson.Result, error) {
	answer, err := l.client.Do(ctx, webapi.Request{
		Method: http.MethodPost, Path: "/graphql", Body: map[string]any{"query": query, "variables": variables}, Creates: strings.HasPrefix(query, "mutation"),
	})
	body := gjson.ParseBytes(answer.Body)
	switch said := linearErrors(body); {
	case err != nil:
		return body, err
	case hasError(body, "authentication") || hasError(body, "forbidden"):
		return body, l.client.Errorf(codes.FailedPrecondition, "Linear refused the key: %s\n  Try: check that it is current, and has access", l.client.Words(said))
	case strings.Contains(body.Get("errors.#.message").Raw, "Entity not found"):
		return body, l.client.Errorf(codes.NotFound, "Linear says: %s", l.client.Words(said))
	case said != "" || !answer.OK():
		return body, l.client.Failure(answer, said)
	}
	return body.Get("data"), l.client.Decode(answer, new(json.RawMessage))
}

const issueQuery = `query($id: String!, $after: String) { issue(id: $id) {
  identifier title description url labels { nodes { name } }
  comments(first: 100, after: $after) { nodes { body createdAt } pageInfo { hasNextPage endCursor } } } }`

// Get returns the ticket with that identifier. If a link named its workspace, that must be the key's.
func (l *Linear) Get(ctx context.Context, identifier, workspace string) (Ticket, error) {
	var comments []gjson.Result
	for variables := (map[string]any{"id": identifier}); ; {
		data, err := l.call(ctx, issueQuery, variables)
		issue := data.Get("issue")
		if status.Code(err) == codes.NotFound || err == nil && !issue.IsObject() {
			return Ticket{}, status.Errorf(codes.NotFound, "there is no ticket %s in Linear, or this key may not see it", identifier)
		} else if err != nil {
			return Ticket{}, err
		}
		got, more := issue.Get("comments.nodes").Array(), issue.Get("comments.pageInfo.hasNextPage").Bool()
		if comments = append(comments, got...); more && len(got) > 0 && len(comments) < mostComments {
			variables["after"] = issue.Get("comments.pageInfo.endCursor").Str
			continue
		}
		t := linearTicket(issue, comments)
		if workspace != "" && t.URL != "" && !strings.Contains(strings.ToLower(t.URL), "/"+strings.ToLower(workspace)+"/issue/") {
			return t, status.Errorf(codes.FailedPrecondition, "the link is to the workspace %s, but the Linear key is for another\n  Try: a key for that workspace", workspace)
		}
		return t, nil
	}
}

// File uploads the bug's evidence, and creates it once the journal allows.
func (l *Linear) File(ctx context.Context, bug Bug, journal Journal) (*ticketv1.FileBugResponse, error) {
	teams, err := l.call(ctx, `query($key: String!) { teams(filter: { key: { eq: $key } }) { nodes { id } } }`, map[string]any{"key": strings.ToUpper(bug.Project)})
	team := teams.Get("teams.nodes.0.id").Str
	if err != nil {
		return nil, err
	} else if team == "" {
		return nil, status.Errorf(codes.NotFound, "there is no team %s in Linear\n  Try: the letters that its tickets start with", bug.Project)
	}
	filed := &ticketv1.FileBugResponse{}
	description := fmt.Sprint(bug.fitted(func(blocks []richtext.Block) any { return richtext.WriteMarkdown(blocks) }))
	for _, file := range bug.Evidence {
		if link, err := l.upload(ctx, file); err != nil {
			filed.Warnings = append(filed.Warnings, NotAttached(file.Name, err))
		} else {
			description += "\n" + link + "\n"
		}
	}
	if err := journal.Begin(ctx); err != nil {
		return nil, err
	}
	made, err := l.call(ctx, `mutation($input: IssueCreateInput!) { issueCreate(input: $input) { success issue { identifier url } } }`,
		map[string]any{"input": map[string]string{"teamId": team, "title": bug.title(), "description": description}})
	if filed.Key, filed.Url = made.Get("issueCreate.issue.identifier").Str, made.Get("issueCreate.issue.url").Str; filed.GetKey() == "" {
		return nil, inDoubt(cmp.Or(err, status.Error(codes.Unavailable, "the answer from Linear names no ticket")))
	}
	journal.Filed(ctx, filed)
	return filed, nil
}

// upload returns the Markdown that shows the file.
func (l *Linear) upload(ctx context.Context, file Attachment) (string, error) {
	data, err := l.call(ctx, `mutation($contentType: String!, $filename: String!, $size: Int!) {
  fileUpload(contentType: $contentType, filename: $filename, size: $size) { success uploadFile { uploadUrl assetUrl headers { key value } } } }`,
		map[string]any{"contentType": file.contentType(), "filename": file.Name, "size": len(file.Content)})
	place := data.Get("fileUpload.uploadFile")
	if err != nil || place.Get("uploadUrl").Str == "" {
		return "", cmp.Or(err, status.Error(codes.Unavailable, "the answer from Linear names no place for it"))
	}
	header := http.Header{"Content-Type": {file.contentType()}, "Cache-Control": {"public, max-age=31536000"}}
	for _, each := range place.Get("headers").Array() {
		header.Set(each.Get("key").Str, each.Get("value").Str)
	}
	answer, err := l.client.Do(ctx, webapi.Request{Method: http.MethodPut, Elsewhere: place.Get("uploadUrl").Str, Header: header, Body: file.Content})
	if err != nil || !answer.OK() {
		return "", cmp.Or(err, status.Errorf(codes.Unavailable, "the store of files answered HTTP %d", answer.Status))
	}
	link := fmt.Sprintf("[%s](<%s>)", richtext.EscapeMarkdown(file.Name), place.Get("assetUrl").Str)
	if strings.HasPrefix(file.contentType(), "image/") {
		link = "!" + link
	}
	return link, nil
}
