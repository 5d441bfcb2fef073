package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/document"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/loginstate"
	"github.com/qamesh/qamesh/libs/secret"
)

// logins ties a run's flows to the browser states that they start with.
type logins struct {
	key secret.Key
	// saved holds the state of each file that has a usable one, sealed, and keys where the host finds those.
	saved map[string]*corev1.Secret
	keys  map[string]string
	// sources holds, for each file, the executions whose state should go into it, the later first.
	sources map[string][]string
	// renewals holds each login as it would run again.
	renewals []*coordinatorv1.SubmitRequest
}

// readLogins gives the file named as fallback to the flows that say nothing of a login.
func readLogins(suite selection, fallback string, key secret.Key) (*logins, error) {
	l := &logins{key: key, saved: map[string]*corev1.Secret{}, keys: map[string]string{}, sources: map[string][]string{}}
	all := slices.Collect(maps.Values(suite.Logins))
	for _, each := range suite.Flows {
		if each.GetLogin() == nil && fallback != "" && !slices.Contains(all, each) {
			each.Login = &corev1.FlowLogin{StateFile: fallback}
		}
		file, renewable := each.GetLogin().GetStateFile(), suite.Logins[each] != nil
		if file == "" || l.saved[file] != nil {
			continue
		}
		again := "qamesh login URL -o " + file + ", or name a login flow"
		if _, err := os.Stat(file); errors.Is(err, os.ErrNotExist) && renewable {
			continue
		} else if errors.Is(err, os.ErrNotExist) {
			return nil, &document.Error{File: file, Problem: "there is no such saved login", Fix: again}
		}
		state, lapsed, err := loginstate.Read(file, time.Now())
		if err == nil && !lapsed {
			l.saved[file], err = loginstate.Login{State: state}.Seal(key.Sealer)
		} else if err == nil && !renewable {
			err = &document.Error{File: file, Problem: "all the cookies of the saved login have expired", Fix: again}
		}
		if err != nil {
			return nil, err
		}
	}
	return l, nil
}

// needs is true if a flow must wait for that login, for want of a saved one.
func (l *logins) needs(suite selection, login *corev1.Flow) bool {
	return slices.ContainsFunc(suite.Flows, func(each *corev1.Flow) bool {
		return suite.Logins[each] == login && l.saved[each.GetLogin().GetStateFile()] == nil
	})
}

// link has a flow wait for its login if that runs anyway, and else start from its file.
func (l *logins) link(suite selection, b batch, requests map[*corev1.Flow]*coordinatorv1.SubmitRequest) {
	renewals := map[*corev1.Flow]*coordinatorv1.SubmitRequest{}
	for i, each := range b.flows {
		request, file, login := b.requests[i], each.GetLogin().GetStateFile(), suite.Logins[each]
		if first := requests[login]; first != nil {
			if first.IsLogin = true; renewals[login] == nil {
				renewals[login] = proto.CloneOf(first)
				renewals[login].ExecutionId += "-again"
				l.renewals = append(l.renewals, renewals[login])
			}
			request.Renewal, request.Flow.Login.Name = renewals[login], first.GetFlow().GetName()
			if l.sources[file] = []string{renewals[login].GetExecutionId(), first.GetExecutionId()}; slices.Contains(b.flows, login) {
				request.LoginExecutionId = first.GetExecutionId()
				continue
			}
		}
		if file != "" {
			if l.keys[file] == "" {
				l.keys[file] = path.Join(b.attachments.Folder, "logins", fmt.Sprint(len(l.keys)+1))
			}
			request.LoginStateKey = l.keys[file]
		}
	}
	delete(l.sources, "")
}

// lend puts the sealed states where the host finds them, until takeBack is called.
func (l *logins) lend(ctx context.Context, evidence *blob.Files) (takeBack func(), err error) {
	for file, key := range l.keys {
		data, failed := proto.Marshal(l.saved[file])
		err = errors.Join(err, failed, evidence.Put(ctx, key, bytes.NewReader(data)))
	}
	return func() {
		for _, key := range l.keys {
			_ = os.RemoveAll(evidence.Path(path.Dir(key))) // Without this run's key, what stays cannot be read.
		}
	}, err
}

// save writes the states of the logins that have passed, and returns the renewals that ran.
func (l *logins) save(ctx context.Context, c client.Client) (renewed []*corev1.Execution, err error) {
	for _, renewal := range l.renewals {
		if ran, err := c.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: renewal.GetExecutionId()}); err == nil {
			renewed = append(renewed, ran.GetExecution())
		} else if status.Code(err) != codes.NotFound {
			return renewed, err
		}
	}
	for file, ids := range l.sources {
		if failed := l.saveFirst(ctx, c, file, ids); failed != nil {
			err = errors.Join(err, fmt.Errorf("save the login in %s: %w", file, failed))
		}
	}
	return renewed, err
}

func (l *logins) saveFirst(ctx context.Context, c client.Client, file string, ids []string) error {
	for _, id := range ids {
		got, err := c.Coordinator.GetLogin(ctx, &coordinatorv1.GetLoginRequest{Workspace: workspace, ExecutionId: id})
		if status.Code(err) == codes.NotFound {
			continue
		} else if err != nil {
			return err
		}
		login, err := loginstate.Open(l.key, got.GetState())
		if err != nil {
			return err
		}
		if loginstate.IsEmpty(login.State) {
			return errors.New("the browser has no cookies and no storage, so it is not logged in")
		}
		return loginstate.Write(file, login.State)
	}
	return nil
}
