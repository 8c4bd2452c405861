package wrapper

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/setwise/setwise/go/internal/engine"
)

// PathSteps lays paths end to end, as the engine takes them.
func PathSteps(paths []*tftypes.AttributePath) (steps []engine.Input) {
	for _, path := range paths {
		for _, step := range path.Steps() {
			format, text := engine.PathSetElement, ""
			switch step := step.(type) {
			case tftypes.AttributeName:
				format, text = engine.PathAttribute, string(step)
			case tftypes.ElementKeyString:
				format, text = engine.PathKey, string(step)
			case tftypes.ElementKeyInt:
				if step >= 0 {
					format, text = engine.PathIndex, strconv.FormatInt(int64(step), 10)
				}
			}
			steps = append(steps, engine.Input{Format: format, Data: []byte(text)})
		}
		steps = append(steps, engine.Input{Format: engine.PathEnd})
	}
	return steps
}
