package match

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Elements that are known by what they are for.

// answers gives the labels of the buttons for a duty, best first. A label must start with one.
var answers = map[corev1.Duty][]string{
	corev1.Duty_DUTY_CONFIRM:  {"accept all|allow all", "yes|ok|okay|confirm|accept|agree|i agree|allow|got it|continue|proceed|i understand"},
	corev1.Duty_DUTY_CANCEL:   {"cancel|no|reject|decline|deny|not now|keep|never mind", "close|dismiss|×|x|✕"},
	corev1.Duty_DUTY_CLOSE:    {"close|dismiss|×|x|✕|✖|hide", "cancel|no thanks|not now|maybe later|skip", "got it", "reject|decline|no"},
	corev1.Duty_DUTY_SIGN_IN:  {"log in|login|sign in|signin|log on"},
	corev1.Duty_DUTY_SIGN_OUT: {"log out|logout|sign out|signout|log off"},
	corev1.Duty_DUTY_SUBMIT:   {"submit|save|send|log in|login|sign in|create|continue|next|ok|search|apply|add|register|sign up|update"},
}

func (s search) onDuty() Result {
	var all []candidate
	switch duty := s.target.GetDuty(); duty {
	case corev1.Duty_DUTY_USER_NAME:
		all = s.regions(s.userFields())
	case corev1.Duty_DUTY_PASSWORD:
		for _, scope := range s.scopes {
			if s.target.GetOrdinal() == 0 {
				all = append(all, s.regions(s.signInPasswords(scope))...)
			} else {
				all = append(all, s.regions(s.passwordFields(scope))...)
			}
		}
	case corev1.Duty_DUTY_SEARCH:
		all = s.searchFields()
	case corev1.Duty_DUTY_NEW_ITEM:
		all = s.newItemFields()
	case corev1.Duty_DUTY_SUBMIT:
		all = s.submitButtons()
	default:
		all = s.answering(duty, s.buttons())
	}
	result := s.choose(all, s.target.GetOrdinal())
	duty := s.target.GetDuty()
	// Any way in or out will do.
	if len(result.Matches) > 1 && (duty == corev1.Duty_DUTY_SIGN_IN || duty == corev1.Duty_DUTY_SIGN_OUT ||
		duty == corev1.Duty_DUTY_CLOSE && len(s.scopes) == 1 && s.inModal(result.Matches[0].from)) {
		result.Matches = result.Matches[:1]
	}
	result.Unsure = len(result.Matches) == 0 && duty != corev1.Duty_DUTY_PASSWORD && duty != corev1.Duty_DUTY_USER_NAME
	return result
}

func (p *Page) regions(all []int) []candidate {
	found := make([]candidate, len(all))
	for at, i := range all {
		found[at] = candidate{p.region(i), exact}
	}
	return found
}

func (p *Page) passwordFields(scope Region) []int {
	return p.outermost(scope, func(i int) bool { return p.nodes[i].GetAttributes()["type"] == "password" && p.shown(i) })
}

// signInPasswords leaves out the password of a form for signing up that stands beside the one for signing in.
func (p *Page) signInPasswords(scope Region) []int {
	all := p.passwordFields(scope)
	own := slices.DeleteFunc(slices.Clone(all), func(password int) bool {
		form := p.ancestor(password, isForm)
		return form < 0 || len(p.outermost(p.region(form), func(i int) bool { return hasRole(p.nodes[i], "button") && p.rank(i, corev1.Duty_DUTY_SIGN_IN) >= 0 })) == 0
	})
	if len(own) > 0 {
		return own
	}
	return all
}

func isTextField(node *corev1.Node) bool {
	return node.GetEditable() && !node.GetReadOnly() && node.GetAttributes()["type"] != "password"
}

var userWords = strings.Fields("username user email login account identifier")

// userFields returns the field before a lone password field or, on a sign-in page that has none, its one field for a user.
func (p *Page) userFields() []int {
	texts := p.outermost(p.Whole(), func(i int) bool { return isTextField(p.nodes[i]) && p.shown(i) && !hasRole(p.nodes[i], "searchbox") })
	forUser := slices.DeleteFunc(slices.Clone(texts), func(i int) bool {
		return p.nodes[i].GetAttributes()["type"] != "email" && !slices.ContainsFunc(userWords, func(word string) bool { return p.own(i)[stem(word)] })
	})
	passwords := p.signInPasswords(p.Whole())
	if len(passwords) == 0 {
		// A lone Email field may be a newsletter's.
		if len(forUser) == 1 && (p.topic()["login"] || p.topic()["signin"] || len(texts) == 1 && (p.own(texts[0])[stem("username")] || p.nodes[texts[0]].GetAttributes()["autocomplete"] == "username")) {
			return forUser
		}
		return nil
	}
	var found []int
	for _, password := range passwords {
		form := p.ancestor(password, isForm)
		if form >= 0 && len(p.passwordFields(p.region(form))) > 1 {
			continue // It is for signing up.
		}
		for _, fields := range [][]int{forUser, texts} {
			if at, _ := slices.BinarySearch(fields, password); at > 0 && p.ancestor(fields[at-1], isForm) == form {
				found = append(found, fields[at-1])
				break
			}
		}
	}
	return found
}

func (s search) fields(score func(i int) float64) []candidate {
	var found []candidate
	s.as(&corev1.Target{Kind: corev1.Kind_KIND_FIELD}).each(func(i int, _ float64) {
		if isTextField(s.nodes[i]) && score(i) > 0 {
			found = append(found, candidate{s.region(i), score(i)})
		}
	})
	return found
}

// searchFields prefers one that names what is searched, and then one in the page's content.
func (s search) searchFields() []candidate {
	what := s.name().telling()
	return s.fields(func(i int) float64 {
		own := s.own(i)
		score := max(when(hasRole(s.nodes[i], "searchbox") || own["search"] || s.ancestor(i, func(n *corev1.Node) bool { return hasRole(n, "search") }) >= 0, decorated),
			when(own["filter"] || own["find"] || own["q"] || own[stem("query")], partial))
		if score == 0 {
			return 0
		}
		named := slices.ContainsFunc(what, func(word string) bool { return own.bears(word) > 0 })
		return score + when(named, 5*margin) + when(s.popup(i) >= 0 || s.nodes[i].GetFocused(), 2*margin) + when(!s.inFurniture(i), 1.5*margin)
	})
}

// newItemFields takes a field that speaks of adding such a thing, or else the page's only one.
func (s search) newItemFields() []candidate {
	n := s.name()
	all := s.fields(func(i int) float64 {
		return when(!hasRole(s.nodes[i], "searchbox") && !s.own(i)["search"] && !s.own(i)["filter"], implied)
	})
	for at, c := range all {
		own := s.own(c.from)
		adds, named := own["new"] || own["add"], n.joined != "" && own.bears(n.joined) > 0
		all[at].score = max(when(adds && named, decorated), when(adds || named, partial), when(len(all) == 1, implied))
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.score == 0 })
}

func (s search) buttons() []int {
	var all []int
	s.purpose = ToClick
	s.as(&corev1.Target{Kind: corev1.Kind_KIND_BUTTON, Within: s.target.GetWithin()}).each(func(i int, _ float64) {
		if s.nodes[i].Checked == nil && !isField(s.nodes[i]) {
			all = append(all, i)
		}
	})
	return all
}

// rank is how well a button's label does a duty: 0 for best; -1 if it does not.
func (p *Page) rank(i int, duty corev1.Duty) int {
	label := words(cmp.Or(p.nodes[i].GetName(), p.Text(p.region(i)), p.nodes[i].GetAttributes()["title"]))
	return slices.IndexFunc(answers[duty], func(list string) bool {
		return slices.ContainsFunc(strings.Split(list, "|"), func(start string) bool {
			want := words(start)
			// "Close account" closes no dialog, and "Sign in with Google" is another way in.
			whole := len(label) == len(want) || duty == corev1.Duty_DUTY_SUBMIT || duty == corev1.Duty_DUTY_CONFIRM || duty == corev1.Duty_DUTY_SIGN_OUT ||
				duty != corev1.Duty_DUTY_SIGN_IN && (!p.showsWords(i) || start == "no" || start == "reject" || start == "decline" || start == "keep")
			return indexOf(label, want) == 0 && whole
		})
	})
}

var (
	closeWords   = wordSet("close dismiss")
	primaryWords = wordSet("primary danger ok approve positive confirm destructive red")
)

func (s search) answering(duty corev1.Duty, buttons []int) []candidate {
	var found []candidate
	for _, i := range buttons {
		if rank := s.rank(i, duty); rank >= 0 {
			// "Close" is not "Close others".
			found = append(found, candidate{s.region(i), exact - 2*margin*float64(rank) - when(len(words(s.nodes[i].GetName())) > 2, 1.5*margin)})
		} else if closes := duty == corev1.Duty_DUTY_CLOSE || duty == corev1.Duty_DUTY_CANCEL; closes && !s.hasWords(i) && (s.own(i)["close"] || s.own(i).bears("close") > 0) {
			found = append(found, candidate{s.region(i), decorated})
		}
	}
	if len(found) > 0 || s.target.GetWithin() == nil || s.scopes[0].from == 0 || duty == corev1.Duty_DUTY_CANCEL {
		return found
	}
	// A dialog's other button ("Delete") says yes, and a notice's only one closes it.
	others := slices.DeleteFunc(buttons, func(i int) bool {
		return s.rank(i, corev1.Duty_DUTY_CANCEL) >= 0 || s.rank(i, corev1.Duty_DUTY_CLOSE) >= 0 || !s.showsWords(i) || calledWith(s.nodes[i], closeWords)
	})
	if proper := slices.DeleteFunc(slices.Clone(others), func(i int) bool { return !hasRole(s.nodes[i], "button") }); len(proper) > 0 {
		others = proper
	}
	for _, i := range others {
		if duty == corev1.Duty_DUTY_CONFIRM {
			found = append(found, candidate{s.region(i), hinted + when(calledWith(s.nodes[i], primaryWords), 2*margin)})
		} else if duty == corev1.Duty_DUTY_CLOSE && len(others) == 1 && s.rank(i, corev1.Duty_DUTY_CONFIRM) >= 0 {
			found = append(found, candidate{s.region(i), hinted})
		}
	}
	return found
}

// submitButtons finds a form's default button, which is the one that Enter would press.
func (s search) submitButtons() []candidate {
	focus := -1
	if field := s.findFocused(nil, ToInspect).Matches; len(field) == 1 && s.target.GetWithin() == nil {
		focus = field[0].from
	}
	var found []candidate
	forms := map[int]bool{}
	buttons := slices.DeleteFunc(s.buttons(), func(i int) bool { return s.rank(i, corev1.Duty_DUTY_CANCEL) >= 0 })
	for _, i := range buttons {
		form := s.ancestor(i, isForm)
		if s.nodes[i].GetAttributes()["type"] != "submit" || !s.showsWords(i) && len(s.outermost(s.region(max(form, 0)), func(j int) bool { return s.nodes[j].GetAttributes()["type"] == "submit" })) > 1 {
			continue
		}
		// One that says what submit buttons say wins over a "Show password" before it.
		says := s.rank(i, corev1.Duty_DUTY_SUBMIT) >= 0
		score := partial + when(says, 3*margin) + when(!forms[form], 1.5*margin) + when(!s.inFurniture(i), 1.5*margin)
		if forms[form] = true; focus < 0 || s.ancestor(focus, isForm) == form {
			found = append(found, candidate{s.region(i), score})
		}
	}
	if len(found) > 0 {
		return found
	}
	found = s.answering(corev1.Duty_DUTY_SUBMIT, slices.DeleteFunc(buttons, func(i int) bool { return hasRole(s.nodes[i], "link") && focus >= 0 && i < focus }))
	// With no form, it is the one nearest to what was typed in.
	for around := focus; around >= 0; around = s.parent[around] {
		if near := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return !s.region(around).holds(c.from) }); len(near) > 0 {
			return near
		}
	}
	return found
}

var question = regexp.MustCompile(`\bare you sure\b|\bdo you (?:really )?want to\b|\bplease confirm\b`)

func (p *Page) asksToConfirm() bool {
	return slices.ContainsFunc(p.Lines(p.Main()), func(line string) bool { return question.MatchString(Fold(line)) })
}
