package browserhost

import "slices"

// A flavour is what a session needs of the flags, which hold for a whole browser.
type flavour struct {
	// browser is empty for the usual.
	browser        string
	guarded, touch bool
	// dark is for Firefox, whose contexts cannot have a colour scheme of their own.
	dark bool
}

// quietFlags keep Chromium from calling home.
var quietFlags = []string{"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"}

// guardFlags close the ways round a context's proxy: WebRTC's UDP, for which the headless shell and Chrome
// have a flag each, and any look-up or connection that is not to a relay.
var guardFlags = []string{
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
}

// touchFlag replaces Playwright's, which gives every page a mouse. A full-page screenshot
// goes back to the flag, and so would change the layout of a page that asks for its pointer.
const touchFlag = "--blink-settings=primaryHoverType=1,availableHoverTypes=1,primaryPointerType=2,availablePointerTypes=2"

func (f flavour) flags() []string {
	flags := slices.Clone(quietFlags)
	if f.guarded {
		flags = append(flags, guardFlags...)
	}
	if f.touch {
		flags = append(flags, touchFlag)
	}
	return flags
}
