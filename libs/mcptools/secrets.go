package mcptools

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
)

// The API keeps secrets out of results, but gives a definition back as it was written. So passwords that one spells out are hidden here.

var hidden = secret.Reference("password")

func isSpelledOut(name, value string) bool {
	return value != "" && secret.IsSensitive(name) && flow.Variables(value) == nil
}

// hideSecrets changes m, and returns what it has hidden.
func hideSecrets(m proto.Message) (found []string) {
	hide := func(name string, value *string) {
		if isSpelledOut(name, *value) {
			found, *value = append(found, *value), hidden
		}
	}
	mask := func(texts ...*string) {
		for _, text := range texts {
			if *text != "" {
				passwords := scenario.Passwords([]string{*text})
				found, *text = append(found, passwords...), scenario.Mask(passwords).Replace(*text)
			}
		}
	}
	for _, part := range flow.Parts[proto.Message](m) {
		switch part := part.(type) {
		case *gatewayv1.Step:
			mask(&part.Text, &part.If, &part.Until)
		case *gatewayv1.TestCase:
			mask(&part.Name, &part.Description, &part.SuccessCriteria)
		case *mcpv1.CheckedStep:
			mask(&part.Text)
		case *corev1.StepResult:
			mask(&part.Text)
		case *gatewayv1.StepGroup:
			mask(&part.Description)
		case *corev1.Omission:
			mask(&part.Text)
		case *mcpv1.QaFinding:
			for i := range part.GetReproSteps() {
				mask(&part.ReproSteps[i])
			}
		case *gatewayv1.Environment:
			for name, value := range part.GetHeaders() {
				hide(strings.Replace(strings.ToLower(name), "bypass", "token", 1), &value)
				part.Headers[name] = value
			}
		case *corev1.FlowVariable:
			hide(part.GetName(), &part.Value)
		case *gatewayv1.Parameter:
			hide(part.GetName(), &part.Value)
		case *gatewayv1.DataRow:
			for name, value := range part.GetValues() {
				hide(name, &value)
				part.Values[name] = value
			}
		}
	}
	return found
}

var inAddress = regexp.MustCompile(`(://[^\s/:@]*:)[^\s/@$⟦][^\s/@]*@`)

// everywhere also hides those wherever else an answer repeats them, unless they could be any word, and hides any in an address.
func everywhere(tree object, found []string) object {
	mask := scenario.Mask(slices.DeleteFunc(found, func(each string) bool { return !secret.Distinctive(each) }))
	var visit func(any) any
	visit = func(value any) any {
		switch value := value.(type) {
		case string:
			return inAddress.ReplaceAllString(mask.Replace(value), "${1}"+hidden+"@")
		case []any:
			for i, each := range value {
				value[i] = visit(each)
			}
		case object:
			for key, each := range value {
				if key != "base64Data" && !strings.HasSuffix(key, "_id") {
					value[key] = visit(each)
				}
			}
		}
		return value
	}
	visit(tree)
	return tree
}

// withoutSecrets returns the text of a flow file or a table.
func withoutSecrets(f *gatewayv1.File) (string, error) {
	var found []string
	var err error
	switch f.GetKind() {
	case gatewayv1.FileKind_FILE_KIND_UPLOAD:
		return "", refuse(codes.FailedPrecondition, "%s is a file that steps upload, which may hold anything", "ask the user to download it in the portal", f.GetPath())
	case gatewayv1.FileKind_FILE_KIND_DATA:
		var rows []*gatewayv1.DataRow
		rows, err = flowfile.ExtractRows(f.GetPath(), f.GetContent())
		found = hideSecrets(&gatewayv1.DataProfile{Rows: rows})
	case gatewayv1.FileKind_FILE_KIND_FLOWS:
		var held flowfile.Contents
		held, err = flowfile.Extract(f.GetPath(), f.GetContent())
		found = append(hideSecrets(&gatewayv1.ListTestCasesResponse{TestCases: held.Cases}), hideSecrets(&gatewayv1.ListStepGroupsResponse{StepGroups: held.Groups})...)
	}
	text, unread := document.TextOf(f.GetPath(), bytes.NewReader(f.GetContent()), document.MaxSize)
	if f.GetKind() == gatewayv1.FileKind_FILE_KIND_GLOSSARY {
		found = scenario.Passwords(strings.Split(string(text), "\n"))
	}
	// A file may have a password with its quotes doubled or escaped.
	for _, each := range found {
		found = append(found, strings.ReplaceAll(each, `"`, `""`), strings.ReplaceAll(each, `'`, `''`), strings.Trim(textOf(each), `"`))
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	return scenario.Mask(slices.DeleteFunc(found, func(each string) bool { return each == "" })).Replace(string(text)), cmp.Or(err, unread)
}
