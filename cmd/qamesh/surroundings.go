package main

import (
	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/libs/environment"
	"github.com/qamesh/qamesh/libs/flowfile"
	"github.com/qamesh/qamesh/libs/inbox"
)

// surroundings are the flags and settings that say what it takes to reach an application.
type surroundings struct {
	project
	trust, block              []string
	state, inbox, mailAddress string
}

func (s *surroundings) declareEnvironments(flags *pflag.FlagSet) {
	flags.String("env", "", "take the settings of the environment of that `NAME` in qamesh.yaml")
	flags.StringArray("env-file", nil, "read variables, secrets and QAMESH_ settings from `FILE`; repeatable")
}

func (s *surroundings) declareAccess(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.trust, "trust", nil, "let secrets be typed on `HOST`, besides the base URL's; repeatable")
	flags.StringArrayVar(&s.block, "block", nil, "block the page's requests that fit `PATTERN`; repeatable")
	flags.StringVar(&s.state, "state", "", "start flows that name no login from the saved login in `FILE`")
}

func (s *surroundings) declareInbox(flags *pflag.FlagSet) {
	flags.StringVar(&s.inbox, "inbox", "", "read mail at `URL`: Mailpit's, an imaps:// one, or an smtp:// one to listen at (default "+inbox.Default+")")
	flags.StringVar(&s.mailAddress, "mail-address", "", "make {unique_email} from `ADDRESS`, as user+tag@domain")
}

func (s *surroundings) settings() environment.Settings {
	return environment.Settings{
		File: settingsFile, Origins: s.all("origins"), Stubs: s.all("stub"), Trust: s.trust, Block: s.block, Inbox: s.inbox, MailAddress: s.mailAddress, Value: s.variables.Get,
	}
}

func (s *surroundings) glossary() (*flowfile.Glossary, error) {
	if nodes := s.all("glossary"); nodes != nil {
		return flowfile.ReadGlossary(flowfile.SettingsFile, nodes[0])
	}
	return &flowfile.Glossary{}, nil
}
