// Package fwprovider is a framework provider with common faults, which setwise
// cures. Each resource says what its fault is.
package fwprovider

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/example/api"
	"github.com/setwise/setwise/go/setwise6"
)

var rules = []setwise.Rule{
	{Resource: "fw_*", Zero: "same"},
	setwise.Rule{Resource: "fw_cluster", Path: "node_pools", Key: []string{"name"}}.With(setwise.Independent(), setwise.ReadIgnoresPrior()),
	{Resource: "fw_cluster", Path: "node_pools.id", Stable: true},
	{Resource: "fw_key", Path: "bucket_access", Key: []string{"bucket"}},
}

// Server returns the provider, with setwise or with its faults.
func Server(useSetwise bool) tfprotov6.ProviderServer {
	server := providerserver.NewProtocol6(example{useSetwise})()
	if !useSetwise {
		return server
	}
	return setwise6.Wrap(server, rules...)
}

type example struct {
	useSetwise bool
}

func (example) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "fw"
}

func (example) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (example) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (example) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p example) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return cluster{stored{"cluster"}} },
		func() resource.Resource { return key{stored{"key"}, p.useSetwise} },
		func() resource.Resource { return volume{stored{"volume"}, p.useSetwise} },
	}
}

// stored is what every resource here shares: a document of some kind, by name.
type stored struct {
	kind string
}

var nameAttribute = schema.StringAttribute{
	Required:      true,
	PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
}

func (s stored) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + s.kind
}

func (s stored) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var name string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("name"), &name)...)
	s.call(ctx, &resp.Diagnostics, http.MethodDelete, name, nil, nil)
}

// call reports success. It does nothing once there has been an error.
func (s stored) call(ctx context.Context, diags *diag.Diagnostics, method, name string, body, answer any) bool {
	if !diags.HasError() {
		if err := api.FromEnvironment().Do(ctx, method, s.kind+"s/"+name, body, answer); err != nil {
			diags.AddError("The API call failed", err.Error())
		}
	}
	return !diags.HasError()
}
