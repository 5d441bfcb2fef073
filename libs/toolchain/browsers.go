package toolchain

import (
	"fmt"
	"runtime"
	"slices"
)

// named holds, for each browser that has to be asked for, where it may be and how to get it.
var named = map[string]struct {
	places []string
	fix    string
}{
	"chrome": {[]string{
		"google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		`C:\Program Files\Google\Chrome\Application\chrome.exe`, `C:\Program Files (x86)\Google\Chrome\Application\chrome.exe`,
	}, "install it from google.com/chrome, or use chromium"},
	"edge": {[]string{
		"microsoft-edge", "microsoft-edge-stable", "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge", `C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
	}, "install it from microsoft.com/edge"},
	"firefox": {[]string{
		"firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox", `C:\Program Files\Mozilla Firefox\firefox.exe`,
	}, installAdvice("firefox-esr", "--cask firefox", "Mozilla.Firefox")},
	"webkit": {nil, "npx playwright@" + DriverVersion + " install --with-deps webkit"},
}

// FindNamed returns Chrome, Edge, Firefox or WebKit. Only Playwright's own build of the last can be driven.
func FindNamed(name string) (string, error) {
	places := named[name].places
	if name == "webkit" {
		places = slices.Concat(places, fromPlaywright(map[bool]string{false: "webkit-*/pw_run.sh", true: "webkit-*/Playwright.exe"}[runtime.GOOS == "windows"]))
	}
	if path := first(places...); path != "" {
		return path, nil
	}
	return "", &Missing{fmt.Sprintf("the browser %s was not found", name), named[name].fix}
}

// FindOthers returns those of them that there are.
func FindOthers() map[string]string {
	found := map[string]string{}
	for name := range named {
		if path, err := FindNamed(name); err == nil {
			found[name] = path
		}
	}
	return found
}
