package browserhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/loginstate"
	"github.com/qamesh/qamesh/libs/redact"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	// shortestToken is the length below which a stored value is taken for a setting.
	shortestToken = 16
	// mostTokens bounds the cost of redacting a database that is full of ids.
	mostTokens = 500
)

func (s *server) SaveState(ctx context.Context, req *browserhostv1.SaveStateRequest) (*browserhostv1.SaveStateResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.SaveStateResponse, error) {
		saved := loginstate.Login{Passwords: ses.vault.passwords(), Values: map[string]string{}}
		for name, value := range req.GetValues() {
			saved.Values[name] = ses.vault.reveal(value)
		}
		var err error
		if !req.GetValuesOnly() {
			if saved.State, err = ses.state(ctx); err != nil {
				return nil, err
			}
		}
		sealed, err := saved.Seal(s.cfg.Key.Sealer)
		return &browserhostv1.SaveStateResponse{State: sealed}, err
	})
}

func (s *session) state(ctx context.Context) ([]byte, error) {
	var state []byte
	err := s.throughFile(ctx, func(path string) (err error) {
		if _, err = s.context.StorageState(playwright.BrowserContextStorageStateOptions{Path: &path, IndexedDB: new(true)}); err == nil {
			state, err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		return nil, err
	} else if len(state) > loginstate.Largest {
		return nil, fmt.Errorf("the login's cookies and storage are larger than %d MiB", loginstate.Largest>>20)
	}
	return state, s.learnState(state)
}

func (s *server) RestoreState(ctx context.Context, req *browserhostv1.RestoreStateRequest) (*browserhostv1.RestoreStateResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.RestoreStateResponse, error) {
		if key := req.GetStateKey(); key != "" {
			if err := checkKey(ses.workspace, key); err != nil {
				return nil, err
			}
		}
		saved, err := s.unseal(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("read the login: %w", err)
		}
		ses.vault.learn(saved.Passwords...)
		response := &browserhostv1.RestoreStateResponse{Values: saved.Values}
		for name, value := range saved.Values {
			response.Values[name] = ses.vault.mask(value)
		}
		if saved.State == nil {
			return response, nil
		} else if err := errors.Join(ses.learnState(saved.State), ses.checkOrigins(saved.State)); err != nil {
			return nil, err
		}
		return response, ses.throughFile(ctx, func(path string) error {
			if err := os.WriteFile(path, saved.State, 0o600); err != nil {
				return err
			}
			return ses.context.SetStorageState(path)
		})
	})
}

func (s *server) unseal(ctx context.Context, req *browserhostv1.RestoreStateRequest) (loginstate.Login, error) {
	sealed := req.GetState()
	if key := req.GetStateKey(); key != "" {
		file, err := s.cfg.Evidence.Open(ctx, key)
		if err != nil {
			return loginstate.Login{}, err
		}
		defer file.Close()
		sealed = &corev1.Secret{}
		data, err := io.ReadAll(file)
		if err := errors.Join(err, proto.Unmarshal(data, sealed)); err != nil {
			return loginstate.Login{}, err
		}
	}
	return loginstate.Open(s.cfg.Key, sealed)
}

// checkOrigins is needed because Playwright opens each origin of a state to fill its storage.
func (s *session) checkOrigins(data []byte) error {
	if s.limits == nil {
		return nil
	}
	// A struct would take a key in any case, and so might read another than Playwright does.
	var state map[string]any
	if err := json.Unmarshal(data, &state); err != nil {
		return err
	}
	origins, _ := state["origins"].([]any)
	for _, each := range origins {
		entry, _ := each.(map[string]any)
		if origin, _ := entry["origin"].(string); !webAddress.MatchString(origin) {
			return fmt.Errorf("the login has storage for %q, which is not an http or https origin", origin)
		}
	}
	return nil
}

// throughFile lends work a file in the private folder: playwright-go passes on IndexedDB in no other way.
func (s *session) throughFile(ctx context.Context, work func(path string) error) error {
	if err := do(ctx, s.open); err != nil {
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
			found[cookie.Value] = secret.Reference(loginstate.Name)
		}
	}
	var local, indexed []any
	for _, origin := range state.Origins {
		local, indexed = append(local, origin.LocalStorage), append(indexed, origin.IndexedDB)
	}
	tokens := storedTokens(append(local, indexed...), "")
	for _, token := range tokens[:min(len(tokens), mostTokens)] {
		if secret.Distinctive(token) {
			found[token] = secret.Reference(loginstate.Name)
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
