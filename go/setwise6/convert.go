package setwise6

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	setwise "github.com/setwise/setwise/go"
	"github.com/setwise/setwise/go/internal/reconcile"
)

func value(v *tfprotov6.DynamicValue) setwise.Value {
	if v == nil {
		return setwise.Value{}
	}
	return setwise.Value{MsgPack: v.MsgPack, JSON: v.JSON}
}

func amend(state **tfprotov6.DynamicValue, diagnostics *[]*tfprotov6.Diagnostic, outcome reconcile.Outcome) {
	if outcome.State != nil {
		*state = &tfprotov6.DynamicValue{MsgPack: outcome.State}
	}
	if warning := outcome.Warning; warning != nil {
		*diagnostics = append(*diagnostics, &tfprotov6.Diagnostic{
			Severity: tfprotov6.DiagnosticSeverityWarning,
			Summary:  warning.Summary,
			Detail:   warning.Detail,
		})
	}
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
