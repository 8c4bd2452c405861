package sdkprovider

import (
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/setwise/setwise/go/example/api"
)

// bucket has nameless rules with a flag, no_age, that the API does not store.
// Its Read gives every rule the first rule's flag. One setwise rule cures that.
func bucket() *schema.Resource {
	condition := &schema.Resource{Schema: map[string]*schema.Schema{
		"age":                {Type: schema.TypeInt, Optional: true},
		"no_age":             {Type: schema.TypeBool, Optional: true},
		"num_newer_versions": {Type: schema.TypeInt, Optional: true},
	}}
	rule := &schema.Resource{Schema: map[string]*schema.Schema{
		"action":    {Type: schema.TypeString, Required: true},
		"condition": {Type: schema.TypeList, Required: true, MaxItems: 1, Elem: condition},
	}}
	return mapping{"buckets", http.MethodPut, expandBucket, flattenBucket}.serve(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"lifecycle_rule": {Type: schema.TypeList, Optional: true, Elem: rule},
		},
	})
}

func expandBucket(d *schema.ResourceData) (api.Document, error) {
	var rules []api.Document
	for _, rule := range api.Objects(d.Get("lifecycle_rule")) {
		sent := api.Document{"action": rule["action"]}
		for _, condition := range api.Objects(rule["condition"]) {
			sent["num_newer_versions"] = condition["num_newer_versions"]
			if condition["no_age"] != true {
				sent["age"] = condition["age"]
			}
		}
		rules = append(rules, sent)
	}
	return api.Document{"rules": rules}, nil
}

func flattenBucket(d *schema.ResourceData, document api.Document) error {
	noAge := d.Get("lifecycle_rule.0.condition.0.no_age")
	var rules []any
	for _, rule := range api.Objects(document["rules"]) {
		rules = append(rules, map[string]any{
			"action": rule["action"],
			"condition": []any{map[string]any{
				"age":                rule["age"],
				"no_age":             noAge,
				"num_newer_versions": rule["num_newer_versions"],
			}},
		})
	}
	return d.Set("lifecycle_rule", rules)
}
