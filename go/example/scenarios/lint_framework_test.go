package scenarios

import (
	"context"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise6"
)

// poolProvider has the type fw_pool, whose members have a name, a port and one more attribute.
type poolProvider struct{ extra schema.StringAttribute }

func (poolProvider) Metadata(_ context.Context, _ provider.MetadataRequest, r *provider.MetadataResponse) {
	r.TypeName = "fw"
}
func (poolProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (poolProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (poolProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
func (p poolProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return poolResource(p) }}
}

type poolResource poolProvider

func (poolResource) Metadata(_ context.Context, _ resource.MetadataRequest, r *resource.MetadataResponse) {
	r.TypeName = "fw_pool"
}

func (p poolResource) Schema(_ context.Context, _ resource.SchemaRequest, r *resource.SchemaResponse) {
	element := map[string]schema.Attribute{"name": schema.StringAttribute{Required: true}, "port": schema.Int64Attribute{Required: true}, "extra": p.extra}
	r.Schema.Attributes = map[string]schema.Attribute{
		"member": schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: element}},
	}
}

func (poolResource) Create(_ context.Context, q resource.CreateRequest, r *resource.CreateResponse) {
	r.State.Raw, _ = tftypes.Transform(q.Plan.Raw, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(tftypes.String, "chosen"), nil
		}
		return v, nil
	})
}
func (poolResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (poolResource) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (poolResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// editPort applies one member, and configures it with another port.
func editPort(t *testing.T, extra schema.StringAttribute, more string, rules ...setwise.Rule) *workspace {
	server := providerserver.NewProtocol6(poolProvider{extra})()
	if len(rules) > 0 {
		server = setwise6.Wrap(server, rules...)
	}
	w := newWorkspace(t, false)
	w.attach("fw", func(address string, ctx context.Context, started chan *plugin.ReattachConfig) error {
		return tf6server.Serve(address, func() tfprotov6.ProviderServer { return server }, tf6server.WithDebug(ctx, started, nil),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithLoggingSink(t), tf6server.WithoutLogStderrOverride())
	})
	config := func(port string) string {
		return `resource "fw_pool" "p" { member = [{ name = "web", port = ` + port + more + ` }] }`
	}
	w.apply(config("8080"))
	w.configure(config("8081"))
	return w
}

func TestLintComputedInTheFramework(t *testing.T) {
	t.Parallel()
	extra := schema.StringAttribute{Computed: true}
	w := editPort(t, extra, "")
	w.expectJSON(w.plan("fw_pool.p", "update").After["member"], `[{"name":"web","port":8081}]`)
	mended := editPort(t, extra, "", w.rulesOf(w.finding("fw", "computed"))...)
	w.expectJSON(mended.plan("fw_pool.p", "update").After["member"], `[{"extra":"chosen","name":"web","port":8081}]`)
}

func TestLintSensitiveInTheFramework(t *testing.T) {
	t.Parallel()
	w := editPort(t, schema.StringAttribute{Optional: true, Sensitive: true}, `, extra = "t"`)
	plan := w.tofu("plan")
	w.expect(plan, "1 to change")
	w.expectNot(plan, "808")
	w.finding("fw", "sensitive")
}
