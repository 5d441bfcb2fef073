package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"
)

// S3 keeps each key as an object in a bucket. Put, Open and Remove wait some 30 s for a server that is away.
type S3 struct {
	client                  *s3.Client
	links                   *s3.PresignClient
	web                     *http.Client
	bucket, prefix, scratch string
}

func (s *S3) object(key string) *string { return aws.String(path.Join(s.prefix, key)) }

// Put stores up to 5 GB under key, replacing what was there. Content that cannot seek goes by way of a file.
func (s *S3) Put(ctx context.Context, key string, content io.Reader) error {
	if !inside(key) {
		return fmt.Errorf("store %q: %w", key, errOutside)
	}
	if err := s.put(ctx, key, content); err != nil {
		return fmt.Errorf("store %s: %w", key, err)
	}
	return nil
}

func (s *S3) put(ctx context.Context, key string, content io.Reader) error {
	body, ok := section(content)
	if !ok {
		file, err := s.newScratchFile()
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.Copy(file, content)
		if err != nil {
			return err
		}
		body = io.NewSectionReader(file, 0, size)
	}
	_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &s.bucket, Key: s.object(key), Body: body})
	return err
}

// section is the rest of content, if that can be read again for each try. A pipe has Seek, but fails it.
func section(content io.Reader) (*io.SectionReader, bool) {
	whole, ok := content.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil, false
	}
	start, err := whole.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, false
	}
	end, err := whole.Seek(0, io.SeekEnd)
	return io.NewSectionReader(whole, start, end-start), err == nil
}

// newScratchFile returns a file without a name, so that a killed process leaves nothing.
func (s *S3) newScratchFile() (*os.File, error) {
	if s.scratch != "" {
		if err := os.MkdirAll(s.scratch, 0o700); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(s.scratch, "upload-*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Open returns the content stored under key, to be read within ctx.
func (s *S3) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	if !inside(key) {
		return nil, fmt.Errorf("open %q: %w", key, errOutside)
	}
	get := s3.GetObjectInput{Bucket: &s.bucket, Key: s.object(key)}
	object, err := s.client.GetObject(ctx, &get)
	if errors.As(err, new(*types.NoSuchKey)) {
		err = fs.ErrNotExist
	} else if err == nil && isFolder(object) {
		err = errors.Join(fs.ErrNotExist, object.Body.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", key, err)
	}
	get.IfMatch = object.ETag
	return &download{ctx: ctx, client: s.client, rest: get, body: object.Body, size: aws.ToInt64(object.ContentLength)}, nil
}

// isFolder knows SeaweedFS's answer for one: an empty object, with an ETag that is empty or counts no parts.
func isFolder(object *s3.GetObjectOutput) bool {
	tag := aws.ToString(object.ETag)
	return aws.ToInt64(object.ContentLength) == 0 && (tag == `""` || strings.HasSuffix(tag, `-0"`))
}

const removePage = 100

// Remove deletes every key that starts with folder and a slash.
func (s *S3) Remove(ctx context.Context, folder string) error {
	if !inside(folder) {
		return fmt.Errorf("remove %q: %w", folder, errOutside)
	}
	if err := s.remove(ctx, *s.object(folder)+"/"); err != nil {
		return fmt.Errorf("remove %s: %w", folder, err)
	}
	return nil
}

// remove takes the first page until it is the last, since SeaweedFS 4.09 gives an empty second page.
func (s *S3) remove(ctx context.Context, prefix string) error {
	for deleted := ""; ; {
		page, err := s.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix, MaxKeys: aws.Int32(removePage)})
		if err != nil || len(page.Contents) == 0 {
			return err
		}
		first := aws.ToString(page.Contents[0].Key)
		if first == deleted {
			return fmt.Errorf("%s is still listed after it was deleted", first)
		}
		if err := s.delete(ctx, page.Contents); err != nil || !aws.ToBool(page.IsTruncated) {
			return err
		}
		deleted = first
	}
}

// delete goes one by one, since servers disagree on the checksum that a batch must carry.
func (s *S3) delete(ctx context.Context, objects []types.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, object := range objects {
		group.Go(func() error {
			_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: object.Key})
			return err
		})
	}
	return group.Wait()
}

// Link returns a URL from which anyone can get key until life has passed: from a second to a week.
// The answer has the Content-Type and Content-Disposition given, unless they are empty. The key need not exist.
func (s *S3) Link(ctx context.Context, key string, life time.Duration, contentType, disposition string) (string, error) {
	if !inside(key) {
		return "", fmt.Errorf("link to %q: %w", key, errOutside)
	}
	if life < time.Second || life > 7*24*time.Hour {
		return "", fmt.Errorf("link to %s: a link lasts from a second to a week, not %s", key, life)
	}
	get := &s3.GetObjectInput{Bucket: &s.bucket, Key: s.object(key)}
	if contentType != "" {
		get.ResponseContentType = &contentType
	}
	if disposition != "" {
		get.ResponseContentDisposition = &disposition
	}
	signed, err := s.links.PresignGetObject(ctx, get, s3.WithPresignExpires(life))
	if err != nil {
		return "", fmt.Errorf("link to %s: %w", key, err)
	}
	return signed.URL, nil
}
