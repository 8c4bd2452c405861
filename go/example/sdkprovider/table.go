package sdkprovider

import (
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/example/api"
)

// table never settles: the API answers its retention in seconds and adds a label,
// and an autoscaler changes the capacity of its indexes. setwise.toml cures each.
func table() *schema.Resource {
	expand := func(d *schema.ResourceData) (api.Document, error) {
		return api.Document{"retention": d.Get("retention"), "labels": d.Get("labels"), "indexes": d.Get("index").(*schema.Set).List()}, nil
	}
	flatten := func(d *schema.ResourceData, document api.Document) error {
		return errors.Join(d.Set("retention", document["retention"]), d.Set("labels", document["labels"]), d.Set("index", document["indexes"]))
	}
	return mapping{"tables", http.MethodPut, expand, flatten}.serve(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"retention": {Type: schema.TypeString, Required: true},
			"labels":    {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"index": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"name":     {Type: schema.TypeString, Required: true},
				"capacity": {Type: schema.TypeString, Required: true},
				"note":     {Type: schema.TypeString, Optional: true},
			}}},
		},
	})
}
