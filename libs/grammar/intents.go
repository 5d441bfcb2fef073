package grammar

import (
	"strings"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// intents are goals that every application meets in much the same way.
var intents = []rule{
	on("@login to_the_app|to_the_site|to_the_application? <credentials>", signIn),
	on("get_into|get_in_to <credentials>", signInWithPassword),
	on("@login to|into <appname> <credentials>", signIn),
	on("log_into|sign_into <appname>? <credentials>", signIn),
	on("@login with|using the|my|a? wrong|correct|incorrect? password|passphrase|passcode :? <one>", unlock),
	on("@type <datum> and the password <one>", func(c captures) instructions {
		return instructions{
			fillIn(onDuty(corev1.Duty_DUTY_USER_NAME, "the user name field"), c.values[0].text),
			fillIn(onDuty(corev1.Duty_DUTY_PASSWORD, "the password field"), c.values[1].text),
		}
	}),
	on("use <credentials>", signInWithPassword),
	on("@login", func(captures) instructions {
		return branch([]*corev1.Check{isShown(onDuty(corev1.Duty_DUTY_PASSWORD, "the password field"))},
			instructions{clickOn(onDuty(corev1.Duty_DUTY_SUBMIT, "the button that sends the sign-in form"))},
			instructions{clickOn(onDuty(corev1.Duty_DUTY_SIGN_IN, "a sign-in form, or a link to one"))}, false)
	}),
	on("@logout of_the_app|of_the_site|of_the_application?", signOut),
	on("@logout from|via|using|through|in <target>", signOut),

	on("search_for|do_a_search_for|run_a_search_for|look_up <bare> in|using|with|via|from <target>", searchIn),
	on("look_for <bare> in|using|with|via <target>", func(c captures) instructions {
		if kind := c.target(0).GetKind(); kind == corev1.Kind_KIND_FIELD || kind == corev1.Kind_KIND_BOX {
			return searchIn(c)
		}
		return nil
	}),
	// To "look for" a text is to check that it is there.
	on("look_for <quoted> <place>?", pageSays),
	on("search_for|do_a_search_for|run_a_search_for|look_up <phrase>", search),
	on("search_for|look_up <title>", search),
	on("search <target> for <phrase>", searchIn),
	on("use <target> to_search_for|to_look_for|to_find <phrase>", searchIn),
	on("search <one>", search),
	on("filter <target>? by|on <noun> :|=|to? <literal>", filterBy),
	on("filter <noun> by <literal>", func(c captures) instructions {
		if inflection.Singular(c.noun) != c.noun || c.values[0].quoted {
			return nil // "Filter orders by 'Oslo'" searches.
		}
		return filterBy(c)
	}),
	on("filter <target>? by|for|with|on <quoted>", search),
	on("say|answer yes|ok in_the_dialog|in_the_confirmation_dialog|in_the_popup|to_the_confirmation|to_the_prompt?", reply(corev1.Duty_DUTY_CONFIRM)),
	on("confirm in_the_dialog|in_the_popup|in_the_modal", reply(corev1.Duty_DUTY_CONFIRM)),
	on("say|answer no in_the_dialog|in_the_confirmation_dialog|in_the_popup|to_the_confirmation|to_the_prompt?", reply(corev1.Duty_DUTY_CANCEL)),

	on("add|put <target> to|in|into the|my? cart|basket|bag|shopping_cart|wishlist", addToCart),
	on("add|create a|an|another|a_new|one_more|a_second|a_third|the|new? <noun> called|named|titled|saying|: <tail>", addItem),
	on("add|create a|an|another|a_new|one_more|a_second|a_third|the|new? <noun> ,? <quoted>", addItem),
	on("add <quoted> to <target>", addToList),

	on("submit it|the_form?", submit),
	on("submit <target>", submit),
	on("save it|that|the_item|the_entry|the_form|the_changes|changes|your_changes|my_changes|the_page|the_settings?", deed),
	on("save it? as a? draft", func(captures) instructions {
		draft := &corev1.Target{Name: "save draft", Words: "a button to save a draft", Alternatives: []*corev1.Target{{Name: "save as draft", Words: "a button to save a draft"}}}
		return instructions{clickOn(draft)}
	}),
	on("apply the? filter|filters", func(c captures) instructions {
		found := deed(c)
		apply := found[0].GetInteract().GetTarget()
		for _, name := range []string{"apply filters", "filter"} {
			apply.Alternatives = append(apply.Alternatives, &corev1.Target{Name: name, Kind: apply.GetKind(), KindWord: "button", Words: apply.GetWords()})
		}
		return found
	}),
	on("run|execute it|the_query|the_statement|the_search|the_sql|the_script", func(c captures) instructions {
		button := func(name string) *corev1.Target {
			return &corev1.Target{Name: name, Kind: corev1.Kind_KIND_BUTTON, KindWord: "button", Words: "a button to " + c.said[0].phrase + " " + c.said[1].phrase}
		}
		run := button("run")
		run.Alternatives = []*corev1.Target{button("execute"), button("run " + strings.TrimPrefix(c.said[1].phrase, "the ")), button("run sql")}
		return instructions{clickOn(run)}
	}),
	on("close|dismiss|hide <target>", answer(corev1.Duty_DUTY_CLOSE)),
	on("skip <target>", func(c captures) instructions {
		if !speaks[c.target(0).GetKind()] {
			return deed(c)
		}
		return instructions{clickOn(inside(&corev1.Target{Name: "skip", Kind: corev1.Kind_KIND_BUTTON, KindWord: "button", Words: "the skip button"}, c.target(0)))}
	}),
	on("accept|allow|agree_to <target>", answer(corev1.Duty_DUTY_CONFIRM)),
	on("decline|refuse <target>", answer(corev1.Duty_DUTY_CANCEL)),
	on("@deed <target>", deed),
	on("start|begin a new <noun>", startNew),
	on("start|stop|pause|resume|lock|unlock|retry|export the <noun>", func(c captures) instructions {
		return buttonFor(c.said[0].phrase+" the "+c.noun, c.said[0].phrase+" "+c.noun)
	}),
	on("get_rid_of <target>", func(c captures) instructions {
		c.said = []said{{phrase: "delete"}}
		return deed(c)
	}),
}

func startNew(c captures) instructions {
	return buttonFor("start a new "+c.noun, "new "+c.noun, "start a new "+c.noun, "start "+c.noun)
}

// buttonFor presses the first that the page has of some buttons. With none, the step is a goal.
func buttonFor(purpose string, names ...string) instructions {
	var buttons []*corev1.Target
	for _, name := range names {
		buttons = append(buttons, &corev1.Target{Name: name, Quoted: true, Tentative: true, Kind: corev1.Kind_KIND_BUTTON, Words: "a button to " + purpose})
	}
	buttons[0].Alternatives = buttons[1:]
	return instructions{clickOn(buttons[0])}
}

func onDuty(duty corev1.Duty, words string) *corev1.Target {
	return &corev1.Target{Duty: duty, Words: words}
}

func clickOn(target *corev1.Target) *corev1.Instruction {
	return interact(&corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}}, target)
}

func fillIn(target *corev1.Target, text string) *corev1.Instruction {
	return interact(&corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: text}}, target)
}

func pressEnter() *corev1.Instruction {
	return interact(&corev1.Gesture{Kind: &corev1.Gesture_Press{Press: &corev1.Press{Key: "Enter"}}}, nil)
}

func isShown(target *corev1.Target) *corev1.Check {
	return &corev1.Check{Kind: &corev1.Check_Visible{Visible: target}}
}

func search(c captures) instructions {
	return instructions{fillIn(onDuty(corev1.Duty_DUTY_SEARCH, "a search field"), c.values[0].text), pressEnter()}
}

// searchIn is given the field, a part of the page, or the things to search.
func searchIn(c captures) instructions {
	found, where := search(c), c.target(0)
	field := found[0].GetInteract()
	switch where.GetKind() {
	case corev1.Kind_KIND_FIELD, corev1.Kind_KIND_BOX:
		field.Target = where
	case corev1.Kind_KIND_UNSPECIFIED, corev1.Kind_KIND_LIST, corev1.Kind_KIND_TABLE:
		field.Target.Name, field.Target.Within = where.GetName(), where.GetWithin()
	default:
		field.Target = inside(field.GetTarget(), where)
	}
	return found
}

// filterBy reads "filter by status Open".
func filterBy(c captures) instructions {
	c.targets = []*corev1.Target{{Name: c.noun, Words: "the " + c.noun + " filter"}}
	return choose(c)
}

func addToCart(c captures) instructions {
	cart := c.lastPhrase()
	return instructions{clickOn(beside("Add to "+strings.TrimPrefix(cart, "shopping "), c.target(0)))}
}

// beside is the button of that name that belongs to a row, card or dialog.
func beside(name string, owner *corev1.Target) *corev1.Target {
	return &corev1.Target{
		Name: name, Kind: corev1.Kind_KIND_ICON, KindWord: "button", Relation: corev1.Relation_RELATION_BESIDE, Anchor: owner,
		Words: "the " + name + " button for " + owner.GetWords(),
	}
}

// addItem checks that the item then shows, since Enter may not be how this application adds one.
func addItem(c captures) instructions {
	field := onDuty(corev1.Duty_DUTY_NEW_ITEM, "a field for a new "+c.noun)
	field.Name = c.noun
	c.subjects = []subject{{text: &value{text: c.values[0].text, quoted: true}}}
	added := shown(c)
	if added == nil {
		return nil
	}
	return append(instructions{fillIn(field, c.values[0].text), pressEnter()}, added...)
}

func addToList(c captures) instructions {
	if list := c.target(0); list.GetKind() == corev1.Kind_KIND_LIST && list.GetWithin() == nil {
		c.noun, c.place = list.GetName(), list
		return addItem(c)
	}
	return nil
}

func submit(c captures) instructions {
	send := onDuty(corev1.Duty_DUTY_SUBMIT, "the button that sends the form")
	switch form := c.target(0); {
	case form.GetKind() == corev1.Kind_KIND_FORM || form.GetKind() == corev1.Kind_KIND_DIALOG:
		send.Within, send.Words = form, "the button that sends "+form.GetWords()
	// "Submit the comment" sends the form that was last typed in.
	case form != nil && (form.GetKindWord() != "" || form.GetQuoted() || form.GetWithin() != nil || form.GetAnchor() != nil):
		return nil
	}
	return instructions{clickOn(send)}
}

// answer presses the button that closes, accepts or declines a dialog, banner or card.
func answer(duty corev1.Duty) func(captures) instructions {
	return func(c captures) instructions {
		owner := c.target(0)
		switch kind := owner.GetKind(); {
		case leaves[kind]:
			return nil
		case kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN:
			return instructions{interact(&corev1.Gesture{Kind: &corev1.Gesture_Press{Press: &corev1.Press{Key: "Escape"}}}, nil)}
		// "Close the issue" is what a button says.
		case owner.GetKindWord() == "" && owner.GetName() == strings.ToLower(owner.GetName()) && owner.GetWithin() == nil && !c.pronoun:
			return deed(c)
		}
		return instructions{clickOn(&corev1.Target{Duty: duty, Within: owner, Words: "the button to " + c.said[0].phrase + " " + owner.GetWords()})}
	}
}

// reply answers a dialog or, where the question is a page of its own, that.
func reply(duty corev1.Duty) func(captures) instructions {
	return func(captures) instructions {
		dialog := &corev1.Target{Kind: corev1.Kind_KIND_DIALOG, KindWord: "dialog", Words: "the dialog"}
		return instructions{clickOn(&corev1.Target{Duty: duty, Within: dialog, Words: "the button that answers the dialog"})}
	}
}

// deed presses the button that a verb names: that of a row ("Delete 'Oslo'"), or the one there is ("Save the page").
func deed(c captures) instructions {
	verb, owner := c.said[0].phrase, c.target(0)
	switch {
	case leaves[owner.GetKind()]:
		return nil
	case owner == nil || owner.GetKind() == corev1.Kind_KIND_FORM && owner.GetName() == "":
		return instructions{clickOn(&corev1.Target{Name: verb, Kind: corev1.Kind_KIND_BUTTON, KindWord: "button", Words: "the " + verb + " button"})}
	case !c.pronoun && owner.GetKindWord() == "" && owner.GetOrdinal() == 0 && owner.GetAnchor() == nil && owner.GetName() == strings.ToLower(owner.GetName()) &&
		!owner.GetQuoted() && !strings.ContainsAny(owner.GetName(), "0123456789{"):
		button := proto.CloneOf(owner)
		button.Name, button.Kind, button.KindWord, button.Words = verb+" "+owner.GetName(), corev1.Kind_KIND_BUTTON, "button", "a button to "+verb+" "+owner.GetWords()
		// "Delete the task" may be any task's button, so the verb alone will do only for what was being edited.
		if verb == "save" || verb == "apply" || verb == "publish" || verb == "send" || verb == "accept" || verb == "cancel" || verb == "discard" {
			button.Alternatives = []*corev1.Target{{Name: verb, Kind: button.GetKind(), KindWord: "button", Within: owner.GetWithin(), Words: button.GetWords()}}
		}
		return instructions{clickOn(button)}
	}
	return instructions{clickOn(beside(verb, owner))}
}
