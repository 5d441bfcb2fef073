package apispec

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/document"
	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/guard"
	"github.com/qamesh/qamesh/libs/inputs"
)

// These bound a document together with all that it refers to.
const (
	mostBytes     = 32 << 20
	mostFiles     = 5000
	fetchPatience = time.Minute
)

// sources decides what a document may refer to. A file's address is its path from the document's folder.
type sources struct {
	store inputs.Store
	req   *apispecv1.AnalyzeRequest
	// name is the document's, for messages.
	name   string
	root   *url.URL
	others map[string]*corev1.InputFile
	hosts  []string
	client *http.Client
	// bytes, files and waited are what has been used so far.
	bytes, files int
	waited       time.Duration
}

func newSources(store inputs.Store, req *apispecv1.AnalyzeRequest) (*sources, error) {
	s := &sources{store: store, req: req, others: map[string]*corev1.InputFile{}, client: guard.ClientFor(req.GetGuard())}
	s.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("it redirects too often")
		}
		return s.allow(next.URL)
	}
	for _, text := range req.GetAllowedHosts() {
		host, err := address.Host(text)
		if err != nil {
			return nil, inputs.Refuse("%v", err)
		}
		s.hosts = append(s.hosts, host)
	}
	for _, other := range req.GetOthers() {
		s.others[path.Clean(other.GetName())] = other
	}
	if file := req.GetFile(); file != nil {
		s.name, s.root = file.GetName(), &url.URL{Path: path.Base(file.GetName())}
		return s, nil
	}
	root, err := url.Parse(req.GetUrl())
	if err != nil || guard.CheckScheme(root) != nil || root.Host == "" {
		return nil, inputs.Refuse("the document is neither a file nor at an http or https address")
	}
	root.Fragment = ""
	s.name, s.root = shown(root), root
	return s, nil
}

// shown leaves out the parts of an address that may hold a key.
func shown(at *url.URL) string { return at.Scheme + "://" + at.Host + at.EscapedPath() }

func (s *sources) allow(at *url.URL) error {
	if guard.CheckScheme(at) != nil {
		return inputs.Refuse("it is neither in the document's folder nor at an http or https address")
	} else if address.SameHost(s.root, at) || slices.ContainsFunc(s.hosts, func(host string) bool { return address.OnHost(host, at) }) {
		return nil
	}
	return inputs.Refuse("%s is not an allowed host; to allow it, pass --allow-host %[1]s", at.Host)
}

func (s *sources) read(ctx context.Context, at *url.URL) (text []byte, err error) {
	if s.files++; s.files > mostFiles || s.bytes >= mostBytes {
		return nil, inputs.Refuse("the document has more than %d files, or more than %d MiB in them", mostFiles, mostBytes>>20)
	}
	if at.Scheme == "" && at.Host == "" {
		text, err = s.open(ctx, at.Path)
	} else if err = s.allow(at); err == nil {
		text, err = s.fetch(ctx, at)
	}
	s.bytes += len(text)
	return text, err
}

func (s *sources) open(ctx context.Context, name string) ([]byte, error) {
	file := s.req.GetFile()
	if name != s.root.Path {
		if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) {
			return nil, inputs.Refuse("it is outside the document's folder")
		}
		full, key := path.Join(path.Dir(file.GetName()), name), file.GetKey()
		if file = s.others[full]; file == nil && key == "" {
			return nil, inputs.Refuse("%s was not sent with the document", full)
		} else if file == nil {
			file = &corev1.InputFile{Name: full, At: &corev1.InputFile_Key{Key: path.Join(path.Dir(key), name)}}
		}
	}
	return inputs.Text(ctx, s.store, file, mostBytes)
}

func (s *sources) fetch(ctx context.Context, at *url.URL) ([]byte, error) {
	defer func(start time.Time) { s.waited += time.Since(start) }(time.Now())
	ctx, cancel := context.WithTimeout(ctx, fetchPatience-s.waited)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return nil, inputs.Refuse("%s is not an address", shown(at))
	}
	req.Header.Set("Accept", "application/json, application/yaml, */*;q=0.5")
	response, err := s.client.Do(req)
	if failed, is := errors.AsType[*url.Error](err); is {
		code := codes.Unavailable
		if _, guarded := errors.AsType[*guard.Refusal](err); guarded || status.Code(failed.Err) == codes.InvalidArgument {
			code = codes.InvalidArgument
		}
		return nil, status.Errorf(code, "%s could not be fetched: %s", shown(at), status.Convert(failed.Err).Message())
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		return nil, status.Error(codeFor(code), fmt.Sprintf("%s answered %d %s", shown(at), code, http.StatusText(code)))
	}
	text, err := document.TextOf(shown(at), response.Body, mostBytes)
	if err != nil {
		return nil, inputs.Refuse("%v", err)
	}
	return text, nil
}

func codeFor(httpStatus int) codes.Code {
	switch {
	case httpStatus == http.StatusUnauthorized, httpStatus == http.StatusForbidden:
		return codes.FailedPrecondition
	case httpStatus == http.StatusTooManyRequests:
		return codes.ResourceExhausted
	case httpStatus >= http.StatusInternalServerError:
		return codes.Unavailable
	}
	return codes.NotFound
}
