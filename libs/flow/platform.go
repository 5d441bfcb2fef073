package flow

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A machine may have none.

	"golang.org/x/text/language"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Browsers are the names that a platform may have. The first is the usual.
var Browsers = []string{"chromium", "chrome", "edge", "firefox", "webkit"}

// Modes holds them by name.
var Modes = map[string]corev1.Mode{
	"local": corev1.Mode_MODE_LOCAL, "grid": corev1.Mode_MODE_GRID, "cdp": corev1.Mode_MODE_CDP, "sandbox": corev1.Mode_MODE_SANDBOX, "mock": corev1.Mode_MODE_MOCK,
}

// ModeName is empty for none.
func ModeName(mode corev1.Mode) string {
	if mode == corev1.Mode_MODE_UNSPECIFIED {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(mode.String(), "MODE_"))
}

// PlatformKeys are the names of a platform's settings in a file, in their order.
var PlatformKeys = []string{"mode", "browser", "device", "locale", "time_zone", "color_scheme", "geolocation"}

func textsOf(p *corev1.Platform) map[string]*string {
	return map[string]*string{
		"mode": new(ModeName(p.GetMode())), "browser": &p.Browser, "device": &p.Device, "locale": &p.Locale, "time_zone": &p.TimeZone, "color_scheme": &p.ColorScheme, "geolocation": &p.Geolocation,
	}
}

// Setting returns one of a platform that may be nil.
func Setting(p *corev1.Platform, key string) string {
	return *textsOf(cmp.Or(p, &corev1.Platform{}))[key]
}

// Set gives a platform one setting, as a person would write it. Its error is only what to write instead.
func Set(p *corev1.Platform, key, text string) error {
	text, fix := strings.TrimSpace(text), ""
	switch lower := strings.ToLower(text); {
	case text == "":
	case key == "mode":
		if p.Mode = Modes[lower]; p.GetMode() == corev1.Mode_MODE_UNSPECIFIED {
			fix = "give one of: local, grid, cdp, sandbox, mock"
		}
	case key == "browser":
		if text = cmp.Or(map[string]string{"msedge": "edge", "microsoft edge": "edge", "google chrome": "chrome"}[lower], lower); !slices.Contains(Browsers, text) {
			fix = "give one of: " + strings.Join(Browsers, ", ")
		}
	case key == "device" && len(text) > 100:
		fix = `give one of Playwright's, such as "Pixel 7"`
	case key == "locale":
		tag, err := language.Parse(text)
		if text = tag.String(); err != nil || tag.IsRoot() {
			fix = "give a language and a region, such as de-DE"
		}
	case key == "time_zone":
		if _, err := time.LoadLocation(text); err != nil || text == "Local" {
			fix = "give a name such as Europe/Oslo, with its capitals"
		}
	case key == "color_scheme":
		if text = lower; text != "light" && text != "dark" {
			fix = "give light or dark"
		}
	case key == "geolocation":
		if _, _, ok := Coordinates(text); !ok {
			fix = "give a latitude and a longitude, such as 59.91,10.75"
		}
	}
	if *textsOf(p)[key] = text; fix != "" {
		return errors.New(fix)
	}
	return nil
}

// Coordinates reads a geolocation.
func Coordinates(text string) (latitude, longitude float64, ok bool) {
	north, east, _ := strings.Cut(text, ",")
	latitude, err1 := strconv.ParseFloat(strings.TrimSpace(north), 64)
	longitude, err2 := strconv.ParseFloat(strings.TrimSpace(east), 64)
	return latitude, longitude, err1 == nil && err2 == nil && math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180
}

// Merged returns the settings of several platforms, of which the later are the stronger, in their usual spelling. It is nil if there are none.
func Merged(platforms ...*corev1.Platform) (*corev1.Platform, error) {
	all := &corev1.Platform{}
	for _, each := range platforms {
		proto.Merge(all, each)
	}
	for _, key := range PlatformKeys {
		if given := Setting(all, key); given == "" {
			continue
		} else if err := Set(all, key, given); err != nil {
			return nil, fmt.Errorf("%s cannot be %.100q: %w", key, given, err)
		}
	}
	if proto.Size(all) == 0 {
		return nil, nil
	}
	return all, nil
}

// IsMock is true of a run that only predicts.
func IsMock(options *corev1.RunOptions) bool {
	return options.GetPlatform().GetMode() == corev1.Mode_MODE_MOCK
}

// IsRemote is true if the browser is not the host's own.
func IsRemote(p *corev1.Platform) bool {
	return p.GetMode() == corev1.Mode_MODE_GRID || p.GetMode() == corev1.Mode_MODE_CDP || p.GetMode() == corev1.Mode_MODE_SANDBOX
}

// LongestQueue is how long a remote browser is waited for. A Grid itself gives up after five minutes.
const LongestQueue = 10 * time.Minute

// Needs holds all that Need may return.
var Needs = slices.Concat([]string{"", "grid", "cdp", "sandbox", NeedsSetup}, Browsers[1:])

// NeedsSetup is the Need of a flow that starts a program.
const NeedsSetup = "setup"

// Need names what a browser host must offer to run a flow: a browser, a remote mode, or NeedsSetup. It is empty if any ordinary host will do.
func Need(program *corev1.Program, p *corev1.Platform) string {
	switch {
	case p.GetMode() == corev1.Mode_MODE_MOCK:
		return ""
	case program != nil:
		return NeedsSetup
	case IsRemote(p):
		return ModeName(p.GetMode())
	case p.GetBrowser() == Browsers[0]:
		return ""
	}
	return p.GetBrowser()
}
