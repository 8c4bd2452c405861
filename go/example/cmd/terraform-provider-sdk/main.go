// Command terraform-provider-sdk serves the example's SDKv2 resources. Set
// EXAMPLE_WITHOUT_SETWISE=1 to see their faults.
package main

import (
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"

	"github.com/setwise/setwise/go/example/sdkprovider"
)

func main() {
	err := tf5server.Serve("example.com/setwise/sdk", func() tfprotov5.ProviderServer {
		return sdkprovider.Server(os.Getenv("EXAMPLE_WITHOUT_SETWISE") == "")
	})
	if err != nil {
		log.Fatal(err)
	}
}
