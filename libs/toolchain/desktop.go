package toolchain

import (
	"os"
	"runtime"
)

// FindDesktop returns the Xvfb on PATH, if the rest that a desktop flow needs is there too.
func FindDesktop() (string, error) {
	if runtime.GOOS != "linux" {
		return "", &Missing{"desktop flows run only on Linux", "run them in a Linux container, or with --server"}
	}
	const advice = "sudo apt-get install xvfb openbox dbus-daemon at-spi2-core (on Debian)"
	for _, name := range []string{"Xvfb", "openbox", "dbus-daemon"} {
		if first(name) == "" {
			return "", &Missing{name + " was not found, so desktop flows cannot run", advice}
		}
	}
	if _, err := os.Stat("/usr/share/dbus-1/services/org.a11y.Bus.service"); err != nil {
		return "", &Missing{"AT-SPI was not found, so desktop flows cannot run", advice}
	}
	return first("Xvfb"), nil
}
