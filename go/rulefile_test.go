package setwise_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"testing"

	setwise "github.com/setwise/setwise/go"
)

func TestARulesFieldsSurviveJSON(t *testing.T) {
	rule := setwise.Rule{
		Resource: "a_*", Path: "b.c", Key: []string{"name"}, Unordered: true, Zero: "same", Compare: "json",
		Local: true, Mask: "***", Ignore: map[string]any{"port": 22.0}, Default: 0.0, Stable: true,
	}
	text, err := json.Marshal(rule)
	var read setwise.Rule
	if err = errors.Join(err, json.Unmarshal(text, &read)); err != nil || !reflect.DeepEqual(read, rule) {
		t.Errorf("got %+v, %v from %s", read, err, text)
	}
}

func TestARuleCanSayAllThatAFileCan(t *testing.T) {
	at := setwise.Rule{Path: "p"}
	for want, rule := range map[string]setwise.Rule{
		`{"ignore":["default",{"port":22}],"path":"p"}`:   at.With(setwise.Ignore("default", map[string]int{"port": 22})),
		`{"mask":"","path":"p"}`:                          at.With(setwise.Mask("")),
		`{"mask":0,"path":"p"}`:                           at.With(setwise.Mask(0)),
		`{"mask":null,"path":"p"}`:                        at.With(setwise.Mask(nil)),
		`{"computed":true,"path":"p","unknown":true}`:     at.With(setwise.Computed(), setwise.PlanUnknown()),
		`{"only":[{"name":"a"},{"name":"b"}],"path":"p"}`: at.With(setwise.Only(map[string]any{"name": "a"}, map[string]any{"name": "b"})),
		`{"extra":true,"path":"p"}`:                       at.With(setwise.Extra()),
		`{"extra":["goog-*"],"implied":30,"path":"p"}`:    at.With(setwise.Extra("goog-*")).With(setwise.Implied(30)),
		`{"local":false,"ordered":true,"path":"p"}`:       at.With(setwise.Setting{Key: "local", Value: false}, setwise.Setting{Key: "ordered", Value: true}),
		`{"default":9007199254740993,"float":true}`:       setwise.Rule{Default: int64(1<<53 + 1)}.With(setwise.Setting{Key: "float", Value: true}),

		`{"ignore_changes":true,"path":"p","where":{"name":"ID"}}`: at.With(setwise.IgnoreChanges(), setwise.Where(map[string]any{"name": "ID"})),

		`{"compare":[{"split":","},{"replace":"x$","with":""},"ip"],"path":"p"}`: at.With(setwise.Spellings(setwise.Split(","), setwise.Replace("x$", ""), setwise.IP)),
	} {
		var read setwise.Rule
		if err := json.Unmarshal([]byte(want), &read); err != nil {
			t.Fatal(err)
		}
		for _, rule := range []setwise.Rule{rule, read} {
			if got, err := json.Marshal(rule); err != nil || string(got) != want {
				t.Errorf("got %s, %v, want %s", got, err, want)
			}
		}
	}
}

func TestWithLeavesTheFieldsAndEarlierCopiesAlone(t *testing.T) {
	first := setwise.Rule{Default: 5}.With(setwise.Implied(30))
	second := first.With(setwise.Implied(60))
	second.Default = 7
	got, err := json.Marshal([]setwise.Rule{first, second})
	if want := `[{"default":5,"implied":30},{"default":7,"implied":60}]`; err != nil || string(got) != want || first.Default != 5 {
		t.Errorf("got %s, %v, and the default %v", got, err, first.Default)
	}
}

const server = `{"attributes": {
	"ttl": {"type": "string", "optional": true}, "key": {"type": "string", "optional": true},
	"groups": {"type": ["set", "string"], "optional": true}}}`

func TestEverySpellingIsOneThatTheEngineHas(t *testing.T) {
	for _, spelling := range []setwise.Spelling{
		setwise.Exact, setwise.IgnoreCase, setwise.Trim, setwise.JSON, setwise.YAML, setwise.Policy, setwise.Duration,
		setwise.Time, setwise.IP, setwise.Number, setwise.Float32, setwise.Quantity, setwise.Seconds, setwise.Semicolon, setwise.Unquote,
		setwise.Same([]string{"a", "b"}), setwise.Split(","), setwise.Replace("a", "b"),
	} {
		if _, err := setwise.Compile([]byte(server), "acme_server", setwise.Rule{Path: "ttl"}.With(setwise.Spellings(spelling))); err != nil {
			t.Errorf("%v: %v", spelling, err)
		}
	}
}

func TestTheRulesOfAFileHold(t *testing.T) {
	fromTOML, err := setwise.RulesFromTOML([]byte("\ufeff[[rule]]\r\npath = 'ttl'\r\ncompare = ['trim', 'duration']\r\n" +
		"[[rule]]\npath = 'key'\nmask = ''\n[[rule]]\nresource = 'acme_server'\npath = 'groups'\nignore = 'default'\n"))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(map[string]any{"rule": fromTOML})
	fromJSON, err := setwise.RulesFromJSON(text)
	if err != nil || !reflect.DeepEqual(fromJSON, fromTOML) || fromJSON[0].Resource != "*" {
		t.Fatalf("got %+v, %v, want %+v", fromJSON, err, fromTOML)
	}
	s, err := setwise.Compile([]byte(server), "acme_server", fromJSON...)
	if err != nil {
		t.Fatal(err)
	}
	const prior = `{"groups":["web"],"key":"hush","ttl":"1h"}`
	state, err := s.Refresh(setwise.Value{JSON: []byte(prior)}, setwise.Value{JSON: []byte(`{"ttl": " 60m", "key": "", "groups": ["default", "web"]}`)})
	if got, _ := s.Prune(state); err != nil || string(got) != prior {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAFaultyFileIsAnError(t *testing.T) {
	_, err := setwise.RulesFromTOML([]byte("[[rule]]\npath = 'ttl'\nlocl = true\n"))
	var refusal *setwise.Error
	if !errors.As(err, &refusal) || refusal.Kind != "rule" || refusal.Path != "rule[0].locl" {
		t.Errorf("got %v", err)
	}
}

func TestVersion(t *testing.T) {
	if got := setwise.Version(); !regexp.MustCompile(`^\d+\.\d+\.\d+`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}
