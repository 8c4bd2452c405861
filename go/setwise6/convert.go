package setwise6

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/reconcile"
	"github.com/setwise/setwise/go/internal/schemajson"
)

func value(v *tfprotov6.DynamicValue) engine.Input {
	switch {
	case v == nil:
		return engine.Input{}
	case len(v.MsgPack) == 0:
		return engine.Input{Format: engine.JSON, Data: v.JSON}
	}
	return engine.Input{Format: engine.MsgPack, Data: v.MsgPack}
}

func replace(field **tfprotov6.DynamicValue, msgPack []byte) {
	if len(msgPack) > 0 {
		*field = &tfprotov6.DynamicValue{MsgPack: msgPack}
	}
}

// amend ends an exchange with the fields of the provider's answer.
func amend(exchange *reconcile.Exchange, state **tfprotov6.DynamicValue, diagnostics *[]*tfprotov6.Diagnostic, flags engine.Flags) {
	replacement, warnings := exchange.Answer(value(*state), flags|engine.Failed.If(failed(*diagnostics)))
	replace(state, replacement)
	for _, warning := range warnings {
		*diagnostics = append(slices.Clip(*diagnostics), &tfprotov6.Diagnostic{
			Severity: tfprotov6.DiagnosticSeverityWarning,
			Summary:  warning.Summary,
			Detail:   warning.Detail,
		})
	}
}

func schemas(resp *tfprotov6.GetProviderSchemaResponse) reconcile.Schemas {
	all := make(reconcile.Schemas, len(resp.ResourceSchemas))
	for name, schema := range resp.ResourceSchemas {
		all[name] = func() schemajson.Block { return schemajson.FromProtocol6(schema) }
	}
	return all
}

func failed(diagnostics []*tfprotov6.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d *tfprotov6.Diagnostic) bool {
		return d != nil && d.Severity == tfprotov6.DiagnosticSeverityError
	})
}

func setupError(err error) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{
		Severity: tfprotov6.DiagnosticSeverityError,
		Summary:  "The provider's setwise rules cannot be used",
		Detail:   err.Error(),
	}}
}
