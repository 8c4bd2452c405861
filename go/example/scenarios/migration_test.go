package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func queue(arguments string) string {
	return fmt.Sprintf("resource \"sdk_queue\" \"it\" {\n name = \"jobs\"\n %s\n consumer { name = \"mail\" }\n}", arguments)
}

// migrate has SDKv2 write the state, and then installs the framework's release.
func (w *workspace) migrate(config string) {
	w.apply(config)
	w.expectJSON(w.plan("sdk_queue.it", "no-op").Before["consumer"], `[{"filter":"","name":"mail"}]`)
	providers := os.Getenv(providersVariable)
	w.overrideProviders(filepath.Join(providers, "migrated"), providers)
}

func TestAStateFromSDKv2PlansNothingInTheFramework(t *testing.T) {
	compare(t,
		func(w *workspace) { w.migrate(queue("")) },
		func(w *workspace) { w.plan("sdk_queue.it", "delete", "create") },
		func(w *workspace) {
			w.plan("sdk_queue.it", "no-op")
			w.putBehindTerraformsBack("queues/jobs", `{"delay": 5, "fifo": false, "consumers": [{"name": "mail", "filter": ""}]}`)
			w.expectJSON(w.plan("sdk_queue.it", "update").Before["delay"], `5`)
		})
}

func TestAZeroThatWasWrittenOutCostsOneUpdateOfTheStateAlone(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, true)
	w.migrate(queue("fifo = false"))
	w.putBehindTerraformsBack("queues/other", `{"last":true}`)
	w.plan("sdk_queue.it", "update")
	w.apply(queue("fifo = false"))
	w.expectRequest(`{"last":true}`)
	w.plan("sdk_queue.it", "no-op")
}
