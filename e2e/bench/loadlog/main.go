// Command loadlog measures the memory that qamesh perf takes for a large k6 log, which it makes up.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

const mostMemory = 200e6

func main() {
	binary, size, routes := flag.String("binary", "bin/qamesh", "the qamesh to measure"), flag.Int("mib", 1024, "the log's size"), flag.Int("routes", 600, "how many endpoints it has")
	flag.Parse()
	if err := measure(*binary, *size<<20, *routes); err != nil {
		log.Fatal(err)
	}
}

func measure(binary string, size, routes int) error {
	dir, err := os.MkdirTemp("", "loadlog-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	input, output := filepath.Join(dir, "k6.jsonl"), filepath.Join(dir, "report.json")
	times, err := writeLog(input, size, routes)
	if err != nil {
		return err
	}
	perf := exec.Command(binary, "perf", input, "--json", output, "--html", filepath.Join(dir, "report.html"))
	perf.Stderr = os.Stderr
	began := time.Now()
	if err := perf.Run(); err != nil {
		return fmt.Errorf("qamesh perf: %w", err)
	}
	took, peak := time.Since(began), float64(perf.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:errcheck // It is so on every Unix.
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	var report performancev1.Report
	if text, err := os.ReadFile(output); err != nil {
		return err
	} else if err := protojson.Unmarshal(text, &report); err != nil {
		return err
	}
	slices.Sort(times)
	got, p95 := report.GetRuns()[0].GetTotal().GetFigures(), times[len(times)*95/100]
	fmt.Printf("%d MiB, %d requests, %d endpoints\npeak RSS %.0f MB, %.1f s, %.1f s of CPU\np95 %.2f ms, and truly %.2f ms\n", size>>20, len(times), routes,
		peak/1e6, took.Seconds(), (perf.ProcessState.UserTime() + perf.ProcessState.SystemTime()).Seconds(), got.GetP95Ms(), p95)
	switch {
	case int(got.GetRequests()) != len(times) || math.Abs(got.GetP95Ms()/p95-1) > 0.011:
		return errors.New("the report is wrong")
	case peak > mostMemory:
		return fmt.Errorf("that is more than %.0f MB", mostMemory/1e6)
	}
	return nil
}

// writeLog returns the requests' times. Each has a URL of its own and the nine points that k6 writes. One in 50 fails.
func writeLog(path string, size, routes int) (times []float64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out, random, at := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	fmt.Fprintln(out, `{"type":"Metric","data":{"name":"http_req_duration","type":"trend","contains":"time","thresholds":["p(95)<5000"]},"metric":"http_req_duration"}`)
	for written := 0; written < size; at = at.Add(10 * time.Millisecond) {
		millis, status := math.Exp(4+1.2*random.NormFloat64()), 200
		if times = append(times, millis); random.IntN(50) == 0 {
			status = 503
		}
		url := fmt.Sprintf("https://shop.test/route%d/%d?page=%d", random.IntN(routes), len(times), random.IntN(100))
		data := fmt.Sprintf(`{"time":%q,"value":%f,"tags":{"expected_response":"%t","group":"","method":"GET","name":%q,"proto":"HTTP/1.1","scenario":"default","status":"%d","url":%[4]q}}`,
			at.Format(time.RFC3339Nano), millis, status == 200, url, status)
		for _, metric := range []string{"s", "_duration", "_blocked", "_connecting", "_tls_handshaking", "_sending", "_waiting", "_receiving", "_failed"} {
			n, _ := fmt.Fprintf(out, "{\"metric\":\"http_req%s\",\"type\":\"Point\",\"data\":%s}\n", metric, data)
			if written += n; n == 0 { // Flush says why.
				written = size
			}
		}
	}
	return times, errors.Join(out.Flush(), file.Close())
}
