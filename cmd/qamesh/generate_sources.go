package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/environment"
	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/secret"
)

type sourceKind struct {
	name, agent, short, source, example string
	// declare may be nil.
	declare func(*sourceFlags, *pflag.FlagSet)
	read    func(s *sources, source string, into *generate.Job) error
}

var sourceKinds = []sourceKind{
	{
		name: "task", agent: "testgen", short: "Write flows from a task in words, or by exploring an application",
		source: "the task, a file that holds it, or the application's URL", example: "http://localhost:3000 -o flows.yaml", read: (*sources).task,
	},
	{
		name: "ticket", agent: "ticket", short: "Write flows from Jira or Linear tickets",
		source: "a key, a link, JQL, saved JSON, the ticket's text, or - for standard input", example: "SHOP-12 -o flows.yaml --base-url http://localhost:3000 --verify", read: (*sources).ticket,
		declare: func(f *sourceFlags, flags *pflag.FlagSet) {
			flags.Var(oneOf(&f.tracker, trackers), "tracker", "where a key is looked up: `auto|jira|linear`")
		},
	},
	{
		name: "figma", agent: "figma", short: "Write flows from a Figma design",
		source: "a link to a file or a node, or saved JSON", example: "design.json -o flows.yaml --base-url http://localhost:3000", read: (*sources).figma,
		declare: func(f *sourceFlags, flags *pflag.FlagSet) {
			flags.BoolVar(&f.refresh, "refresh", false, "fetch the design even if it has been fetched before")
		},
	},
	{
		name: "openapi", agent: "apispec", short: "Write API tests from a Swagger or OpenAPI document",
		source: "its file or URL", example: "openapi.yaml -o api.yaml --base-url http://localhost:3000", read: (*sources).openAPI,
		declare: func(f *sourceFlags, flags *pflag.FlagSet) {
			flags.StringArrayVar(&f.allowedHosts, "allow-host", nil, "let references be fetched from `HOST`; repeatable")
		},
	},
	{
		name: "video", agent: "video", short: "Write a flow from a screen recording",
		source: "an MP4, WebM or MOV file", example: "signup.mp4 -o signup.yaml", read: (*sources).video,
	},
}

var trackers = map[string]ticketv1.Tracker{"auto": 0, "jira": ticketv1.Tracker_TRACKER_JIRA, "linear": ticketv1.Tracker_TRACKER_LINEAR}

type sourceFlags struct {
	tracker      ticketv1.Tracker
	refresh      bool
	allowedHosts []string
}

// sources turns what was typed into what an agent takes.
type sources struct {
	sourceFlags
	*inputs.Lender
	variables environment.Variables
	sealer    secret.Sealer
	stdin     io.Reader
	// caches is set if the data directory is needed.
	caches bool
}

var (
	webAddress = regexp.MustCompile(`(?i)^\s*https?://\S+\s*$`)
	fileName   = regexp.MustCompile(`(?i)^[^\n=]*\.(json|md|markdown|txt|feature|ya?ml)$|^\.{0,2}/\S+$`)
)

// isFile is also true of a file's name that is misspelt, which must not be taken for text.
func isFile(source string) bool {
	info, err := os.Stat(source)
	return err == nil && !info.IsDir() || fileName.MatchString(source) && !webAddress.MatchString(source) && len(strings.Fields(source)) < 4
}

// text returns source itself, unless it is "-".
func (s *sources) text(source string) (string, error) {
	if source != "-" {
		return strings.ToValidUTF8(source, "\ufffd"), nil
	}
	text, err := document.TextOf("standard input", s.stdin, document.MaxSize)
	return string(text), err
}

func (s *sources) task(source string, j *generate.Job) (err error) {
	switch {
	case webAddress.MatchString(source):
		j.BaseURL = strings.TrimSpace(source)
		return nil
	case isFile(source):
		var text []byte
		text, err = document.ReadText(source)
		j.Task = string(text)
	default:
		j.Task, err = s.text(source)
	}
	if err == nil && strings.TrimSpace(j.Task) == "" {
		err = errors.New("the task is empty")
	}
	return err
}

func (s *sources) ticket(source string, j *generate.Job) (err error) {
	req := &ticketv1.AnalyzeRequest{Tracker: s.tracker}
	if req.Accounts, err = s.trackerAccounts(); err != nil {
		return err
	} else if j.Source = req; isFile(source) {
		file, err := s.Lend(source)
		req.Source = &ticketv1.AnalyzeRequest_File{File: file}
		return err
	}
	text, err := s.text(source)
	if req.Source = (&ticketv1.AnalyzeRequest_Text{Text: text}); source == "-" {
		req.Source = &ticketv1.AnalyzeRequest_File{File: &corev1.InputFile{Name: "standard input", At: &corev1.InputFile_Content{Content: []byte(text)}}}
	}
	return err
}

func (s *sources) figma(source string, j *generate.Job) (err error) {
	req := &figmav1.AnalyzeRequest{Refresh: s.refresh}
	if j.Source = req; webAddress.MatchString(source) {
		req.Source, req.Cache, s.caches = &figmav1.AnalyzeRequest_Url{Url: strings.TrimSpace(source)}, generate.FigmaCache(runner.Workspace), true
		req.Account, err = s.account(figmaVariables)
		return err
	}
	file, err := s.Lend(source)
	req.Source = &figmav1.AnalyzeRequest_File{File: file}
	return err
}

func (s *sources) openAPI(source string, j *generate.Job) error {
	req := &apispecv1.AnalyzeRequest{AllowedHosts: s.allowedHosts}
	if j.Source = req; webAddress.MatchString(source) {
		req.Source = &apispecv1.AnalyzeRequest_Url{Url: strings.TrimSpace(source)}
		return nil
	}
	file, err := s.Lend(source)
	req.Source = &apispecv1.AnalyzeRequest_File{File: file}
	return err
}

func (s *sources) video(source string, j *generate.Job) error {
	file, err := s.Lend(source)
	j.Source = &videov1.AnalyzeRequest{File: file}
	return err
}

func (s *sources) trackerAccounts() (*ticketv1.Accounts, error) {
	jira, err := s.account(jiraVariables)
	linear, another := s.account(linearVariables)
	return &ticketv1.Accounts{Jira: jira, Linear: linear}, cmp.Or(err, another)
}

// account takes the names of variables.
// Each names the variables with a service's address, user and token.
var (
	jiraVariables   = [3]string{"JIRA_URL", "JIRA_EMAIL", "JIRA_API_TOKEN"}
	linearVariables = [3]string{"LINEAR_URL", "", "LINEAR_API_KEY"}
	figmaVariables  = [3]string{"FIGMA_URL", "", "FIGMA_TOKEN"}
)

func (s *sources) account(names [3]string) (*corev1.ServiceAccount, error) {
	return generate.Account(s.sealer, s.variables.Get(names[0]), s.variables.Get(names[1]), s.variables.Get(names[2]))
}
