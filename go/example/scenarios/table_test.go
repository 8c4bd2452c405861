package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

func table(retention, team string, indexes ...string) string {
	var blocks strings.Builder
	for _, index := range indexes {
		fmt.Fprintf(&blocks, "index {\n capacity = \"low\"\n %s\n}\n", index)
	}
	return fmt.Sprintf("resource \"sdk_table\" \"it\" {\n name = \"orders\"\n retention = %q\n labels = { team = %q }\n%s}", retention, team, &blocks)
}

func TestADurationAndAnAddedLabelSettle(t *testing.T) {
	compare(t,
		func(w *workspace) { w.apply(table("1h", "web")) },
		func(w *workspace) {
			before := w.plan("sdk_table.it", "update").Before
			w.expectJSON([]any{before["retention"], before["labels"]}, `["3600s",{"managed-by":"server","team":"web"}]`)
		},
		func(w *workspace) {
			w.plan("sdk_table.it", "no-op")
			w.configure(table("3600s", "web"))
			w.plan("sdk_table.it", "no-op")

			w.apply(table("61m", "web"))
			w.expect(w.api.LastBody(), `"retention":"61m"`)
			w.putBehindTerraformsBack("tables/orders", `{"retention": "1h", "labels": {"team": "web", "owner": "x"}}`)
			before := w.plan("sdk_table.it", "update").Before
			w.expectJSON([]any{before["retention"], before["labels"]}, `["3600s",{"owner":"x","team":"web"}]`)
		})
}

func TestAnIgnoredChangeInASetStaysWithItsElement(t *testing.T) {
	edited := table("1h", "web", `name = "by_date"`+"\n"+`note = "edited"`, `name = "by_user"`)
	compare(t,
		func(w *workspace) {
			w.apply(table("1h", "web", `name = "by_date"`))
			w.putBehindTerraformsBack("tables/orders",
				`{"retention": "1h", "labels": {"team": "web"}, "indexes": [{"name": "by_date", "capacity": "high"}]}`)
		},
		func(w *workspace) {
			w.apply(edited)
			w.expect(w.api.LastBody(), `{"capacity":"low","name":"by_date","note":"edited"}`)
		},
		func(w *workspace) {
			w.plan("sdk_table.it", "no-op")
			w.apply(edited)
			w.expect(w.api.LastBody(), `{"capacity":"high","name":"by_date","note":"edited"}`)
			w.expect(w.api.LastBody(), `{"capacity":"low","name":"by_user","note":""}`)
			w.plan("sdk_table.it", "no-op")
		})
}

func TestOneEditInASetPlansOneElement(t *testing.T) {
	withLast := func(last string) string {
		return table("1h", "web", `name = "a"`, `name = "b"`, `name = "c"`, "name = \"d\"\n"+last)
	}
	removes := func(count int) func(*workspace) {
		return func(w *workspace) { w.expectJSON(strings.Count(w.tofu("plan"), "- index {"), fmt.Sprint(count)) }
	}
	compare(t,
		func(w *workspace) {
			w.apply(withLast(""))
			w.configure(withLast(`note = "edited"`))
		},
		removes(4), removes(1))
}

func TestAnElementThatTurnsOutUneditedApplies(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, true)
	w.apply(table("1h", "web", `name = "a"`, `name = "b"`))
	w.apply(table("1h", "web", `name = uuid() == "" ? "x" : "a"`, `name = "b"`, `name = "c"`))
	w.expect(w.api.LastBody(), `"name":"c"`)
}
