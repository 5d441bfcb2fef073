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
	// wanted is where the next read is to start, which differs from read after a seek.
	wanted int64
}

// Seek asks for nothing until the next read.
func (d *download) Seek(offset int64, whence int) (int64, error) {
	if offset += map[int]int64{io.SeekCurrent: d.wanted, io.SeekEnd: d.size}[whence]; offset < 0 {
		return 0, errors.New("seek to before the start")
	}
	d.wanted = offset
	return offset, nil
}

func (d *download) Read(p []byte) (int, error) {
	if d.wanted != d.read {
		if d.wanted >= d.size {
			return 0, io.EOF
		} else if err := d.reopen(); err != nil {
			return 0, err
		}
	}
	for {
		n, err := d.body.Read(p)
		d.read += int64(n)
		d.wanted = d.read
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
	return d.reopen()
}

func (d *download) reopen() error {
	d.rest.Range = aws.String(fmt.Sprintf("bytes=%d-", d.wanted))
	object, err := d.client.GetObject(d.ctx, &d.rest)
	if err != nil {
		return err
	}
	d.body.Close()
	d.body, d.read = object.Body, d.wanted
	return nil
}

func (d *download) Close() error {
	d.cuts = tries // A read after this is not a cut.
	return d.body.Close()
}
