// Package scenarios drives the example providers with real OpenTofu. It needs
// Linux, and tofu, unshare and ip on the PATH.
package scenarios

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// providersVariable holds the directory of the built providers. It is set only
// inside the network namespace.
const providersVariable = "SCENARIO_PROVIDERS"

// TestMain runs the tests again in a network namespace that has loopback alone,
// so that neither OpenTofu nor a provider can reach anything but the test's API.
func TestMain(m *testing.M) {
	if os.Getenv(providersVariable) != "" {
		os.Exit(m.Run())
	}
	if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runIsolated() error {
	providers, err := os.MkdirTemp("", "providers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(providers)
	for source, target := range map[string]string{"../cmd/...": providers, "../migrated": providers + "/migrated/terraform-provider-sdk"} {
		if output, err := exec.Command("go", "build", "-o", target, source).CombinedOutput(); err != nil {
			return fmt.Errorf("building the providers: %w\n%s", err, output)
		}
	}

	args := []string{"-n", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	if os.Geteuid() != 0 {
		args = append([]string{"--map-root-user"}, args...)
	}
	tests := exec.Command("unshare", append(args, os.Args...)...)
	tests.Env = append(os.Environ(), providersVariable+"="+providers)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}
