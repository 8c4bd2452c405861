package sdkprovider

import (
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/example/api"
)

// firewall has a list whose elements have a computed id. The SDK plans each id
// at its old index, whichever rule is there now. A stable rule moves it along.
func firewall() *schema.Resource {
	expand := func(d *schema.ResourceData) (api.Document, error) {
		return api.Document{"rules": d.Get("rule")}, nil
	}
	flatten := func(d *schema.ResourceData, document api.Document) error {
		return d.Set("rule", document["rules"])
	}
	return mapping{"firewalls", http.MethodPut, expand, flatten}.serve(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"rule": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"id":   {Type: schema.TypeString, Computed: true},
				"name": {Type: schema.TypeString, Required: true},
			}}},
		},
	})
}
