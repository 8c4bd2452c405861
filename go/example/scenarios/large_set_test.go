package scenarios

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/setwise/setwise/go/example/api"
)

// withPools has a state of so many pools, and a configuration in which one is edited.
func withPools(t testing.TB, count int, useSetwise bool) *workspace {
	w := newWorkspace(t, useSetwise)
	var stored []api.Document
	var configured []string
	for i := range count {
		name, size := fmt.Sprint("pool-", i), 1
		stored = append(stored, api.Document{"id": fmt.Sprint("id-", i+1), "name": name, "size": size, "version": "1.30"})
		if i == count/2 {
			size++
		}
		configured = append(configured, fmt.Sprintf(`{ name = %q, size = %d, version = "1.30" }`, name, size))
	}
	attributes, err := json.Marshal(api.Document{"name": "main", "status": "running", "node_pools": stored})
	if err != nil {
		t.Fatal(err)
	}
	w.putBehindTerraformsBack("clusters/main", string(attributes))
	w.write("terraform.tfstate", fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "test", "resources": [{"mode": "managed",
	  "type": "fw_cluster", "name": "it", "provider": "provider[\"example.com/setwise/fw\"]", "instances": [{"attributes": %s}]}]}`, attributes))
	w.configure(cluster(strings.Join(configured, ", ")))
	return w
}

func TestOneEditInALargeSetKeepsEveryID(t *testing.T) {
	t.Parallel()
	planned := ids(withPools(t, 40, true).plan("fw_cluster.it", "update").After["node_pools"])
	for i := range 40 {
		if got, want := planned[fmt.Sprint("pool-", i)], fmt.Sprint("id-", i+1); got != want {
			t.Errorf("pool %d: got %v, want %s", i, got, want)
		}
	}
}

// BenchmarkPlanOfALargeSet reports seconds of CPU: the provider's, and all of OpenTofu's with it.
func BenchmarkPlanOfALargeSet(b *testing.B) {
	for _, name := range []string{"bare", "wrapped"} {
		b.Run(name, func(b *testing.B) {
			w := withPools(b, 1000, name == "wrapped")
			providerTime := w.timeProvider()
			var total time.Duration
			for b.Loop() {
				plan := w.command("plan")
				output, err := plan.CombinedOutput()
				if err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
				w.expect(string(output), "0 to add, 1 to change")
				total += plan.ProcessState.UserTime() + plan.ProcessState.SystemTime()
			}
			b.ReportMetric(providerTime().Seconds()/float64(b.N), "provider-s")
			b.ReportMetric(total.Seconds()/float64(b.N), "total-s")
		})
	}
}

// timeProvider starts the framework provider through a shell, which notes its CPU time.
func (w *workspace) timeProvider() func() time.Duration {
	built, log := os.Getenv(providersVariable), filepath.Join(w.dir, "times")
	script := fmt.Sprintf("#!/bin/sh\n'%s/terraform-provider-fw'\ntimes >>'%s'\n", built, log)
	if err := os.WriteFile(filepath.Join(w.dir, "terraform-provider-fw"), []byte(script), 0o700); err != nil {
		w.Fatal(err)
	}
	w.overrideProviders(built, w.dir)
	return func() (sum time.Duration) {
		noted, err := os.ReadFile(log)
		if err != nil {
			w.Fatal(err)
		}
		for field := range strings.FieldsSeq(string(noted)) {
			part, err := time.ParseDuration(field)
			if err != nil {
				w.Fatal(err)
			}
			sum += part
		}
		return sum
	}
}
