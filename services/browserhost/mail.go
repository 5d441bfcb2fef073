package browserhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/guard"
	"github.com/qamesh/qamesh/libs/inbox"
	"github.com/qamesh/qamesh/libs/mailstep"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	// inboxPatience bounds each visit to an inbox.
	inboxPatience = 15 * time.Second
	// The time between visits doubles from the first of these to the second.
	firstMailPause, longestMailPause = 20 * time.Millisecond, 500 * time.Millisecond
)

// mail is what has reached the inbox since the session began.
type mail struct {
	// address is nil if the run has no inbox.
	address *url.URL
	opening sync.Once

	mu      sync.Mutex
	reader  inbox.Reader
	failure error
	arrived []*corev1.Mail
	// taken holds those that steps have, in that order.
	taken []*corev1.Mail
}

// open starts the SMTP server for any session, since the application may send mail that no step reads.
func (m *mail) open(alive context.Context, inboxes *inbox.Set, limits *corev1.Guard, reads bool) {
	m.opening.Do(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.address == nil {
			return
		}
		ctx, cancel := context.WithTimeout(alive, inboxPatience)
		defer cancel()
		if m.failure = inboxes.Listen(m.address, limits); m.failure == nil && reads {
			m.reader, m.failure = inboxes.Open(ctx, m.address, limits)
		}
	})
}

func (m *mail) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reader != nil {
		m.reader.Close()
	}
	m.reader, m.arrived, m.taken = nil, nil, nil
}

func (s *server) AwaitMail(ctx context.Context, req *browserhostv1.AwaitMailRequest) (*browserhostv1.AwaitMailResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.AwaitMailResponse, error) {
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.AwaitMailResponse, error) {
			found, verdict, err := ses.awaitMail(req.GetWanted())
			if verdict != nil {
				verdict.Detail = ses.vault.hide(verdict.GetDetail())
			}
			return &browserhostv1.AwaitMailResponse{Outcome: verdict, Mail: found}, err
		})
	})
}

func (s *session) awaitMail(want *corev1.AwaitMail) (*corev1.Mail, *corev1.Outcome, error) {
	m := &s.mail
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return nil, m.unreachable(m.failure), nil
	} else if m.reader == nil {
		return nil, outcome.Advise(outcome.Because(outcome.Error("This run reads no mail."), corev1.Reason_REASON_INBOX, ""), "pass --inbox "+inbox.Default), nil
	}
	patience := cmp.Or(want.GetTimeout().AsDuration(), s.timeout)
	giveUp := time.Now().Add(patience)
	for wait := firstMailPause; ; wait = min(2*wait, longestMailPause) {
		last := time.Now().After(giveUp)
		err := s.fetchMail()
		switch found, doubtful := m.pick(want); {
		case found != nil && want.GetNegated():
			return nil, outcome.Fail("A message arrived: %s.", mailstep.Line(found)), nil
		case found != nil:
			verdict := outcome.Pass("A message arrived: %s.", mailstep.Line(found))
			if slices.Contains(m.taken, found) {
				verdict.Detail = "It is a message that an earlier step took: " + mailstep.Line(found) + "."
			}
			m.taken = append(m.taken, found)
			return found, verdict, nil
		case !last:
		case err != nil:
			return nil, m.unreachable(err), nil
		case doubtful != nil:
			return nil, outcome.Advise(outcome.Error("Could not tell whether this is the message that is meant: %s.", mailstep.Line(doubtful)), "name it by its subject: with the subject '…'"), nil
		case want.GetNegated():
			return nil, outcome.Pass("No message %s arrived in %s.", mailstep.Wanted(want), patience), nil
		default:
			return nil, m.missed(want, patience), nil
		}
		if err := pause(s.alive, min(wait, time.Until(giveUp))); err != nil {
			return nil, nil, err
		}
	}
}

func (s *session) fetchMail() error {
	ctx, cancel := context.WithTimeout(s.alive, inboxPatience)
	defer cancel()
	fresh, err := s.mail.reader.More(ctx)
	for _, each := range fresh {
		each = proto.CloneOf(each)
		each.From, each.Subject, each.Body = s.vault.mask(each.GetFrom()), s.vault.mask(each.GetSubject()), s.vault.mask(each.GetBody())
		each.Unshown = s.vault.mask(each.GetUnshown())
		for _, list := range [][]string{each.GetTo(), each.GetAttachments()} {
			for i, text := range list {
				list[i] = s.vault.mask(text)
			}
		}
		for _, link := range each.GetLinks() {
			link.Text, link.Url = s.vault.mask(link.GetText()), s.vault.mask(link.GetUrl())
		}
		s.mail.arrived = append(s.mail.arrived, each)
	}
	return err
}

// pick returns the oldest fit that no step has taken or else, if that will do, the one that was taken last.
// An ordinal puts them in an order of its own.
func (m *mail) pick(want *corev1.AwaitMail) (found, doubtful *corev1.Mail) {
	order := slices.DeleteFunc(slices.Clone(m.arrived), func(each *corev1.Mail) bool { return slices.Contains(m.taken, each) })
	for _, each := range slices.Backward(m.taken) {
		if !want.GetAnother() {
			order = append(order, each)
		}
	}
	if place := int(want.GetOrdinal()); place != 0 {
		order = slices.DeleteFunc(slices.Clone(m.arrived), func(each *corev1.Mail) bool { return !isFor(want, each) })
		if order = order[min(len(order), max(0, place-1)):]; place < 0 {
			slices.Reverse(order)
		}
		order = slices.DeleteFunc(order, func(each *corev1.Mail) bool { return want.GetAnother() && slices.Contains(m.taken, each) })
	}
	for _, each := range order {
		if fits, sure := mailstep.Fits(want, each); fits {
			return each, nil
		} else if !sure {
			doubtful = each
		}
	}
	return nil, doubtful
}

func isFor(want *corev1.AwaitMail, m *corev1.Mail) bool {
	fits, _ := mailstep.Fits(&corev1.AwaitMail{To: want.GetTo()}, m)
	return fits
}

// name leaves out any user and password.
func (m *mail) name() string { return m.address.Scheme + "://" + m.address.Host + m.address.Path }

func (m *mail) unreachable(cause error) *corev1.Outcome {
	if refused, is := errors.AsType[*guard.Refusal](cause); is {
		return refused.Outcome()
	}
	advice := "check --inbox, and that its server is running"
	if errors.Is(cause, inbox.ErrNotListening) {
		advice = "use the address that the server has as --smtp-listen, or a Mailpit or IMAP inbox"
	} else if m.address.Scheme == "smtp" {
		advice = "give --inbox a free port or, if Mailpit has this one, Mailpit's web address"
	}
	return outcome.Advise(outcome.Because(outcome.Error("The inbox at %s could not be read: %s.", m.name(), strings.TrimSuffix(cause.Error(), ".")), corev1.Reason_REASON_INBOX, ""), advice)
}

func (m *mail) missed(want *corev1.AwaitMail, patience time.Duration) *corev1.Outcome {
	const most = 10
	verdict := outcome.Because(outcome.Fail("No message %s arrived in %s.", mailstep.Wanted(want), patience), corev1.Reason_REASON_NO_MAIL, "")
	if len(m.arrived) == 0 {
		verdict.Detail += " Nothing reached " + m.name() + " during the flow."
		return outcome.Advise(verdict, "check that the application sends its mail there; if it is only slow, add: within 60 seconds")
	}
	// Those for the address come first.
	listed := slices.Clone(m.arrived)
	rank := func(each *corev1.Mail) int { return map[bool]int{false: 1}[isFor(want, each)] }
	slices.SortStableFunc(listed, func(a, b *corev1.Mail) int { return rank(a) - rank(b) })
	verdict.Detail += " These did:"
	for _, each := range listed[:min(most, len(listed))] {
		if verdict.Detail += "\n  " + mailstep.Line(each); slices.Contains(m.taken, each) {
			verdict.Detail += " (an earlier step took it)"
		}
	}
	if len(listed) > most {
		verdict.Detail += fmt.Sprintf("\n  and %d more", len(listed)-most)
	}
	return verdict
}
