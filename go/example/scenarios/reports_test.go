package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/setwise/setwise/go/example/api"
)

const bucket = `resource "sdk_bucket" "it" {
  name = "logs"
  lifecycle_rule {
    action = "Delete"
    condition {
      no_age             = true
      num_newer_versions = 3
    }
  }
  lifecycle_rule {
    action = "Archive"
    condition {
      no_age = false
      age    = 30
    }
  }
}`

func conditions(bucket api.Document, attribute string) (values []any) {
	for _, rule := range api.Objects(bucket["lifecycle_rule"]) {
		values = append(values, api.Objects(rule["condition"])[0][attribute])
	}
	return values
}

func TestLifecycleRulesKeepTheirOwnNoAge(t *testing.T) {
	compare(t,
		func(w *workspace) { w.apply(bucket) },
		func(w *workspace) {
			w.apply(bucket) // no number of applies settles it
			w.expectJSON(conditions(w.plan("sdk_bucket.it", "update").Before, "no_age"), `[true,true]`)

			w.upgradeToSetwise()
			w.apply(bucket)
			w.plan("sdk_bucket.it", "no-op")
		},
		func(w *workspace) {
			w.plan("sdk_bucket.it", "no-op")

			w.putBehindTerraformsBack("buckets/logs",
				`{"rules": [{"action": "Delete", "num_newer_versions": 3}, {"action": "Archive", "age": 7}]}`)
			drift := w.plan("sdk_bucket.it", "update")
			w.expectJSON(conditions(drift.Before, "age")[1], `7`)
			w.expectJSON(conditions(drift.After, "age")[1], `30`)
			w.expectJSON(conditions(drift.Before, "no_age"), `[true,false]`)

			w.apply(bucket)
			w.plan("sdk_bucket.it", "no-op")
		})
}

func autoscaler(metrics ...string) string {
	var blocks strings.Builder
	for _, name := range metrics {
		fmt.Fprintf(&blocks, "metric {\n name = %[1]q\n target = 80\n match_labels = { of = %[1]q }\n}\n", name)
	}
	return fmt.Sprintf("resource \"sdk_autoscaler\" \"it\" {\n name = \"web\"\n%s}", &blocks)
}

func TestFourMetricsBecomeOne(t *testing.T) {
	const cpu = `{"match_labels":{"of":"cpu"},"name":"cpu","target":80}`
	compare(t,
		func(w *workspace) {
			w.apply(autoscaler("cpu", "memory", "queue", "requests"))
			w.apply(autoscaler("cpu"))
		},
		func(w *workspace) {
			w.expect(w.api.LastBody(), cpu)
			w.expect(w.api.LastBody(), `{"match_labels":{},"name":"","target":0}`)
		},
		func(w *workspace) {
			w.expectRequest(`{"metrics":[` + cpu + `]}`)
			w.plan("sdk_autoscaler.it", "no-op")
		})
}

func volume(resourceType string, percent int) string {
	return fmt.Sprintf("resource %q \"it\" {\n name = \"data\"\n percent_snapshot_space = %d\n}", resourceType, percent)
}

func fiveToZero(resourceType string, apiIgnoresZeros bool) func(*workspace) {
	return func(w *workspace) {
		w.api.IgnoreZeros = apiIgnoresZeros
		w.apply(volume(resourceType, 5))
		w.configure(volume(resourceType, 0))
	}
}

func zeroArrives(resourceType string) func(*workspace) {
	return func(w *workspace) {
		w.apply(volume(resourceType, 0))
		w.expectRequest(`{"percent_snapshot_space":0}`)
		w.plan(resourceType+".it", "no-op")
	}
}

func TestFiveToZeroReachesTheAPIFromSDKv2(t *testing.T) {
	compare(t, fiveToZero("sdk_volume", false),
		func(w *workspace) {
			w.tofu("apply", "-auto-approve")
			w.expectRequest(`{}`)
			w.plan("sdk_volume.it", "update")
		},
		zeroArrives("sdk_volume"))
}

func TestFiveToZeroReachesTheAPIFromTheFramework(t *testing.T) {
	compare(t, fiveToZero("fw_volume", false),
		func(w *workspace) {
			w.expect(w.applyFails(), "Provider produced inconsistent result after apply")
			w.expectRequest(`{"name":"data"}`)
		},
		zeroArrives("fw_volume"))
}

func TestIgnoredZeroIsNamed(t *testing.T) {
	compare(t, fiveToZero("sdk_volume", true),
		func(w *workspace) {
			_, afterThePlan, _ := strings.Cut(w.tofu("apply", "-auto-approve"), "Modifying...")
			w.expect(afterThePlan, "Apply complete")
			w.expectNot(afterThePlan, "percent_snapshot_space")
		},
		func(w *workspace) {
			output := w.tofu("apply", "-auto-approve")
			w.expect(output, "Warning: Result differs from the plan")
			w.expect(output, "what was planned for: percent_snapshot_space.")
			w.expectJSON(w.plan("sdk_volume.it", "update").Before["percent_snapshot_space"], `5`)
		})
}

// key's blocks are unknown in validation, and in any plan that changes grants.
func key(grants string) string {
	return fmt.Sprintf(`resource "terraform_data" "grants" {
	  input = tomap(%s)
	}
	resource "fw_key" "it" {
	  name = "backup"
	  dynamic "bucket_access" {
	    for_each = terraform_data.grants.output
	    content {
	      bucket     = bucket_access.key
	      permission = bucket_access.value
	    }
	  }
	}`, grants)
}

func TestUnknownDynamicBlockPlansAndApplies(t *testing.T) {
	const both = `{ logs = "read", media = "read" }`
	compare(t,
		func(w *workspace) { w.configure(key(both)) },
		func(w *workspace) { w.expect(w.applyFails(), "Received unknown value") },
		func(w *workspace) {
			w.expectJSON(w.plan("fw_key.it", "create").AfterUnknown["bucket_access"], `true`)
			w.apply(key(both))
			w.expectRequest(`{"bucket_access":[{"bucket":"logs","permission":"read"},{"bucket":"media","permission":"read"}],"name":"backup"}`)
			w.plan("fw_key.it", "no-op")

			w.configure(key(`{ logs = "write" }`))
			w.expectNot(w.tofu("plan"), "Access is revoked")
			w.expect(w.tofu("apply", "-auto-approve"), "Buckets that the key loses: 1.")
			w.expectRequest(`{"bucket_access":[{"bucket":"logs","permission":"write"}],"name":"backup"}`)

			w.configure(key(`{ logs = "admin" }`))
			w.expect(w.applyFails(), "Invalid permission")
		})
}

func cluster(pools string) string {
	return fmt.Sprintf("resource \"fw_cluster\" \"it\" {\n name = \"main\"\n node_pools = [%s]\n}", pools)
}

func TestEmptyStringForNullCausesNoUpdate(t *testing.T) {
	compare(t,
		func(w *workspace) { w.apply(cluster(`{ name = "web", size = 3 }`)) },
		func(w *workspace) {
			w.expectJSON(w.plan("fw_cluster.it", "update").AfterUnknown["status"], `true`)
		},
		func(w *workspace) {
			w.expectJSON(w.plan("fw_cluster.it", "no-op").After["status"], `"running"`)

			w.putBehindTerraformsBack("clusters/main", `{"node_pools": [{"name": "web", "size": 3, "version": "1.30"}]}`)
			drift := w.plan("fw_cluster.it", "update")
			w.expectJSON(drift.Before["node_pools"], `[{"id":"id-1","name":"web","size":3,"version":"1.30"}]`)
		})
}
