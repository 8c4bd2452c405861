package setwise_test

import (
	"fmt"
	"log"

	setwise "github.com/setwise/setwise/go"
)

func ExampleSchema_Patch() {
	volume, err := setwise.Compile([]byte(`{"attributes": {
		"name":    {"type": "string", "required": true},
		"percent": {"type": "number", "optional": true}
	}}`), "example_volume")
	if err != nil {
		log.Fatal(err)
	}
	patch, err := volume.Patch(
		setwise.Value{JSON: []byte(`{"name": "data", "percent": 5}`)},
		setwise.Value{JSON: []byte(`{"name": "data", "percent": 0}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(patch))
	// Output: {"percent":0}
}
