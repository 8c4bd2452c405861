package setwise6

import "github.com/hashicorp/terraform-plugin-go/tfprotov6"

// withOptionalCalls gives s exactly the optional calls that provider has. The
// gRPC server finds them by type assertion, so a plain wrapper would hide them.
func withOptionalCalls(s *server, provider tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	lists, hasLists := provider.(tfprotov6.ListResourceServer)
	actions, hasActions := provider.(tfprotov6.ActionServer)
	stores, hasStores := provider.(tfprotov6.StateStoreServer)
	switch {
	case hasLists && hasActions && hasStores:
		return struct {
			*server
			tfprotov6.ListResourceServer
			tfprotov6.ActionServer
			tfprotov6.StateStoreServer
		}{s, lists, actions, stores}
	case hasLists && hasActions:
		return struct {
			*server
			tfprotov6.ListResourceServer
			tfprotov6.ActionServer
		}{s, lists, actions}
	case hasLists && hasStores:
		return struct {
			*server
			tfprotov6.ListResourceServer
			tfprotov6.StateStoreServer
		}{s, lists, stores}
	case hasActions && hasStores:
		return struct {
			*server
			tfprotov6.ActionServer
			tfprotov6.StateStoreServer
		}{s, actions, stores}
	case hasLists:
		return struct {
			*server
			tfprotov6.ListResourceServer
		}{s, lists}
	case hasActions:
		return struct {
			*server
			tfprotov6.ActionServer
		}{s, actions}
	case hasStores:
		return struct {
			*server
			tfprotov6.StateStoreServer
		}{s, stores}
	}
	return s
}
