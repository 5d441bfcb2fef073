// Package loginstate holds a browser's cookies and storage: as Playwright writes them to a file, and as they travel sealed.
package loginstate

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	// Name is that of the sealed secret, and the mark that replaces its values in evidence.
	Name = "login"
	// Largest keeps a state within one gRPC message.
	Largest = 2 << 20
)

// Login is what one session hands to others.
type Login struct {
	// State is Playwright's storage state; nil if only values are handed on.
	State json.RawMessage `json:",omitempty"`
	// Passwords holds its secrets, which the application may have stored or may show again.
	Passwords []string
	Values    map[string]string
}

// Seal returns the login in the form in which it travels.
func (l Login) Seal(sealer secret.Sealer) (*corev1.Secret, error) {
	text, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	return sealer.Seal(Name, string(text))
}

// Open undoes Seal.
func Open(key secret.Key, sealed *corev1.Secret) (l Login, err error) {
	text, err := key.Open(sealed)
	if err == nil {
		err = json.Unmarshal([]byte(text), &l)
	}
	return l, err
}

type cookie struct {
	Name, Value, Domain, Path, SameSite string
	// Expires is in seconds since 1970; -1 for the end of the browser's session.
	Expires float64
}

// Read returns the state in a file. lapsed is set if it has cookies and nothing else, and all have expired.
// No error repeats what the file holds.
func Read(path string, now time.Time) (state json.RawMessage, lapsed bool, err error) {
	text, err := document.ReadTextUpTo(path, Largest)
	if err != nil {
		return nil, false, err
	}
	bad := func(format string, args ...any) error {
		return &document.Error{
			File: path, Problem: "not a saved login: " + fmt.Sprintf(format, args...), Fix: "save it anew with qamesh login, or with Playwright's storageState",
		}
	}
	var read struct {
		Cookies []cookie
		Origins []struct {
			Origin       string
			LocalStorage []struct{ Name, Value string }
		}
	}
	if err := json.Unmarshal(text, &read); err != nil {
		if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is && wrong.Field != "" {
			return nil, false, bad("%s is of the wrong type", wrong.Field)
		}
		return nil, false, bad(`it is not a whole JSON object with "cookies" and "origins"`)
	}
	for i, c := range read.Cookies {
		if c.Domain == "" || c.Path == "" || !slices.Contains([]string{"", "Strict", "Lax", "None"}, c.SameSite) {
			return nil, false, bad("cookie %d needs a domain, a path, and a sameSite of Strict, Lax or None", i+1)
		}
	}
	for i, each := range read.Origins {
		if each.Origin == "" || each.LocalStorage == nil {
			return nil, false, bad("origin %d needs an origin and a localStorage", i+1)
		}
	}
	if IsEmpty(text) {
		return nil, false, bad("it has no cookies and no storage")
	}
	alive := func(c cookie) bool { return c.Expires <= 0 || c.Expires > float64(now.Unix()) }
	return text, len(read.Origins) == 0 && !slices.ContainsFunc(read.Cookies, alive), nil
}

var opening = regexp.MustCompile(`^\x{feff}?\s*(\{\s*"(cookies|origins)")`)

// Holds reports whether a file starts as a saved login does.
func Holds(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return opening.MatchReader(bufio.NewReader(file))
}

// IsEmpty is true of a state with no cookies and no storage.
func IsEmpty(state json.RawMessage) bool {
	var read struct{ Cookies, Origins []any }
	return json.Unmarshal(state, &read) != nil || len(read.Cookies)+len(read.Origins) == 0
}

// Write replaces a file with one that only its owner can read. A folder that it has to make is kept out of Git.
func Write(path string, state json.RawMessage) error {
	folder := filepath.Dir(path)
	if _, err := os.Stat(folder); errors.Is(err, os.ErrNotExist) {
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600)); err != nil {
			return err
		}
	}
	file, err := os.CreateTemp(folder, ".login-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(state)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
