package setwise5

import "github.com/hashicorp/terraform-plugin-go/tfprotov5"

// withOptionalCalls gives s exactly the optional calls that provider has. The
// gRPC server finds them by type assertion, so a plain wrapper would hide them.
func withOptionalCalls(s *server, provider tfprotov5.ProviderServer) tfprotov5.ProviderServer {
	lists, hasLists := provider.(tfprotov5.ListResourceServer)
	actions, hasActions := provider.(tfprotov5.ActionServer)
	switch {
	case hasLists && hasActions:
		return struct {
			*server
			tfprotov5.ListResourceServer
			tfprotov5.ActionServer
		}{s, lists, actions}
	case hasLists:
		return struct {
			*server
			tfprotov5.ListResourceServer
		}{s, lists}
	case hasActions:
		return struct {
			*server
			tfprotov5.ActionServer
		}{s, actions}
	}
	return s
}
