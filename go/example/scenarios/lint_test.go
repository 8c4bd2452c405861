package scenarios

// Each kind that `setwise lint` reports, with its symptom under the real SDK or framework.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise5"
)

type sdkFields = map[string]*schema.Schema

// attach has OpenTofu use a provider that runs in this process, in place of an example provider.
func (w *workspace) attach(name string, serve func(address string, ctx context.Context, started chan *plugin.ReattachConfig) error) {
	address, started, failed := "example.com/setwise/"+name, make(chan *plugin.ReattachConfig), make(chan error, 1)
	go func() { failed <- serve(address, w.Context(), started) }()
	select {
	case err := <-failed:
		w.Fatal(err)
	case config := <-started:
		w.env = append(w.env, fmt.Sprintf(
			`TF_REATTACH_PROVIDERS={%q: {"Protocol": "grpc", "ProtocolVersion": %d, "Pid": %d, "Test": true, "Addr": {"Network": %q, "String": %q}}}`,
			address, config.ProtocolVersion, config.Pid, config.Addr.Network(), config.Addr.String()))
	}
}

// serveSDK serves the type sdk_pool. write is its Create and its Update.
func serveSDK(t *testing.T, fields sdkFields, write func(*schema.ResourceData) error, rules ...setwise.Rule) *workspace {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	store := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("pool")
		return diag.FromErr(write(d))
	}
	resource := &schema.Resource{Schema: fields, CreateContext: store, ReadContext: nothing, UpdateContext: store, DeleteContext: nothing}
	server := (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"sdk_pool": resource}}).GRPCProvider()
	if len(rules) > 0 {
		server = setwise5.Wrap(server, rules...)
	}
	w := newWorkspace(t, false)
	w.attach("sdk", func(address string, ctx context.Context, started chan *plugin.ReattachConfig) error {
		return tf5server.Serve(address, func() tfprotov5.ProviderServer { return server }, tf5server.WithDebug(ctx, started, nil),
			tf5server.WithGoPluginLogger(hclog.NewNullLogger()), tf5server.WithLoggingSink(t), tf5server.WithoutLogStderrOverride())
	})
	return w
}

// finding lints the schema that OpenTofu prints, and expects this kind.
func (w *workspace) finding(provider, kind string, rules ...setwise.Rule) setwise.Finding {
	w.Helper()
	var printed struct {
		ProviderSchemas map[string]struct {
			ResourceSchemas map[string]json.RawMessage `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal([]byte(w.tofu("providers", "schema", "-json")), &printed); err != nil {
		w.Fatal(err)
	}
	name := provider + "_pool"
	compiled, err := setwise.Compile(printed.ProviderSchemas["example.com/setwise/"+provider].ResourceSchemas[name], name, rules...)
	if err != nil {
		w.Fatal(err)
	}
	findings, err := setwise.Lint(compiled)
	at := slices.IndexFunc(findings, func(f setwise.Finding) bool { return f.Kind == kind })
	if at < 0 {
		w.Fatalf("want %s, got %v, %v", kind, findings, err)
	}
	return findings[at]
}

func (w *workspace) rulesOf(finding setwise.Finding) []setwise.Rule {
	rules, err := setwise.RulesFromTOML([]byte(finding.Rules))
	if err != nil || len(rules) == 0 {
		w.Fatalf("%q: %v", finding.Rules, err)
	}
	return rules
}

// members is a set whose elements have a name, a port and these fields.
func members(more sdkFields) sdkFields {
	more["name"], more["port"] = &schema.Schema{Type: schema.TypeString, Required: true}, &schema.Schema{Type: schema.TypeInt, Required: true}
	return sdkFields{"member": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: more}}}
}

func pool(provider string, members ...string) string {
	config := `resource "` + provider + `_pool" "p" {` + "\n"
	for _, member := range members {
		config += "member {\n" + member + "\n}\n"
	}
	return config + "}"
}

func member(name string, port int) string { return fmt.Sprintf("name = %q\nport = %d\n", name, port) }

// noteAndFill records what Create and Update read, and gives this attribute a value where it has none.
func noteAndFill(read *[]string, attribute string) func(*schema.ResourceData) error {
	return func(d *schema.ResourceData) error {
		*read = nil
		elements := d.Get("member").(*schema.Set).List()
		for _, element := range elements {
			fields := element.(map[string]any)
			if *read = append(*read, fmt.Sprint(fields["name"], " ", fields[attribute])); fields[attribute] == "" {
				fields[attribute] = fmt.Sprint("first-", fields["name"], "-", fields["port"])
			}
		}
		slices.Sort(*read)
		return d.Set("member", elements)
	}
}

func TestLintPhantom(t *testing.T) {
	t.Parallel()
	var read []string
	edit := func(rules ...setwise.Rule) *workspace {
		w := serveSDK(t, members(sdkFields{"tags": {Type: schema.TypeMap, Optional: true}}), noteAndFill(&read, "port"), rules...)
		w.apply(pool("sdk", member("web", 80)+`tags = { team = "a" }`))
		w.apply(pool("sdk", member("web", 81)+`tags = { team = "a" }`))
		return w
	}
	w := edit()
	w.expectJSON(read, `[" 0","web 81"]`)
	edit(w.rulesOf(w.finding("sdk", "phantom"))...).expectJSON(read, `["web 81"]`)
}

func TestLintComputed(t *testing.T) {
	for name, isOptional := range map[string]bool{"computed": false, "optional and computed": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var read []string
			edit := func(rules ...setwise.Rule) *workspace {
				fields := members(sdkFields{"zone": {Type: schema.TypeString, Computed: true, Optional: isOptional}})
				w := serveSDK(t, fields, noteAndFill(&read, "zone"), rules...)
				w.apply(pool("sdk", member("web", 80)))
				w.apply(pool("sdk", member("web", 81)))
				return w
			}
			w := edit()
			w.expectJSON(read, `["web "]`)
			edit(w.rulesOf(w.finding("sdk", "computed"))...).expectJSON(read, `["web first-web-80"]`)
		})
	}
}

func TestLintSensitive(t *testing.T) {
	t.Parallel()
	fields := members(sdkFields{"token": {Type: schema.TypeString, Optional: true, Sensitive: true}})
	w := serveSDK(t, fields, func(*schema.ResourceData) error { return nil })
	w.apply(pool("sdk", member("web", 8080)+`token = "t"`))
	w.configure(pool("sdk", member("web", 8081)+`token = "t"`))
	plan := w.tofu("plan")
	w.expect(plan, "1 to change")
	w.expectNot(plan, "808")
	w.finding("sdk", "sensitive")
}

func TestLintRecipe(t *testing.T) {
	t.Parallel()
	fields := members(sdkFields{})
	fields["member"].Set = func(v any) int { return schema.HashString(v.(map[string]any)["name"]) }
	var read []string
	w := serveSDK(t, fields, noteAndFill(&read, "name"))
	w.apply(pool("sdk", member("web", 80)))
	w.configure(pool("sdk", member("web", 81)))
	w.plan("sdk_pool.p", "no-op")
	w.apply(pool("sdk", member("mail", 25), member("mail", 26)))
	w.expectJSON(read, `["mail mail"]`)
	recipe := setwise.Setting{Key: "hash", Value: []map[string]any{{"field": "name"}}}
	w.finding("sdk", "recipe", setwise.Rule{Path: "member"}.With(recipe))
}

func TestLintKey(t *testing.T) {
	t.Parallel()
	var read []string
	replace := func(key ...string) (*workspace, []setwise.Rule) {
		rules := []setwise.Rule{{Resource: "sdk_pool", Path: "member", Key: key}, {Resource: "sdk_pool", Path: "member.arn", Stable: true}}
		w := serveSDK(t, members(sdkFields{"arn": {Type: schema.TypeString, Computed: true}}), noteAndFill(&read, "arn"), rules...)
		w.apply(pool("sdk", member("web", 80)))
		w.apply(pool("sdk", member("mail", 80)))
		return w, rules
	}
	w, rules := replace("port")
	w.expectJSON(read, `["mail first-web-80"]`)
	replace(append(w.finding("sdk", "key", rules...).Attributes, "port")...)
	w.expectJSON(read, `["mail "]`)
}
