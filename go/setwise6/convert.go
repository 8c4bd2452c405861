package setwise6

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/setwise/setwise/go/internal/engine"
	"github.com/setwise/setwise/go/internal/schemajson"
	"github.com/setwise/setwise/go/internal/wrapper"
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

func replacePrivate(field *[]byte, private []byte) {
	if len(private) > 0 {
		*field = private
	}
}

func schemas(resp *tfprotov6.GetProviderSchemaResponse) wrapper.Schemas {
	all := make(wrapper.Schemas, len(resp.ResourceSchemas))
	for name, schema := range resp.ResourceSchemas {
		all[name] = func() schemajson.Block { return schemajson.FromProtocol6(schema) }
	}
	return all
}

func failed(diagnostics []*tfprotov6.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, isError)
}

func isError(d *tfprotov6.Diagnostic) bool {
	return d != nil && d.Severity == tfprotov6.DiagnosticSeverityError
}

func setupError(err error) []*tfprotov6.Diagnostic {
	if err == nil {
		return nil
	}
	return []*tfprotov6.Diagnostic{{
		Severity: tfprotov6.DiagnosticSeverityError,
		Summary:  "The provider's setwise rules cannot be used",
		Detail:   err.Error(),
	}}
}
