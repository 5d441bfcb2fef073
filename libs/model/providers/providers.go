// Package providers makes models from their names, over the official SDKs of
// Anthropic and OpenAI. The SDKs are slow to compile, so only commands import it.
package providers

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/model"
)

type provider struct {
	name string
	// url is the default address, and urlVariable the one that its own SDK reads.
	url, urlVariable string
	// keyVariables are tried in order. With none, it needs no key.
	keyVariables []string
	// text and vision are the models that "auto" takes; empty for none.
	text, vision string
}

// all is in the order that "auto" tries.
var all = []provider{
	{"anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY"}, "claude-sonnet-5-5", "claude-sonnet-5-5"},
	{"openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}, "gpt-5.4-mini", "gpt-5.4-mini"},
	{"cerebras", "https://api.cerebras.ai/v1", "CEREBRAS_BASE_URL", []string{"CEREBRAS_API_KEY"}, "gpt-oss-120b", ""},
	{"gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, "gemini-3.5-flash", "gemini-3.5-flash"},
	{"ollama", "http://localhost:11434/v1", "", nil, "", ""},
}

// Choice is a model as a user names it.
type Choice struct {
	// Name is PROVIDER/NAME, "auto", or "none" or empty for no model.
	Name string
	// URL is in place of the provider's own; it may be empty.
	URL string
	// Vision is set if it will be sent pictures.
	Vision bool
}

// ErrNoKey is the error for "auto" when no key is set.
var ErrNoKey = errors.New("no key is set")

// Open returns nil for no model. It sends nothing. getenv is [os.Getenv].
func Open(c Choice, getenv func(string) string) (model.Model, error) {
	prefix, name, _ := strings.Cut(strings.TrimSpace(c.Name), "/")
	prefix = strings.ToLower(prefix)
	at := slices.IndexFunc(all, func(p provider) bool { return p.name == prefix })
	switch automatic, none := prefix == "auto" && name == "", prefix == "" && name == "" || prefix == "none"; {
	case c.URL != "" && (automatic || none):
		return nil, errors.New("with a URL, the model must be named\n  Try: openai/NAME, for any server that is compatible with OpenAI's")
	case none:
		return nil, nil
	case automatic:
		return pick(c.Vision, getenv)
	case at < 0 || name == "":
		return nil, errors.New("give PROVIDER/NAME, auto or none; the providers are anthropic, openai, cerebras, gemini and ollama" +
			"\n  Try: for vLLM, llama.cpp or another server, openai/NAME with its URL")
	}
	return all[at].open(name, c.URL, getenv)
}

func pick(vision bool, getenv func(string) string) (model.Model, error) {
	var variables []string
	for _, p := range all {
		name := p.text
		if vision {
			name = p.vision
		}
		if name == "" {
			continue
		} else if p.key(getenv) != "" {
			return p.open(name, "", getenv)
		}
		variables = append(variables, p.keyVariables[0])
	}
	return nil, fmt.Errorf("%w\n  Try: set one of %s", ErrNoKey, strings.Join(variables, ", "))
}

func (p provider) key(getenv func(string) string) (key string) {
	for _, variable := range p.keyVariables {
		key = cmp.Or(key, strings.TrimSpace(getenv(variable)))
	}
	return key
}

func (p provider) open(name, given string, getenv func(string) string) (model.Model, error) {
	given = strings.TrimSpace(cmp.Or(given, getenv(p.urlVariable)))
	e := &endpoint{provider: p.name, model: name, key: p.key(getenv), local: given != "" || p.keyVariables == nil}
	// The message leaves the address out, since it may hold a key.
	base, err := url.Parse(cmp.Or(given, p.url))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.User != nil || base.RawQuery != "" {
		return nil, errors.New("its URL must start with http:// or https://, and have no user name, password or query\n  Try: http://localhost:8080/v1")
	}
	if e.key == "" && !e.local {
		return nil, fmt.Errorf("%s needs a key\n  Try: export %s=…", p.name, p.keyVariables[0])
	}
	// People paste the whole address of the call as well as its base.
	e.url = strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/chat/completions")
	if p.name == "anthropic" {
		e.url = strings.TrimSuffix(strings.TrimSuffix(e.url, "/messages"), "/v1")
		e.send = e.sendToAnthropic
	} else {
		e.send = e.sendToOpenAI
	}
	return e, nil
}
