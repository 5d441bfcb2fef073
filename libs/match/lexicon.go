package match

import (
	"strings"

	"github.com/kljensen/snowball/english"
)

// The words that matching knows the meaning of.

var (
	fillers = wordSet("the a an your my now here please address enter required optional")
	// distinguishers make a different control of the same word: "Confirm password".
	distinguishers = wordSet("confirm confirmation repeat retype again verify new old current first last middle not no other secondary user company all")
	// sameThing may follow a word in a label and leave it the same field: "Company name".
	sameThing = wordSet(`name number no code id text date time type level value amount title line url term terms query list key path
		or by with from per is if as this you again content contents details body message`)
	// takesObject holds the verbs that start a field's label: "Search repositories".
	takesObject = wordSet("search filter find add write sort select choose enter type show group")
	// appearances are words for how a thing looks or where it is.
	appearances = wordSet(`big large small little main primary secondary top bottom left right upper lower corner other next previous
		red green blue yellow orange grey gray black white to of at with for on in the`)
	// smallWords carry no part of a description.
	smallWords = wordSet("the a an of for to in on at and my your s")

	// synonyms are the words for one meaning, as authors, icon sets and class names have them.
	synonyms = groups(
		"delete destroy remove trash trashcan bin 🗑", "close x × ✕ ✖ dismiss times xmark cross", "edit pencil pen ✎ ✏",
		"settings gear cog cogwheel ⚙ preferences", "search magnifier magnifyingglass magnify 🔍",
		"menu hamburger burger bars threebars ☰ togglenavigation openmenu opennavigation navbartoggler togglemenu navigationmenu mainmenu",
		"add plus + ＋", "plus + increment increase", "minus - decrement decrease", "counter count", "login signin logon", "logout signout logoff", "signup register registration createaccount", "cart basket",
		"spinner loader", "thread topic discussion", "sender from", "recipient to", "email mail", "username userid", "colour color", "phone telephone tel", "zip postcode zipcode postalcode",
		"quantity qty", "checkmark check tick done ✓ ✔", "more kebab ellipsis dots threedots overflow meatballs ... ⋮ ⋯ moreactions moreoptions",
		"tableofcontents toc contents", "favourite favorite", "refresh reload", "previous prev", "info information", "tools toolbar toolbox")

	// meanings gives, for what an icon shows, the words by which its purpose or picture may be called.
	meanings = table(map[string]string{
		"pencil pen":                          "edit pencil pen rename modify",
		"trash trashcan bin dustbin":          "delete remove trash bin destroy",
		"gear cog cogwheel":                   "settings gear cog preferences options configure configuration",
		"checkmark check tick":                "done check checkmark tick ok confirm accept",
		"x cross ×":                           "close dismiss times xmark cross x remove clear cancel",
		"plus +":                              "add plus new create",
		"minus -":                             "minus remove decrease",
		"hamburger burger":                    "menu hamburger burger bars navigation navbar nav",
		"kebab ellipsis dots dot ⋮ ⋯ ...":     "more kebab ellipsis dots overflow actions options",
		"magnifier magnifying glass":          "search magnify magnifier find zoom",
		"bell":                                "bell notification notifications alerts",
		"eye":                                 "eye view show preview visibility reveal",
		"star":                                "star favorite favourite",
		"heart":                               "heart like favorite favourite",
		"house home":                          "home house",
		"person avatar user profile":          "avatar profile account user person initials gravatar",
		"account":                             "avatar profile account user",
		"arrow arrows chevron caret triangle": "arrow chevron caret angle triangle",
		"right forward":                       "right next forward",
		"left back":                           "left prev previous back",
		"next":                                "next right forward",
		"previous":                            "previous prev left back",
		"sliders":                             "sliders filter tune adjust",
		"bug":                                 "bug debug",
		"sender":                              "sender from",
		"recipient":                           "recipient to",
		"canvas":                              "canvas chart diagram workspace",
		"body":                                "body text content",
		"double":                              "double chevron angle",
		"padlock lock":                        "lock padlock",
		"floppy disk":                         "save floppy",
		"funnel":                              "filter funnel",
		"paperclip clip":                      "attach attachment paperclip",
		"mail email":                          "message",
		"message":                             "email mail",
		"envelope":                            "mail email envelope",
		"question":                            "help question",
		"info i":                              "info information",
		"moon sun":                            "theme moon sun dark light",
		"globe":                               "language globe",
		"printer":                             "print printer",
		"clipboard copy":                      "copy clipboard",
		"clock":                               "history clock time recent",
		"description":                         "description desc summary body",
		"status state":                        "status state",
		"result results":                      "result results hits matches",
		"timeline":                            "timeline feed activity",
		"breadcrumb breadcrumbs":              "breadcrumb breadcrumbs crumbs",
		"pagination pager":                    "pagination pager paginator",
		"draft":                               "draft edit editor",
		"selection chooser":                   "selection select choose chooser pick options",
		"mobile":                              "mobile hamburger burger",
		"repository repo":                     "repository repo",
		"name title":                          "name title",
		"send":                                "send submit",
		"board":                               "board kanban",
		"counter count":                       "counter count",
		"tools":                               "tools toolbar actions",
		"sort":                                "sort order",
		"cookie cookies consent":              "cookie consent gdpr",
		"folder directory":                    "folder directory dir",
		"login signin":                        "login signin",
	})
	// glyphs says what the characters that serve as icons show.
	glyphs = map[string]string{
		"»": "double right arrow", "«": "double left arrow", "›": "right arrow", "‹": "left arrow", "❯": "right arrow", "❮": "left arrow",
		"→": "right arrow", "←": "left arrow", "↑": "up arrow", "↓": "down arrow", "▶": "right arrow", "►": "right arrow", "◀": "left arrow",
		"⬇": "down download arrow", "⤓": "download arrow", "⬆": "up upload arrow", "⬅": "left arrow", "➡": "right arrow", "▸": "right arrow", "↻": "refresh reload",
		"▲": "up arrow", "▴": "up arrow", "▼": "down arrow", "▾": "down arrow", "★": "star", "☆": "star", "♥": "heart", "♡": "heart",
		"🔔": "bell", "👁": "eye", "🏠": "home", "?": "help question",
	}
	// portraits are never mere words.
	portraits = wordSet("avatar logo")
	// iconFillers add nothing to what an icon shows.
	iconFillers = wordSet("can sign mark three vertical horizontal symbol shaped wheel pointing trail square page")
)

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func groups(lists ...string) map[string][]string {
	all := map[string][]string{}
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = append(all[word], strings.Fields(list)...)
		}
	}
	return all
}

// table gives each word of a key the stems of the words of its value.
func table(lists map[string]string) map[string][]string {
	all := map[string][]string{}
	for keys, list := range lists {
		for key := range strings.FieldsSeq(keys) {
			all[key] = append(all[key], stems(strings.Fields(list))...)
		}
	}
	return all
}

func stem(word string) string {
	if len(word) > 40 || hasDigit(word) {
		return word
	}
	return english.Stem(word, true)
}

func stems(words []string) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = stem(word)
	}
	return all
}
