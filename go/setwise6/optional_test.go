package setwise6

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

type (
	lists   interface{ tfprotov6.ListResourceServer }
	actions interface{ tfprotov6.ActionServer }
	stores  interface{ tfprotov6.StateStoreServer }
)

func optionalCalls(s tfprotov6.ProviderServer) (has [3]bool) {
	_, has[0] = s.(lists)
	_, has[1] = s.(actions)
	_, has[2] = s.(stores)
	return has
}

func TestTheWrapperHasExactlyTheProvidersOptionalCalls(t *testing.T) {
	for _, provider := range []tfprotov6.ProviderServer{
		&fake{},
		struct {
			*fake
			lists
		}{},
		struct {
			*fake
			actions
		}{},
		struct {
			*fake
			stores
		}{},
		struct {
			*fake
			lists
			actions
		}{},
		struct {
			*fake
			lists
			stores
		}{},
		struct {
			*fake
			actions
			stores
		}{},
		struct {
			*fake
			lists
			actions
			stores
		}{},
	} {
		if got, want := optionalCalls(Wrap(provider)), optionalCalls(provider); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
