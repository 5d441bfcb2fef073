//go:build !linux

package main

import "errors"

func watchTree([]string, bool) error {
	return errors.New("a process tree can be measured only on Linux")
}
