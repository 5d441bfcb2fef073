package browserhost

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	webAddress = regexp.MustCompile(`^(?i)https?://`)
	// The browser's error codes are the only account that Playwright gives of a failed load.
	netError = regexp.MustCompile(`(net::ERR|NS_ERROR|SEC_ERROR|SSL_ERROR|MOZILLA_PKIX_ERROR)_[A-Z0-9_]+`)
)

var loadFailures = []struct {
	code    string
	failure browserhostv1.LoadFailure
}{
	{"ERR_NAME_", browserhostv1.LoadFailure_LOAD_FAILURE_DNS},
	{"ERR_DNS_", browserhostv1.LoadFailure_LOAD_FAILURE_DNS},
	{"ERR_CONNECTION_REFUSED", browserhostv1.LoadFailure_LOAD_FAILURE_REFUSED},
	{"ERR_CERT", browserhostv1.LoadFailure_LOAD_FAILURE_TLS},
	{"SSL_", browserhostv1.LoadFailure_LOAD_FAILURE_TLS},
	{"TIMED_OUT", browserhostv1.LoadFailure_LOAD_FAILURE_TIMEOUT},
	{"ERR_TOO_MANY_REDIRECTS", browserhostv1.LoadFailure_LOAD_FAILURE_REDIRECT_LOOP},
	{"ERR_UNSAFE_PORT", browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE},
	{"ERR_ABORTED", browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE},
	// These are Firefox's.
	{"UNKNOWN_HOST", browserhostv1.LoadFailure_LOAD_FAILURE_DNS},
	{"NS_ERROR_CONNECTION_REFUSED", browserhostv1.LoadFailure_LOAD_FAILURE_REFUSED},
	{"SEC_ERROR", browserhostv1.LoadFailure_LOAD_FAILURE_TLS},
	{"PKIX_ERROR", browserhostv1.LoadFailure_LOAD_FAILURE_TLS},
	{"REDIRECT_LOOP", browserhostv1.LoadFailure_LOAD_FAILURE_REDIRECT_LOOP},
	// These are the relay's words.
	{"no such host", browserhostv1.LoadFailure_LOAD_FAILURE_DNS},
	{"connection refused", browserhostv1.LoadFailure_LOAD_FAILURE_REFUSED},
	{"tls:", browserhostv1.LoadFailure_LOAD_FAILURE_TLS},
}

func loadFailure(code string) browserhostv1.LoadFailure {
	for _, known := range loadFailures {
		if strings.Contains(code, known.code) {
			return known.failure
		}
	}
	return browserhostv1.LoadFailure_LOAD_FAILURE_OTHER
}

func (s *session) load(id *corev1.ActionId, to *corev1.Navigate) (*browserhostv1.LoadResponse, error) {
	if err := s.makeUpForHurry(); err != nil {
		return nil, err
	}
	page, err := s.readyPage()
	if err != nil {
		return nil, err
	}
	from := page.URL()
	s.noteHome(to.GetUrl())
	if to.GetMove() != corev1.Move_MOVE_STAY {
		s.beginAction(id)
	}
	response, err := s.travelPastDialogs(page, to)

	loaded := &browserhostv1.LoadResponse{}
	fail := func(failure browserhostv1.LoadFailure, detail string) {
		loaded.Failure, loaded.FailureDetail = failure, detail
	}
	travelled := to.GetMove() == corev1.Move_MOVE_BACK || to.GetMove() == corev1.Move_MOVE_FORWARD
	var refusal *playwright.Error
	switch {
	case errors.Is(err, playwright.ErrTimeout):
		fail(browserhostv1.LoadFailure_LOAD_FAILURE_TIMEOUT, "no answer in "+s.timeout.String())
		s.stopLoading(page)
	case errors.Is(err, playwright.ErrTargetClosed), err != nil && !errors.As(err, &refusal):
		return nil, err
	// With no body, an error status is an error to Chromium, but still the server's answer.
	case err != nil && s.network.lastDocument().status < 400:
		if code := netError.FindString(err.Error()); code != "" {
			code = s.unreached(s.network.lastDocument().url, code)
			fail(loadFailure(code), code)
		} else {
			fail(browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE, s.explain(err))
		}
	case travelled && (page.URL() == "about:blank" || response == nil && page.URL() == from):
		fail(browserhostv1.LoadFailure_LOAD_FAILURE_NO_HISTORY, "")
	default:
		s.warmUp(page)
		if err := s.settle(settling{}); err != nil {
			return nil, err
		}
		if page, err = s.page(); err != nil {
			return nil, err
		}
		loaded.Title = s.vault.hide(s.titleOf(page))
		if failure := s.network.lastDocument().failure; failure != "" {
			failure = s.unreached(s.network.lastDocument().url, failure)
			fail(loadFailure(failure), failure) // A script on the page led on to somewhere unreachable.
		}
	}

	document := s.network.lastDocument()
	if refused := s.refusedPage(); refused != nil {
		loaded.Refusal = refused
	} else if refused := s.refusalOf(document.url, loaded.GetFailureDetail()); refused != nil && err != nil {
		// The call may fail before its request is said to have.
		loaded.Refusal = s.refuse(refused)
	}
	if loaded.GetRefusal() != nil {
		fail(browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE, loaded.GetRefusal().GetDetail())
	}
	address := page.URL()
	if !webAddress.MatchString(address) {
		address = document.url // The browser's own error page has none.
	}
	loaded.Url, loaded.HttpStatus, loaded.Warnings = s.vault.hide(address), uint32(document.status), s.takeWarnings()
	return loaded, nil
}

// travelPastDialogs dismisses a dialog that the old page opens as it is left,
// and leaves the new page's for a step to answer.
func (s *session) travelPastDialogs(page playwright.Page, to *corev1.Navigate) (playwright.Response, error) {
	var response playwright.Response
	travelling := s.begin(nil, func() (err error) {
		response, err = s.travel(page, to)
		return err
	})
	for blockedAt := (time.Time{}); ; {
		select {
		case <-travelling.done:
			if travelling.err != nil {
				return nil, travelling.err
			}
			return response, nil
		case <-time.After(shortLook):
		}
		switch {
		case s.dialogs.first() == nil:
			blockedAt = time.Time{}
		case blockedAt.IsZero():
			blockedAt = time.Now()
		case time.Since(blockedAt) > settlePatience:
			s.abandonDialogs()
		}
	}
}

// travel returns once the new document has begun to arrive.
func (s *session) travel(page playwright.Page, to *corev1.Navigate) (playwright.Response, error) {
	until, timeout := playwright.WaitUntilStateCommit, new(ms(s.timeout))
	switch to.GetMove() {
	case corev1.Move_MOVE_STAY:
		return nil, nil
	case corev1.Move_MOVE_RELOAD:
		return page.Reload(playwright.PageReloadOptions{WaitUntil: until, Timeout: timeout})
	case corev1.Move_MOVE_BACK:
		return page.GoBack(playwright.PageGoBackOptions{WaitUntil: until, Timeout: timeout})
	case corev1.Move_MOVE_FORWARD:
		return page.GoForward(playwright.PageGoForwardOptions{WaitUntil: until, Timeout: timeout})
	}
	address := s.vault.reveal(to.GetUrl())
	if !webAddress.MatchString(address) {
		return nil, status.Error(codes.InvalidArgument, "only http and https addresses can be opened")
	}
	return page.Goto(address, playwright.PageGotoOptions{WaitUntil: until, Timeout: timeout})
}

// warmUp has Playwright load its own script while the page settles, and not at the first action.
func (s *session) warmUp(page playwright.Page) {
	if s.full() {
		return // It would be a line in the trace.
	}
	go func() {
		_ = do(s.alive, func() error { // It is only a saving.
			err := page.WaitForLoadState(playwright.PageWaitForLoadStateOptions{Timeout: new(ms(settlePatience))})
			if err == nil {
				_, err = page.Locator("html").Count()
			}
			return err
		})
	}()
}
