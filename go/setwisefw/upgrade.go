package setwisefw

import (
	"context"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// UpgradeFromSDKv2 upgrades a state that SDKv2 wrote for the same attributes.
//
// SDKv2 stores "", 0, false or an empty collection for an attribute that is not
// configured, and the framework would plan to change each to null. This stores
// null, in every attribute that is optional and not computed. With the rule
// Zero: "same", Read then keeps the null where the API answers with a zero.
func UpgradeFromSDKv2() resource.StateUpgrader {
	return resource.StateUpgrader{StateUpgrader: upgradeFromSDKv2}
}

func upgradeFromSDKv2(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
	schema := resp.State.Schema
	// The framework too drops the attributes that a schema no longer has.
	options := tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}}
	state, err := req.RawState.UnmarshalWithOpts(schema.Type().TerraformType(ctx), options)
	if err == nil {
		resp.State.Raw, err = tftypes.Transform(state, func(path *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
			if _, isNamed := path.LastStep().(tftypes.AttributeName); !isNamed || !isZero(value) {
				return value, nil
			}
			// A block is no attribute, and stays empty.
			if attribute, err := schema.AttributeAtTerraformPath(ctx, path); err != nil || !attribute.IsOptional() || attribute.IsComputed() {
				return value, nil
			}
			return tftypes.NewValue(value.Type(), nil), nil
		})
	}
	if err != nil {
		// The cause may quote a value.
		resp.Diagnostics.AddError("The SDKv2 state does not fit the new schema",
			"setwisefw.UpgradeFromSDKv2 needs each attribute and block to have kept its type. Write a state upgrader for those that have not.")
	}
}

func isZero(value tftypes.Value) bool {
	var (
		text    string
		flag    bool
		number  big.Float
		members []tftypes.Value
		entries map[string]tftypes.Value
	)
	switch {
	case value.IsNull():
		return false
	case value.As(&text) == nil:
		return text == ""
	case value.As(&flag) == nil:
		return !flag
	case value.As(&number) == nil:
		return number.Sign() == 0
	case value.As(&members) == nil:
		return len(members) == 0
	}
	return value.As(&entries) == nil && len(entries) == 0
}
