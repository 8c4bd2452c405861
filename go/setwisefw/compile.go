package setwisefw

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/schemajson"
)

type compiled struct {
	schema    *setwise.Schema
	valueType tftypes.Type
}

// compile lets the framework describe r as it would to Terraform, so that these
// functions and the server wrappers see the same schema.
func compile(resourceType string, r resource.Resource, rules []setwise.Rule) (*compiled, error) {
	if r == nil {
		return nil, &setwise.Error{Kind: "usage", Message: "the resource is nil"}
	}
	server := providerserver.NewProtocol6(soleProvider{renamed{r, resourceType}})()
	resp, err := server.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, &setwise.Error{Kind: "schema", Message: err.Error()}
	}
	for _, d := range resp.Diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return nil, &setwise.Error{Kind: "schema", Message: d.Summary + ": " + d.Detail}
		}
	}
	described := resp.ResourceSchemas[resourceType]
	schema, err := schemajson.FromProtocol6(described).Compile(resourceType, rules)
	if err != nil {
		return nil, err
	}
	return &compiled{schema: schema, valueType: described.ValueType()}, nil
}

// renamed spares the caller from giving the provider's name too.
type renamed struct {
	resource.Resource
	name string
}

func (r renamed) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.name
}

// soleProvider is a provider of one resource and nothing else.
type soleProvider struct {
	resource resource.Resource
}

func (p soleProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.resource }}
}

func (soleProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {}

func (soleProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (soleProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (soleProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
