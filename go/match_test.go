package setwise_test

import (
	"reflect"
	"strings"
	"testing"

	setwise "github.com/setwise/setwise/go"
)

func TestMatchGivesStageStrengthAndMove(t *testing.T) {
	before := js(`{"rule": [{"name": "a"}, {"name": "b"}, {"name": "c", "note": "old"}, {"name": "gone"}]}`)
	after := js(`{"rule": [{"name": "c", "note": "new"}, {"name": "a"}, {"name": "b"}]}`)
	want := setwise.Matching[int]{
		Pairs: []setwise.Match[int]{
			{Before: 2, After: 0, Stage: setwise.StageInferred, Strength: setwise.Strong, Changed: true, Moved: true},
			{Before: 0, After: 1, Stage: setwise.StageEquivalent, Strength: setwise.Certain},
			{Before: 1, After: 2, Stage: setwise.StageEquivalent, Strength: setwise.Certain},
		},
		Added:   []int{},
		Removed: []int{3},
	}
	if got := must(compile().Match("rule", before, after)); !reflect.DeepEqual(got, want) {
		t.Errorf("without a key: got %+v, want %+v", got, want)
	}
	want.Pairs[0].Stage, want.Pairs[0].Strength = setwise.StageKey, setwise.Certain
	keyed := compile(setwise.Rule{Path: "rule", Key: []string{"name"}})
	if got := must(keyed.Match("rule", before, after)); !reflect.DeepEqual(got, want) {
		t.Errorf("with a key: got %+v, want %+v", got, want)
	}
}

func TestAWeakPairWithholdsAndSaysWhere(t *testing.T) {
	s := compile(setwise.Rule{Path: "rule.note", Local: true}, setwise.Rule{Path: "rule.id", Stable: true})
	twins, one := js(`{"rule": [{"name": "a", "id": "1"}, {"name": "a", "id": "2"}]}`), js(`{"rule": [{"name": "a"}]}`)
	noted := js(`{"rule": [{"name": "a", "note": "x"}, {"name": "a", "note": "y"}]}`)
	if pair := must(s.Match("rule", twins, one)).Pairs[0]; pair.Strength != setwise.Weak || pair.Strength.Carries() {
		t.Errorf("one of two look-alikes is left: got %+v", pair)
	}
	for name, got := range map[string][]setwise.Withheld{
		"refresh":      must(s.Refresh(noted, one)).Withheld,
		"propose":      must(s.Propose(twins, one)).Withheld,
		"carry stable": must(s.CarryStable(twins, one, js(`{"rule": [{"name": "a", "id": "1"}]}`))).Withheld,
	} {
		if len(got) != 1 || got[0].Collection != "rule" || got[0].Elements != 1 || !strings.Contains(got[0].Message, "`key`") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := must(s.Refresh(noted, noted)).Withheld; len(got) != 0 {
		t.Errorf("nothing came or went: got %+v", got)
	}
}
