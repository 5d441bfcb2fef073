package grammar

import (
	"fmt"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func describeRequest(instruction *corev1.Instruction) string {
	if check := instruction.GetResponse(); check != nil {
		return describeResponseCheck(check)
	}
	request := instruction.GetRequest()
	parts := []string{"request", request.GetMethod(), request.GetUrl()}
	for _, header := range request.GetHeaders() {
		parts = append(parts, fmt.Sprintf("header %s %q", header.GetName(), header.GetValue()))
	}
	if login := request.GetBasicAuth(); login != "" {
		parts = append(parts, fmt.Sprintf("basic auth %q", login))
	}
	switch body := request.GetBody().(type) {
	case *corev1.Request_Json:
		parts = append(parts, "json", body.Json)
	case *corev1.Request_Form:
		parts = append(parts, when(request.GetMultipart(), "multipart"), fmt.Sprintf("form %q", body.Form))
	case *corev1.Request_Text:
		parts = append(parts, fmt.Sprintf("text %q", body.Text))
	}
	if request.GetFollowRedirects() {
		parts = append(parts, "following redirects")
	}
	return phrases(append(parts, when(request.GetWithoutCookies(), "without cookies"))...)
}

func describeResponseCheck(check *corev1.ResponseCheck) string {
	word := func(value fmt.Stringer) string {
		return strings.ToLower(strings.Join(strings.Split(value.String(), "_")[2:], " "))
	}
	subject := "response " + word(check.GetPart())
	if check.GetName() != "" {
		subject += fmt.Sprintf(" %q", check.GetName())
	}
	if check.GetVariable() != "" {
		return fmt.Sprintf("remember %s as ${%s}", subject, check.GetVariable())
	}
	if check.GetNegated() {
		subject = "not " + subject
	}
	switch test := check.GetTest(); {
	case test == corev1.ResponseTest_RESPONSE_TEST_EXISTS, test == corev1.ResponseTest_RESPONSE_TEST_EMPTY:
		return fmt.Sprintf("check %s %s", subject, word(test))
	case check.GetTyped(), test == corev1.ResponseTest_RESPONSE_TEST_MATCHES_SCHEMA:
		return fmt.Sprintf("check %s %s %s", subject, word(test), check.GetValue())
	default:
		return fmt.Sprintf("check %s %s %q", subject, word(test), check.GetValue())
	}
}
