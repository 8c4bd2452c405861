package fwprovider

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/setwise/setwise/go/setwisefw"
)

// volume sends a struct with omitempty, which leaves out a 0. Patch does not.
type volume struct {
	stored
	useSetwise bool
}

type volumeModel struct {
	Name    string `tfsdk:"name" json:"name"`
	Percent int64  `tfsdk:"percent_snapshot_space" json:"percent_snapshot_space,omitempty"`
}

var volumeSchema = setwisefw.NewSchema("fw_volume", volume{}, rules...)

func (volume) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":                   nameAttribute,
		"percent_snapshot_space": schema.Int64Attribute{Required: true},
	}
}

func (v volume) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model volumeModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	if v.call(ctx, &resp.Diagnostics, http.MethodPut, model.Name, model, &model) {
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	}
}

func (v volume) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var prior, remote volumeModel
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	if v.call(ctx, &resp.Diagnostics, http.MethodGet, prior.Name, nil, &remote) {
		resp.Diagnostics.Append(resp.State.Set(ctx, remote)...)
	}
}

func (v volume) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var planned, applied volumeModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	var body any = planned
	if v.useSetwise {
		var err error
		if body, err = volumeSchema.Patch(req.State.Raw, req.Plan.Raw); err != nil {
			resp.Diagnostics.AddError("Cannot build the request", err.Error())
		}
	}
	if v.call(ctx, &resp.Diagnostics, http.MethodPatch, planned.Name, body, &applied) {
		resp.Diagnostics.Append(resp.State.Set(ctx, applied)...)
	}
}
