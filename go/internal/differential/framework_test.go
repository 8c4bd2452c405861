package differential

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise6"
)

// startFramework serves the API's fields through the framework, wrapped if there are rules.
func startFramework(remote *api, version int, rules []setwise.Rule) process {
	server := providerserver.NewProtocol6(frameworkProvider{frameworkResource{remote, version}})()
	if rules != nil {
		server = setwise6.Wrap(server, rules...)
	}
	return process{
		configure: via(server.ConfigureProvider), validate: via(server.ValidateResourceConfig), upgrade: via(server.UpgradeResourceState),
		read: via(server.ReadResource), plan: via(server.PlanResourceChange), apply: via(server.ApplyResourceChange),
		importState: via(server.ImportResourceState), move: via(server.MoveResourceState),
	}
}

type frameworkProvider struct{ only resource.Resource }

func (frameworkProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}

func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.only }}
}

type frameworkResource struct {
	remote  *api
	version int
}

func (frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName
}

func (r frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Version: int64(r.version), Attributes: frameworkFields(r.remote.fields)}
}

func (r frameworkResource) state(value object) tftypes.Value {
	return typed(objectType(r.remote.fields), value)
}

func (r frameworkResource) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = r.state(must(r.remote.write(nil, plain(req.Plan.Raw).(object))))
}

func (r frameworkResource) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	answer, err := r.remote.write(plain(req.State.Raw).(object), plain(req.Plan.Raw).(object))
	if err != nil {
		resp.Diagnostics.AddError(err.Error(), "") // the framework then keeps the prior state
		return
	}
	resp.State.Raw = r.state(answer)
}

func (r frameworkResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.noteSize(req.Config.Raw); r.remote.listsTier {
		resp.RequiresReplace.Append(path.Root("tier"))
	}
}

func (r frameworkResource) noteSize(value tftypes.Value) {
	if resource, _ := plain(value).(object); r.remote.fields[len(r.remote.fields)-1].isLarge {
		r.remote.handed = append(r.remote.handed, len(objects(resource["outer"])))
	}
}

func (r frameworkResource) Read(_ context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.noteSize(req.State.Raw)
	resp.State.Raw = r.state(r.remote.get())
}

func (frameworkResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (frameworkResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// MoveState keeps only the id, and leaves the rest to the Read that follows.
func (r frameworkResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(_ context.Context, _ resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		resp.TargetState.Raw = r.state(object{"id": "it"})
	}}}
}

func (r frameworkResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	upgraders := map[int64]resource.StateUpgrader{}
	for older := range int64(r.version) {
		upgraders[older] = resource.StateUpgrader{StateUpgrader: func(_ context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			var state object
			must(0, json.Unmarshal(req.RawState.JSON, &state))
			resp.State.Raw = r.state(state)
		}}
	}
	return upgraders
}

func frameworkFields(fields []field) map[string]schema.Attribute {
	result := map[string]schema.Attribute{}
	for _, f := range fields {
		result[f.name] = frameworkField(f)
	}
	return result
}

func frameworkField(f field) schema.Attribute {
	isOptional, isComputed := f.mode < required, f.mode != optional && f.mode != required
	element := schema.NestedAttributeObject{Attributes: frameworkFields(f.fields)}
	switch f.kind {
	case list:
		return schema.ListNestedAttribute{Optional: true, NestedObject: element}
	case set:
		return schema.SetNestedAttribute{Optional: true, NestedObject: element}
	case texts:
		a := schema.ListAttribute{Optional: true, ElementType: types.StringType}
		if f.replaces {
			a.PlanModifiers = append(a.PlanModifiers, listplanmodifier.RequiresReplace())
		}
		return a
	case labels:
		a := schema.MapAttribute{Optional: true, ElementType: types.StringType}
		if f.replaces {
			a.PlanModifiers = append(a.PlanModifiers, mapplanmodifier.RequiresReplace())
		}
		return a
	case number:
		a := schema.Int64Attribute{Optional: isOptional, Computed: isComputed}
		if f.mode == defaulted {
			a.Default = int64default.StaticInt64(0)
		}
		if f.replaces {
			a.PlanModifiers = append(a.PlanModifiers, int64planmodifier.RequiresReplace())
		}
		return a
	case flag:
		a := schema.BoolAttribute{Optional: isOptional, Computed: isComputed}
		if f.mode == defaulted {
			a.Default = booldefault.StaticBool(false)
		}
		if f.replaces {
			a.PlanModifiers = append(a.PlanModifiers, boolplanmodifier.RequiresReplace())
		}
		return a
	}
	a := schema.StringAttribute{Required: f.mode == required, Optional: isOptional, Computed: isComputed}
	if f.mode == defaulted {
		a.Default = stringdefault.StaticString(f.defaultValue().(string))
	}
	if f.replaces {
		a.PlanModifiers = append(a.PlanModifiers, stringplanmodifier.RequiresReplace())
	}
	if f.quirk.isForecast {
		a.PlanModifiers = append(a.PlanModifiers, stringplanmodifier.UseStateForUnknown())
	}
	return a
}
