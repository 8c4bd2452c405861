// Package sdkprovider is an SDKv2 provider with common faults, which setwise
// cures. Each resource says what its fault is.
package sdkprovider

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/example/api"
	"github.com/setwise/setwise/go/setwise5"
)

// The same file serves `setwise explain --rules`.
//
//go:embed setwise.toml
var rulesFile []byte

var rules = func() []setwise.Rule {
	rules, err := setwise.RulesFromTOML(rulesFile)
	if err != nil {
		panic(err)
	}
	return rules
}()

func provider(useSetwise bool) *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"sdk_autoscaler": autoscaler(useSetwise),
		"sdk_bucket":     bucket(),
		"sdk_firewall":   firewall(),
		"sdk_queue":      queue(),
		"sdk_table":      table(),
		"sdk_volume":     volume(useSetwise),
	}}
}

// Server returns the provider, with setwise or with its faults.
func Server(useSetwise bool) tfprotov5.ProviderServer {
	server := provider(useSetwise).GRPCProvider()
	if !useSetwise {
		return server
	}
	return setwise5.Wrap(server, rules...)
}

// A mapping ties a resource to the API's documents of one kind.
type mapping struct {
	kind         string
	updateMethod string
	expand       func(*schema.ResourceData) (api.Document, error)
	flatten      func(*schema.ResourceData, api.Document) error
}

// serve gives r a name, which is also its id, and the calls that every resource here shares.
func (m mapping) serve(r *schema.Resource) *schema.Resource {
	client := api.FromEnvironment()
	read := func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		var document api.Document
		if err := client.Do(ctx, http.MethodGet, m.kind+"/"+d.Id(), nil, &document); err != nil {
			return diag.FromErr(err)
		}
		if err := d.Set("name", d.Id()); err != nil {
			return diag.FromErr(err)
		}
		return diag.FromErr(m.flatten(d, document))
	}
	write := func(method string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			name := d.Get("name").(string)
			body, err := m.expand(d)
			if err == nil {
				err = client.Do(ctx, method, m.kind+"/"+name, body, nil)
			}
			if err != nil {
				return diag.FromErr(err)
			}
			d.SetId(name)
			return read(ctx, d, meta)
		}
	}
	r.Schema["name"] = &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	r.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	r.CreateContext, r.ReadContext, r.UpdateContext = write(http.MethodPut), read, write(m.updateMethod)
	r.DeleteContext = func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(client.Do(ctx, http.MethodDelete, m.kind+"/"+d.Id(), nil, nil))
	}
	return r
}
