// Up runs the whole topology as processes until Ctrl-C, and then deletes its data.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/qamesh/qamesh/e2e/cluster"
)

func main() {
	if err := up(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func up() (err error) {
	options := cluster.Options{Replicas: map[string]int{}, Variables: map[string]string{}}
	flag.StringVar(&options.Binary, "binary", "", "run the qamesh at this absolute `path`, and build none")
	flag.IntVar(&options.NATSNodes, "nats", 1, "run 1 or 3 NATS `nodes`")
	flag.StringVar(&options.Traces, "traces", "", "send spans to the OTLP/HTTP receiver at `URL`")
	flag.Func("scale", "run `SERVICE=N` replicas; may be repeated", func(pair string) (err error) {
		name, count, _ := strings.Cut(pair, "=")
		options.Replicas[name], err = strconv.Atoi(count)
		return err
	})
	flag.Func("set", "give the compose file a variable, `NAME=VALUE`; may be repeated", func(pair string) error {
		name, value, _ := strings.Cut(pair, "=")
		options.Variables[name] = value
		return nil
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if options.Dir, err = os.MkdirTemp("", "qamesh-cluster-"); err != nil {
		return err
	}
	defer os.RemoveAll(options.Dir)
	c, err := cluster.Start(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	client, err := c.SignIn("")
	if err != nil {
		return err
	}
	for _, p := range c.Processes() {
		fmt.Printf("%-18s pid %-8d http://%s/metrics\n", p.Name, p.PID(), p.Ops)
	}
	email, password := c.Admin()
	fmt.Printf("\nqamesh is at %s\nSign in as %s with %s\nLogs are in %s\n\n", c.URL(), email, password, c.Dir)
	fmt.Println(`For "qamesh status" and the API:`)
	for _, pair := range append(c.StatusEnv(), "QAMESH_SERVER="+c.URL(), "QAMESH_API_KEY="+client.Key) {
		fmt.Printf("  export %s'\n", strings.Replace(pair, "=", "='", 1))
	}
	fmt.Println("\nCtrl-C stops it all, and deletes its data.")
	<-ctx.Done()
	stop() // A second one ends this process, and the others with it.
	return nil
}
