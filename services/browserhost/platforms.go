package browserhost

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// Extras are what a host offers besides its own browsers. An address is empty if there is none.
type Extras struct {
	GridURL, CDPURL, SandboxURL, SandboxKey string
	// AllowSetup lets flows start programs.
	AllowSetup bool
	// InPlace has a program start in the folder of its flow's file, with all of this process's environment.
	InPlace bool
}

// Others is as in ListTargetsResponse.
func (e Extras) Others() (names []string) {
	for name, has := range map[string]bool{"grid": e.GridURL != "", "cdp": e.CDPURL != "", "sandbox": e.SandboxURL != "", flow.NeedsSetup: e.AllowSetup} {
		if has {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Refuse returns nil if a flow can be run with these, given its browser. Its fix names the flag that would help.
func (e Extras) Refuse(program *corev1.Program, p *corev1.Platform) *toolchain.Missing {
	switch mode, browser := flow.ModeName(p.GetMode()), p.GetBrowser(); {
	case flow.Need(program, p) == flow.NeedsSetup && !e.AllowSetup:
		key := map[bool]string{true: "setup", false: "command"}[program.GetDesktop()]
		return &toolchain.Missing{Problem: "the flow runs a shell command, which is not allowed here", Fix: "read its " + key + ", and pass --allow-setup"}
	case !flow.IsRemote(p), program.GetDesktop():
	case !slices.Contains(e.Others(), mode):
		return &toolchain.Missing{Problem: "the mode " + mode + " needs an address", Fix: "pass --" + mode + "-url"}
	case program != nil: // Its script may ask the Grid for any.
	case browser == "firefox" || browser == "webkit" || browser == "edge" && mode == "sandbox":
		return &toolchain.Missing{Problem: browser + " cannot be driven in the mode " + mode + ", which attaches over Chrome's protocol", Fix: "--mode local"}
	}
	return nil
}

// browsers names those that the host has.
func (cfg Config) browsers() []string {
	return slices.DeleteFunc(slices.Clone(flow.Browsers), func(name string) bool { return name != flow.Browsers[0] && cfg.Tools.Others[name] == "" })
}

// An emulation is where in the world a context takes itself to be.
type emulation struct{ locale, timeZone, colorScheme, geolocation string }

func emulationOf(p *corev1.Platform) emulation {
	return emulation{p.GetLocale(), p.GetTimeZone(), p.GetColorScheme(), p.GetGeolocation()}
}

func (e emulation) apply(options *playwright.BrowserNewContextOptions) {
	if e.locale != "" {
		options.Locale = &e.locale
	}
	if e.timeZone != "" {
		options.TimezoneId = &e.timeZone
	}
	if e.colorScheme != "" {
		options.ColorScheme = new(playwright.ColorScheme(e.colorScheme))
	}
	if latitude, longitude, ok := flow.Coordinates(e.geolocation); ok {
		options.Geolocation, options.Permissions = &playwright.Geolocation{Latitude: latitude, Longitude: longitude}, []string{"geolocation"}
	}
}

// shape is that of the session's context.
func (s *session) shape() shape {
	kind := flavour{browser: s.platform.GetBrowser(), guarded: s.limits != nil, touch: s.device.touch}
	if flow.IsRemote(s.platform) {
		kind = flavour{browser: attached}
	} else if kind.browser == flow.Browsers[0] {
		kind.browser = ""
	} else if kind.browser == "firefox" {
		kind.touch, kind.dark = false, s.platform.GetColorScheme() == "dark"
	}
	return shape{playwright.Size{Width: int(s.viewport.GetWidth()), Height: int(s.viewport.GetHeight())}, s.device, kind, emulationOf(s.platform), s.loan.browser}
}

// describeBrowser also says what the session's evidence will lack.
func (s *session) describeBrowser() string {
	name := cmp.Or(map[string]string{"chrome": "Chrome", "edge": "Edge", "firefox": "Firefox", "webkit": "WebKit"}[s.platform.GetBrowser()], "Chromium")
	switch version := s.context.Browser().Version(); {
	case s.platform.GetMode() == corev1.Mode_MODE_CDP:
		return fmt.Sprintf("Chromium %s (cdp)", version)
	case flow.IsRemote(s.platform):
		return fmt.Sprintf("%s %s (%s)", name, version, flow.ModeName(s.platform.GetMode()))
	case name == "Firefox" && s.full():
		s.warn("Firefox does not report the bodies of requests, so the HAR and the trace have none.")
		fallthrough
	default:
		if name == "Firefox" && s.device.mobile {
			s.warn("Firefox takes the device's size and user agent, but lays pages out as a desktop does.")
		}
		return name + " " + version
	}
}
