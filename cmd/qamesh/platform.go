package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/mesh"
)

// platformFlags say what flows run on.
type platformFlags struct {
	platform corev1.Platform
	extras   mesh.Extras
}

func (f *platformFlags) declarePlatform(flags *pflag.FlagSet) {
	for key, usage := range map[string]string{
		"mode":         "where the browser comes from: `local|grid|cdp|sandbox|mock`; mock has none, and only predicts",
		"browser":      "run in `" + strings.Join(flow.Browsers, "|") + "`",
		"device":       "act as the device of that `NAME` in Playwright's list, such as 'Pixel 7'",
		"locale":       "give the browser a `LOCALE`, such as de-DE",
		"time_zone":    "give it a time `ZONE`, such as Europe/Oslo",
		"color_scheme": "have it prefer `light|dark`",
		"geolocation":  "have it tell pages that it is at `LATITUDE,LONGITUDE`",
	} {
		choices := map[string][]string{"mode": slices.Sorted(maps.Keys(flow.Modes)), "browser": flow.Browsers, "color_scheme": {"light", "dark"}}[key]
		flags.Var(checked{
			set: func(text string) error { return flow.Set(&f.platform, key, text) }, show: func() string { return flow.Setting(&f.platform, key) }, choices: choices,
		}, strings.ReplaceAll(key, "_", "-"), usage)
	}
}

// declareExtras declares what a browser host may offer.
func (f *platformFlags) declareExtras(flags *pflag.FlagSet) {
	flags.StringVar(&f.extras.GridURL, "grid-url", "", "take browsers from the Selenium Grid at `URL`")
	flags.StringVar(&f.extras.CDPURL, "cdp-url", "", "attach to the Chrome that is running at `URL`")
	flags.StringVar(&f.extras.SandboxURL, "sandbox-url", "", "have the provider at `URL` start a browser for each flow, with the key in SANDBOX_API_KEY")
	flags.BoolVar(&f.extras.AllowSetup, "allow-setup", false, "let flows run their setup and command through this machine's shell")
	// A project's own files must not be able to grant it.
	_ = flags.SetAnnotation("allow-setup", notInTheFile, []string{"true"})
}

// addressedModes names those whose flag has an address.
func (f *platformFlags) addressedModes() []string {
	return slices.DeleteFunc(f.extras.Others(), func(name string) bool { return name == flow.NeedsSetup })
}

// readExtras also returns the mode of flows that name none: that of the one address, if one was given.
func (f *platformFlags) readExtras(variable func(string) string) (_ mesh.Extras, usual corev1.Mode, err error) {
	extras, given := f.extras, f.addressedModes()
	extras.SandboxURL, extras.SandboxKey = cmp.Or(extras.SandboxURL, variable("SANDBOX_URL")), strings.TrimSpace(variable("SANDBOX_API_KEY"))
	for name, address := range map[string]string{"grid": extras.GridURL, "cdp": extras.CDPURL, "sandbox": extras.SandboxURL} {
		at, unread := url.Parse(address)
		if address != "" && (unread != nil || at.Host == "" || !slices.Contains([]string{"http", "https"}, at.Scheme) && (name != "cdp" || at.Scheme != "ws" && at.Scheme != "wss")) {
			err = errors.Join(err, fmt.Errorf("--%s-url is not an address\n  Try: give one such as http://localhost:%s", name, map[string]string{"grid": "4444", "cdp": "9222", "sandbox": "8000"}[name]))
		}
	}
	if len(given) == 1 {
		usual = flow.Modes[given[0]]
	}
	return extras, usual, err
}
