// This provider shows the API who is calling: it logs in when it is configured,
// and stamps each object with its token and its working directory.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/setwise/setwise/go/example/api"
)

func main() {
	// Terraform would not see a line's level if a timestamp came before it.
	log.SetFlags(0)
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{
			Schema: map[string]*schema.Schema{
				"token": {Type: schema.TypeString, Optional: true, DefaultFunc: schema.EnvDefaultFunc("ACCOUNT_TOKEN", nil)},
			},
			ConfigureContextFunc: logIn,
			ResourcesMap: map[string]*schema.Resource{"account_thing": {
				Schema:        map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true, ForceNew: true}},
				CreateContext: create,
				ReadContext:   send(http.MethodGet),
				DeleteContext: send(http.MethodDelete),
			}},
		}
	}})
}

func logIn(ctx context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	directory, _ := os.Getwd()
	// The names below this one depend on where the test runs.
	directory, _, _ = strings.Cut(directory, "/.terragrunt-cache")
	caller := api.Document{"token": d.Get("token"), "directory": filepath.Base(directory)}
	return caller, diag.FromErr(api.FromEnvironment().Do(ctx, http.MethodPut, "logins/last", caller, nil))
}

func create(ctx context.Context, d *schema.ResourceData, caller any) diag.Diagnostics {
	d.SetId(d.Get("name").(string))
	log.Printf("[DEBUG] creating %s", d.Id())
	// More than a pipe holds.
	fmt.Print(strings.Repeat(" ", 200_000))
	return send(http.MethodPut)(ctx, d, caller)
}

func send(method string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, caller any) diag.Diagnostics {
		return diag.FromErr(api.FromEnvironment().Do(ctx, method, "things/"+d.Id(), caller, nil))
	}
}
