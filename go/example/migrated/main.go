// Command migrated is a later release of terraform-provider-sdk, in which
// sdk_queue has moved from SDKv2 to the framework.
package main

import (
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/setwise6"
)

func main() {
	err := tf6server.Serve("example.com/setwise/sdk", func() tfprotov6.ProviderServer {
		if os.Getenv("EXAMPLE_WITHOUT_SETWISE") != "" {
			return providerserver.NewProtocol6(example{queue{version: 0}})()
		}
		server := providerserver.NewProtocol6(example{queue{version: 1}})()
		return setwise6.Wrap(server, setwise.Rule{Resource: "sdk_queue", Zero: "same"})
	})
	if err != nil {
		log.Fatal(err)
	}
}

type example struct{ queue queue }

func (example) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "sdk"
}

func (example) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (example) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (example) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p example) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.queue }}
}
