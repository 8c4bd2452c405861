//go:build run

package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// under puts a setwise command before OpenTofu.
func (r *released) under(command ...string) {
	r.via = slices.Concat([]string{os.Getenv("SETWISE")}, command, []string{"--"})
}

func TestRunWithLearnedRulesEndsTheDiffsAndHidesNoChange(t *testing.T) {
	t.Parallel()
	config := strings.Join([]string{bucket, table("1h", "web"), onePool}, "\n")
	bare := newReleased(t, "")
	bare.apply(config)
	created := writes(bare.takeRequests())
	for _, address := range []string{"sdk_bucket.it", "sdk_table.it", "fw_cluster.it"} {
		bare.plan(address, "update")
	}

	r := newReleased(t, "")
	r.under("learn", "--wait=1")
	r.configure(config)
	report := r.tofu("apply", "-auto-approve")
	for _, attribute := range []string{"no_age", "retention", "labels", "node_pools"} {
		r.expect(report[strings.Index(report, "Apply complete"):], attribute)
	}
	expectAlike(t, []string{fmt.Sprint(writes(r.takeRequests()))}, []string{fmt.Sprint(created)})

	r.under("run")
	r.apply(config)
	r.exits(0, "plan", "-detailed-exitcode")

	learned := string(must(os.ReadFile(r.dir + "/setwise.toml")))
	edited := strings.NewReplacer(`"1h"`, `"2h"`, "no_age = false", "no_age = true", "size = 3", "size = 4").Replace(config)
	r.configure(edited)
	r.expectJSON(r.plan("sdk_table.it", "update").After["retention"], `"2h"`)
	r.plan("sdk_bucket.it", "update")
	r.plan("fw_cluster.it", "update")

	r.configure(config)
	r.putBehindTerraformsBack("tables/orders", `{"retention": "5m", "labels": {"team": "web", "owner": "x"}}`)
	r.putBehindTerraformsBack("buckets/logs", `{"rules": [{"action": "Archive", "age": 45}]}`)
	r.putBehindTerraformsBack("clusters/main", `{"node_pools": [{"name": "web", "size": 3, "version": "1.30"}]}`)
	drifted := r.plan("sdk_table.it", "update").Before
	r.expectJSON([]any{drifted["retention"], drifted["labels"]}, `["300s",{"owner":"x","team":"web"}]`)
	r.plan("sdk_bucket.it", "update")
	r.plan("fw_cluster.it", "update")

	// Undoing the drift is an ordinary apply, and earns no rule.
	r.under("learn", "--wait=1")
	r.tofu("apply", "-auto-approve")
	expectAlike(t, []string{string(must(os.ReadFile(r.dir + "/setwise.toml")))}, []string{learned})
}

func TestRunOfLearnLeavesASavedPlanFitToApply(t *testing.T) {
	t.Parallel()
	r := newReleased(t, "")
	r.apply(tableWith("1h", serversLabel))
	r.under("learn", "--wait=1")
	r.expect(r.succeeds("tofu plan -out=first"), "the saved plan could not be applied with new rules")
	r.succeeds("tofu apply first")

	// The call in the middle writes the rule, as another unit of Terragrunt's could.
	check(os.Remove(r.dir + "/setwise.toml"))
	r.expect(r.succeeds(`sh -c 'tofu plan -out=saved && tofu plan && tofu apply saved'`), "the plan only respells")
}

func TestRunOfLearnDoesNotWriteASecretThatTheApplyFailedToRemove(t *testing.T) {
	t.Parallel()
	r := newReleased(t, "")
	r.env = append(r.env, "TF_CLI_ARGS=-input=false")
	r.apply(tableWith("60s", `sensitive({ managed-by = "server", secret-customer = "yes" })`))
	r.setIntercept(func(_ http.ResponseWriter, request *http.Request) bool {
		request.Method = http.MethodGet
		return false
	})
	r.under("learn", "--wait=1")
	r.configure(tableWith("60s", serversLabel))
	r.expect(r.tofu("apply", "-auto-approve"), "would have to repeat a sensitive value")
	if rules, err := os.ReadFile(r.dir + "/setwise.toml"); err == nil {
		t.Errorf("learn wrote %s", rules)
	}
}

const serversLabel = `{ managed-by = "server" }`

func tableWith(retention, labels string) string {
	return fmt.Sprintf("resource \"sdk_table\" \"it\" {\n name = \"orders\"\n retention = %q\n labels = %s\n}", retention, labels)
}

// BenchmarkLearnOn200Resources creates them bare and under `learn`, in turn. None has a difference.
func BenchmarkLearnOn200Resources(b *testing.B) {
	r := newReleased(b, "")
	r.configure(`resource "sdk_firewall" "it" {
	  count = 200
	  name  = "edge-${count.index}"
	  rule { name = "ssh" }
	  rule { name = "web" }
	}`)
	apply := func(says string) time.Duration {
		os.Remove(r.dir + "/terraform.tfstate")
		start := time.Now()
		r.expect(r.tofu("apply", "-auto-approve"), says)
		return time.Since(start)
	}
	var bare, learning time.Duration
	for b.Loop() {
		r.via = nil
		bare += apply("200 added")
		r.under("learn")
		learning += apply("no resource differed")
	}
	b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s")
	b.ReportMetric(learning.Seconds()/float64(b.N), "learn-s")
	b.ReportMetric(learning.Seconds()/bare.Seconds(), "ratio")
}
