package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/setwise/setwise/go/example/api"
)

// ids maps each element's name to its id, which is nil if unknown.
func ids(collection any) map[string]any {
	byName := map[string]any{}
	for _, element := range api.Objects(collection) {
		byName[element["name"].(string)] = element["id"]
	}
	return byName
}

func TestStableIDsSurviveAnEditToASet(t *testing.T) {
	edited := cluster(`{ name = "batch", size = 1 }, { name = "new", size = 1 }, { name = "web", size = 5 }`)
	compare(t,
		func(w *workspace) {
			w.apply(cluster(`{ name = "batch", size = 1 }, { name = "web", size = 3 }`))
			w.configure(edited)
		},
		func(w *workspace) {
			w.expectJSON(ids(w.plan("fw_cluster.it", "update").After["node_pools"]), `{"batch":null,"new":null,"web":null}`)
		},
		func(w *workspace) {
			w.expectJSON(ids(w.plan("fw_cluster.it", "update").After["node_pools"]), `{"batch":"id-1","new":null,"web":"id-2"}`)
			w.apply(edited)
			w.plan("fw_cluster.it", "no-op")
		})
}

func firewall(name string, rules ...string) string {
	var blocks strings.Builder
	for _, rule := range rules {
		fmt.Fprintf(&blocks, "rule { name = %q }\n", rule)
	}
	return fmt.Sprintf("resource \"sdk_firewall\" \"it\" {\n name = %q\n%s}", name, &blocks)
}

func TestStableIDsMoveWithinAList(t *testing.T) {
	edited := firewall("edge", "new", "ssh", "web")
	compare(t,
		func(w *workspace) {
			w.apply(firewall("edge", "ssh", "web"))
			w.configure(edited)
		},
		func(w *workspace) {
			w.expectJSON(ids(w.plan("sdk_firewall.it", "update").After["rule"]), `{"new":"id-1","ssh":"id-2","web":null}`)
		},
		func(w *workspace) {
			w.expectJSON(ids(w.plan("sdk_firewall.it", "update").After["rule"]), `{"new":null,"ssh":"id-1","web":"id-2"}`)
			w.apply(edited)
			w.expectJSON(ids(w.plan("sdk_firewall.it", "no-op").After["rule"]), `{"new":"id-3","ssh":"id-1","web":"id-2"}`)
		})
}

func TestReplacementAndDestroyCarryNothing(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, true)
	w.apply(firewall("edge", "ssh"))
	w.configure(firewall("core", "ssh"))
	w.expectJSON(ids(w.plan("sdk_firewall.it", "delete", "create").After["rule"]), `{"ssh":null}`)
	w.apply(firewall("core", "ssh"))
	w.expect(w.tofu("destroy", "-auto-approve"), "1 destroyed")
}

func TestImportStoresWhatTheProviderRead(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, true)
	w.putBehindTerraformsBack("volumes/data", `{"percent_snapshot_space": 0}`)
	w.configure(volume("sdk_volume", 0) + "\nimport {\n to = sdk_volume.it\n id = \"data\"\n}")
	// Reconciling with the import's stub would keep its null.
	w.expectJSON(w.plan("sdk_volume.it", "no-op").Before["percent_snapshot_space"], `0`)
}
