package sdkprovider

import (
	"testing"

	"github.com/setwise/setwise/go/setwise5"
)

func TestTheRulesFitTheProvider(t *testing.T) {
	if err := setwise5.Validate(Server(false), rules...); err != nil {
		t.Error(err)
	}
}
