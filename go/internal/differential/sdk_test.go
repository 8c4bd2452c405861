package differential

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise5"
)

// startSDK serves the API's fields through SDKv2, wrapped if there are rules.
func startSDK(remote *api, version int, rules []setwise.Rule) process {
	fields := sdkFields(remote.fields)
	delete(fields, "id")
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		answer := remote.get()
		for name := range fields {
			must(0, d.Set(name, answer[name]))
		}
		return nil
	}
	write := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		prior, planned := object{}, object{}
		for name := range fields {
			prior[name], _ = d.GetChange(name)
			planned[name] = d.Get(name)
		}
		if _, err := remote.write(withoutSets(remote.fields, prior), withoutSets(remote.fields, planned)); err != nil {
			return diag.FromErr(err) // SDKv2 then stores the planned values
		}
		d.SetId("it")
		return read(ctx, d, meta)
	}
	resource := &schema.Resource{
		Schema: fields, SchemaVersion: version,
		CreateContext: write, ReadContext: read, UpdateContext: write, DeleteContext: schema.NoopContext,
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
	for older := range version {
		resource.StateUpgraders = append(resource.StateUpgraders, schema.StateUpgrader{
			Version: older, Type: resource.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state object, _ any) (object, error) { return state, nil },
		})
	}
	server := (&schema.Provider{ResourcesMap: map[string]*schema.Resource{typeName: resource}}).GRPCProvider()
	if rules != nil {
		server = setwise5.Wrap(server, rules...)
	}
	return process{
		configure: via(server.ConfigureProvider), validate: via(server.ValidateResourceTypeConfig), upgrade: via(server.UpgradeResourceState),
		read: via(server.ReadResource), plan: via(server.PlanResourceChange), apply: via(server.ApplyResourceChange),
		importState: via(server.ImportResourceState),
	}
}

func sdkFields(fields []field) map[string]*schema.Schema {
	types := []schema.ValueType{schema.TypeString, schema.TypeInt, schema.TypeBool, schema.TypeList, schema.TypeMap, schema.TypeList, schema.TypeSet}
	result := map[string]*schema.Schema{}
	for _, f := range fields {
		s := &schema.Schema{
			Type: types[f.kind], ForceNew: f.replaces,
			Required: f.mode == required, Optional: f.mode < required, Computed: f.mode == either || f.mode == computed,
		}
		switch {
		case f.isBlock():
			s.Elem = &schema.Resource{Schema: sdkFields(f.fields)}
		case f.kind > flag:
			s.Elem = &schema.Schema{Type: schema.TypeString}
		case f.mode == defaulted:
			s.Default = f.defaultValue()
		}
		result[f.name] = s
	}
	return result
}

// withoutSets also leaves out SDKv2's phantom elements, which have no name,
// unless the provider is one that sends them.
func withoutSets(fields []field, source object) object {
	return rewrite(fields, source, func(f field, value any) any {
		members, ok := value.(*schema.Set)
		if !ok {
			return value
		}
		elements := []any{}
		for _, element := range objects(members.List()) {
			if element["name"] != "" || f.sendsPhantoms {
				elements = append(elements, withoutSets(f.fields, element))
			}
		}
		return elements
	})
}
