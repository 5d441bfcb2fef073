package grammar

import (
	"strings"
)

// longestPhrase is the most words that any phrase of the vocabulary has.
const longestPhrase = 7

// A set holds lower-case phrases.
type set map[string]bool

// setOf reads phrases that are separated by "|".
func setOf(phrases string) set {
	s := set{}
	for phrase := range strings.SplitSeq(phrases, "|") {
		s[strings.TrimSpace(phrase)] = true
	}
	return s
}

// meanings turns lists of phrases into a table from phrase to meaning.
func meanings[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for meaning, phrases := range lists {
		for phrase := range setOf(phrases) {
			table[phrase] = meaning
		}
	}
	return table
}

func phrasesOf[T any](table map[string]T) set {
	s := set{}
	for phrase := range table {
		s[phrase] = true
	}
	return s
}

func union(sets ...set) set {
	all := set{}
	for _, phrases := range sets {
		for phrase := range phrases {
			all[phrase] = true
		}
	}
	return all
}

func firstWords(sets ...set) set {
	first := set{}
	for _, phrases := range sets {
		for phrase := range phrases {
			word, _, _ := strings.Cut(phrase, " ")
			first[word] = true
		}
	}
	return first
}

// people are those whom a step may have do things.
var people = union(setOf("i|we|you|they|he|she|user|tester"), withArticles(`user|visitor|customer|admin|administrator|guest|shopper|reader|tester|student|teacher|member|
	manager|operator|agent|buyer|seller|client|patient|employee|donor|diner|author|applicant|candidate|traveller|traveler|subscriber|player|learner`))

func withArticles(nouns string) set {
	all := set{}
	for noun := range setOf(nouns) {
		all["the "+noun], all["a "+noun], all["an "+noun] = true, true, true
	}
	return all
}

// classes are the sets that a pattern names as @class.
var classes = map[string]set{
	"visit":  setOf("navigate to|go to|visit|browse to|head to|head over to|go over to|go on to|proceed to|jump to|go into|head into|hop into|hop to|pop to|move to|goto|go on over to|pop over to|flip over to|flip to|hop over to|switch over to|click over to|drill into"),
	"return": setOf("go back to|return to|navigate back to|head back to|come back to|back to"),
	"open":   setOf("open|load|open up|launch|access|bring up|pull up|start at|start on|start from|reopen|re-open|fire up|pop open"),
	"home":   setOf("home page|homepage|start page|landing page|front page|site|website|app|application|base url|site root|root url"),
	"click":  setOf("click|click on|tap|tap on|press|hit|push|follow|left-click|press on|click into|click in|click inside|click through to|activate|go for|smash"),
	"type":   setOf("type|type in|enter|input|write|put|put in|fill in|fill|fill out|key in|insert|paste|provide|retype|re-enter|re-type|supply|specify|start typing|begin typing|pop|stick|throw"),
	"into":   setOf("in|into|in to|inside|as|for|on|to|under"),
	"fill":   setOf("fill|fill in|fill out|populate|complete"),
	"set":    setOf("set|change|update|edit|amend|correct|switch|adjust"),
	"select": setOf("select|choose|pick|go with|opt for|highlight"),
	"tick":   setOf("tick|check|enable|turn on|switch on|toggle on|tick off|check off|cross off"),
	"untick": setOf("untick|uncheck|disable|turn off|switch off|toggle off|un-tick|un-check"),
	"hover": setOf(`hover|hover over|hover on|mouse over|move the mouse over|move the mouse to|point at|hover the mouse over|move the pointer over|
		move the cursor over|move my mouse over|move my mouse to|move my cursor over`),
	"login":  setOf("log in|login|log on|sign in|signin|sign on|log back in|sign back in|log-in|sign-in|authenticate|log in again|sign in again|log yourself in|sign yourself in|get signed in|get logged in"),
	"logout": setOf("log out|logout|log off|sign out|signout|sign off|log back out|sign back out"),
	"keep":   setOf("remember|note|note down|store|save|capture|record|read|get|keep|make a note of|take note of|write down|memorize|memorise|grab|jot down|make note of|take a note of"),
	"deed": setOf(`delete|remove|edit|archive|approve|reject|duplicate|star|unstar|pin|unpin|download|restore|publish|view|preview|save|apply|
		cancel|reset|discard|send|copy|share`),

	"page": setOf("the page|page|the screen|this page|the current page|the browser|the window|the app|the site|the application|the system|system"),
	"verify": setOf(`verify|check|assert|ensure|confirm|expect|validate|make sure|see|expected|expected result|result|observe|notice|double-check|
		double check|be sure|make certain|expected outcome`),
	"see":   setOf("see|sees|find|finds|get|gets|able to see|be able to see|be able to read|can read|count|can still read|spot|notice|be left with|am left with"),
	"actor": people,
	"shown": setOf(`visible|shown|displayed|present|listed|there|showing|back|seen|available|offered|found|rendered|included|loaded|showing up|sitting|
		returned|mentioned|suggested|on offer|on display|in there`),
	"hidden": setOf("hidden|absent|missing|invisible|unavailable"),
	"gone":   setOf("gone|removed|dismissed|filtered out"),
	"appear": setOf(`appear|appears|appeared|show up|shows up|showed up|pop up|pops up|popped up|come up|comes up|reappear|reappears|come back|comes back|
		turn up|turns up|load|loads|show|shows|render|renders|display|displays|slides in|slides out|drop down|drops down|opens up|open up`),
	"vanish": setOf("disappear|disappears|disappeared|go away|goes away|went away|vanish|vanishes|vanished|has gone|have gone|has now gone|drops out|drops off"),
	"show":   setOf("show|shows|display|displays|lists|list|have|has|contain|contains|include|includes|offer|offers|offer to|offers to|showing|returns|carries|carry"),
	"say": setOf(`say|says|read|reads|state|states|tell me|tells me|tell the user|tells the user|tells you|tell you|tell us|tells us|lets me know|lets you know|note|notes|report|reports|confirm|confirms|warn|warns|
		explain|explains|indicate|indicates|complain|complains|ask|asks|announces|informs me|informs you|informs the user|inform me|inform you`),
	"saying": setOf(`saying|stating|telling me|telling the user|confirming|explaining|indicating|reporting|that says|which says|that|asking|asking me|asking you|telling you|warning|warning me|
		that states|complaining|informing me`),
	"mention": setOf("mention|mentions|names|talk about|talks about|refer to|refers to"),
	"arrive": setOf(`on|at|back on|back at|back in|redirected to|taken to|sent to|returned to|brought to|directed to|navigated to|taken back to|
		sent back to|redirected back to|viewing|looking at`),
	"land": setOf(`redirect to|redirects to|land on|lands on|land back on|lands back on|end up on|ends up on|end up at|ends up at|end up back on|ends up back on|end up back at|arrive at|arrives at|
		arrive on|arrives on|stay on|stays on|remain on|remains on|reaches`),
	"become": setOf(`changes to|change to|changed to|updates to|update to|updated to|switches to|goes to|goes up to|goes down to|drops to|drop to|rises to|
		turns into|flips to|goes back to|resets to|reverts to|defaults to|default to|turns to|increases to|decreases to|comes to|stands at|
		end up as|ends up as|end up|ends up|dropped to|risen to|gone up to|gone down to|increased to|decreased to`),
	"url":   setOf("url|page url|current url|address bar|page address|browser url|browser address|url path|browser's url|page's url|the address in the browser"),
	"title": setOf("page title|title|tab title|browser tab title|browser title|document title|window title|title of the page|page's title|browser tab|browser tab's title|tab's title|browser's title"),
	"value": setOf("the value|value|a value of|the text|text"),
	"of":    setOf("the text of|the text in|the value of|the value in|the contents of|the content of|text of|value of|the value shown in|what is in|whatever is in|everything in"),
	"with":  setOf("with|, with|showing|, showing|containing|listing|and shows|and has|and contains|and lists"),

	"direction": phrasesOf(directions),
	"edge":      phrasesOf(edges),
	"state":     phrasesOf(states),
	"colour":    phrasesOf(colours),
	"operator":  phrasesOf(operators),
	"compared":  phrasesOf(comparisons),
	"attribute": phrasesOf(attributes),
	"sorting":   phrasesOf(sortings),
	"ordinal":   phrasesOf(ordinals),
	"shape":     phrasesOf(shapes),
}

// The small words that hold a step together.
var (
	// labels may be followed by a colon with no space after it.
	labels = setOf("verify|screenshot|check|assert|expect|expected")
	// leadIns open a clause and add nothing to it.
	leadIns = setOf(`given|when|then|and|but|now|next|first|finally|please|also|next ,|finally ,|first ,|then ,|now ,|after that|after that ,|afterwards|
		afterwards ,|lastly|lastly ,|just|simply|ok ,|okay ,|so|let's|go ahead and|this time|this time ,|once again|again ,|action :|step :|when done ,|
		ok so|okay so|ok now|okay now|oh ,|oh , and|right ,|alright ,|good ,|great ,|well ,|actually ,|first off|first off ,|first of all|first of all ,|to begin with ,|to start ,|
		to start with ,|to finish ,|last ,|last of all ,|and finally ,|at this point|at this point ,|once that is done ,|from there|from there ,|
		from here|from here ,|never mind ,|never mind -|additionally ,|meanwhile ,|for good measure ,|as a result ,|optionally ,|let us|so ,|once|as soon as`)
	actors = union(people, setOf("i have|the user has|we have|i then|i also|i now|i had"))
	// attempts open an action whose failure the author expects.
	attempts = setOf("try to|attempt to|tries to|attempts to|try and|try")
	// connectors join the clauses of one step.
	connectors = setOf(",|;|.|and|then|and then|, and|, then|, and then|; then|. then|but|, but|->|=>|→|while|, while|+|&")
	// breaks are the connectors that surely end a clause.
	breaks      = setOf("then|.|;|->|=>|→")
	determiners = setOf("the|a|an")
	// everywhere names the whole page as a place.
	everywhere = setOf(`on the page|in the page|on page|on the screen|on screen|on this page|anywhere|anywhere on the page|somewhere on the page|
		from the page|somewhere|to the user|of the page|from view|on the current page|at all`)
	insides = setOf("in|inside|within|on|of|from|among|inside of|via|anywhere in|somewhere in|through|using")
	// afterthoughts close a statement without changing what must be true now.
	afterthoughts = setOf(`again|now|yet|too|as well|still|automatically|by default|immediately|straight away|right away|once more|this time|
		afterwards|initially|to begin with|at first|already|for now|as before|as expected|either|though|, though|, too|, good|, great|, as expected|
		after all|right now|so far|at this point|at the moment`)
	// anyMore closes a statement about something that has gone.
	anyMore = setOf("anymore|any more|any longer")
	// repeats close an action without changing it.
	repeats = setOf("again|once more|as well|too|first|now|this time|instead|next|a second time|one more time|while you are there|while you are at it|please|for good measure")

	copulas     = setOf("is|are|be|was|were|been|am|got|gets|get|remains|remain|stays|stay|becomes|become|turns|turn")
	auxiliaries = setOf(`should|must|will|shall|does|do|did|can|has|have|to|still|now|also|already|currently|then|again|both|all|automatically|
		immediately|initially|clearly|ought|just|happens|happen|simply|really|actually|definitely|expected`)
	persisting = setOf("still|remains|remain|stays|stay")

	// logic holds words that change a step's meaning. An unquoted name or value
	// with one of them is refused, since reading it as plain text would drop it.
	logic = setOf(`not|no|never|only|if|unless|when|while|until|then|but|or|nor|neither|either|except|without|because|that|which|
		where|whose|should|must|is|are|was|were|twice|times|every|each|both|after|before|above|below|under|than|instead|rather|;|->|=>|→`)
	// finiteVerbs show that words in lower case are a sentence, not a name.
	finiteVerbs = setOf(`equals|has|have|contains|includes|shows|displays|loads|says|reads|opens|appears|gets|got|works|looks|matches|can|will|does|
		called|named|titled|labelled|labeled|mentions|redirects|closes|remain|remains|disappears|saying|showing|containing|listed|shown|displayed|visible`)
	// onlyVerbs do not even start one.
	onlyVerbs = setOf("has|have|contains|includes|shows|displays|says|reads|redirects|opens|appears|gets|mentions|loads")
	// notElements are spoken of in statements, but are not on the page.
	notElements = setOf("i|we|you|he|she|they|the user|user|url|the url|the page|page|the browser")
	// joiners may stand inside a name ("Add to cart") but not at its start.
	joiners = setOf("and|,|.|:|to|with|in|into|of|for|from|at|as|on|by")
	// openData starts a value that the author left for the reader to make up.
	openData = setOf(`a|an|the|some|any|my|your|their|his|her|valid|invalid|random|correct|incorrect|wrong|something|anything|
		nothing|again|another|unique|dummy|today|tomorrow|yesterday|today's|it|same|required|all|empty|blank|spaces|whitespace|long|gibberish`)
	// lengths end a value that is described by its size: "300 characters".
	lengths = setOf("characters|character|chars|letters|digits|words|spaces")
	// generalNouns describe a thing on a page rather than quote it.
	generalNouns = setOf(`error|errors|warning|warnings|message|messages|notification|notifications|spinner|loader|nothing|something|
		everything|anything|page|screen|content|data|details|information|results|any|some|my|all`)
	// judgements ask for an opinion, or for a comparison that the step does not give.
	judgements = setOf(`correct|correctly|right|wrong|valid|ok|okay|fine|good|nice|proper|properly|accurate|appropriate|appropriately|relevant|reasonable|
		sensible|expected|updated|changed|different|same|readable|legible|clear|usable|consistent|aligned|centred|centered|responsive|works|working|
		broken|successful|successfully|looks|look|helpful|friendly|intuitive|smooth|fast|slow|saved|created|deleted|added|sent|submitted|applied|complete|downloaded|uploaded`)
)
