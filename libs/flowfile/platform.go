package flowfile

import (
	"cmp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The keys that say what a flow runs on, and what it starts.

func (d *decoder) platformKeys(f *corev1.Flow) readers {
	keys := readers{}
	for _, key := range flow.PlatformKeys {
		keys[key] = d.setting(key, func(text string) (fix string) {
			f.Platform = cmp.Or(f.GetPlatform(), &corev1.Platform{})
			if err := flow.Set(f.GetPlatform(), key, text); err != nil {
				return err.Error()
			}
			return ""
		})
	}
	return keys
}

// setting reads a text. take returns what to write instead, if it will not have that.
func (d *decoder) setting(key string, take func(string) (fix string)) func(*document.Node) error {
	return func(node *document.Node) error {
		text, err := d.Text(node, key)
		if text = strings.TrimSpace(text); err != nil || text == "" {
			return err
		} else if fix := take(text); fix != "" {
			return d.At(node, fix, "%s cannot be %.100q", key, text)
		}
		return nil
	}
}

func (d *decoder) programKeys(f *corev1.Flow) readers {
	program := func() *corev1.Program {
		f.Program = cmp.Or(f.GetProgram(), &corev1.Program{})
		return f.GetProgram()
	}
	return readers{
		"setup":        d.setting("setup", func(text string) string { program().Setup = text; return "" }),
		"desktop_type": d.setting("desktop_type", func(text string) string { program().DesktopType = text; return "" }),
		"command":      d.setting("command", func(text string) string { program().Command = text; return "" }),
		"junit":        d.setting("junit", func(text string) string { program().Junit = text; return "" }),
		"container_type": d.setting("container_type", func(text string) string {
			if strings.EqualFold(text, "desktop") {
				program().Desktop = true
			} else if !strings.EqualFold(text, "browser") {
				return "give browser or desktop"
			}
			return ""
		}),
		"time_limit": d.setting("time_limit", func(text string) string {
			limit, err := time.ParseDuration(text)
			if program().TimeLimit = durationpb.New(limit); err != nil || limit <= 0 {
				return "give a number and a unit, such as 30m"
			}
			return ""
		}),
	}
}

// settingsOf returns each of those keys that has a value, and then that value.
func settingsOf(platform *corev1.Platform, p *corev1.Program) (pairs [][2]string) {
	add := func(key, value string) {
		if value != "" {
			pairs = append(pairs, [2]string{key, value})
		}
	}
	for _, key := range flow.PlatformKeys {
		add(key, flow.Setting(platform, key))
	}
	if p.GetDesktop() {
		add("container_type", "desktop")
	}
	add("desktop_type", p.GetDesktopType())
	add("setup", p.GetSetup())
	add("command", p.GetCommand())
	add("junit", p.GetJunit())
	if p.GetTimeLimit() != nil {
		add("time_limit", p.GetTimeLimit().AsDuration().String())
	}
	return pairs
}
