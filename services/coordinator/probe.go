package coordinator

import (
	"bytes"
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/hosts"
)

// settlePatience is short, since a page that never settles can be explored all the same.
const settlePatience = 3 * time.Second

// keepPage stores the page that a probe has ended on.
func (a *attempt) keepPage(ctx context.Context) {
	if a.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	err := a.do(ctx, "page", func(ctx context.Context) error {
		page, err := a.Hosts.WatchRedacted(ctx, a.session, settlePatience, hosts.Settled)
		if err != nil {
			return err
		}
		data, err := proto.Marshal(page.Page)
		if err != nil {
			return err
		}
		return a.Evidence.Put(ctx, blob.AttemptFolder(a.claim.Request.GetWorkspace(), a.claim.Request.GetExecutionId(), a.result.GetNumber()).Page(), bytes.NewReader(data))
	})
	if err != nil {
		a.warn("The page could not be read: %v", err)
	}
}
