package navigation

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

var failures = map[browserhostv1.LoadFailure]struct{ cause, advice string }{
	browserhostv1.LoadFailure_LOAD_FAILURE_DNS:           {"DNS does not know the host", "check the spelling of the base URL, and any VPN that the host needs"},
	browserhostv1.LoadFailure_LOAD_FAILURE_REFUSED:       {"the connection was refused", "start the application, and check the port in the base URL"},
	browserhostv1.LoadFailure_LOAD_FAILURE_TLS:           {"the TLS handshake or certificate was not accepted", "check the certificate's name, dates and issuer, and whether the server speaks https"},
	browserhostv1.LoadFailure_LOAD_FAILURE_TIMEOUT:       {"the server did not answer in time", "raise --timeout if the application is only slow"},
	browserhostv1.LoadFailure_LOAD_FAILURE_REDIRECT_LOOP: {"it redirects in a loop", ""},
}

// Pages that applications redirect to when they break, whatever status they give them.
var (
	errorPath  = regexp.MustCompile(`(?i)(^/5\d[\dx]|/errors?(/5\d\d)?|/(internal[-_]?)?server[-_]?error|/maintenance|/unavailable|/oops)(\.\w+)?/?$`)
	errorTitle = regexp.MustCompile(`(?i)^(5\d\d\W*)?(error$|(internal )?server error|application error|service (temporarily )?unavailable|bad gateway|something went wrong|(down for|under) maintenance)`)
)

// judge decides whether the flow can go on from the page that loaded. asked is
// the URL that was requested; empty for a reload or a move in history.
func judge(asked string, loaded *browserhostv1.LoadResponse) *corev1.Outcome {
	page := cmp.Or(asked, loaded.GetUrl())
	switch failure := loaded.GetFailure(); failure {
	case browserhostv1.LoadFailure_LOAD_FAILURE_UNSPECIFIED:
	case browserhostv1.LoadFailure_LOAD_FAILURE_NO_HISTORY:
		return outcome.Fail("The browser's history has no page in that direction.")
	case browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE:
		if refusal := loaded.GetRefusal(); refusal != nil {
			return refusal
		}
		return outcome.Error("The browser would not open %s as a page (%s).", page, loaded.GetFailureDetail())
	default:
		known := failures[failure]
		verdict := outcome.Fail("Could not open %s: %s (%s).", page, cmp.Or(known.cause, "the connection failed"), loaded.GetFailureDetail())
		return outcome.Advise(outcome.Because(verdict, corev1.Reason_REASON_UNREACHABLE, loaded.GetFailureDetail()), known.advice)
	}

	code := int(loaded.GetHttpStatus())
	status := strings.TrimSpace(fmt.Sprintf("%d %s", code, http.StatusText(code)))
	moved := redirected(asked, loaded.GetUrl())
	switch {
	case moved && (code >= http.StatusInternalServerError || isErrorPage(loaded)):
		verdict := outcome.Fail("%s redirected to an error page: %s (%s, titled %s).", asked, loaded.GetUrl(), status, outcome.Quote(loaded.GetTitle()))
		return outcome.Because(verdict, corev1.Reason_REASON_ERROR_ANSWER, "")
	case code >= http.StatusInternalServerError:
		return outcome.Because(outcome.Fail("%s answered %s.", page, status), corev1.Reason_REASON_ERROR_ANSWER, "")
	}
	verdict := outcome.Pass("%s", loaded.GetUrl())
	if code >= http.StatusBadRequest {
		verdict.Warnings = []string{fmt.Sprintf("%s answered %s.", loaded.GetUrl(), status)}
	}
	return verdict
}

func redirected(asked, final string) bool {
	from, err1 := url.Parse(asked)
	to, err2 := url.Parse(final)
	return asked != "" && err1 == nil && err2 == nil && strings.TrimSuffix(from.Path, "/") != strings.TrimSuffix(to.Path, "/")
}

func isErrorPage(loaded *browserhostv1.LoadResponse) bool {
	page, err := url.Parse(loaded.GetUrl())
	return err == nil && errorPath.MatchString(page.Path) || errorTitle.MatchString(loaded.GetTitle())
}
