package main

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/setwise/setwise/go/example/api"
	"github.com/setwise/setwise/go/setwisefw"
)

// queue is sdkprovider's queue, written anew for the framework.
type queue struct {
	// version is 0 for a migration without setwise, which upgrades no state.
	version int64
}

type queueModel struct {
	ID        types.String `tfsdk:"id" json:"-"`
	Name      string       `tfsdk:"name" json:"-"`
	Delay     *int64       `tfsdk:"delay" json:"delay"`
	FIFO      *bool        `tfsdk:"fifo" json:"fifo"`
	Consumers []struct {
		Name   string  `tfsdk:"name" json:"name"`
		Filter *string `tfsdk:"filter" json:"filter"`
	} `tfsdk:"consumer" json:"consumers"`
}

func (queue) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "sdk_queue"
}

func (q queue) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Version = q.version
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":    schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":  schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"delay": schema.Int64Attribute{Optional: true},
		"fifo":  schema.BoolAttribute{Optional: true, PlanModifiers: []planmodifier.Bool{boolplanmodifier.RequiresReplace()}},
	}
	resp.Schema.Blocks = map[string]schema.Block{
		"consumer": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"name":   schema.StringAttribute{Required: true},
			"filter": schema.StringAttribute{Optional: true},
		}}},
	}
}

func (queue) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: setwisefw.UpgradeFromSDKv2()}
}

func (queue) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = call(ctx, http.MethodPut, req.Plan.Get, &resp.State)
}

func (queue) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics = call(ctx, http.MethodGet, req.State.Get, &resp.State)
}

func (queue) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics = call(ctx, http.MethodPut, req.Plan.Get, &resp.State)
}

func (queue) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	resp.Diagnostics = call(ctx, http.MethodDelete, req.State.Get, &resp.State)
}

// call stores the API's answer as it comes, zeros and all.
func call(ctx context.Context, method string, get func(context.Context, any) diag.Diagnostics, state *tfsdk.State) diag.Diagnostics {
	var sent queueModel
	if diags := get(ctx, &sent); diags.HasError() {
		return diags
	}
	var body any
	if method == http.MethodPut {
		body = sent
	}
	answer := queueModel{ID: types.StringValue(sent.Name), Name: sent.Name}
	if err := api.FromEnvironment().Do(ctx, method, "queues/"+sent.Name, body, &answer); err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("The API call failed", err.Error())}
	}
	return state.Set(ctx, answer)
}
