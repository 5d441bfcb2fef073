package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A service is one of qamesh's in the compose file, with its variables not yet filled in.
type service struct {
	Command     []string
	Environment map[string]string
	Others      map[string]any `yaml:",inline"`
}

// containerKeys shape the container, and tell the process nothing.
var containerKeys = []string{"build", "cap_drop", "extra_hosts", "healthcheck", "logging", "networks", "ports", "read_only", "restart", "security_opt", "stop_grace_period", "tmpfs", "volumes"}

// servers gives the service of the compose file that each setting must point to.
var servers = map[string]string{
	"QAMESH_NATS_URL": "nats", "QAMESH_REDIS_URL": "redis", "QAMESH_DATABASE_URL": "postgres", "QAMESH_S3_ENDPOINT": "s3", "OTEL_EXPORTER_OTLP_ENDPOINT": "jaeger",
}

var (
	variable = regexp.MustCompile(`\$\{(\w+)(?:(:-|:\?)([^${}]*))?\}`)
	// place finds a URL, a port or a path. A bucket is the same anywhere.
	place = regexp.MustCompile(`://|:\d|(^|=|:-)/`)
)

// readCompose returns the services that are built from this repository.
func readCompose(text []byte) (map[string]service, error) {
	var file struct{ Services map[string]service }
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	own := map[string]service{}
	for name, s := range file.Services {
		if s.Others["build"] == nil {
			continue
		}
		for key := range s.Others {
			if !slices.Contains(containerKeys, key) {
				return nil, fmt.Errorf("%s has %s, which a process cannot be given", name, key)
			}
		}
		for _, argument := range s.Command {
			if place.MatchString(argument) || strings.Contains(argument, "$") {
				return nil, fmt.Errorf("%s has the argument %s, which cannot be mapped to this machine", name, argument)
			}
		}
		for setting, server := range servers {
			if value, has := s.Environment[setting]; has {
				to, err := url.Parse(variable.ReplaceAllString(value, "x"))
				if _, runs := file.Services[server]; err != nil || to.Hostname() != server || !runs {
					return nil, fmt.Errorf("%s's %s does not point to the service %s", name, setting, server)
				}
			}
		}
		own[name] = s
	}
	return own, nil
}

// settings fills in the variables, and then puts this machine's places for the containers'.
func (s service) settings(variables, local map[string]string) (map[string]string, error) {
	all := map[string]string{}
	for _, setting := range slices.Sorted(maps.Keys(s.Environment)) {
		written := s.Environment[setting]
		value, err := fill(written, variables)
		if here, differs := local[setting]; err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		} else if differs {
			value = here
		} else if place.MatchString(strings.TrimPrefix(written, "s3://")) || strings.HasSuffix(setting, "_ADVERTISE") {
			return nil, fmt.Errorf("%s is %s, which cannot be mapped to this machine", setting, written)
		}
		all[setting] = value
	}
	return all, nil
}

func fill(text string, variables map[string]string) (_ string, err error) {
	if strings.Contains(variable.ReplaceAllString(text, ""), "$") {
		return "", errors.New("only ${X}, ${X:-y} and ${X:?y} are understood")
	}
	return variable.ReplaceAllStringFunc(text, func(use string) string {
		parts := variable.FindStringSubmatch(use)
		if parts[2] == ":?" && variables[parts[1]] == "" {
			err = fmt.Errorf("%s is not set", parts[1])
		}
		return cmp.Or(variables[parts[1]], parts[3])
	}), err
}
