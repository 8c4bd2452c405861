package sdkprovider

import (
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/example/api"
	"github.com/setwise/setwise/go/setwisesdk"
)

// autoscaler has a set whose elements hold a map. Once one is removed, d.Get
// returns an extra, empty element. GetSet does not.
func autoscaler(useSetwise bool) *schema.Resource {
	r := &schema.Resource{Schema: map[string]*schema.Schema{
		"metric": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":         {Type: schema.TypeString, Required: true},
			"target":       {Type: schema.TypeInt, Optional: true},
			"match_labels": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		}}},
	}}
	sets := setwisesdk.NewSchema("sdk_autoscaler", r, rules...)

	expand := func(d *schema.ResourceData) (api.Document, error) {
		if !useSetwise {
			return api.Document{"metrics": d.Get("metric").(*schema.Set).List()}, nil
		}
		metrics, err := sets.GetSet(d, "metric")
		if err != nil {
			return nil, err
		}
		return api.Document{"metrics": metrics.List()}, nil
	}
	flatten := func(d *schema.ResourceData, document api.Document) error {
		return d.Set("metric", document["metrics"])
	}
	return mapping{"autoscalers", http.MethodPut, expand, flatten}.serve(r)
}
