package blob

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithytime "github.com/aws/smithy-go/time"
)

// A download goes on from where it was cut off. The SDK tries again only until the headers have come.
type download struct {
	ctx    context.Context
	client *s3.Client
	// rest has the object's ETag, so that the end of a newer one is never joined to the start of this.
	rest       s3.GetObjectInput
	body       io.ReadCloser
	read, size int64
	// cuts counts those since the last byte.
	cuts int
}

func (d *download) Read(p []byte) (int, error) {
	for {
		n, err := d.body.Read(p)
		d.read += int64(n)
		switch {
		case err == nil || errors.Is(err, io.EOF):
			d.cuts = 0
			return n, err
		case n > 0:
			d.cuts = 0
			return n, nil // The error comes again.
		case d.read >= d.size || d.cuts >= tries:
			return 0, err
		}
		if err := d.resume(); err != nil {
			return 0, fmt.Errorf("go on reading after a cut: %w", err)
		}
	}
}

func (d *download) resume() error {
	d.cuts++
	if err := smithytime.SleepWithContext(d.ctx, pause(d.cuts)); err != nil {
		return err
	}
	d.rest.Range = aws.String(fmt.Sprintf("bytes=%d-", d.read))
	object, err := d.client.GetObject(d.ctx, &d.rest)
	if err != nil {
		return err
	}
	d.body.Close()
	d.body = object.Body
	return nil
}

func (d *download) Close() error {
	d.cuts = tries // A read after this is not a cut.
	return d.body.Close()
}
