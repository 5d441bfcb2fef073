package grammar

import (
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	answersWith = "return|returns|returned|respond_with|responds_with|responded_with|answer|answers|answered|get|gets|got|has|have|came_back_with|comes_back_with"
	statusNouns = "status|status_code|http|http_status|a_status_of|the_status|a|an"
	requestsAny = "requests|request|network_requests|network_request|http_requests|api_requests|api_calls|network_calls"
	// errorNouns cannot be errors that the page shows.
	errorNouns = "console_errors|console_error|browser_console_errors|javascript_errors|javascript_error|js_errors|js_error|script_errors|" +
		"javascript_console_errors|" + exceptionNouns
	exceptionNouns = "uncaught_exceptions|uncaught_exception|unhandled_exceptions|unhandled_exception|uncaught_errors|javascript_exceptions"
	theConsole     = "the_console|console|the_browser_console|the_browser's_console|the_javascript_console|the_developer_console"
	loggedVerbs    = "logged|thrown|reported|shown|present|raised"
)

var (
	httpVerbs    = setOf("get|post|put|patch|delete|head")
	requestNouns = setOf(spaced(requestsAny) + "|call|calls|api call|api request|http request|xhr")
	// requestEnds says whether each word is for success.
	requestEnds = meanings(map[bool]string{true: "succeed|succeeds|succeeded|successful|ok", false: "fail|fails|failed|unsuccessful"})
)

var trafficStatements = []rule{
	on("<traffic> <be> sent|made|fired|issued|triggered", traffic),
	on("<traffic> <be> sent|made|fired|issued|triggered to|for <url>", traffic),
	on("the_page|the_browser|the_app|it <aux>? send|sends|sent|make|makes|made <traffic>", traffic),
	on("<traffic> <be> "+phrasing(requestEnds), traffic),
	on("<traffic> <aux>? did_not? "+phrasing(requestEnds), traffic),
	on("<traffic> <aux>? did_not? "+answersWith+" "+statusNouns+"? <number> status|response|status_code?", traffic),
	on("<traffic> <aux>? "+phrasing(requestEnds)+" with "+statusNouns+"? <number>", traffic),
	on("there? <be>? no failed|failing|broken "+requestsAny, noFailures),
	on("there? <be>? no network_errors|network_failures", noFailures),
	on("the_page <aux>? has|have|makes|made no failed|failing|broken "+requestsAny, noFailures),
	on("all|every the? "+requestsAny+" <aux>? succeed|succeeds|succeeded", noFailures),
	on("all|every the? "+requestsAny+" <be> successful", noFailures),
}

// readTraffic reads "a POST to /api/x", "the request for /a" and "no requests".
func readTraffic(s span) (found *corev1.TrafficCheck, none bool) {
	found = &corev1.TrafficCheck{}
	if s, none = s.cutPrefix(setOf("no")); !none {
		s, _ = s.cutPrefix(determiners)
	}
	if len(s) > 0 && httpVerbs[s[0].word] {
		found.Method, s = strings.ToUpper(s[0].word), s[1:]
	}
	s, named := s.cutPrefix(requestNouns)
	s, leads := s.cutPrefix(setOf("to|for|on|of"))
	if len(s) > 0 && valueSlots["url"](s[:1]) {
		found.Url, s = s[0].text, s[1:]
		if rest, ok := s.cutPrefix(requestNouns); ok && !named {
			s, named = rest, true
		}
	}
	if len(s) > 0 || found.GetUrl() == "" && (leads || !named) || !named && found.GetMethod() == "" {
		return nil, false
	}
	return found, none
}

func traffic(c captures) instructions {
	want, none := readTraffic(tokensOf(c.values[0]))
	if len(c.values) > 1 {
		if want.GetUrl() != "" {
			return nil
		}
		want.Url = c.values[1].text
	}
	// "The request was sent" and "the delete request failed" may be the application's own words.
	if want.GetUrl() == "" && !none && (want.GetMethod() == "" || !strings.Contains(c.values[0].text, want.GetMethod())) {
		return nil
	}
	if _, not := saidOf(c, setOf("did not")); not {
		if c.negated {
			return nil
		}
		c.negated = true
	}
	var made instructions
	succeeded, ends := saidOf(c, requestEnds)
	switch code := uint32(c.number); {
	case c.number != 0:
		if float64(code) != c.number || code < 100 || code > 599 || c.negated && (none || ends) || ends && succeeded != (code < 400) {
			return nil
		}
		// A request that "did not return 500" was still made.
		if c.negated {
			made = browserCheck(captures{}, false, &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_Traffic{Traffic: proto.CloneOf(want)}})
		}
		want.Answer = &corev1.TrafficCheck_Status{Status: code}
	case ends && !none:
		// A request that "did not fail" was still made.
		want.Answer, c.negated = &corev1.TrafficCheck_Succeeded{Succeeded: succeeded != c.negated}, false
	case ends:
		want.Answer = &corev1.TrafficCheck_Succeeded{Succeeded: succeeded}
	default:
		if _, asksStatus := saidOf(c, setOf(spaced(answersWith))); asksStatus {
			return nil
		}
	}
	return append(made, browserCheck(c, none, &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_Traffic{Traffic: want}})...)
}

func noFailures(c captures) instructions {
	return browserCheck(c, true, &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_Traffic{Traffic: &corev1.TrafficCheck{Answer: &corev1.TrafficCheck_Succeeded{}}}})
}

var consoleStatements = []rule{
	on("there? <be>? no|zero "+errorNouns+" "+loggedVerbs+"? on_the_page|in_the_console?", consoleErrors),
	on("no|a|an "+errorNouns+" <be> "+loggedVerbs, consoleErrors),
	on("no|a|an "+errorNouns+" <aux>? occur|occurs|occurred|appear|appears|appeared", consoleErrors),
	on("the_page <aux>? has|have|logs|throws|shows no "+errorNouns, consoleErrors),
	on("there? <be>? no|zero errors|error "+loggedVerbs+"? in|to|on "+theConsole, consoleErrors),
	on("no|an errors|error <be> "+loggedVerbs+"? in|to|on "+theConsole, consoleErrors),
	on("no|an errors|error <aux>? appear|appears|appeared in|on "+theConsole, consoleErrors),
	on(theConsole+" <aux>? has|have|show|shows|contain|contains|log|logs no|any|an? errors|error", consoleErrors),
	on(theConsole+" <be> free_of errors", consoleErrors),
	on(theConsole+" <aux>? has|have|show|shows|contain|contains|log|logs the|an error containing|saying|with? <quoted>", consoleErrors),
}

func consoleErrors(c captures) instructions {
	_, exceptions := saidOf(c, setOf(spaced(exceptionNouns)))
	want := &corev1.ConsoleCheck{ExceptionsOnly: exceptions}
	if len(c.values) > 0 {
		want.Contains = c.values[0].text
	}
	return browserCheck(c, saidNo(c), &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_Console{Console: want}})
}
