package browserhost

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/mxschmitt/playwright-go"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/redact"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	// stateName is also the mark that replaces the state's values in evidence.
	stateName = "login"
	// largestState keeps it within one gRPC message.
	largestState = 2 << 20
	// shortestToken is the length below which a stored value is taken for a setting.
	shortestToken = 16
	// mostTokens bounds the cost of redacting a database that is full of ids.
	mostTokens = 500
)

// A login is what one session hands to others, sealed.
type login struct {
	State json.RawMessage
	// Passwords holds its secrets, which the application may have stored or may show again.
	Passwords []string
}

func (s *server) SaveState(ctx context.Context, req *browserhostv1.SaveStateRequest) (*browserhostv1.SaveStateResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.SaveStateResponse, error) {
		var state []byte
		err := ses.throughFile(ctx, func(path string) (err error) {
			if _, err = ses.context.StorageState(playwright.BrowserContextStorageStateOptions{Path: &path, IndexedDB: new(true)}); err == nil {
				state, err = os.ReadFile(path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(state) > largestState {
			return nil, fmt.Errorf("the login's cookies and storage are larger than %d MiB", largestState>>20)
		}
		if err := ses.learnState(state); err != nil {
			return nil, err
		}
		saved, err := json.Marshal(login{state, ses.vault.passwords()})
		if err != nil {
			return nil, err
		}
		sealed, err := s.cfg.Key.Seal(stateName, string(saved))
		return &browserhostv1.SaveStateResponse{State: sealed}, err
	})
}

func (s *server) RestoreState(ctx context.Context, req *browserhostv1.RestoreStateRequest) (*browserhostv1.RestoreStateResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.RestoreStateResponse, error) {
		opened, err := s.cfg.Key.Open(req.GetState())
		if err != nil {
			return nil, err
		}
		var saved login
		if err := json.Unmarshal([]byte(opened), &saved); err != nil {
			return nil, fmt.Errorf("read the login: %w", err)
		}
		ses.vault.learn(saved.Passwords...)
		if err := ses.learnState(saved.State); err != nil {
			return nil, err
		}
		return &browserhostv1.RestoreStateResponse{}, ses.throughFile(ctx, func(path string) error {
			if err := os.WriteFile(path, saved.State, 0o600); err != nil {
				return err
			}
			return ses.context.SetStorageState(path)
		})
	})
}

// throughFile lends work a file in the private folder: playwright-go passes on IndexedDB in no other way.
func (s *session) throughFile(ctx context.Context, work func(path string) error) error {
	if _, err := s.page(); err != nil {
		return err
	}
	return do(ctx, func() error {
		path := s.scratchFile("state.json")
		defer os.Remove(path)
		return work(path)
	})
}

// learnState redacts, from now on, what looks like a token in the cookies and storage of a browser's state.
func (s *session) learnState(data []byte) error {
	if s.keepsCredentials {
		return nil
	}
	var state struct {
		Cookies []struct{ Name, Value string }
		Origins []struct{ LocalStorage, IndexedDB any }
	}
	if err := json.Unmarshal(data, &state); err != nil {
		return fmt.Errorf("read the browser's state: %w", err)
	}
	found := map[string]string{}
	for _, cookie := range state.Cookies {
		if redact.IsToken(cookie.Name, cookie.Value) {
			found[cookie.Value] = secret.Reference(stateName)
		}
	}
	var local, indexed []any
	for _, origin := range state.Origins {
		local, indexed = append(local, origin.LocalStorage), append(indexed, origin.IndexedDB)
	}
	tokens := storedTokens(append(local, indexed...), "")
	for _, token := range tokens[:min(len(tokens), mostTokens)] {
		if secret.Distinctive(token) {
			found[token] = secret.Reference(stateName)
		}
	}
	s.vault.add(s.vault.tokens, found)
	return nil
}

// storedTokens returns the strings that are under a credential's name, or are one long word with a digit.
func storedTokens(stored any, under string) (tokens []string) {
	if pairs, ok := stored.([]any); ok {
		for _, each := range pairs {
			if pair, ok := each.(map[string]any); ok && len(pair) == 2 && pair["name"] != nil && pair["value"] != nil {
				tokens = append(tokens, storedTokens(pair["value"], fmt.Sprint(pair["name"]))...)
			} else {
				tokens = append(tokens, storedTokens(each, under)...)
			}
		}
		return tokens
	}
	const longest = 8 << 10
	httpstep.EachString(stored, under, func(key, value string) {
		var inner any
		switch opaque := len(value) >= shortestToken && strings.ContainsAny(value, "0123456789") && !strings.Contains(value, "://"); {
		case strings.ContainsAny(value[:min(1, len(value))], `{["`) && json.Unmarshal([]byte(value), &inner) == nil:
			tokens = append(tokens, storedTokens(inner, key)...)
		case len(value) <= longest && (secret.IsSensitive(key) || opaque && !strings.ContainsFunc(value, unicode.IsSpace)):
			tokens = append(tokens, value)
		}
	})
	return tokens
}
