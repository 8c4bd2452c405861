package engine

import (
	"errors"
	"strings"
	"testing"
)

const block = `{"attributes": {"name": {"type": "string", "optional": true}}}`

func TestATrapBecomesAnErrorAndTheSchemaStillWorks(t *testing.T) {
	s, err := Compile([]byte(block), nil, "")
	if err != nil {
		t.Fatal(err)
	}
	inputs := []Input{{JSON, []byte(`{"name": "a"}`)}}
	err = s.withInstance(func(in *instance) error {
		in.handle = -64 // far outside the instance's memory
		_, _, err := in.run(Prune, inputs, JSON)
		return err
	})
	var stopped *Error
	if !errors.As(err, &stopped) || stopped.Kind != "internal" {
		t.Errorf("got %v, want an internal error", err)
	}
	if got, _, err := s.Run(Prune, inputs, JSON); err != nil || string(got) != `{"name":"a"}` {
		t.Errorf("after the trap: got %s, %v", got, err)
	}
}

func TestCallsGiveBackTheirMemory(t *testing.T) {
	in, err := newInstance([]byte(block), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	name := strings.Repeat("n", 10_000)
	sizeAfter := func(calls int) int {
		for range calls {
			if _, _, err := in.run(Prune, []Input{{JSON, []byte(`{"name": "` + name + `"}`)}}, JSON); err != nil {
				t.Fatal(err)
			}
			if _, _, err := in.run(Prune, []Input{{JSON, []byte(`{"name": "` + name)}}, JSON); err == nil {
				t.Fatal("cut JSON was accepted")
			}
		}
		return len(in.from(0))
	}
	if settled, later := sizeAfter(10), sizeAfter(2000); later != settled {
		t.Errorf("memory grew from %d to %d bytes", settled, later)
	}
}
