package setwise5

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

type (
	lists   interface{ tfprotov5.ListResourceServer }
	actions interface{ tfprotov5.ActionServer }
)

func optionalCalls(s tfprotov5.ProviderServer) (has [2]bool) {
	_, has[0] = s.(lists)
	_, has[1] = s.(actions)
	return has
}

func TestTheWrapperHasExactlyTheProvidersOptionalCalls(t *testing.T) {
	for _, provider := range []tfprotov5.ProviderServer{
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
			lists
			actions
		}{},
	} {
		if got, want := optionalCalls(Wrap(provider)), optionalCalls(provider); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
