// Command terraform-provider-fw serves the example's framework resources. Set
// EXAMPLE_WITHOUT_SETWISE=1 to see their faults.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/setwise/setwise/go/example/fwprovider"
)

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, as a debugger needs")
	flag.Parse()
	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	err := tf6server.Serve("example.com/setwise/fw", func() tfprotov6.ProviderServer {
		return fwprovider.Server(os.Getenv("EXAMPLE_WITHOUT_SETWISE") == "")
	}, options...)
	if err != nil {
		log.Fatal(err)
	}
}
