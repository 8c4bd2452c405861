package setwise

import "github.com/setwise/setwise/go/internal/engine"

// Version returns the version of the engine, such as "1.2.3".
func Version() string { return engine.Version() }
