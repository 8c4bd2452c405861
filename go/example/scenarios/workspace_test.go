package scenarios

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/setwise/setwise/go/example/api"
)

// A workspace is a directory for OpenTofu, with an API of its own.
type workspace struct {
	testing.TB
	dir    string
	env    []string
	via    []string // what precedes tofu on the command line
	api    *api.Server
	client api.Client
}

// compare runs the same first steps without and with setwise, then expects the
// fault of the one and its absence from the other.
func compare(t *testing.T, steps, without, with func(*workspace)) {
	t.Parallel()
	for name, expect := range map[string]func(*workspace){"without": without, "with": with} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, name == "with")
			steps(w)
			expect(w)
		})
	}
}

func newWorkspace(t testing.TB, useSetwise bool) *workspace {
	w := &workspace{TB: t, dir: t.TempDir(), api: &api.Server{}}
	endpoint := httptest.NewServer(w.api)
	t.Cleanup(endpoint.Close)
	w.client.Endpoint = endpoint.URL
	proxy := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		t.Errorf("something tried to reach %s", r.Host)
		answer.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)

	w.overrideProviders(os.Getenv(providersVariable), os.Getenv(providersVariable))
	w.write("providers.tf", `terraform {
	  required_providers {
	    sdk = { source = "example.com/setwise/sdk" }
	    fw  = { source = "example.com/setwise/fw" }
	  }
	}`)
	w.env = []string{
		"HOME=" + w.dir,
		"CHECKPOINT_DISABLE=1",
		"TF_CLI_CONFIG_FILE=" + filepath.Join(w.dir, "cli.tfrc"),
		"TF_CLI_ARGS=-no-color",
		"TF_INPUT=0",
		"HTTPS_PROXY=" + proxy.URL,
		"EXAMPLE_ENDPOINT=" + endpoint.URL,
	}
	if !useSetwise {
		w.env = append(w.env, withoutSetwise)
	}
	return w
}

func (w *workspace) overrideProviders(sdkDirectory, frameworkDirectory string) {
	w.write("cli.tfrc", fmt.Sprintf(`provider_installation {
	  dev_overrides {
	    "example.com/setwise/sdk" = %q
	    "example.com/setwise/fw"  = %q
	  }
	}`, sdkDirectory, frameworkDirectory))
}

const withoutSetwise = "EXAMPLE_WITHOUT_SETWISE=1"

// upgradeToSetwise keeps the state, as a new release of the provider would.
func (w *workspace) upgradeToSetwise() {
	w.env = slices.DeleteFunc(w.env, func(setting string) bool { return setting == withoutSetwise })
}

func (w *workspace) write(name, content string) {
	w.Helper()
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) configure(config string) { w.write("main.tf", config) }

func (w *workspace) command(args ...string) *exec.Cmd {
	line := slices.Concat(w.via, []string{"tofu"}, args)
	command := exec.Command(line[0], line[1:]...)
	command.Dir, command.Env = w.dir, w.env
	return command
}

// try returns OpenTofu's output with its line wrapping undone.
func (w *workspace) try(args ...string) (string, error) {
	output, err := w.command(args...).CombinedOutput()
	return strings.Join(strings.Fields(string(output)), " "), err
}

func (w *workspace) tofu(args ...string) string {
	w.Helper()
	output, err := w.try(args...)
	if err != nil {
		w.Fatalf("tofu %s: %v\n%s", args[0], err, output)
	}
	w.expectNot(output, "were not reconciled")
	return output
}

// apply expects a clean apply of config.
func (w *workspace) apply(config string) {
	w.Helper()
	w.configure(config)
	w.expectNot(w.tofu("apply", "-auto-approve"), "differs from the plan")
}

// applyFails returns the output of an apply that has to fail.
func (w *workspace) applyFails() string {
	w.Helper()
	output, err := w.try("apply", "-auto-approve")
	if err == nil {
		w.Fatalf("the apply succeeded:\n%s", output)
	}
	return output
}

// A change is what a plan holds for one resource.
type change struct {
	Actions      []string
	Before       api.Document
	After        api.Document
	AfterUnknown api.Document `json:"after_unknown"`
}

// plan expects the given actions, such as "no-op" or "update", for one resource.
func (w *workspace) plan(address string, actions ...string) change {
	w.Helper()
	text := w.tofu("plan", "-out=plan")
	var plan struct {
		ResourceChanges []struct {
			Address string
			Change  change
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal([]byte(w.tofu("show", "-json", "plan")), &plan); err != nil {
		w.Fatal(err)
	}
	for _, resource := range plan.ResourceChanges {
		if resource.Address == address && slices.Equal(resource.Change.Actions, actions) {
			return resource.Change
		}
	}
	w.Fatalf("want %v for %s, got:\n%s", actions, address, text)
	return change{}
}

func (w *workspace) expect(output, text string) {
	w.Helper()
	if !strings.Contains(output, text) {
		w.Errorf("want %q in:\n%s", text, output)
	}
}

func (w *workspace) expectNot(output, text string) {
	w.Helper()
	if strings.Contains(output, text) {
		w.Errorf("do not want %q in:\n%s", text, output)
	}
}

func (w *workspace) expectJSON(value any, want string) {
	w.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		w.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func (w *workspace) expectRequest(want string) {
	w.Helper()
	if got := w.api.LastBody(); got != want {
		w.Errorf("the API got %s, want %s", got, want)
	}
}

// putBehindTerraformsBack stores a document through the API.
func (w *workspace) putBehindTerraformsBack(path, document string) {
	w.Helper()
	if err := w.client.Do(w.Context(), http.MethodPut, path, json.RawMessage(document), nil); err != nil {
		w.Fatal(err)
	}
}
