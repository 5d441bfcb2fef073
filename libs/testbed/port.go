package testbed

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"sync"
)

// claims keeps the sockets from the garbage collector, which would close them.
var claims sync.Map

// FreePort returns a TCP port of 127.0.0.1 that stays free while nothing listens on it: the kernel
// does not hand it out, and nor does FreePort in any process, until this one ends.
func FreePort() (int, error) {
	low, high := ephemeralPorts()
	for range 10_000 {
		port := 10_000 + rand.IntN(55_536)
		if low <= port && port <= high {
			continue
		}
		// The UDP port of the same number is a lock that all users share and that a killed process gives up.
		claim, err := net.ListenPacket("udp", loopback(port))
		if err != nil {
			continue
		}
		if !unused(port) {
			claim.Close()
			continue
		}
		claims.Store(port, claim)
		return port, nil
	}
	return 0, errors.New("no port from 10000 up is free outside the kernel's ephemeral range")
}

// unused dials, since a child that was forked meanwhile would briefly keep a trial listener open.
func unused(port int) bool {
	conn, err := net.Dial("tcp", loopback(port))
	if err == nil {
		conn.Close()
	}
	return err != nil
}

func ephemeralPorts() (low, high int) {
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	if _, err := fmt.Sscan(string(text), &low, &high); err != nil {
		return 32768, 65535
	}
	return low, high
}

func freePorts(count int) (ports []int, err error) {
	ports = make([]int, count)
	for i := range ports {
		if ports[i], err = FreePort(); err != nil {
			return nil, err
		}
	}
	return ports, nil
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
