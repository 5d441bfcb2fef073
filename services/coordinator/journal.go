package coordinator

import (
	"context"
	"errors"
	"hash/crc32"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/store"
)

// A journal holds all that an attempt has learned from outside itself: answers, records, the time. An attempt is a
// function of those and of its request, so a coordinator that takes over runs it again from the top, answers each question
// from the journal, and arrives where the last one was without having done anything.
//
// The browser host keeps it, in memory: it holds what was typed, and is of no use without the pages. It is sent there before
// anything is done that cannot be done twice. What was learned after that is simply asked again.
type journal struct {
	owner *flight
	// going ends, with the cause, when this coordinator must do nothing more for the attempt.
	going context.Context
	halt  context.CancelCauseFunc

	// past is what has yet to be replayed.
	past   [][]byte
	unsent [][]byte
	// calls counts the entries so far, and kept those that the host has.
	calls, kept uint32
	// events counts the execution's, as far as the attempt has come.
	events uint64

	keeper browserhostv1.BrowserHostServiceClient
	// session is nil until it is open, and lost until the host is.
	session *corev1.Session
	lost    error
}

var errDiverged = errors.New("its journal does not fit this version of qamesh")

// learn returns what ask does, or what that returned to an earlier coordinator. blank makes the message for each of those answers.
func (j *journal) learn(ctx context.Context, question func() []byte, blank func() proto.Message, ask func(context.Context) ([]proto.Message, error)) ([]proto.Message, error) {
	if j.calls++; len(j.past) == 0 {
		j.goLive()
	}
	if j.going.Err() != nil {
		return nil, context.Cause(j.going)
	} else if len(j.past) > 0 {
		return j.replay(crc32.ChecksumIEEE(question()), blank)
	}
	answers, err := j.call(ctx, j.calls, ask)
	if !j.owner.Successors || j.lost != nil {
		return answers, err
	}
	failure := status.Convert(err)
	entry := &coordinatorv1.JournalEntry{Question: crc32.ChecksumIEEE(question()), Code: uint32(failure.Code()), Message: failure.Message(), Interrupted: j.owner.live.Err() != nil}
	for _, answer := range answers {
		entry.Answers = append(entry.Answers, j.encode(answer))
	}
	j.unsent = append(j.unsent, j.encode(entry))
	return answers, err
}

func (j *journal) encode(message proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		j.halt(err)
	}
	return data
}

// goLive comes before each question that is really asked.
func (j *journal) goLive() {
	if j.events < j.owner.claim.Events {
		j.halt(errDiverged) // The record goes further than the journal.
	} else if j.owner.claim.Cancelled {
		j.owner.interrupt(nil)
	}
}

// call stops work, and all that would follow it, if the attempt is no longer this coordinator's to go on with.
func (j *journal) call(ctx context.Context, number uint32, work func(context.Context) ([]proto.Message, error)) ([]proto.Message, error) {
	about := rpc.Origin(ctx)
	ctx, cancel := context.WithCancel(rpc.WithOrigin(ctx, &corev1.Origin{
		ExecutionId: j.owner.id(), Attempt: about.GetAttempt(), Step: about.GetStep(), Epoch: j.owner.claim.Epoch, Call: number,
	}))
	defer cancel()
	defer context.AfterFunc(j.going, cancel)()
	answers, err := work(ctx)
	if mustLetGo(err) {
		j.halt(err)
	}
	return answers, err
}

// mustLetGo is true of an error after which the execution is another's, or is to be taken up anew from the record.
func mustLetGo(err error) bool {
	return errors.Is(err, store.ErrSuperseded) || errors.Is(err, errHandedOver) || store.IsOutage(err) || status.Code(err) == codes.Aborted
}

func (j *journal) replay(question uint32, blank func() proto.Message) (answers []proto.Message, err error) {
	entry := &coordinatorv1.JournalEntry{}
	err, j.past = proto.Unmarshal(j.past[0], entry), j.past[1:]
	for _, data := range entry.GetAnswers() {
		answers = append(answers, blank())
		err = errors.Join(err, proto.Unmarshal(data, answers[len(answers)-1]))
	}
	if err != nil || entry.GetQuestion() != question {
		j.halt(errDiverged)
		return nil, errDiverged
	} else if entry.GetInterrupted() {
		j.owner.interrupt(nil)
	}
	switch code := codes.Code(entry.GetCode()); {
	case code != codes.Unknown:
		return answers, status.Error(code, entry.GetMessage())
	case entry.GetMessage() == store.ErrNotFound.Error():
		return nil, store.ErrNotFound
	}
	return nil, errors.New(entry.GetMessage())
}

// flush sends the host what it lacks. If that fails the host is lost, and nothing more is asked of it.
func (j *journal) flush(ctx context.Context) {
	// What halted the attempt must not be replayed.
	if len(j.unsent) == 0 || j.session == nil || j.lost != nil || j.going.Err() != nil {
		return
	}
	req := &browserhostv1.KeepRequest{Session: j.session, After: j.kept, Entries: j.unsent}
	if j.kept == 0 {
		req.Request = j.encode(j.owner.claim.Request) // That on record may come to lack a password.
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callMargin)
	defer cancel()
	if _, err := j.call(ctx, 0, func(ctx context.Context) ([]proto.Message, error) {
		_, err := j.keeper.Keep(ctx, req)
		return nil, err
	}); err != nil {
		j.lose(ctx, err)
	}
	j.kept, j.unsent = j.kept+uint32(len(j.unsent)), nil
}

// flushIfSlow flushes while a call is under way, if that takes long. The journal must be left alone until done has returned.
func (j *journal) flushIfSlow(ctx context.Context) (done func()) {
	flushed := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		j.flush(ctx)
		close(flushed)
	})
	return func() {
		if !timer.Stop() {
			<-flushed
		}
	}
}

func (j *journal) lose(ctx context.Context, err error) {
	if j.lost = status.Error(codes.Unavailable, "the browser host was lost"); j.going.Err() == nil {
		j.owner.Log.WarnContext(ctx, "browser host lost", "host", j.owner.claim.Host, "error", err)
	}
}

// record stores an event, unless an earlier coordinator has, and announces it. It does so even after a
// cancellation, which must not lose what has already happened.
func (j *journal) record(ctx context.Context, event *coordinatorv1.Event) error {
	if j.events++; j.events > j.owner.claim.Events {
		if j.flush(ctx); j.going.Err() != nil {
			return context.Cause(j.going)
		} else if err := j.owner.Store.RecordEvent(context.WithoutCancel(ctx), j.owner.claim, event); err != nil {
			j.halt(err)
		} else {
			j.owner.announce(ctx, event)
		}
	}
	return context.Cause(j.going)
}
