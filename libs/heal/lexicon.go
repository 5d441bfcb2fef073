package heal

import (
	"strings"

	"github.com/kljensen/snowball/english"
)

// The words that healing knows the meaning of. In a list of synonyms, the first
// stands for them all, and the other tables use that one.

var (
	// actions say what pressing a control does. The commonest are also there in
	// German, French and Spanish, so that a translation cannot hide an opposite.
	actions = []string{
		"submit, send, place, confirm, complete, finish, finalize, finalise, absenden, senden, envoyer, enviar",
		"save, update, speichern, enregistrer, guardar", "ok, okay, done, got it", "apply, redeem", "yes, ja, oui, sí",
		"next, continue, proceed, next step, weiter, suivant, continuer, siguiente, continuar",
		"back, previous, prev, go back, continue shopping, keep shopping, zurück, retour, précédent, atrás, volver",
		"cancel, abort, never mind, abbrechen, annuler, cancelar", "close, dismiss, ×, ✕, ✖, schließen, fermer, cerrar",
		"delete, remove, erase, trash, destroy, 🗑, löschen, entfernen, supprimer, eliminar, borrar",
		"discard, abandon, verwerfen", "reset, clear, start over, zurücksetzen", "undo, revert", "redo", "skip, later, not now",
		"accept, agree, approve, allow, akzeptieren, accepter, aceptar", "reject, decline, deny, refuse, disagree, no thanks, request changes, ablehnen, refuser, rechazar",
		"login, log in, sign in, signin, log on, logon, sign on, anmelden, se connecter, iniciar sesión",
		"logout, log out, sign out, signout, log off, sign off, abmelden, se déconnecter, déconnexion, cerrar sesión",
		"signup, sign up, register, registration, create account, create an account, create your account, registrieren",
		"enable, activate, turn on, switch on", "disable, deactivate, turn off, switch off, suspend",
		"subscribe, opt in", "unsubscribe, opt out", "add, create, generate, compose, add new, create new, add a new, create a new, +", "edit, modify, change, pencil, ✎, bearbeiten, modifier, editar",
		"search, find, look up, suchen, rechercher, buscar", "view, show, see, open, display", "hide", "expand", "collapse",
		"buy", "pay, make payment, submit payment, confirm payment, complete payment", "checkout, check out", "refund", "revoke", "terminate", "block, ban", "leave, quit, exit", "join",
		"download, export", "upload, attach", "import", "print", "share", "copy, duplicate, clone", "move", "rename", "archive", "restore",
		"publish, go live", "preview", "review", "schedule", "start, begin, get started", "stop", "pause", "resume", "refresh, reload", "retry, try again, rerun, re run, run again, rebuild",
		"invite", "reply", "forward", "filter", "sort", "select, choose, pick", "compare", "switch", "upgrade", "downgrade",
		"increase, increment", "decrease, decrement", "deposit", "withdraw", "sell", "transfer, make transfer, make a transfer, send money", "book, reserve",
		"purge, wipe", "follow", "request, get", "track", "assign", "keep", "manage", "merge", "deploy", "escalate", "resolve, solve, mark as solved, mark as resolved", "reopen", "void", "renew", "install",
	}
	things = []string{
		"cart, basket, bag, trolley, shopping cart, shopping bag, shopping basket", "wishlist, wish list, favourites, favorites", "order, purchase",
		"email, e mail, email address, e mail address", "phone, telephone, tel, mobile, phone number, telephone number, mobile number",
		"firstname, first name, given name, forename", "lastname, last name, surname, family name", "middlename, middle name", "name, full name",
		"username, user name, user id", "password, passphrase", "zip, zip code, postcode, post code, postal code", "city, town",
		"company, organisation, organization", "birthday, date of birth, birth date, birthdate, dob", "quantity, qty",
		"coupon, voucher, promo, coupon code, promo code, discount code, voucher code", "cvc, cvv, security code",
		"shipping, delivery", "settings, preferences, options, gear, cog, ⚙", "help, support", "comment, note, remarks",
		"logo", "photo, picture, image", "colour, color", "grey, gray", "minimum, min", "maximum, max", "yearly, annual",
		"forgot password, forgot your password, forgotten password, reset password, reset your password, trouble signing in, trouble logging in",
		"2fa, mfa, two factor authentication, multi factor authentication, two step verification, 2 step verification",
		"remember me, keep me signed in, stay signed in, keep me logged in, stay logged in", "load more, show more, view more, see more", "address, street address", "learn more, read more, find out more",
	}
	// meanings gives, for the stems of each phrase, the word that stands for it.
	meanings = synonyms(append(actions, things...))
	isAction = leaders(actions)
	// imperatives tell "Review" from "Reviews", and "Activate" from "Activity".
	imperatives = wordSet(strings.ReplaceAll(strings.Join(actions, " "), ",", ""))

	// fillers add nothing to a name.
	fillers = stemSet("the a an your my our me us i s now here please enter required optional to of for and or with this it go changes")
	denials = stemSet("not no never don dont doesn won without non nicht")
	// harmful actions destroy something, or give up what was under way.
	harmful = stemSet("delete purge void discard reset cancel reject logout disable unsubscribe revoke terminate block refund undo stop leave")
	// retreats are all ways out of a dialog, so one may be another reworded.
	retreats = stemSet("cancel close back skip reject")
	// commits send a form, and vague ones may be a rewording of any of them.
	commits = stemSet("submit ok next save apply add buy pay checkout login signup search subscribe accept yes book start join invite")
	vague   = stemSet("submit ok next")
	// kin are words close enough to be one, if something else ties the two controls.
	kin = stemSets("add save invite apply", "buy pay checkout book", "signup join start subscribe", "edit manage", "book schedule", "comment message feedback")
	// cousins share a meaning with "submit", but not with each other.
	cousins = stemSets("send confirm", "send complete", "send finish")
	// manners bring in another way of doing a thing: "Sign in with Google".
	manners = stemSet("with via using as without later")
	// statuses change while a record stays the same record.
	statuses = wordSet("active inactive pending invited enabled disabled open closed draft published paid unpaid overdue shipped delivered done completed online offline")
	// selfEvident actions need no object to say what they act on.
	selfEvident = stemSet("login logout signup checkout pay buy")
	sessions    = stemSet("login logout")
	// shortages say that what a control offered cannot be had.
	shortages = stemSet("notify waitlist sold unavailable backorder expired soon")
	// general actions are what any form's button may be called.
	general = stemSet("submit ok next save apply search login signup")
	// repeats make a second field for the same value.
	repeats = stemSet("confirm repeat retype again verify reenter re")
	// narrowers make another thing of the name they are added to: "Company name".
	narrowers = stemSet(`company billing shipping new old current other second secondary alternative backup emergency recovery
		test recipient card draft copy template history guest only first last`)
	// broad names suit so many fields that even a commonplace makes another of them: "Product name".
	broad        = stemSet("name date time price amount total code number id type title status address")
	conjunctions = stemSet("and or")
	// grades make another product or plan of the name they are added to.
	grades = stemSet("plus pro premium max mini lite extra ultra")
	// sweeping words widen what an action does.
	sweeping = stemSet("all everything everyone permanently forever")
	// commonplaces spell out what a name meant anyway, and are not anybody's name, even with a capital letter.
	commonplaces = stemSet(`settings profile account details item entry record form page order cart message request file user password data info information
		product task comment post project plan setup payment filter results selection photo document report newsletter booking application
		free today securely work credit contact full`)

	// contrasts are sets in which each word excludes the others.
	contrasts = stemSets(
		"next back", "submit back", "save back", "save close", "submit close", "accept close", "yes no", "ok no", "accept no", "on off", "in out", "up down", "left right",
		"login signup logout", "open close", "view close", "view hide", "expand collapse", "start stop pause", "pause resume", "undo redo",
		"submit preview", "publish preview", "save preview", "submit review", "submit draft", "publish draft", "archive restore", "view edit", "add edit",
		"download upload", "download import", "upgrade downgrade", "increase decrease", "deposit withdraw", "buy sell", "reply forward",
		"cart wishlist compare", "buy wishlist", "buy cart", "more less", "more fewer", "minimum maximum", "ascending descending", "newest oldest",
		"firstname lastname middlename username", "first last", "first second third", "billing shipping", "old new", "current new", "start end", "from to until",
		"departure arrival return", "sender recipient", "home work", "public private", "email phone password", "username password", "city country zip street",
		"include exclude", "incl excl", "with without", "before after", "net gross", "internal external", "inbound outbound", "incoming outgoing", "source target destination",
		"latitude longitude", "width height", "debit credit", "daily weekly monthly yearly", "day month year", "small medium large", "standard express", "male female", "men women", "light dark",
		"free basic pro premium enterprise", "pdf csv excel json xml", "google facebook apple github microsoft twitter",
		"red green blue yellow orange purple pink brown black white grey silver gold",
		"monday tuesday wednesday thursday friday saturday sunday",
		"january february march april may june july august september october november december")

	// styling words are known words that in a class or id say how a thing looks or is built.
	styling = stemSet("view hide block ban submit select switch start reset order name photo colour grey minimum maximum settings")
	// plumbing is what ids are made of when they say nothing of a purpose.
	plumbing = wordSet("btn button input field link item control ctl ctrl action cta primary secondary main form el element text txt row col cell option opt tab menu nav id js ui")
)

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func stemSet(list string) map[string]bool { return wordSet(stemPhrase(list)) }

func stemSets(lists ...string) []map[string]bool {
	sets := make([]map[string]bool, len(lists))
	for i, list := range lists {
		sets[i] = stemSet(list)
	}
	return sets
}

func synonyms(lists []string) map[string]string {
	all := map[string]string{}
	for _, list := range lists {
		phrases := strings.Split(list, ", ")
		for _, phrase := range phrases {
			all[stemPhrase(phrase)] = stemPhrase(phrases[0])
		}
	}
	return all
}

func leaders(lists []string) map[string]bool {
	set := map[string]bool{}
	for _, word := range synonyms(lists) {
		set[word] = true
	}
	return set
}

func stemPhrase(phrase string) string {
	words := strings.Fields(phrase)
	for i, word := range words {
		words[i] = english.Stem(word, true)
	}
	return strings.Join(words, " ")
}
