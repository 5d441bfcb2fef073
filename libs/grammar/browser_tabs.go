package grammar

import (
	"regexp"
	"slices"
	"strconv"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	switchVerbs = "switch_to|switch_back_to|go_to|go_back_to|return_to|move_to|change_to|focus|focus_on|switch_focus_to"
	// Only tabWindows cannot be a tab in the page.
	tabWindows = "browser_tab|window|browser_window|popup_window|pop-up_window"
	tabNouns   = "tab|" + tabWindows
	tabsNouns  = "tabs|browser_tabs|windows|browser_windows|" + tabNouns
	titledAs   = "titled|with_title|with_the_title|whose_title_is|whose_title_contains"
	locatedAt  = "at|with_url|with_the_url|whose_url_is|whose_url_contains|with_url_containing|with_a_url_containing|showing"
	viewports  = "viewport|viewport_size|window|window_size|browser|browser_window|browser_size|screen|screen_size|resolution|screen_resolution"
)

var tabRoles = meanings(map[corev1.TabRole]string{
	corev1.TabRole_TAB_ROLE_CURRENT:  "current",
	corev1.TabRole_TAB_ROLE_NEW:      "new|newest|latest|newly opened|opened|just opened",
	corev1.TabRole_TAB_ROLE_PREVIOUS: "previous",
	corev1.TabRole_TAB_ROLE_OTHER:    "other",
	corev1.TabRole_TAB_ROLE_ORIGINAL: "original|main|initial|parent",
})

var tabActions = slices.Concat(
	tabRules(switchVerbs, switchTab),
	tabRules("just? close|closes", closeTab),
	[]rule{
		on("just? close|closes the|this? tab|browser_tab|browser_window|popup_window|pop-up_window", closeTab),
		on("open a|another new? blank|empty? "+tabNouns, openTab),
		on("@open the? url|page? <url> page? in a|another new? "+tabNouns, openTabAt),
		on("@visit the? url|page? <url> page? in a|another new? "+tabNouns, openTabAt),
		on("open <target> in a|another new? "+tabNouns, click(&corev1.Click{NewTab: true})),
		on("resize|set|change|shrink|enlarge the? "+viewports+" to <size>", resize),
		on("resize to <size>", resize),
		on("set|change the? "+viewports+" width to <size>", resize),
		on("switch_to|use|change_to a|the? <size> viewport|screen_size|window_size|resolution", resize),
	},
)

func tabRules(verbs string, build func(captures) instructions) []rule {
	return []rule{
		on(verbs+" the? "+phrasing(tabRoles)+" "+tabNouns, build),
		on(verbs+" the? "+phrasing(ordinals)+" "+tabNouns, build),
		on(verbs+" the? "+tabNouns+" number? <number>", build),
		on(verbs+" the? "+tabNouns+" "+titledAs+" <tail>", build),
		on(verbs+" the? "+tabNouns+" "+locatedAt+" <url>", build),
		on(verbs+" the? "+tabNouns+" whose_url_contains|with_url_containing|with_a_url_containing <bare>", build),
		on(verbs+" the? <bare> browser_tab|browser_window", build),
		on(verbs+" the? popup_window|pop-up_window", build),
	}
}

func tabChoice(c captures) *corev1.TabChoice {
	_, byURL := saidOf(c, setOf(spaced(locatedAt)))
	_, popup := saidOf(c, setOf("popup window|pop-up window"))
	role, hasRole := saidOf(c, tabRoles)
	ordinal, hasOrdinal := saidOf(c, ordinals)
	switch {
	case len(c.values) > 0 && c.values[0].text == "":
		return nil
	case len(c.values) > 0 && byURL:
		return &corev1.TabChoice{By: &corev1.TabChoice_Url{Url: c.values[0].text}}
	case len(c.values) > 0:
		return &corev1.TabChoice{By: &corev1.TabChoice_Title{Title: c.values[0].text}}
	case hasOrdinal:
		return &corev1.TabChoice{By: &corev1.TabChoice_Ordinal{Ordinal: ordinal}}
	case c.number != 0:
		return &corev1.TabChoice{By: &corev1.TabChoice_Ordinal{Ordinal: int32(c.number)}}
	case !hasRole && popup:
		role = corev1.TabRole_TAB_ROLE_NEW
	case !hasRole:
		role = corev1.TabRole_TAB_ROLE_CURRENT
	}
	return &corev1.TabChoice{By: &corev1.TabChoice_Role{Role: role}}
}

func switchTab(c captures) instructions {
	choice := tabChoice(c)
	if choice == nil || choice.GetRole() == corev1.TabRole_TAB_ROLE_CURRENT {
		return nil
	}
	// "The second tab" may be the page's, and so may a tab called New or Other.
	if _, bare := saidOf(c, setOf("tab")); bare && choice.GetUrl() == "" {
		name, _ := saidOf(c, map[string]string{"new": "new", "other": "other", "main": "main", "latest": "latest", "original": "original"})
		if name += choice.GetTitle(); name != "" || choice.GetOrdinal() != 0 {
			choice.Otherwise = &corev1.Target{
				Kind: corev1.Kind_KIND_TAB, KindWord: "tab", Name: name, Quoted: name != "", Ordinal: choice.GetOrdinal(), Words: "such a tab",
			}
		}
	}
	return browserAction(&corev1.BrowserAction{Kind: &corev1.BrowserAction_SwitchTab{SwitchTab: choice}})
}

func closeTab(c captures) instructions {
	choice := tabChoice(c)
	if choice == nil {
		return nil
	}
	return browserAction(&corev1.BrowserAction{Kind: &corev1.BrowserAction_CloseTab{CloseTab: choice}})
}

func openTab(captures) instructions {
	return browserAction(&corev1.BrowserAction{Kind: &corev1.BrowserAction_OpenTab{OpenTab: &corev1.OpenTab{}}})
}

func openTabAt(c captures) instructions { return slices.Concat(openTab(c), navigate(c)) }

// A device is the viewport that its name sets, and the widths that it stands for in a check.
type device struct{ width, height, least, most uint32 }

var (
	devices = meanings(map[device]string{
		{375, 667, 0, 600}:     "mobile|phone|mobile phone|smartphone|mobile device|mobile devices|phones",
		{768, 1024, 601, 1100}: "tablet|tablets",
		{1280, 720, 1000, 0}:   "desktop|laptop",
	})
	dimensions = regexp.MustCompile(`^(\d{2,5}) ?(?:px|pixels)?(?: wide| in width)?(?: ?(?:x|×|by|and) ?(\d{2,5}) ?(?:px|pixels)?(?: high| tall)?)?$`)
)

// readSize reads "375x667", "375 px wide" and "a mobile size".
func readSize(s span) *corev1.Resize {
	s, _ = s.cutPrefix(determiners)
	s, _ = s.cutSuffix(setOf("size|width"))
	if known, ok := devices[s.phrase()]; ok {
		return &corev1.Resize{Width: known.width, Height: known.height}
	}
	text := s.phrase()
	if s.isQuote() {
		text = s[0].text
	}
	sides := dimensions.FindStringSubmatch(text)
	if sides == nil {
		return nil
	}
	width, _ := strconv.Atoi(sides[1])
	height, _ := strconv.Atoi(sides[2]) // 0 if it is left out.
	if width == 0 {
		return nil
	}
	return &corev1.Resize{Width: uint32(width), Height: uint32(height)}
}

func resize(c captures) instructions {
	return browserAction(&corev1.BrowserAction{Kind: &corev1.BrowserAction_Resize{Resize: readSize(tokensOf(c.values[0]))}})
}

var tabStatements = []rule{
	on("a|no|the? new|second "+tabNouns+" <aux>? open|opens|opened|appear|appears", newTab),
	on("a|no|the? new|second "+tabNouns+" <be> open|opened", newTab),
	on("a new|second "+tabNouns+" <aux>? open|opens|opened at|on|to|with|with_url|with_the_url <url>", newTab),
	on("a new|second "+tabNouns+" <be> open|opened at|on|to|with|with_url|with_the_url <url>", newTab),
	on("it|the_link|the_page <aux>? open|opens|opened in a new "+tabNouns, newTab),
	on("<url> <aux>? open|opens|opened in a new "+tabNouns, newTab),
	on("exactly|only? <number> "+tabsNouns+" <be> open", tabCount),
	on("there <be> exactly|only? <number> "+tabsNouns+" open", tabCount),
	on("there <be> exactly|only? <number> open "+tabsNouns, tabCount),
	on("there <be> exactly|only? <number> browser_tab|browser_tabs|browser_window|browser_windows", tabCount),
	on("the_browser <aux>? has|have exactly|only? <number> open? "+tabsNouns+" open?", tabCount),
}

func newTab(c captures) instructions {
	opened := &corev1.NewTabCheck{}
	if len(c.values) > 0 {
		opened.Url = c.values[0].text
	}
	return browserCheck(c, saidNo(c), &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_NewTab{NewTab: opened}})
}

func tabCount(c captures) instructions {
	if c.number != float64(int(c.number)) {
		return nil
	}
	return browserCheck(c, false, &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_TabCount{TabCount: uint32(c.number)}})
}
