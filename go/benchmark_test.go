package setwise_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
)

var aclType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
	"rule": tftypes.Set{ElementType: tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"action": tftypes.String, "cidr_block": tftypes.String, "description": tftypes.String, "enabled": tftypes.Bool,
		"from_port": tftypes.Number, "protocol": tftypes.String, "rule_no": tftypes.Number, "to_port": tftypes.Number,
	}}},
}}

func compileACL() *setwise.Schema {
	ruleType := must(aclType.AttributeTypes["rule"].MarshalJSON())
	return must(setwise.Compile(fmt.Appendf(nil, `{"attributes": {"rule": {"type": %s, "optional": true}}}`, ruleType), "acl"))
}

// acl holds count rules, starting at the one numbered first and wrapping around.
func acl(count, first int) setwise.Value {
	rules := make([]string, count)
	for position := range rules {
		i := (first + position) % count
		rules[position] = fmt.Sprintf(`{"action": "allow", "cidr_block": "10.%d.%d.%d/32", "description": "managed rule %d",
			"enabled": %t, "from_port": %d, "protocol": "tcp", "rule_no": %d, "to_port": %d}`,
			i>>16, i>>8&255, i&255, i, i%3 != 0, 1024+i, i, 1034+i)
	}
	text := tfprotov6.DynamicValue{JSON: []byte(`{"rule": [` + strings.Join(rules, ",") + `]}`)}
	return setwise.Value{MsgPack: must(tfprotov6.NewDynamicValue(aclType, must(text.Unmarshal(aclType)))).MsgPack}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		compileACL()
	}
}

func BenchmarkFromMessagePack(b *testing.B) {
	s := compileACL()
	for _, count := range []int{1_000, 10_000} {
		prior, remote := acl(count, 0), acl(count, count/2)
		b.Run(fmt.Sprint("equivalent/", count), func(b *testing.B) {
			for b.Loop() {
				if !must(s.Equivalent(prior, remote)) {
					b.Fatal("order counted")
				}
			}
		})
		b.Run(fmt.Sprint("refresh/", count), func(b *testing.B) {
			for b.Loop() {
				must(s.Refresh(prior, remote))
			}
		})
	}
}
