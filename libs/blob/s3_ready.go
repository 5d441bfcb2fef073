package blob

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// Ready says what is missing, after one try of at most 5 s. It makes the bucket if there is none.
func (s *S3) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := s.client.Options().Credentials.Retrieve(ctx); err != nil {
		return fmt.Errorf("no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY: %w", err)
	}
	status, err := s.head(ctx)
	if status == http.StatusNotFound {
		return s.createBucket(ctx)
	}
	switch unanswered, _ := errors.AsType[*url.Error](err); {
	case err == nil:
		return nil
	case unanswered != nil:
		return fmt.Errorf("S3 does not answer: %w", unanswered)
	case status == http.StatusForbidden:
		return fmt.Errorf("S3 refuses these credentials for the bucket %s: %w", s.bucket, err)
	case status == http.StatusMovedPermanently:
		return fmt.Errorf("the bucket %s is not in %s: set AWS_REGION: %w", s.bucket, s.client.Options().Region, err)
	default:
		return fmt.Errorf("look for the bucket %s: %w", s.bucket, err)
	}
}

// head gives the status of a refusal, or 0.
func (s *S3) head(ctx context.Context) (status int, err error) {
	_, err = s.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &s.bucket}, once)
	if refusal, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		status = refusal.HTTPStatusCode()
	}
	return status, err
}

func (s *S3) createBucket(ctx context.Context) error {
	create := &s3.CreateBucketInput{Bucket: &s.bucket}
	// AWS wants every region named but its first.
	if region := s.client.Options().Region; region != defaultRegion {
		create.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(region)}
	}
	if _, err := s.client.CreateBucket(ctx, create, once); err != nil {
		// Another replica may have been quicker.
		if _, still := s.head(ctx); still != nil {
			return fmt.Errorf("the bucket %s does not exist, and could not be made: %w", s.bucket, err)
		}
	}
	return nil
}

func once(o *s3.Options) { o.Retryer = aws.NopRetryer{} }
