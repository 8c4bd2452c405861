package sdkprovider

import (
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/example/api"
)

// queue has no fault. It writes the state that ../migrated reads, with a zero
// for each attribute that is not configured.
func queue() *schema.Resource {
	r := &schema.Resource{Schema: map[string]*schema.Schema{
		"delay": {Type: schema.TypeInt, Optional: true},
		"fifo":  {Type: schema.TypeBool, Optional: true, ForceNew: true},
		"consumer": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true},
			"filter": {Type: schema.TypeString, Optional: true},
		}}},
	}}
	expand := func(d *schema.ResourceData) (api.Document, error) {
		return api.Document{"delay": d.Get("delay"), "fifo": d.Get("fifo"), "consumers": d.Get("consumer").(*schema.Set).List()}, nil
	}
	flatten := func(d *schema.ResourceData, document api.Document) error {
		return errors.Join(d.Set("delay", document["delay"]), d.Set("fifo", document["fifo"]), d.Set("consumer", document["consumers"]))
	}
	return mapping{"queues", http.MethodPut, expand, flatten}.serve(r)
}
