// Command healing measures the healer on labelled pairs of real pages, and fits
// its weights. It runs from the root of the repository; docs/healing-accuracy.md
// has the method.
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "healing:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 || args[1] == "" || args[0] != "bench" && args[0] != "fit" {
		return errors.New("name the data: make bench-healing DATA=FILE, or make fit-healing DATA=FILE")
	}
	trials, err := load(args[1])
	if err != nil {
		return err
	}
	if args[0] == "bench" {
		return bench(os.Stdout, trials)
	}
	return fit(os.Stdout, trials, "libs/heal")
}
