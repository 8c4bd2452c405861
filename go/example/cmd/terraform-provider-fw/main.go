// Command terraform-provider-fw serves the example's framework resources. Set
// EXAMPLE_WITHOUT_SETWISE=1 to see their faults.
package main

import (
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/setwise/setwise/go/example/fwprovider"
)

func main() {
	err := tf6server.Serve("example.com/setwise/fw", func() tfprotov6.ProviderServer {
		return fwprovider.Server(os.Getenv("EXAMPLE_WITHOUT_SETWISE") == "")
	})
	if err != nil {
		log.Fatal(err)
	}
}
