package fwprovider

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/setwise/setwise/go/example/api"
	"github.com/setwise/setwise/go/setwisefw"
)

// key validates its bucket_access blocks through a Go slice, which
// cannot hold the unknown set of a dynamic block. Prune and Pair accept one.
type key struct {
	stored
	useSetwise bool
}

type keyModel struct {
	Name   string        `tfsdk:"name" json:"name"`
	Access []accessModel `tfsdk:"bucket_access" json:"bucket_access"`
}

type accessModel struct {
	Bucket     string `tfsdk:"bucket" json:"bucket"`
	Permission string `tfsdk:"permission" json:"permission"`
}

var (
	keySchema  = setwisefw.NewSchema("fw_key", key{}, rules...)
	accessPath = path.Root("bucket_access")
)

func (key) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"name": nameAttribute}
	resp.Schema.Blocks = map[string]schema.Block{
		"bucket_access": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{
			Attributes: map[string]schema.Attribute{
				"bucket":     schema.StringAttribute{Required: true},
				"permission": schema.StringAttribute{Required: true},
			},
		}},
	}
}

func (k key) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	for _, permission := range k.knownPermissions(ctx, req.Config, &resp.Diagnostics) {
		if permission != "read" && permission != "write" {
			resp.Diagnostics.AddAttributeError(accessPath, "Invalid permission", `A permission is "read" or "write".`)
		}
	}
}

func (k key) knownPermissions(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (permissions []string) {
	if !k.useSetwise {
		var access []accessModel
		diags.Append(config.GetAttribute(ctx, accessPath, &access)...)
		for _, grant := range access {
			permissions = append(permissions, grant.Permission)
		}
		return permissions
	}
	written, err := keySchema.Prune(config.Raw)
	if err != nil {
		diags.AddError("Cannot read the configuration", err.Error())
	}
	for _, grant := range api.Objects(written["bucket_access"]) {
		if permission, known := grant["permission"].(string); known {
			permissions = append(permissions, permission)
		}
	}
	return permissions
}

// ModifyPlan warns of access that an update takes away.
func (k key) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !k.useSetwise || req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return
	}
	var before, after types.Set
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, accessPath, &before)...)
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, accessPath, &after)...)
	grants, err := keySchema.Pair(ctx, "bucket_access", before, after)
	if err != nil {
		resp.Diagnostics.AddError("Cannot compare bucket access", err.Error())
	} else if len(grants.Removed) > 0 {
		resp.Diagnostics.AddWarning("Access is revoked", fmt.Sprintf("Buckets that the key loses: %d.", len(grants.Removed)))
	}
}

func (k key) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	k.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (k key) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	k.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (k key) put(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var planned, applied keyModel
	diags.Append(plan.Get(ctx, &planned)...)
	if k.call(ctx, diags, http.MethodPut, planned.Name, planned, &applied) {
		diags.Append(state.Set(ctx, applied)...)
	}
}

func (k key) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var prior, remote keyModel
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	if k.call(ctx, &resp.Diagnostics, http.MethodGet, prior.Name, nil, &remote) {
		resp.Diagnostics.Append(resp.State.Set(ctx, remote)...)
	}
}
