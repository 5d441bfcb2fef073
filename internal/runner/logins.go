package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/document"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/loginstate"
	"github.com/qamesh/qamesh/libs/secret"
)

// readLogins returns the state of each file that has a usable one, sealed. It gives the file named as fallback to the flows that say nothing of a login.
func readLogins(suite batch.Selection, fallback string, sealer secret.Sealer) (map[string]*corev1.Secret, error) {
	saved := map[string]*corev1.Secret{}
	all := slices.Collect(maps.Values(suite.Logins))
	for _, each := range suite.Flows {
		if each.GetLogin() == nil && fallback != "" && !slices.Contains(all, each) {
			each.Login = &corev1.FlowLogin{StateFile: fallback}
		}
		file, renewable := each.GetLogin().GetStateFile(), suite.Logins[each] != nil
		if file == "" || saved[file] != nil {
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
			saved[file], err = loginstate.Login{State: state}.Seal(sealer)
		} else if err == nil && !renewable {
			err = &document.Error{File: file, Problem: "all the cookies of the saved login have expired", Fix: again}
		}
		if err != nil {
			return nil, err
		}
	}
	return saved, nil
}

// lendLogins puts the sealed states where a host finds them.
func lendLogins(ctx context.Context, work batch.Batch, saved map[string]*corev1.Secret, put func(context.Context, string, io.Reader) error) (err error) {
	for file, key := range work.StateKeys {
		data, failed := proto.Marshal(saved[file])
		err = errors.Join(err, failed, put(ctx, key, bytes.NewReader(data)))
	}
	return err
}

// saveLogins writes the states of the logins that have passed, and returns the renewals that ran.
func saveLogins(ctx context.Context, c client.Client, key secret.Key, work batch.Batch) (renewed []*corev1.Execution, err error) {
	for _, renewal := range work.Renewals {
		if ran, err := c.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: renewal.GetExecutionId()}); err == nil {
			renewed = append(renewed, ran.GetExecution())
		} else if status.Code(err) != codes.NotFound {
			return renewed, err
		}
	}
	for file, ids := range work.Sources {
		if failed := saveFirst(ctx, c, key, file, ids); failed != nil {
			err = errors.Join(err, fmt.Errorf("save the login in %s: %w", file, failed))
		}
	}
	return renewed, err
}

func saveFirst(ctx context.Context, c client.Client, key secret.Key, file string, ids []string) error {
	for _, id := range ids {
		got, err := c.Coordinator.GetLogin(ctx, &coordinatorv1.GetLoginRequest{Workspace: Workspace, ExecutionId: id})
		if status.Code(err) == codes.NotFound {
			continue
		} else if err != nil {
			return err
		}
		login, err := loginstate.Open(key, got.GetState())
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
