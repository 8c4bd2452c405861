// Command outside is built by .ci/providers as a module of its own. Its provider
// reads the tags in another order than the state has, and setwise restores it.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise5"
)

func main() {
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"outside_thing": {
		Schema: map[string]*schema.Schema{
			"tags": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(d.Set("tags", []string{"a", "b"}))
		},
	}}}
	server := setwise5.Wrap(provider.GRPCProvider(), setwise.Rule{Resource: "outside_thing", Path: "tags", Unordered: true})

	ctx := context.Background()
	valueType := must(server.GetProviderSchema(ctx, nil)).ResourceSchemas["outside_thing"].ValueType()
	stored := tfprotov5.DynamicValue{JSON: []byte(`{"id": "x", "tags": ["b", "a"]}`)}
	prior := must(tfprotov5.NewDynamicValue(valueType, must(stored.Unmarshal(valueType))))
	read := must(server.ReadResource(ctx, &tfprotov5.ReadResourceRequest{TypeName: "outside_thing", CurrentState: &prior}))
	if got := must(read.NewState.Unmarshal(valueType)); !got.Equal(must(stored.Unmarshal(valueType))) {
		log.Fatalf("the state changed to %v", got)
	}
	fmt.Println("ok")
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
