package grammar

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// statements are the checks, without any "verify that" before them. They are
// tried in order.
var statements = slices.Concat(browserStatements, locationStatements, pageStatements)

var locationStatements = []rule{
	on("the? @url <aux>? changed|changes|change", urlChanged(true)),
	on("the? @url <aux>? @operator <tail>", compareURL),
	on("the? @url <aux>? have|has|show|shows <tail> in_it?", urlContains),
	on("@actor <aux>? @land a|the @url that|which? @operator <tail>", compareURL),
	on("the? @url <be> exactly? <url>", compareURL),
	on("the? @url <be> exactly? <quoted>", compareURL),
	on("the? @url <aux>? @become <url>", compareURL),
	on("the? @url <aux>? match|matches the_pattern|the_regex|the_regular_expression? <regexp>", urlMatches),
	on("the? @url <be> unchanged|the_same|the_same_as_before", urlChanged(false)),
	on("<datum> <be> in the? @url", urlContains),
	on("the? address|path <aux>? @operator <url>", compareURL),
	on("the? address|path <be> <url>", compareURL),
	on("@actor? <be> @arrive the? <url> page?", compareURL),
	on("@page <be> @arrive the? <url> page?", compareURL),
	on("@actor <be> @arrive the? @home", atHome),
	on("@actor? <aux>? @land the? <url> page?", compareURL),
	on("@page <aux>? @land the? <url> page?", compareURL),
	on("it <aux>? @land <url>", compareURL),
	on("the_page|the_browser|the_app|it <aux>? goes_to|navigates_to|returns_to|go_to|navigate_to|return_to <url>", compareURL),
	on("@actor <aux>? @land the? @home", atHome),
	on("@actor <be> @arrive <target> at <url>", compareURL),
	on("@actor <be> @arrive <target> @with <subjects>", onPage),
	on("@actor? <be> @arrive <target>", onPage),
	on("@actor <aux>? @land <target> @with <subjects>", onPage),
	on("@actor? <aux>? @land <target>", onPage),
	on("@page <aux>? @land <target>", onPage),
	on("that|this|it|which <aux>? land|lands|take|takes|bring|brings|put|puts me|you|us|the_user back? on|to <url>", compareURL),
	on("that|this|it|which <aux>? land|lands|take|takes|bring|brings|put|puts me|you|us|the_user back? on|to <target>", onPage),

	on("the? @title <aux>? @operator <tail>", compareTitle),
	on("the? @title <aux>? have|has|show|shows <literal> in_it?", titleContains),
	on("the? @title <be> exactly|titled? <literal>", compareTitle),
	on("the? @title <aux>? @become <literal>", compareTitle),
	on("the? @title <be> empty|blank", func(c captures) instructions {
		c.values = []value{{}}
		return compareTitle(c)
	}),
	on("@page <be> titled|headed|called <literal>", titled),

	on("@actor <be> logged_in|signed_in|logged_on as <tail>", signedIn(false)),
	on("@actor <be> logged_in|signed_in|logged_on", signedIn(false)),
	on("@actor <be> logged_out|signed_out|logged_off", signedIn(true)),
}

var pageStatements = []rule{
	on("every|each|no <target> <aux>? have|has a|an <noun> of? @compared <amount>", columnCompared),
	on("<target> <aux>? have|has a|an <noun> of? @compared <amount>", propertyCompared),
	on("<target> <be> in_bold|in_view|out_of_view|in_the_viewport|visible_in_the_viewport|below_the_fold|above_the_fold", func(c captures) instructions { return withState(c.lastPhrase())(c) }),
	on("<target> <aux>? have|has|contain|contains|show|shows some|any? <noun>", func(c captures) instructions {
		if kind := c.target(0).GetKind(); c.noun != "data" || kind != corev1.Kind_KIND_TABLE {
			return nil
		}
		return withState("populated")(c)
	}),
	on("every|each <target> <aux>? @show <subjects>", every(holds)),
	on("every|each <target> <aux>? @show <subjects> as_its|for_its <noun>", every(holds)),
	on("only <things> with|in|of|from the? <noun>? <literal> <be> @shown", every(compareContent)),
	on("a|an table|list of <subjects> <be> @shown", listOfThem),
	on("@actor? <aux>? @see <subjects> :|- <subjects>", enumerated),
	on("there <be> <subjects> here? :|- <subjects>", enumerated),
	on("there <be> <subjects> here , <subjects>", enumerated),
	on("@actor? <aux>? @see <subjects> <place> :|-|, <subjects>", enumerated),
	on("a_single|one|exactly_one|just_one|only_one <noun> , <subjects> ,? <be> @shown <place>?", only),
	on("@actor? <aux>? @see my|our|the <noun> , <subjects> ,? <place>?", shown),
	on("@actor? <aux>? @see <name> @shown? before|ahead_of <name> <place>?", ordered),
	on("@actor <aux> have <subjects> <place>?", shown),
	on("he|she|the_user has <subjects> <place>?", shown),
	on("it|that <aux>? turn_into|turns_into|become|becomes|change_into|changes_into a|an <quoted> button|link", func(c captures) instructions {
		noun := c.lastPhrase()
		name := c.values[0].text
		return check(c, isShown(&corev1.Target{Name: name, Quoted: true, Kind: kinds[noun], KindWord: noun, Words: "the '" + name + "' " + noun}))
	}),
	on("<target> <be> marked|labelled|labeled|tagged|flagged as? <literal> <place>", func(c captures) instructions {
		if c.place.GetKindWord() == "" {
			return nil // "Labelled Made in Italy"
		}
		c.targets = []*corev1.Target{inside(c.target(0), c.place)}
		return marked(c)
	}),
	on("<target> <be> down_to|up_to <amount>", compareContent),
	on("<target> <be> showing <literal>", says),
	on("<target> <be> <literal> , with a|the? <noun> of? <literal>", func(c captures) instructions {
		second := c
		if second.values = c.values[1:]; c.negated || !records[c.target(0).GetKind()] {
			return nil
		}
		return allOf(compareContent(c), hasProperty(second))
	}),
	on("<target> <be> tagged as? <word>", func(c captures) instructions {
		card := proto.CloneOf(c.target(0))
		if card.GetKindWord() == "" {
			card.Kind = corev1.Kind_KIND_CARD
		}
		c.targets = []*corev1.Target{card}
		return content(c, comparison(c))
	}),
	on("<target> <be> dated|described_as <literal>", marked),
	on("<target> <be> listed|shown|priced at <amount>", amountFor),
	on("<target> <aux>? total|totals|adds_up_to|add_up_to <amount>", amountFor),
	on("<subjects> <be> one_of|among <target> @shown?", movedTo),
	on("<target> <aux>? read|reads|list|lists|show|shows|be|is|are <items> from_top_to_bottom|from_left_to_right|top_to_bottom", ordered),
	on("all|all_the|all_of_the <things> <place>? <aux>? @show <subjects>", every(holds)),
	on("every|each <target> <aux>? @operator <tail>", every(compareContent)),
	on("all|all_the|all_of_the <things> <place>? <aux>? @operator <tail>", every(compareContent)),
	on("every|each value|number|amount? in? <target> <be> @compared <amount>", every(compareNumber)),
	on("every|each <target> <be> @state", every(inState)),
	on("all|all_the|all_of_the|both <things> <place>? <be> @state", every(inState)),
	on("every|each <target> <be> <literal>", every(compareContent)),
	on("all|all_the|all_of_the <things> <place>? <be> <literal>", every(compareContent)),

	on("<subjects> <be> the_only <noun> @shown? left|remaining? <place>?", only),
	on("<subjects> <be> the_only <noun> <place> @shown", only),
	on("only|just <subjects> <be>? @shown <place>?", only),
	on("only|just <subjects> <be> left? <place>?", only),
	on("only|just <subjects> remains|remain|appears|appear|shows_up <place>?", only),
	on("@actor? <aux>? @see only|just <subjects> <place>?", only),
	on("@actor? <aux>? only|just @see <subjects> <place>?", only),
	on("<target> <aux>? @show only|just|nothing_but <subjects>", onlyIn),
	on("<target> <aux>? only|just @show <subjects>", onlyIn),
	on("the_only <noun> @shown? left|remaining? <place>? <be> <subjects>", only),

	on("that|this|which <aux>? leave|leaves|just_leaves|only_leaves just|only? <subjects> <place>?", only),
	on("that|this|which leaves <subjects> as_the_only <noun>", only),
	on("that|this makes|leaves|gives|gives_you|gives_us <subjects> <place>?", thereIs),
	on("@actor <be> back_to|down_to|up_to|left_with <subjects> <place>?", thereIs),
	on("@actor <be> offered|given|greeted_with|greeted_by|welcomed_with <subjects>", shown),
	on("<target> <be> back_to|down_to|up_to <subjects>", backTo),
	on("<target> <aux>? hold|holds <subjects>", backTo),
	on("<target> <aux>? greet|greets|welcome|welcomes me_as|me_with|the_user_as|you_as? <literal>", says),
	on("the? login|sign-in|save|form|request|upload|attempt <aux>? fail|fails|is_rejected|is_refused|be_rejected with <subjects>", shown),
	// The "from" of "no mail from Ann" opens no place.
	on("there <be> <subjects>", func(c captures) instructions {
		if count := c.subjects[0].count; count.GetTarget().GetHolding() == nil {
			return nil
		}
		return thereIs(c)
	}),
	on("should|must be <subjects> @shown? <place>?", thereIs),
	on("the? text|message|error? <literal> <aux>? @appear exactly|only|just? <times> <place>?", occurs),
	on("the? text|message|error? <literal> <be> @shown exactly|only|just? <times> <place>?", occurs),
	on("the? text|message|error? <literal> <aux>? @appear <place> exactly|only|just? <times>", occurs),
	on("the? row_count <be> <amount>", rowCount),
	on("the? row_count <aux>? equal|equals <amount>", rowCount),
	on("the? columns|column_headers <aux>? include <items>", columnsInclude),
	on("<target> <aux>? have|has|show|shows the columns :? <items>", columnsInclude),
	on("no <target> <aux>? have|has|show|shows the|a|an <noun> of? <literal>", noneHas(says)),
	on("no <target> <aux>? @show <subjects>", noneHas(holds)),
	on("none_of_the <things> <place>? <aux>? @show <subjects>", noneHas(holds)),
	on("<name> <aux>? precede|precedes <name> <place>?", ordered),
	on("<subjects> <aux>? belong|belongs to <target>", movedTo),
	on("the? result|results? columns|column_headers|column_headings|headers|table_headers|table_columns <be> :? <items>", columnsAre),
	on("the <noun> <items> <be> @shown? in_that_order|in_this_order|in_order <place>?", ordered),
	on("@actor? <aux>? @see <items> in_that_order|in_this_order|in_order|,_in_that_order <place>?", ordered),
	on("<items> <be> @shown? in_that_order|in_this_order|in_order <place>?", ordered),
	on("<items> <aux>? @appear in_that_order|in_this_order|in_order <place>?", ordered),
	on("<target> <aux>? @show <items> in_that_order|in_this_order|in_order|,_in_that_order", ordered),
	on("<target> <be> <items> in_that_order|in_this_order|in_order|,_in_that_order", ordered),
	on("<target> <be> @shown? in_the_order|in_this_order|in_order|ordered :? <items>", ordered),
	on("the? order <be> :? <items>", ordered),
	on("the? <name> <aux>? come|comes|appear|appears before|above|ahead_of the? <name> <place>?", ordered),
	on("<literal> <be> @shown? before|above|ahead_of <literal> <place>?", ordered),
	on("<name> <be> @shown? before|ahead_of <name> <place>?", ordered),
	on("<name> <aux>? come|comes|appear|appears after <name> <place>?", reversed),
	on("<name> <be> @shown? after <name> <place>?", reversed),
	on("<target> <aux>? @show <literal> followed_by|before|above|and_then|then|first_and_then <literal>", ordered),
	on("@page <aux>? @show <literal> followed_by|before|above|and_then <literal>", ordered),
	on("<name> <be> @shown? the? @ordinal <noun>? <place>?", ranked),
	on("<name> <aux>? come|comes|appear|appears|rank|ranks @ordinal <place>?", ranked),
	on("<name> <be> @shown? at_the @edge of <target>", rankedAtEdge),
	on("<subjects> <be> @shown <place>? ,? with <literal> at_the_top|on_top|first|at_the_bottom|last", countedWithEnd),
	on("<subjects> <be> @shown <place>? , one_of_them|among_them|including <subjects>", enumerated),
	on("<name> <be> on_top", func(c captures) instructions { return rankedAt(c, 1) }),
	on("<target> <be> sorted|ordered|listed|in_order by <target> ,? @sorting?", sorted),
	on("<target> <be> sorted|ordered|listed|shown? @sorting", sorted),
	on("<target> <be> sorted", sorted),

	on("@actor? <aux>? @see <subjects> <place>?", shown),
	on("@actor? <aux>? @see <subjects> @shown <place>?", shown),
	on("@actor? <aux>? @see <subjects> <place>? but_not|,_but_not|and_not|,_not|instead_of|rather_than <subjects>", shownButNot),
	on("@actor? <aux>? @see <subjects> @with <subjects>", shownWith),
	on("@actor <be> shown|presented_with <subjects>", shown),
	on("there <be> <subjects> @shown? <place>?", thereIs),
	on("there <be> <subjects> <place> @shown", thereIs),
	on("there <be> <subjects> @with <subjects>", shownWith),
	on("there <be> nothing <place>", emptyPlace),
	on("nothing <be> @shown <place>?", emptyPlace),
	on("@page <aux>? @show <subjects> <place>?", shown),
	on("it <aux>? show|shows|finds|lists <subjects>", itShows),
	on("the_search|the_query|the_filter|it <aux>? return|returns|find|finds|give|gives|yields|matches|leaves <subjects> <place>?", shown),
	on("@page <aux>? @show <subjects> but_not|,_but_not|and_not|,_not <subjects>", shownButNot),
	on("@page <aux>? say|says|read|reads|mention|mentions <literal> <place>?", pageSays),
	on("it <aux>? say|says|read|reads|ask|asks <literal> <place>?", itSays),
	on("@page <aux>? @say you|me|us|the_user? that? <speech>", reports),
	on("@page <aux>? @mention <speech>", reports),
	on("it <aux>? @say you|me|us|the_user? that? <speech>", reports),
	on("@actor <be> told|informed|warned|asked :? <quoted>", pageSays),
	on("@actor <be> told|informed|warned|asked that? <speech>", reports),
	on("@actor <aux>? read that <speech>", reports),
	on("i|we <aux>? read <quoted>", pageSays),
	on("<target> <aux>? @say you|me|us|the_user? about|of <speech>", func(c captures) instructions {
		c.said = add(c.said, said{"mention", "about"})
		return reports(c)
	}),

	on("the? number_of|count_of <things> @shown? <place>? <be> @compared? <amount>", numberOf),
	on("the? number_of|count_of <things> @shown? <place>? <difference>", numberOf),
	on("there <be> <number>? more|fewer|less <things> <place>? than_before|than_earlier?", moreThings),
	on("<target> <aux>? @show <number>? more|fewer|less <things> than_before|than_earlier?", moreThings),

	on("<target> <aux>? @show <number> <things> more|fewer|less than_before|than_earlier?", moreThings),

	on("<target> <be> from|by|for <literal>", recordSays),
	on("<subjects> <be> @shown <place>?", shown),
	on("<subjects> <be> @shown? <place>? but_not|,_but_not|and_not|,_not <subjects>", shownButNot),
	on("<subjects> <be> back? <place>", shown),
	on("<subjects> <aux>? sit|sits|live|lives <place>", shown),
	on("<subjects> <aux>? exist|exists|remain|remains|stay|stays <place>?", shown),
	on("<subjects> <be> left|remaining <place>?", shown),
	on("<subjects> <aux>? @appear <place>?", appears),
	on("<subjects> <aux>? open|opens <place>", appears),
	on("<subjects> <be> added <place>?", appears),
	on("<subjects> <be> added|moved|added_back to <target>", movedTo),
	on("<subjects> <be> @hidden <place>?", absent),
	on("<subjects> <be> nowhere|nowhere_to_be_seen|nowhere_to_be_found <place>?", absent),
	on("<subjects> <be> @gone <place>?", vanishes),
	on("<subjects> <aux>? @vanish <place>?", vanishes),
	on("<subjects> <be> @shown <place>? @with <subjects> @shown?", shownWith),
	on("<subjects> <aux>? @appear <place>? @with <subjects> @shown?", shownWith),
	on("<subjects> <aux>? open|opens @with <subjects> @shown?", shownWith),
	on("<subjects> <aux>? open|opens with <subjects> in_it", shownWith),
	on("<subjects> <be> open @with <subjects> @shown?", shownWith),
	on("<subjects> with <subjects> <aux>? @appear", shownWith),
	on("<subjects> with <subjects> <be> @shown", shownWith),
	on("<target> <be> @shown ,? @saying that? <speech>", reports),
	on("<target> <aux>? appear|appears|pop_up|pops_up|show_up|shows_up|open|opens ,? @saying that|if|whether? <speech>", reports),
	on("<target> <be> @shown ,? saying|reading|that_says <quoted>", says),
	on("<target> <aux>? appear|appears|pops_up|shows_up|opens ,? saying|reading|asking|that_says <quoted>", says),

	on("@of? <target> <aux>? @become <literal>", compareContent),
	on("<target> <be> shown|listed|displayed as a|an? <literal>", shownAs),
	on("<literal> <be> shown|listed|displayed as <target>", func(c captures) instructions {
		if !strings.HasPrefix(c.target(0).GetWords(), "the ") {
			return nil
		}
		return compareContent(c)
	}),
	on("<name> <be> selected|chosen in|as|for|under <target>", func(c captures) instructions {
		if kind := c.target(0).GetKind(); kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_DROPDOWN && kind != corev1.Kind_KIND_FIELD && kind != corev1.Kind_KIND_BOX {
			return nil
		}
		return compareContent(c)
	}),
	on("<target> <aux>? cost|costs <amount>", func(c captures) instructions {
		c.noun = "price"
		return hasProperty(c)
	}),
	on("<target> <be> in_stock|out_of_stock|sold_out", inStock),
	on("<target> <be> @state", inState),
	on("<target> <be> @state <place>", func(c captures) instructions {
		c.targets = []*corev1.Target{inside(c.target(0), c.place)}
		return inState(c)
	}),
	on("<subjects> <be> @state", allInState),
	on("<target> <be> @shown and @state", shownInState),
	on("<target> <be> @state and @shown", shownInState),
	on("<target> <be> shown|displayed as? @state", inState),
	on("<target> <be> shown|displayed|coloured|colored|highlighted|outlined? in? @colour", coloured),
	on("<target> <aux>? have|has the? focus", withState("focused")),
	on("<target> <aux>? close|closes|closed|collapse|collapses", withState("closed")),
	on("<target> <aux>? open|opens|opened|expand|expands", withState("open")),
	on("<target> <aux>? have|has|show|shows the|a? @attribute <literal>", compareAttribute),
	on("the? @attribute of|in <target> <be> <literal>", compareAttribute),
	on("<target> <aux>? link|links|point|points|lead|leads to <url>", compareAttribute),
	on("<target> <aux>? have|has|retains|keeps|holds|shows|contains|hold|keep @value <tail>", compareContent),
	on("<target> <aux>? have|has|show|shows <literal> selected|as_selected", compareContent),
	on("<target> <be> prefilled|pre-filled|filled|filled_in|populated with <tail>", compareContent),
	on("@of? <target> shown|listed|displayed? <be> exactly|set_to|preset_to|given_as|equal_to|updated_to|changed_to|back_to|shown_as|displayed_as|listed_as|the_same_as|at|sitting_at? <literal>", compareContent),
	on("@of? <target> <be> titled|called|named|labelled|labeled <literal>", isTitled),
	on("@of? <target> <be> @compared <amount>", compareNumber),
	on("@of? <target> <be> between <amount> and <amount>", between),
	on("@of? <target> <difference>", compareNumber),
	on("@of? <target> <aux>? match|matches the_pattern|the_regex|the_regular_expression? <regexp>", matches),
	on("@of? <target> <be> a|an @shape", hasShape),
	on("<target> <be> the <literal> one", isTheOne),
	on("<target> <aux>? @show <literal> as|for|under <target>", showsAs),
	on("<target> <aux>? give|gives|reports <literal> for <target>", showsAs),
	on("<target> <aux>? have|has|show|shows the|a|an <noun> of|:? <literal>", hasProperty),
	on("<target> <aux>? give|gives|lists|names <literal> as <target>", func(c captures) instructions { return propertyIs(c, c.target(1)) }),
	on("<target> <aux>? give|gives|lists|shows|reports <target> as <literal>", func(c captures) instructions { return propertyIs(c, c.target(1)) }),
	on("<target> <aux>? have|has the <noun> <one>", hasProperty),
	on("<name> <aux>? have|has status|state|priority|type|role <word>", hasStatus),
	on("<target> <aux>? @show <subjects> in_it?", holds),
	on("<target> <aux>? @show <subjects> <place>", holdsAt),
	on("<target> <aux>? @show <subjects> but_not|,_but_not|and_not|,_not <subjects>", holdsButNot),
	on("<target> <aux>? have|has|show|shows <noun> of|:? <literal>", hasProperty),
	on("<target> <be> marked|labelled|labeled|tagged|flagged as <word>", marked),
	on("<target> <be> marked|labelled|labeled|tagged|flagged as? <literal>", marked),
	on("@of? <target> <aux>? @operator <tail>", compareOrReport),
	on("<target> <aux>? @say you|me|us|the_user? that? <speech>", reports),
	on("<target> <aux>? @mention <speech>", reports),
	on("<target> <be> shown_as|listed_as|marked_as? <noun> by|to <name>", doneBy),
	on("<target> <be> <literal> <place>", comparePlaced),
	on("<target> <aux>? @operator <quoted> <place>", comparePlaced),
	on("@of? <target> <be> set_to? <word>", compareContent),
	on("<target> <aux>? @show <subjects> , with <subjects>", holdsWith),
	on("@actor? <aux>? @see <sentence>", showsSentence),
	on("@page <aux>? @show <sentence>", showsSentence),
	on("<target> <aux>? say|says|read|reads|show|shows|contain|contains <sentence>", showsSentence),
}

// mentions may follow "verify" or "wait for" with no verb of their own: Verify 'Saved'.
var mentions = []rule{on("<subjects> <place>?", mentioned)}

// fragments are statements with their "is" left out: "Save button disabled".
var fragments = []rule{
	on("<subjects> <not>? visible|shown|displayed|present|listed|found|still_there <place>? now|again|too?", shown),
	on("<subjects> gone <place>?", vanishes),
	on("only|just <subjects> left|remains|remaining|listed|shown", only),
	on("only|just? <subjects> left|remaining|listed|shown|found :|- <subjects>", enumerated),
	on("<name> first|on_top", func(c captures) instructions { return rankedAt(c, 1) }),
	on("<name> above|before <name>", ordered),
	on("<target> <not>? disabled|enabled|checked|unchecked|ticked|unticked|empty", func(c captures) instructions {
		if c.target(0).GetKindWord() == "" && !c.target(0).GetQuoted() {
			return nil
		}
		return withState(c.lastPhrase())(c)
	}),
	on("<subjects> not_in|not_on <target>", func(c captures) instructions {
		c.place = c.target(0)
		return absent(c)
	}),
	on("<subjects> <place>?", func(c captures) instructions {
		if slices.ContainsFunc(c.subjects, func(s subject) bool { return !s.none && s.count == nil }) {
			return nil
		}
		return shown(c)
	}),
}

func asCheck(k *corev1.Check) *corev1.Instruction {
	return &corev1.Instruction{Kind: &corev1.Instruction_Check{Check: k}}
}

func check(c captures, k *corev1.Check) instructions {
	k.Negated, k.Change = c.negated, c.change
	k.Available = (c.phrase("shown") == "available" || c.phrase("hidden") == "unavailable") && (k.GetText() != nil || k.GetVisible() != nil)
	return instructions{asCheck(k)}
}

// anyOf holds if all the checks of any one option do. It is nil if an option is.
func anyOf(options ...instructions) instructions {
	found := &corev1.AnyCheck{}
	for _, option := range options {
		checks := checksOf(option)
		if checks == nil {
			return nil
		}
		found.Options = append(found.Options, &corev1.AllChecks{Checks: checks})
	}
	return instructions{asCheck(&corev1.Check{Kind: &corev1.Check_Any{Any: found}})}
}

// allOf is nil if any of its parts is.
func allOf(parts ...instructions) instructions {
	if slices.ContainsFunc(parts, func(part instructions) bool { return part == nil }) {
		return nil
	}
	return slices.Concat(parts...)
}
