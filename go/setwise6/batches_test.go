package setwise6_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise6"
)

// A firewall is a framework provider and its one resource, which has a set whose
// elements have a validator, a default, a modifier and a computed id.
type firewall struct {
	resource.Resource
	// remote is what Read answers. Without it, Read leaves the state as it got it.
	remote *tftypes.Value
	// sizes are those of the sets that the provider was handed.
	sizes *[]int
}

type firewallProvider struct {
	provider.Provider
	firewall
}

func (firewallProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "acme"
}
func (firewallProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (firewallProvider) DataSources(context.Context) []func() datasource.DataSource               { return nil }
func (p firewallProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.firewall }}
}

func (firewall) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_firewall"
}

func (firewall) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"label":  schema.StringAttribute{Optional: true},
		"region": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"rule": schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
			Attributes: map[string]schema.Attribute{
				"id":   schema.StringAttribute{Computed: true},
				"name": schema.StringAttribute{Required: true},
				"mode": schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("auto")},
				"note": schema.StringAttribute{Optional: true, Validators: []validator.String{picky{}}},
			},
		}},
	}
}

func (f firewall) count(value tftypes.Value) {
	*f.sizes = append(*f.sizes, len(elements(value)))
}

func (f firewall) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, _ *resource.ValidateConfigResponse) {
	f.count(req.Config.Raw)
}

func (f firewall) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, _ *resource.ModifyPlanResponse) {
	f.count(req.Config.Raw)
}

func (f firewall) Read(_ context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	f.count(req.State.Raw)
	if f.remote != nil {
		resp.State.Raw = *f.remote
	}
}

type picky struct{ validator.String }

func (picky) Description(context.Context) string { return "" }

func (picky) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	switch req.ConfigValue {
	case types.StringValue("wrong"):
		resp.Diagnostics.AddAttributeError(req.Path, "Wrong", "")
	case types.StringValue("odd"):
		resp.Diagnostics.AddAttributeWarning(req.Path, "Odd", "")
	}
}

// An element's fields are nil, a string, or tftypes.UnknownValue.
type element struct{ id, name, mode, note any }

type object struct {
	label, region any
	rules         []element
}

var (
	elementType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"id": tftypes.String, "name": tftypes.String, "mode": tftypes.String, "note": tftypes.String,
	}}
	objectType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"label": tftypes.String, "region": tftypes.String, "rule": tftypes.Set{ElementType: elementType},
	}}
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (o *object) value() tftypes.Value {
	if o == nil {
		return tftypes.NewValue(objectType, nil)
	}
	text := func(value any) tftypes.Value { return tftypes.NewValue(tftypes.String, value) }
	rules := []tftypes.Value{}
	for _, e := range o.rules {
		rules = append(rules, tftypes.NewValue(elementType, map[string]tftypes.Value{
			"id": text(e.id), "name": text(e.name), "mode": text(e.mode), "note": text(e.note),
		}))
	}
	return tftypes.NewValue(objectType, map[string]tftypes.Value{
		"label": text(o.label), "region": text(o.region), "rule": tftypes.NewValue(objectType.AttributeTypes["rule"], rules),
	})
}

func (o *object) wire() *tfprotov6.DynamicValue {
	encoded := sure(tfprotov6.NewDynamicValue(objectType, o.value()))
	return &encoded
}

func fields(value tftypes.Value) (fields map[string]tftypes.Value) {
	sure(0, value.As(&fields))
	return fields
}

func elements(value tftypes.Value) (members []tftypes.Value) {
	if !value.IsNull() {
		sure(0, fields(value)["rule"].As(&members))
	}
	return members
}

// spell writes an answer, with its set in one order.
func spell(state *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic, rest ...any) (lines []string) {
	if state != nil {
		value := sure(state.Unmarshal(objectType))
		for _, member := range elements(value) {
			lines = append(lines, member.String())
		}
		slices.Sort(lines)
		lines = append(lines, fmt.Sprint(value.IsNull(), fields(value)["label"], fields(value)["region"]))
	}
	for _, diagnostic := range diagnostics {
		lines = append(lines, fmt.Sprint(diagnostic.Severity, diagnostic.Summary, diagnostic.Attribute))
	}
	return append(lines, fmt.Sprint(rest...))
}

const size = 40

// An edit is a prior state with a configuration, which start out settled.
type edit struct{ prior, config *object }

func settled() edit {
	e := edit{&object{}, &object{}}
	for i := range size {
		name := fmt.Sprint("rule-", i)
		e.prior.rules = append(e.prior.rules, element{id: fmt.Sprint("id-", i), name: name, mode: "auto"})
		e.config.rules = append(e.config.rules, element{name: name})
	}
	return e
}

// proposed is the configuration, with prior's element wherever that fits it.
func (e edit) proposed() *object {
	proposed := &object{e.config.label, e.config.region, slices.Clone(e.config.rules)}
	var unused []element
	if e.prior != nil {
		unused = slices.Clone(e.prior.rules)
	}
	for i, wanted := range proposed.rules {
		fits := func(had element) bool {
			return had.name == wanted.name && had.note == wanted.note && (wanted.mode == nil || had.mode == wanted.mode)
		}
		if found := slices.IndexFunc(unused, fits); found >= 0 {
			proposed.rules[i] = unused[found]
			unused = slices.Delete(unused, found, found+1)
		}
	}
	return proposed
}

func wrapped(f firewall, more ...setwise.Setting) tfprotov6.ProviderServer {
	rule := setwise.Rule{Resource: "acme_firewall", Path: "rule", Key: []string{"name"}}
	return setwise6.Wrap(providerserver.NewProtocol6(firewallProvider{firewall: f})(), rule.With(more...))
}

// answers validates and plans, and returns the largest set that the provider was handed too.
func (e edit) answers(more ...setwise.Setting) ([]string, int) {
	ctx, sizes := context.Background(), []int{0}
	server := wrapped(firewall{sizes: &sizes}, more...)
	valid := sure(server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: "acme_firewall", Config: e.config.wire(),
	}))
	plan := sure(server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: "acme_firewall", PriorState: e.prior.wire(), Config: e.config.wire(), ProposedNewState: e.proposed().wire(),
	}))
	planned := spell(plan.PlannedState, plan.Diagnostics, plan.RequiresReplace, plan.PlannedPrivate)
	return append(spell(nil, valid.Diagnostics), planned...), slices.Max(sizes)
}

var edits = []struct {
	name    string
	isSplit bool
	make    func(e *edit, at int)
}{
	{"nothing", true, func(*edit, int) {}},
	{"an edit", true, func(e *edit, at int) { e.config.rules[at].note = "new" }},
	{"an unknown", true, func(e *edit, at int) { e.config.rules[at].note = tftypes.UnknownValue }},
	{"an addition", true, func(e *edit, at int) { e.prior.rules = slices.Delete(e.prior.rules, at, at+1) }},
	{"a removal", true, func(e *edit, at int) { e.config.rules = slices.Delete(e.config.rules, at, at+1) }},
	{"a rename", true, func(e *edit, at int) { e.config.rules[at].name = fmt.Sprint("renamed-", at) }},
	{"an edit outside the set", true, func(e *edit, _ int) { e.config.label = "new" }},
	{"a replacement", true, func(e *edit, _ int) { e.config.region = "new" }},
	{"a change that only the default makes", false, func(e *edit, at int) { e.prior.rules[at].mode = "manual" }},
	{"an error", false, func(e *edit, at int) { e.config.rules[at].note = "wrong" }},
	{"a warning", false, func(e *edit, at int) { e.config.rules[at].note = "odd" }},
	{"twins, once the default is in", false, func(e *edit, at int) {
		e.config.rules[0], e.config.rules[at] = element{name: "twin"}, element{name: "twin", mode: "auto"}
	}},
}

func expectUnbatched(t *testing.T, name string, e edit) (largest int) {
	t.Helper()
	want, _ := e.answers()
	got, largest := e.answers(setwise.Independent())
	if !slices.Equal(got, want) {
		t.Errorf("%s:\ngot  %q\nwant %q", name, got, want)
	}
	return largest
}

func TestBatchesGiveTheAnswersOfTheWholeSet(t *testing.T) {
	for _, kind := range edits {
		e := settled()
		kind.make(&e, 25)
		if largest := expectUnbatched(t, kind.name, e); kind.isSplit && largest > size/2 {
			t.Errorf("%s: the provider was handed %d elements", kind.name, largest)
		}
	}
	if largest := expectUnbatched(t, "a create", edit{config: settled().config}); largest > size/2 {
		t.Errorf("a create: the provider was handed %d elements", largest)
	}
}

func TestBatchesGiveThemUnderSeveralEditsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 12 {
		e, name := settled(), ""
		for range 3 {
			kind := edits[random.IntN(len(edits))]
			kind.make(&e, 1+random.IntN(size-4))
			name += kind.name + "; "
		}
		for _, rules := range [][]element{e.prior.rules, e.config.rules} {
			random.Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
		}
		expectUnbatched(t, name, e)
	}
}

func TestReadIsSparedPriorElementsUnlessItLeavesTheSetEmpty(t *testing.T) {
	prior, drifted := settled().prior, settled().prior
	drifted.rules[3].note = "drift"
	for name, c := range map[string]struct {
		remote *object
		reads  bool
		sizes  []int
	}{
		"drift":         {drifted, true, []int{0}},
		"deleted":       {nil, true, []int{0}},
		"emptied":       {&object{}, true, []int{0, size}},
		"left as it is": {prior, false, []int{0, size}},
	} {
		var sizes []int
		f, remote := firewall{sizes: &sizes}, c.remote.value()
		if c.reads {
			f.remote = &remote
		}
		read := sure(wrapped(f, setwise.ReadIgnoresPrior()).ReadResource(context.Background(), &tfprotov6.ReadResourceRequest{
			TypeName: "acme_firewall", CurrentState: prior.wire(),
		}))
		if got, want := spell(read.NewState, read.Diagnostics), spell(c.remote.wire(), nil); !slices.Equal(got, want) || !slices.Equal(sizes, c.sizes) {
			t.Errorf("%s: Read was handed %v elements, and gave %q", name, sizes, got)
		}
	}
}
