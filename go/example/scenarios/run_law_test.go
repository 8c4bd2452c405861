//go:build run

package scenarios

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A step edits the configuration, or the API behind Terraform's back.
type step struct {
	config string
	drift  map[string]string
}

func history(seed uint64, length int) []step {
	random := rand.New(rand.NewPCG(seed, 0))
	names := func() []string {
		all := []string{"a", "b", "c", "d"}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		return all[:1+random.IntN(len(all))]
	}
	steps := make([]step, length)
	for i := range steps {
		var pools []string
		for _, name := range names() {
			pools = append(pools, fmt.Sprintf("{ name = %q, size = %d }", name, random.IntN(2)))
		}
		steps[i].config = strings.Join([]string{
			bucket,
			// After the firewall, so that the API hands out its ids in one order.
			strings.Replace(cluster(strings.Join(pools, ", ")), "{", "{\n depends_on = [sdk_firewall.it]", 1),
			firewall([]string{"edge", "edge", "core"}[random.IntN(3)], names()...),
		}, "\n")
		if i%2 == 1 {
			steps[i].drift = map[string]string{
				"buckets/logs":  fmt.Sprintf(`{"rules": [{"action": "Archive", "age": %d}]}`, random.IntN(50)),
				"clusters/main": fmt.Sprintf(`{"node_pools": [{"name": %q, "size": 7}]}`, names()[0]),
			}
		}
	}
	return steps
}

// incidental is what differs between any two runs, and the line on which rules fired.
var incidental = regexp.MustCompile(`"(timestamp|lineage)": ?"[^"]*"|"id": ?"[0-9a-f-]{36}"|after \d+s| ?setwise: setwise.toml: .*`)

// live returns all that a user or the API can observe of a history, ending in a destroy.
func (r *released) live(steps []step) (observed []string, summaries string) {
	observe := func(args ...string) {
		output, err := r.try(args...)
		if code := exitCode(err); code != 0 && code != 2 {
			r.Fatalf("tofu %s: %v\n%s", args[0], err, output)
		}
		_, summary, _ := strings.Cut(output, "setwise.toml: ")
		summaries += summary + "\n"
		words := strings.Fields(incidental.ReplaceAllString(output, ""))
		if args[0] != "show" {
			slices.Sort(words) // resources are refreshed and applied in no fixed order
		}
		observed = append(observed, fmt.Sprint(args, exitCode(err), words), fmt.Sprint(r.takeRequests()))
	}
	for _, step := range steps {
		for path, document := range step.drift {
			r.putBehindTerraformsBack(path, document)
		}
		r.configure(step.config)
		observe("plan", "-out=plan", "-detailed-exitcode")
		observe("show", "-json", "plan")
		observe("apply", "plan")
		observed = append(observed, incidental.ReplaceAllString(r.state(), ""))
	}
	observe("destroy", "-auto-approve")
	return observed, summaries
}

func expectAlike(t *testing.T, got, want []string) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("observation %d:\ngot  %s\nwant %s", i, got[i], want[i])
		}
	}
}

func TestRunWithRulesThatNeverFireIsTheBareProvider(t *testing.T) {
	t.Parallel()
	steps := history(1, 4)
	bare, _ := newReleased(t, "").live(steps)
	// None is for the bucket, which loses a write, and would be warned of.
	r := newReleased(t, `rule = [
	  { resource = "sdk_f*", path = "rule.name", mask = "never returned" },
	  { resource = "sdk_firewall", path = "rule.name", compare = "duration" },
	  { resource = "fw_cluster", path = "node_pools.name", compare = "duration" },
	]`)
	proxied, summaries := r.live(steps)
	expectAlike(t, proxied, bare)
	r.expect(summaries, "no rule fired; idle: rule[0]")
	r.expectNot(summaries, "fired:")
}

// Before an update could drop hidden elements, or a replacement could be a rule's doing, the object is read again.
func TestRunWithRulesThatMustLookFirstAddsOnlyReads(t *testing.T) {
	t.Parallel()
	live := func(rules string) []string {
		r := newReleased(t, rules)
		r.forgetsReads = true
		observed, _ := r.live(history(1, 2))
		return observed
	}
	expectAlike(t, live(`rule = [
	  { resource = "sdk_f*", path = "name", mask = "never returned" },
	  { resource = "fw_cluster", path = "node_pools", ignore = { name = "never added" } },
	]`), live(""))
}

func TestRunIsTheWrappedProvider(t *testing.T) {
	t.Parallel()
	steps := history(2, 4)
	w := newReleased(t, "")
	w.upgradeToSetwise()
	wrapped, _ := w.live(steps)
	r := newReleased(t, `rule = [
	  { resource = "sdk_bucket", path = "lifecycle_rule.condition.no_age", local = true },
	  { resource = "sdk_firewall", path = "rule", key = ["name"] },
	  { resource = "sdk_firewall", path = "rule.id", stable = true },
	  { resource = "fw_*", zero = "same" },
	  { resource = "fw_cluster", path = "node_pools", key = ["name"] },
	  { resource = "fw_cluster", path = "node_pools.id", stable = true },
	]`)
	proxied, summaries := r.live(steps)
	expectAlike(t, proxied, wrapped)
	r.expect(summaries, "fired: rule[0]")
}
