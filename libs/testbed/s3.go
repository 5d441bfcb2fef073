package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"
)

// StartS3 starts SeaweedFS, without buckets. Address it in path style, in any region.
// Only the S3 port asks for credentials: its seven inner ports are open to this machine.
func StartS3(dir string) (*Server, error) {
	program, err := Find("weed")
	if err != nil {
		return nil, err
	}
	s, err := newServer(dir, "s3")
	if err != nil {
		return nil, err
	}
	s.AccessKey, s.SecretKey = rand.Text(), rand.Text()
	const identities = `{"identities": [{"name": "qamesh", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`
	if err := s.write("s3.json", identities, s.AccessKey, s.SecretKey); err != nil {
		return nil, err
	}

	args := []string{
		"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.peers=none", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
		"-volume.max=1000", "-volume.minFreeSpace=0", "-volume.preStopSeconds=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.iam=false", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	address := map[string]string{}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		ports, err := freePorts(2)
		if err != nil {
			return nil, err
		}
		address[part] = loopback(ports[0])
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[0]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[1]))
	}

	s.URL = "http://" + address["s3"]
	// Its parts then wait up to 30 s for each other. What it has acknowledged is already in its files.
	s.grace = 300 * time.Millisecond
	s.command = func() *exec.Cmd {
		cmd := s.prepare(program, args...)
		cmd.Env = append(cmd.Env, "WEED_MASTER_VOLUME_GROWTH_COPY_1=1") // Not seven volumes for each bucket.
		return cmd
	}
	s.ready = func(ctx context.Context) error {
		return errors.Join(
			answers(ctx, s.URL+"/healthz", ""),
			answers(ctx, "http://"+address["volume"]+"/healthz", ""),
			answers(ctx, "http://"+address["master"]+"/dir/status", address["volume"]),
		)
	}
	return s.started()
}

func answers(ctx context.Context, url, with string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK || !strings.Contains(string(body), with) {
		return fmt.Errorf("%s answered %s: %s", url, response.Status, body)
	}
	return nil
}
