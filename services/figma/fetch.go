package figma

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/webapi"
	"github.com/qamesh/qamesh/services/figma/internal/design"
)

var api = webapi.API{Name: "Figma", URL: "https://api.figma.com", MostMB: mostMB, Credential: func(_, token string) (string, string) {
	if strings.HasPrefix(token, "figu_") {
		return "Authorization", "Bearer " + token
	}
	return "X-Figma-Token", token
}}

var linkPath = regexp.MustCompile(`^/(design|file|proto|board|slides|deck)/([[:alnum:]]+)(?:/branch/([[:alnum:]]+))?(?:/|$)`)

// parseLink takes only the file's key and the node's id from a link, and so does not mind its host.
func parseLink(text string) (key, node string, err error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	link, err := url.Parse(text)
	if err != nil || !linkPath.MatchString(link.Path) {
		return "", "", inputs.Refuse("that is no link to a Figma design\n  Try: one like https://www.figma.com/design/KEY/Name?node-id=1-2, or saved JSON")
	}
	m := linkPath.FindStringSubmatch(link.Path)
	if m[1] == "board" || m[1] == "slides" || m[1] == "deck" {
		return "", "", inputs.Refuse("the link is to a FigJam board or to slides, which have no screens")
	}
	return cmp.Or(m[3], m[2]), strings.ReplaceAll(link.Query().Get("node-id"), "-", ":"), nil
}

// fetch asks for the whole file, which has the screens that a node leads to and serves every later
// link into it: some seats get six calls a month. Only if that is too large does it ask for the node.
func (s server) fetch(ctx context.Context, req *figmav1.AnalyzeRequest) (from source, err error) {
	key, node, err := parseLink(req.GetUrl())
	if err != nil {
		return from, err
	} else if req.GetAccount().GetToken() == nil {
		return from, status.Error(codes.FailedPrecondition, "no Figma token is set\n  Try: set FIGMA_TOKEN, or give saved JSON")
	}
	client, err := api.Open(req.GetAccount(), s.key, req.GetGuard())
	if err != nil {
		return from, err
	}
	client.Base.Path = strings.TrimSuffix(client.Base.Path, "/v1")
	paths := []string{"/v1/files/" + key}
	if node != "" {
		paths = append(paths, paths[0]+"/nodes?ids="+url.QueryEscape(node))
	}
	keptAs := func(path string) string {
		return fmt.Sprintf("%s/%x", req.GetCache(), sha256.Sum256([]byte(client.Base.String()+path)))
	}
	from.node = node
	for _, path := range paths {
		if req.GetCache() == "" || req.GetRefresh() {
			break
		} else if file, at := s.kept(ctx, keptAs(path)); file != nil {
			from.file, from.facts = file, []string{"read from the copy that was fetched at " + at + "; refresh to fetch it again"}
			return from, nil
		}
	}
	body, err := download(ctx, client, paths[0])
	if status.Code(err) == codes.OutOfRange && node != "" {
		paths = paths[1:]
		body, err = download(ctx, client, paths[0])
		from.facts = []string{"the whole file is too large, so only the node was fetched"}
	}
	if err != nil {
		return from, err
	} else if from.file, err = design.Parse(body); err != nil {
		return from, client.Errorf(codes.FailedPrecondition, "the answer from %s cannot be used: %v", client.Base.Host, err)
	}
	if req.GetCache() != "" {
		stamp := strings.NewReader(time.Now().UTC().Format(time.RFC3339) + "\n")
		if err := s.cache.Put(ctx, keptAs(paths[0]), io.MultiReader(stamp, bytes.NewReader(body))); err != nil {
			from.facts = append(from.facts, "no copy could be kept, so it will be fetched again")
		}
	}
	return from, nil
}

// kept returns nil if there is no copy that can be read. A copy's first line is its time.
func (s server) kept(ctx context.Context, key string) (file *design.File, at string) {
	opened, err := s.cache.Open(ctx, key)
	if err != nil {
		return nil, ""
	}
	defer opened.Close()
	content, err := io.ReadAll(opened)
	if err != nil {
		return nil, ""
	}
	stamp, body, _ := bytes.Cut(content, []byte("\n"))
	file, _ = design.Parse(body)
	return file, string(stamp)
}

var tooLarge = regexp.MustCompile(`(?i)too large|time[d ]*out`)

func download(ctx context.Context, client *webapi.Client, path string) ([]byte, error) {
	answer, err := client.Do(ctx, webapi.Request{Method: http.MethodGet, Path: path})
	if err != nil || answer.OK() {
		return answer.Body, err
	}
	said := cmp.Or(gjson.GetBytes(answer.Body, "err").Str, gjson.GetBytes(answer.Body, "message").Str)
	if answer.Status == http.StatusNotFound {
		return nil, status.Error(codes.NotFound, "there is no such file in Figma, or this token may not see it")
	} else if tooLarge.MatchString(said) {
		return nil, client.Errorf(codes.OutOfRange, "Figma finds that too large to send (%s)\n  Try: a link to one frame or section", client.Words(said))
	}
	return nil, client.Failure(answer, said)
}
