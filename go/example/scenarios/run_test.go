//go:build run

package scenarios

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const cures = `rule = [
  { resource = "sdk_bucket", path = "lifecycle_rule.condition.no_age", local = true },
  { resource = "sdk_autoscaler", path = "metric", drop_phantoms = true },
  { resource = "fw_cluster", zero = "same" },
  { resource = "fw_cluster", path = "node_pools", key = ["name"] },
  { resource = "fw_cluster", path = "node_pools.id", stable = true },
  { resource = "other_thing", path = "name", local = true },
]`

var onePool = cluster(`{ name = "web", size = 3 }`)

func TestRunEndsAPerpetualDiffInEachProtocol(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	r.apply(bucket + "\n" + onePool)
	output := r.exits(0, "plan", "-detailed-exitcode")
	r.expect(output, "setwise: setwise.toml: fired: rule[0] sdk_bucket.lifecycle_rule.condition.no_age, rule[2] fw_cluster;")
	r.expect(output, "idle: rule[1] sdk_autoscaler.metric,")
	r.expect(output, "for no provider here: rule[5] other_thing.name")

	r.putBehindTerraformsBack("clusters/main", `{"node_pools": [{"name": "web", "size": 9}]}`)
	r.expect(r.exits(2, "plan", "-detailed-exitcode"), "size = 9")

	r.via = nil
	r.plan("sdk_bucket.it", "update")
}

func TestRunAppliesASavedPlanThatItAltered(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	r.apply(onePool)
	r.configure(cluster(`{ name = "web", size = 5 }, { name = "new", size = 1 }`))
	r.expectJSON(ids(r.plan("fw_cluster.it", "update").After["node_pools"]), `{"new":null,"web":"id-1"}`)
	r.expect(r.tofu("apply", "plan"), "1 changed")
	r.plan("fw_cluster.it", "no-op")
}

func TestRunDropsPhantomsAndLosesNoEdit(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	r.apply(autoscaler("cpu", "memory", "queue"))
	r.configure(autoscaler("cpu"))
	r.expect(r.tofu("apply", "-auto-approve"), "fired: rule[1] sdk_autoscaler.metric;")
	r.expectRequest(`{"metrics":[{"match_labels":{"of":"cpu"},"name":"cpu","target":80}]}`)
	r.apply(strings.Replace(autoscaler("cpu"), `of = "cpu"`, `of = "all"`, 1))
	r.expectRequest(`{"metrics":[{"match_labels":{"of":"all"},"name":"cpu","target":80}]}`)
	r.apply(strings.Replace(autoscaler("cpu"), `match_labels = { of = "cpu" }`, "", 1))
	r.expectRequest(`{"metrics":[{"match_labels":{},"name":"cpu","target":80}]}`)
	r.plan("sdk_autoscaler.it", "no-op")
}

func TestRunStoresWhatAnImportRead(t *testing.T) {
	t.Parallel()
	r := newReleased(t, `rule = [{ resource = "sdk_volume", zero = "same" }]`)
	r.putBehindTerraformsBack("volumes/data", `{"percent_snapshot_space": 0}`)
	r.configure(volume("sdk_volume", 0) + "\nimport {\n to = sdk_volume.it\n id = \"data\"\n}")
	r.expectJSON(r.plan("sdk_volume.it", "no-op").Before["percent_snapshot_space"], `0`)
}

func TestRunChecksRulesBeforeTheCommandStarts(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	r.configure(bucket)
	for rule, cause := range map[string]string{
		`resource = "fw_cluster", path = "node_pols", key = ["name"]`: "did you mean `node_pools`?",
		`resource = "fw_*", path = "node_pols", key = ["name"]`:       "did you mean `node_pools`?",
		`resource = "sdk_buckets", zero = "same"`:                     "did you mean `sdk_bucket`?",
		`resource = "sdk_bucket", locl = true`:                        "did you mean `local`?",
	} {
		r.write("setwise.toml", "rule = [{"+rule+"}]")
		output := r.exits(125, "apply", "-auto-approve")
		r.expect(output, "error: setwise.toml: rule[0]")
		r.expect(output, cause)
		r.exits(0, "version")
	}
	r.expectJSON(r.takeRequests(), `null`)
}

func TestRunWarnsOfARuleThatCanNeverFire(t *testing.T) {
	t.Parallel()
	r := newReleased(t, `rule = [{ resource = "fw_cluster", path = "node_pools", ordered = false }]`)
	r.configure(onePool)
	r.expect(r.tofu("plan"), "warning: setwise.toml: `ordered` has no effect on `node_pools`: a set has no order (in fw_cluster)")
}

func TestRunStartsNoProviderThatFailsItsChecksum(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	r.configure(bucket)
	check(os.Remove(r.program("sdk", "1.0.0")))
	check(os.WriteFile(r.program("sdk", "1.0.0"), []byte("#!/bin/sh\n: > started\n"), 0o700))
	output := r.exits(125, "plan")
	r.expect(output, "example.com/setwise/sdk: ")
	r.expect(output, "matches no checksum")
	if _, err := os.Stat(filepath.Join(r.dir, "started")); err == nil {
		t.Error("the changed provider was started")
	}
}

func TestRunFollowsChdirTheDataDirectoryAndOverrides(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	r.configure(bucket)
	check(os.Mkdir(r.dir+"/sub", 0o700))
	for _, name := range []string{"main.tf", "providers.tf", "setwise.toml", ".terraform.lock.hcl"} {
		check(os.Rename(filepath.Join(r.dir, name), filepath.Join(r.dir, "sub", name)))
	}
	r.env = append(r.env, "TF_DATA_DIR=../.terraform", "TF_CLI_ARGS=")
	r.expect(r.exits(0, "-chdir=sub", "apply", "-auto-approve"), "sub/setwise.toml: fired: rule[0]")

	check(os.RemoveAll(r.dir + "/mirror"))
	r.expect(r.exits(125, "-chdir=sub", "plan"), "run `init` first")
	r.write("cli.tfrc", fmt.Sprintf(`provider_installation {
	  dev_overrides {
	    "example.com/setwise/sdk" = %[1]q
	    "example.com/setwise/fw"  = %[1]q
	  }
	}`, os.Getenv(providersVariable)))
	r.expect(r.exits(0, "-chdir=sub", "plan", "-detailed-exitcode"), "fired: rule[0]")
}

func TestRunProxiesOnlyNamedProvidersOnPrivateSockets(t *testing.T) {
	t.Parallel()
	r := newReleased(t, `rule = [{ resource = "fw_cluster", zero = "same" }]`)
	apply := r.holdApply(onePool, http.MethodPut)
	directories := must(filepath.Glob(r.sockets + "/setwise*"))
	if mode := must(os.Stat(directories[0])).Mode().Perm(); mode != 0o700 {
		t.Errorf("the sockets' directory has mode %v", mode)
	}
	var reattached map[string]any
	for id, program := range r.processes() {
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", id))
		for setting := range strings.SplitSeq(string(environment), "\x00") {
			if value, ok := strings.CutPrefix(setting, "TF_REATTACH_PROVIDERS="); ok && program == "tofu" {
				check(json.Unmarshal([]byte(value), &reattached))
			}
		}
	}
	if len(reattached) != 1 || reattached["example.com/setwise/fw"] == nil {
		t.Errorf("reattached: %v", reattached)
	}
	apply.release()
	check(apply.Wait())
}

func TestRunStoresACreateThatASignalInterrupts(t *testing.T) {
	t.Parallel()
	// Ctrl-C reaches the whole process group. A supervisor signals its own child.
	for name, way := range map[string]struct {
		signal   syscall.Signal
		sign     int
		launcher []string
	}{
		"Ctrl-C":                    {syscall.SIGINT, -1, nil},
		"Ctrl-C in a script":        {syscall.SIGINT, -1, []string{"sh", "-c", `trap : INT; "$@"`, "sh"}},
		"SIGTERM":                   {syscall.SIGTERM, 1, nil},
		"SIGINT through a launcher": {syscall.SIGINT, 1, []string{"env"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReleased(t, cures)
			r.via = append(r.via, way.launcher...)
			// The bucket exists, and the provider is reading it back.
			apply := r.holdApply(bucket, http.MethodGet)
			check(syscall.Kill(way.sign*apply.Process.Pid, way.signal))
			if code := exitCode(apply.Wait()); code != 1 {
				t.Errorf("got exit code %d", code)
			}
			r.expect(apply.output(), "Gracefully shutting down")
			r.expectNot(apply.output(), "Two interrupts")
			r.expect(r.state(), `"id":"logs"`)
		})
	}
}

func TestRunReportsAKilledProvider(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	apply := r.holdApply(bucket, http.MethodPut)
	for id, program := range r.processes() {
		if program == "terraform-provider-sdk" {
			check(syscall.Kill(id, syscall.SIGKILL))
		}
	}
	if code := exitCode(apply.Wait()); code != 1 {
		t.Errorf("got exit code %d", code)
	}
	r.expect(apply.output(), "Plugin did not respond")
	r.expect(apply.output(), "example.com/setwise/sdk: the provider was killed by signal 9")
}

func TestRunShowsAProvidersPanicButNotItsLog(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	// The provider indexes its own pools by the API's.
	r.setIntercept(func(answer http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(answer, `{"node_pools": [{}, {}]}`)
		return true
	})
	r.configure(onePool)
	output := r.exits(1, "apply", "-auto-approve")
	r.expect(output, "panic: runtime error: index out of range")
	r.expect(output, "fwprovider.cluster.put")
	r.expectNot(output, "@level")
}

func TestRunLeavesNoProcessWhenItIsKilled(t *testing.T) {
	t.Parallel()
	r := newReleased(t, cures)
	apply := r.holdApply(bucket, http.MethodPut)
	check(apply.Process.Kill())
	exitCode(apply.Wait())
	r.eventually("the end of every process", func() bool { return len(r.processes()) == 0 })
	for _, directory := range must(filepath.Glob(r.sockets + "/setwise*")) {
		check(os.RemoveAll(directory))
	}
}
