// Package toolchain finds the programs that a browser host needs, and fetches
// the one that it can: Playwright's driver.
package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// Tools are the paths that a browser host works with.
type Tools struct {
	// Browser is the usual one, and Others has the rest that there are, by name.
	Browser string
	Others  map[string]string
	// Driver is the folder of Playwright's driver.
	Driver string
	// FFmpeg is empty if there is none; then there is no video.
	FFmpeg string
	// Tesseract is empty if there is none.
	Tesseract string
}

// Missing is the error for a program that could not be found or used.
type Missing struct {
	Problem, Fix string
}

func (m *Missing) Error() string { return m.Problem + "\n  Try: " + m.Fix }

// A headless shell opens pages faster, in less memory, but cannot show a window.
var (
	shells      = []string{"chromium-headless-shell", "chrome-headless-shell"}
	browsers    = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"}
	usualPlaces = map[string][]string{
		"linux": {"/usr/lib/chromium/chromium", "/opt/google/chrome/chrome", "/snap/bin/chromium"},
		"darwin": {
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
		},
		"windows": {
			`C:\Program Files\Google\Chrome\Application\chrome.exe`, `C:\Program Files (x86)\Google\Chrome\Application\chrome.exe`,
			`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
		},
	}
)

// FindBrowser returns the browser that setting names or, if it is empty, the
// best one on PATH or in a usual place.
func FindBrowser(setting string, headed bool) (string, error) {
	if setting != "" {
		if path := first(setting); path != "" {
			return path, nil
		}
		return "", &Missing{fmt.Sprintf("the browser %s is not a program that can be run", setting), "correct --browser-path, or leave it out"}
	}
	candidates := slices.Concat(browsers, usualPlaces[runtime.GOOS], fromPlaywright("chromium-*/chrome-*/chrome"))
	install := "chromium"
	if !headed {
		candidates = slices.Concat(shells, []string{"/usr/lib/chromium/chromium-headless-shell"},
			fromPlaywright("chromium_headless_shell-*/*/*headless?shell"), candidates)
		install = shells[0]
	}
	if path := first(candidates...); path != "" {
		return path, nil
	}
	return "", &Missing{"no Chromium or Chrome was found", installAdvice(install, "--cask google-chrome", "Google.Chrome") + ", or name one with --browser-path"}
}

// fromPlaywright returns browsers that Playwright has downloaded, newest first.
func fromPlaywright(pattern string) []string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	found, _ := filepath.Glob(filepath.Join(cache, "ms-playwright", pattern)) // The pattern is well-formed.
	slices.Reverse(found)
	return found
}

// FindFFmpeg returns the ffmpeg on PATH.
func FindFFmpeg() (string, error) {
	if path := first("ffmpeg"); path != "" {
		return path, nil
	}
	return "", &Missing{"ffmpeg was not found, so there will be no video", installAdvice("ffmpeg", "ffmpeg", "Gyan.FFmpeg")}
}

// FindTesseract returns the tesseract on PATH.
func FindTesseract() (string, error) {
	if path := first("tesseract"); path != "" {
		return path, nil
	}
	return "", &Missing{"tesseract was not found, so text in a canvas or picture cannot be read", installAdvice("tesseract-ocr", "tesseract", "UB-Mannheim.TesseractOCR")}
}

func first(candidates ...string) string {
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			if path, err = filepath.Abs(path); err == nil {
				return path
			}
		}
	}
	return ""
}

func installAdvice(debian, homebrew, winget string) string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install " + homebrew
	case "windows":
		return "winget install " + winget
	default:
		return "sudo apt-get install " + debian + " (on Debian)"
	}
}
