//go:build run

package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

// large has 36 elements in each provider's set, and more or fewer after edits.
func large(first, size int) string {
	var pools, metrics []string
	for i := first; i < 36; i++ {
		metrics = append(metrics, fmt.Sprint("m", i))
		pools = append(pools, fmt.Sprintf(`{ name = "p%d", size = %d }`, i, 1+size*(i/35)))
	}
	return cluster(strings.Join(pools, ", ")) + "\n" + autoscaler(metrics...)
}

func TestRunInBatchesGivesThePlansAndStatesOfWholeSets(t *testing.T) {
	t.Parallel()
	const rules = `rule = [
	  { resource = "fw_cluster", zero = "same" },
	  { resource = "fw_cluster", path = "node_pools", key = ["name"] },
	  { resource = "sdk_autoscaler", path = "metric", drop_phantoms = true },
	`
	steps := []step{{config: large(1, 0)}, {config: large(0, 1)}, {config: large(2, 1)}}
	whole, _ := newReleased(t, rules+"]").live(steps)
	r := newReleased(t, rules+`
	  { resource = "fw_cluster", path = "node_pools", independent = true },
	  { resource = "fw_cluster", path = "node_pools", read_ignores_prior = true },
	  { resource = "sdk_autoscaler", path = "metric", independent = true, read_ignores_prior = true },
	]`)
	batched, summaries := r.live(steps)
	expectAlike(t, batched, whole)
	r.expect(summaries, "rule[3] fw_cluster.node_pools, rule[4] fw_cluster.node_pools, rule[5] sdk_autoscaler.metric; idle")
}
