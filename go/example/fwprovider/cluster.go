package fwprovider

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// cluster reads a version of "" where the user wrote none. That plans an update,
// which makes the status and every pool's id unknown. The wrapper alone cures it.
type cluster struct {
	stored
}

type clusterModel struct {
	Name   string       `tfsdk:"name"`
	Status types.String `tfsdk:"status"`
	Pools  []poolModel  `tfsdk:"node_pools"`
}

type poolModel struct {
	ID      types.String `tfsdk:"id"`
	Name    string       `tfsdk:"name"`
	Size    int64        `tfsdk:"size"`
	Version *string      `tfsdk:"version"`
}

type clusterDocument struct {
	Status string         `json:"status"`
	Pools  []poolDocument `json:"node_pools"`
}

type poolDocument struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Size    int64   `json:"size"`
	Version *string `json:"version"`
}

func (cluster) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":   nameAttribute,
		"status": schema.StringAttribute{Computed: true},
		"node_pools": schema.SetNestedAttribute{Required: true, NestedObject: schema.NestedAttributeObject{
			Attributes: map[string]schema.Attribute{
				"id":      schema.StringAttribute{Computed: true},
				"name":    schema.StringAttribute{Required: true},
				"size":    schema.Int64Attribute{Required: true},
				"version": schema.StringAttribute{Optional: true},
			},
		}},
	}
}

func (c cluster) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	c.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (c cluster) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	c.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

// put stores the plan, and takes only the computed values from the answer.
func (c cluster) put(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var model clusterModel
	diags.Append(plan.Get(ctx, &model)...)
	var body, answer clusterDocument
	for _, pool := range model.Pools {
		body.Pools = append(body.Pools, poolDocument{Name: pool.Name, Size: pool.Size, Version: pool.Version})
	}
	if !c.call(ctx, diags, http.MethodPut, model.Name, body, &answer) {
		return
	}
	model.Status = types.StringValue(answer.Status)
	for i, pool := range answer.Pools {
		model.Pools[i].ID = types.StringValue(pool.ID)
	}
	diags.Append(state.Set(ctx, model)...)
}

func (c cluster) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var model clusterModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	var answer clusterDocument
	if !c.call(ctx, &resp.Diagnostics, http.MethodGet, model.Name, nil, &answer) {
		return
	}
	model.Status, model.Pools = types.StringValue(answer.Status), []poolModel{}
	for _, pool := range answer.Pools {
		model.Pools = append(model.Pools, poolModel{types.StringValue(pool.ID), pool.Name, pool.Size, pool.Version})
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}
