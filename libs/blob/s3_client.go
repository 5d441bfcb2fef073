package blob

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

// S3Config says where a bucket is. Credentials and region come from the AWS SDK's default chain,
// and the region is us-east-1 if that names none.
type S3Config struct {
	// URL is s3://bucket or s3://bucket/prefix.
	URL string
	// Endpoint is the server's http(s) address, under which the bucket is a path. Empty means AWS.
	Endpoint string
	// PublicURL takes the place of Endpoint in links, for browsers that reach the server by another name.
	PublicURL string
	// Scratch is the folder for content that waits to be sent. Empty means the system's temporary folder.
	Scratch string
}

const defaultRegion = "us-east-1"

// OpenS3 returns the store, whose server need not be up yet. Its bucket is made by Ready.
func OpenS3(ctx context.Context, cfg S3Config) (*S3, error) {
	where, ok := plainURL(cfg.URL)
	if !ok || where.Scheme != "s3" || where.Port() != "" {
		return nil, errors.New("the URL of the bucket is not like s3://BUCKET or s3://BUCKET/PREFIX")
	}
	for name, address := range map[string]string{"endpoint": cfg.Endpoint, "public URL": cfg.PublicURL} {
		if u, ok := plainURL(address); address != "" && (!ok || u.Scheme != "http" && u.Scheme != "https") {
			return nil, fmt.Errorf("the %s of S3 is not like https://HOST or http://HOST:PORT", name)
		}
	}
	base, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion(defaultRegion), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("read the AWS settings: %w", err)
	}
	web := newHTTPClient(base)
	client := s3.NewFromConfig(base, at(cfg.Endpoint), func(o *s3.Options) {
		o.HTTPClient, o.Retryer = web, newRetryer()
		// Servers other than AWS's often refuse the newer checksums.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	root := &S3{
		client: client, links: s3.NewPresignClient(client, s3.WithPresignClientFromClientOptions(at(cfg.PublicURL))),
		web: web, bucket: where.Host, scratch: cfg.Scratch,
	}
	return root.Under(where.Path), nil
}

// Under returns the store whose keys are those of s below prefix. The two share their connections.
func (s *S3) Under(prefix string) *S3 {
	under := *s
	under.prefix = strings.TrimPrefix(path.Join(s.prefix, path.Clean("/"+prefix)), "/")
	return &under
}

// Close ends the idle connections.
func (s *S3) Close() error {
	s.web.CloseIdleConnections()
	return nil
}

func plainURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

func at(endpoint string) func(*s3.Options) {
	return func(o *s3.Options) {
		if endpoint != "" {
			o.BaseEndpoint, o.UsePathStyle = &endpoint, true
		}
	}
}

// newHTTPClient starts from the SDK's transport, which has the authorities of AWS_CA_BUNDLE.
func newHTTPClient(base aws.Config) *http.Client {
	sdk, ok := base.HTTPClient.(*awshttp.BuildableClient)
	if !ok {
		sdk = awshttp.NewBuildableClient()
	}
	transport := sdk.GetTransport()
	transport.DialContext = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	transport.ResponseHeaderTimeout = 30 * time.Second
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// The pauses between this many tries come to over 30 s, which is time for a server to restart.
const tries = 36

func pause(try int) time.Duration { return min(50*time.Millisecond<<min(try, 5), time.Second) }

func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = tries
		o.Backoff = retry.BackoffDelayerFunc(func(try int, _ error) (time.Duration, error) { return pause(try), nil })
		// The default quota would run out in one outage, and fail the rest at their first try.
		o.RateLimiter = ratelimit.None
		// A container's name is unknown while it restarts, and the SDK gives up on an unknown name.
		o.Retryables = append([]retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
				return aws.TrueTernary
			}
			return aws.UnknownTernary
		})}, o.Retryables...)
	})
}
