package grammar

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

type instructions = []*corev1.Instruction

// captioned is a screenshot whose caption may hold any words, so it is tried
// before a step is split into clauses.
var captioned = []rule{on("screenshot|take_a_screenshot : <remark>", screenshot)}

// givens set the scene. Without "Given", the same words are a check.
var givens = []rule{
	on("given that? @actor <be> on|at|viewing the? page|url? <url> page?", navigate),
	on("given that? <journey> <url>", navigate),
	on("given that? the <appname>? @home is_open|is_loaded?", move(corev1.Move_MOVE_HOME)),
	on("given that? <target> at <url> <be> open|opened|loaded", navigate),
	on("given that? <target> <be> open|opened|loaded|running at|on <url>", navigate),
	on("given that? @actor <be> on|at|in|viewing <target> at <url>", navigate),
	on("given that? the? page? <url> page? <be> open|opened|loaded", navigate),
	on("given|and|when? that? @actor <be> logged_in|signed_in|logged_on <credentials>", signInWithPassword),
	on("given that? @actor <be> on|at|viewing the? @home", move(corev1.Move_MOVE_HOME)),
	on("given that? @actor <be> on|at|viewing <pagename> at <url>", navigate),
	on("given that? @actor <be> on|at|viewing <pagename>", reach),
	on("given that? @actor <be> logged_in|signed_in|logged_on <credentials>", signIn),
}

// actions are tried in order, so a narrow pattern stands above a wide one.
var actions = slices.Concat(browserActions, rememberings, pageActions, intents, openings)

var pageActions = []rule{
	on("@visit the? url|page|address|path|link? <url> page|directly?", navigate),
	on("@open the? url|page|address|path? <url> page|directly?", navigate),
	on("@visit <target> at|:|, <url>", navigate),
	on("@open the <noun> page <url>", navigate),
	on("@open <target> at|:|, <url>", navigate),
	on("@return the? <url> page?", navigate),
	on("@return the? @home", move(corev1.Move_MOVE_HOME)),
	on("@visit <address>", navigate),
	on("<journey> <url>", navigate),
	on("@visit the? @home", move(corev1.Move_MOVE_HOME)),
	on("@open the? @home", move(corev1.Move_MOVE_HOME)),
	on("go_home", move(corev1.Move_MOVE_HOME)),
	on("reload|refresh|hard_refresh @page?", move(corev1.Move_MOVE_RELOAD)),
	on("go_back|navigate_back to_the_previous_page|one_page|a_page? in_the_browser|with_the_browser_back_button|using_the_browser_back_button?", move(corev1.Move_MOVE_BACK)),
	on("return_to_the_previous_page|go_to_the_previous_page|browser_back", move(corev1.Move_MOVE_BACK)),
	on("click|press|hit|use the? browser|browser's back button?", move(corev1.Move_MOVE_BACK)),
	on("go_forward|navigate_forward to_the_next_page|one_page|in_the_browser?", move(corev1.Move_MOVE_FORWARD)),

	on("wait for|until @page to_load|loads|has_loaded|is_loaded|to_finish_loading|to_settle|load|to_reload|to_refresh", move(corev1.Move_MOVE_STAY)),
	on("wait for|until the application|app to_start|to_launch|starts|has_started", move(corev1.Move_MOVE_STAY)),
	on("wait a_moment|a_bit|briefly", move(corev1.Move_MOVE_STAY)),
	on("wait|pause|sleep for? <duration>", pause),
	on("take|capture|grab|save? a|the? full-page|full_page? screenshot", screenshot),
	on("take|capture|grab|save? a|the? full-page|full_page? screenshot of|named|called? <target>", screenshot),
	on("take|capture|grab|save? a|the? full-page|full_page? screenshot of? @page", screenshot),

	on("press|hit|push|tap <key> <times>?", press),
	on("press|hit|push|tap <key> <times>? in|on <target>", press),
	on("submit|confirm|send|save|close|dismiss|cancel it? with|using|by_pressing|by_hitting <key>", press),
	on("submit|confirm|send|save|close|dismiss|cancel <target> with|using|by_pressing|by_hitting <key>", pressAlone),

	on("double-click|double_click|doubleclick|dbl-click|dblclick|dbl_click|double-tap|double_tap on? <target>", click(&corev1.Click{Double: true})),
	on("right-click|right_click on? <target>", click(&corev1.Click{Right: true})),
	on("@click <path>", clickEach),
	on("@click <target>", click(&corev1.Click{})),
	on("@click <target> <times>", clickRepeatedly),
	on("@click <target> ,? rather_than|instead_of <literal>", click(&corev1.Click{})),
	on("@hover <target>", gesture(&corev1.Gesture{Kind: &corev1.Gesture_Hover{Hover: &corev1.Hover{}}})),
	on("drag|drag_and_drop|move <target> to|onto|into|over|on_to|over_to|and_drop_it_on|and_drop_it_onto|and_drop_it_in|and_drop_it_into <target>", drag),

	on("turn|switch|toggle|flip|set <target> back? on|to_on", setChecked(true)),
	on("turn|switch|toggle|flip|set <target> back? off|to_off", setChecked(false)),
	on("toggle|flip <target>", toggle),

	on("@type the_text|the_value|the_word|the_number? <value> @into both? <target> and <target>", fillBoth),
	on("@type the_text|the_value|the_word|the_number? <value> @into <target> ,? and again|the_same|then_again|it_again @into <target>", fill),
	on("@type the_text|the_value|the_word|the_number? <value> @into both|both_of|the_two <things>", fillPair),
	on("@type the_text|the_value|the_word|the_number? <value> @into <target>", fill),
	on("@type the|a|an <noun> <quoted> @into <target>", fill),
	on("@type <value> where_it_says|where_it_reads <target>", fill),
	on("@type <target> as <literal>", fillNamedAs),
	on("@type a|the new? <noun> , <quoted> ,? @into <target>", fill),
	on("add the? <noun>? <quoted> in|into <target>", fillField),
	on("@type <prose> in|into <target>", fillField),
	on("bump|increase|raise|decrease|reduce|lower <target> up|down? to <datum>", fill),
	on("@fill <target> with|as|:|= the_text|the_value? <tail>", fill),
	on("@fill <target> with <quoted> <place>", func(c captures) instructions { return placed(fill(c), c.place, nil) }),
	on("@set @of? <target> from <value> to <tail>", change),
	on("@set @of? <target> back? to|to_read|to_say <tail>", fill),
	on("replace|overwrite <quoted> in <target> with <tail>", change),
	on("replace|overwrite @of? <target> with <tail>", fill),
	on("in|into|for|as <target> ,? just|simply? @type <bare>", func(c captures) instructions {
		if v := c.values[0]; !v.quoted && namesField.MatchString(v.text) && c.phrase("type") != "type" && c.target(0).GetKind() != corev1.Kind_KIND_FIELD {
			return nil // The target is the place of that field.
		}
		return fill(c)
	}),
	on("for|as <target> ,? just|simply? use <one>", fill),
	on("use <value> as|for <target>", fill),
	on("give <datum> as <target>", fill),
	on("choose|pick the|a username|user_name|password|nickname <datum>", fillSaid),
	on("describe it|the_issue|the_problem as <quoted>", func(c captures) instructions {
		return instructions{fillIn(&corev1.Target{Name: "description", Words: "the description"}, c.values[0].text)}
	}),
	on("name|call|title it <tail>", nameIt),
	on("name|call the new? <noun> <datum>", nameIt),
	on("give it|them|him|her <target> <datum>", fill),
	on("give the <noun> the|a title|name|description <tail>", fillSaid),
	on("give it the|a title|name|description <tail>", fillSaid),
	on("rename it to <quoted>", nameIt),
	on("@type a|an <noun> of <datum>", func(c captures) instructions {
		return instructions{fillIn(&corev1.Target{Name: c.noun, Words: "the " + c.noun}, c.values[0].text)}
	}),
	on("@type <datum> followed_by <key>", func(c captures) instructions {
		key := captures{values: c.values[1:]}
		return append(fill(c), press(key)...)
	}),
	on("tab_out|tab_away", func(captures) instructions { return press(captures{values: []value{{text: "Tab"}}}) }),
	on("submit the_form with <value> in|as <target>", func(c captures) instructions { return append(fill(c), submit(captures{})...) }),
	on("make it <datum>", fillIt),
	on("make <target> <datum>", fill),
	on("@type <target> , <datum> ,?", fillNamed),
	on("@type the_text|the_value|the_word|the_number <quoted>", fill),
	on("@type the? username|user_name|email|login <one> and|with|, the? password <one>", fillCredentials),
	on("@type <target> :? <datum>", fillNamed),
	on("type <bare>", fill),
	on("@type <datum>", fill),
	on("clear|reset the|all|all_the? filters|selection", clearAll),
	on("clear|empty|erase|wipe out? @of? <target>", clearOut),
	on("delete|remove everything_in|all_text_in|all_the_text_in|the_text_in|the_text_from|the_contents_of|the_value_in <target>", fill),
	on("leave <target> empty|blank", fill),
	on("leave <target> unchecked|unticked", setChecked(false)),
	on("leave <target> checked|ticked", setChecked(true)),
	on("leave|keep everything_else|the_rest|the_other_fields|the_defaults|the_default_values as_it_is|as_is|as_they_are|unchanged|alone?", move(corev1.Move_MOVE_STAY)),
	on("leave|keep <target> as_it_is|as_is|unchanged|alone|at_its_default", locate),

	on("@select the? option|value? <value> option? from|in|as|for|under <target>", choose),
	on("@select <quoted> and <quoted> from|in|as|for <target>", choose),
	on("in|from|for|under <target> ,? @select <tail>", choose),
	on("@select the? checkboxes|boxes|tick_boxes for|next_to|beside|of <items>", tickEach(true)),
	on("@select <target>", gesture(chooseGesture)),
	on("@select both? <target> and|and_then|then|,_then <target>", each(gesture(chooseGesture))),
	on("@click <target> and_then|then|,_then|,_and_then|followed_by <target>", clickBoth),

	on("@untick the? checkboxes|boxes|tick_boxes for|next_to|beside|of <items>", tickEach(false)),
	on("@tick the? checkboxes|boxes|tick_boxes for|next_to|beside|of <items>", tickEach(true)),
	on("@untick <items>", tickOneOrEach(false)),
	on("@tick <items>", tickOneOrEach(true)),
	on("@untick <target>", setChecked(false)),
	on("@tick <target>", setChecked(true)),
	on("@untick both? <target> and <target>", each(setChecked(false))),
	on("@tick both? <target> and <target>", each(setChecked(true))),
	on("deselect|unselect <target>", setChecked(false)),
	on("mark <target>", func(c captures) instructions {
		if !tickable[c.target(0).GetKind()] {
			return nil
		}
		return setChecked(true)(c)
	}),
	on("mark <target> as? done|complete|completed|checked", setChecked(true)),
	on("mark <target> as? not_done|undone|incomplete|unchecked", setChecked(false)),

	on("scroll @page? @direction by? <number> px|pixels", scroll),
	on("scroll @page? @direction the_page|a_bit|a_little?", scroll),
	on("scroll @page? all_the_way @direction", func(c captures) instructions {
		found := scroll(c)
		found[0].GetInteract().GetGesture().GetScroll().ToEnd = true
		return found
	}),
	on("scroll @page? back|all_the_way? @direction? to the? @edge of_the_page?", scroll),
	on("scroll back? @direction? to the? @edge of <target>", scroll),
	on("scroll <target> @direction? to the|its @edge", scroll),
	on("scroll <target> @direction by? <number> px|pixels", scroll),
	on("scroll @direction by? <number> px|pixels in|inside|within <target>", scroll),
	on("scroll @direction in|inside|within <target>", scroll),
	on("scroll <target> @direction", scroll),
	on("scroll down|up? to|until_you_see|until_i_see <target>", scroll),
	on("scroll <target> into_view", scroll),
}

// openings are clicks by another name. They take almost anything, so they come last.
var openings = []rule{
	on("@visit <path>", clickEach),
	on("@open <path>", clickEach),
	on("@select <path>", clickEach),
	on("@visit <pagename> <place>?", open),
	on("@open <pagename> <place>?", open),
	on("@return <pagename> <place>?", open),
	on("@visit <target> and_then|,_then|then <target>", clickBoth),
	on("@visit <target>", follow),
	on("open <target> up", click(&corev1.Click{})),
	on("@return <target>", follow),
	on("open|switch_to|switch_back_to|switch_over_to|change_to|use <target> view|mode", switchView),
	on("open|open_up|reopen|bring_up|pull_up|switch_to|switch_back_to|switch_over_to|change_to|use <target>", click(&corev1.Click{})),
	on("sort|order <target>? by <target> ,? @sorting", sortInOrder),
	on("sort|order <target>? by|on <target>", sortBy),
	on("have_a_look_at|take_a_look_at|look_at|check_out <target>", func(c captures) instructions {
		if c.target(0).GetKind() != corev1.Kind_KIND_TAB {
			return nil
		}
		return click(&corev1.Click{})(c)
	}),
	on("find|locate|look_at|look_for <target>", locate),
	on("click|click_on|tap|tap_on|open|follow <sentence>", func(c captures) instructions {
		return instructions{clickOn(&corev1.Target{Name: c.values[0].text, Quoted: true, Tentative: true, Words: c.values[0].text})}
	}),
}

// labelled is a field and its value with no verb: "Username: ann".
var labelled = []rule{
	on("<target> : type|enter|put <tail>", fillLabelled),
	on("<target> : select|choose|pick <tail>", fillLabelled),
	on("<target> :|= <bare>", fillLabelled),
	on("<target> : <sentence>", fillLabelled),
	on("username|user_name|email|password <one>", fillSaid),
}

// curt steps are only a key, a button's name, or the way through some menus.
var curt = []rule{
	on("enter|return|esc|escape|tab", func(c captures) instructions {
		c.values = []value{{text: keys[c.said[0].phrase]}}
		return press(c)
	}),
	on("done|cancel|ok|apply|continue|close|next|finish|execute|run|update|create|add|send|search|confirm|go|delete|publish|register|upload|reset", deed),
	on("search again", deed),
	on("add_to_cart|add_to_basket|add_to_bag", deed),
	on("<path>", clickEach),
}
