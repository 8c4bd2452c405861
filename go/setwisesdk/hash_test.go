package setwisesdk_test

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
)

func TestHashAgreesWithTheSDK(t *testing.T) {
	const block = `{"attributes": {"ttl": {"type": "string"}, "groups": {"type": ["set", "string"]}}}`
	// The last two have one CRC-32.
	members := []any{"d", "e", "plumless", "buckeroo"}
	value := setwise.Value{JSON: []byte(`{"groups": ["d", "e", "plumless", "buckeroo"]}`)}
	for _, c := range []struct {
		rule   setwise.Setting
		suffix string
		hash   schema.SchemaSetFunc
	}{
		{setwise.Setting{Key: "zero", Value: "same"}, ";", schema.HashSchema(&schema.Schema{Type: schema.TypeString})},
		{setwise.Setting{Key: "hash", Value: "HashString"}, "", schema.HashString},
	} {
		want := setwise.Hashes{Collisions: [][]int{{2, 3}}}
		for _, member := range members {
			want.Elements = append(want.Elements, &setwise.HashedElement{Text: member.(string) + c.suffix, Code: uint32(c.hash(member))})
		}
		for _, member := range schema.NewSet(c.hash, members).List() {
			want.Order = append(want.Order, uint32(c.hash(member)))
		}
		s, err := setwise.Compile([]byte(block), "", setwise.Rule{Path: "groups"}.With(c.rule))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.Hash("groups", value); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
		for path, text := range map[string]string{"ttl": `{}`, "groups": `{"groups": [{"$unknown": true}]}`} {
			if got, err := s.Hash(path, setwise.Value{JSON: []byte(text)}); err == nil {
				t.Errorf("%s of %s: got %+v", path, text, got)
			}
		}
	}
}
