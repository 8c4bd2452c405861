package sdkprovider

import (
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/example/api"
	"github.com/setwise/setwise/go/setwisesdk"
)

// volume builds its request with d.GetOk, which takes 0 for unset. Patch does not.
func volume(useSetwise bool) *schema.Resource {
	const percent = "percent_snapshot_space"
	r := &schema.Resource{Schema: map[string]*schema.Schema{
		percent: {Type: schema.TypeInt, Optional: true},
	}}
	changes := setwisesdk.NewSchema("sdk_volume", r, rules...)

	expand := func(d *schema.ResourceData) (api.Document, error) {
		if useSetwise {
			return changes.Patch(d.GetRawState(), d.GetRawPlan())
		}
		body := api.Document{}
		if value, set := d.GetOk(percent); set {
			body[percent] = value
		}
		return body, nil
	}
	flatten := func(d *schema.ResourceData, document api.Document) error {
		return d.Set(percent, document[percent])
	}
	return mapping{"volumes", http.MethodPatch, expand, flatten}.serve(r)
}
