//go:build run

// The files with this tag try `setwise run` on the providers without their
// wrapper. $SETWISE names the program.
package scenarios

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A released workspace has had its providers installed and locked by `init`.
type released struct {
	*workspace
	sockets string

	mu       sync.Mutex
	requests []string
	// intercept, if set, sees each request to the API first, and says whether it has answered.
	intercept func(http.ResponseWriter, *http.Request) bool
}

// newReleased puts `setwise run` before OpenTofu, unless there are no rules.
func newReleased(t *testing.T, rules string) *released {
	r := &released{workspace: newWorkspace(t, false)}
	endpoint := httptest.NewServer(r)
	t.Cleanup(endpoint.Close)
	// Short, as sockets need.
	r.sockets = must(os.MkdirTemp("", "run"))
	t.Cleanup(func() { os.RemoveAll(r.sockets) })
	r.env = append(r.env, "EXAMPLE_ENDPOINT="+endpoint.URL, "TMPDIR="+r.sockets, "PATH="+os.Getenv("PATH"))

	for _, name := range []string{"sdk", "fw"} {
		program := r.program(name)
		check(os.MkdirAll(filepath.Dir(program), 0o700))
		check(os.Symlink(filepath.Join(os.Getenv(providersVariable), filepath.Base(program)), program))
	}
	r.write("cli.tfrc", fmt.Sprintf("provider_installation {\n filesystem_mirror { path = %q }\n}", r.dir+"/mirror"))
	if rules != "" {
		r.write("setwise.toml", rules)
		r.via = []string{os.Getenv("SETWISE"), "run", "--"}
	}
	r.tofu("init")
	t.Cleanup(r.expectNothingLeft)
	return r
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (r *released) program(name string) string {
	platform := runtime.GOOS + "_" + runtime.GOARCH
	return filepath.Join(r.dir, "mirror/example.com/setwise", name, "1.0.0", platform, "terraform-provider-"+name)
}

func (r *released) ServeHTTP(answer http.ResponseWriter, request *http.Request) {
	body := must(io.ReadAll(request.Body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	r.mu.Lock()
	r.requests = append(r.requests, fmt.Sprint(request.Method, " ", request.URL.Path, " ", string(body)))
	intercept := r.intercept
	r.mu.Unlock()
	if intercept == nil || !intercept(answer, request) {
		r.api.ServeHTTP(answer, request)
	}
}

func (r *released) setIntercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = intercept
}

// takeRequests returns what the API has got since the last call, sorted.
func (r *released) takeRequests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := slices.Sorted(slices.Values(r.requests))
	r.requests = nil
	return requests
}

func (r *released) state() string {
	return string(must(os.ReadFile(filepath.Join(r.dir, "terraform.tfstate"))))
}

// processes finds those that this workspace started, by their environment.
func (r *released) processes() map[int]string {
	found := map[int]string{}
	for _, path := range must(filepath.Glob("/proc/[0-9]*")) {
		environment, _ := os.ReadFile(path + "/environ")
		if program, err := os.Readlink(path + "/exe"); err == nil && bytes.Contains(environment, []byte("TMPDIR="+r.sockets+"\x00")) {
			found[must(strconv.Atoi(filepath.Base(path)))] = filepath.Base(program)
		}
	}
	return found
}

func (r *released) expectNothingLeft() {
	if left := r.processes(); len(left) > 0 {
		r.Errorf("still running: %v", left)
	}
	if left := must(filepath.Glob(r.sockets + "/setwise*")); len(left) > 0 {
		r.Errorf("sockets are left in %v", left)
	}
}

// eventually waits up to a minute.
func (r *released) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("never happened: %s", what)
		}
	}
}

// A held apply is one whose provider is waiting for the API.
type held struct {
	*exec.Cmd
	release func()
	output  func() string
}

func (r *released) holdApply(config, method string) held {
	arrived, open := make(chan struct{}, 1), make(chan struct{})
	r.setIntercept(func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Method == method {
			arrived <- struct{}{}
			<-open
		}
		return false
	})
	r.configure(config)
	log := must(os.Create(filepath.Join(r.dir, "apply.log")))
	defer log.Close()
	apply := held{r.command("apply", "-auto-approve"), sync.OnceFunc(func() { close(open) }), func() string {
		return strings.Join(strings.Fields(string(must(os.ReadFile(log.Name())))), " ")
	}}
	r.Cleanup(apply.release)
	apply.Stdout, apply.Stderr, apply.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	check(apply.Start())
	r.eventually("a "+method+" to the API", func() bool {
		if strings.Contains(strings.ToLower(apply.output()), "error: ") {
			r.Fatal(apply.output())
		}
		return len(arrived) > 0
	})
	return apply
}

func exitCode(err error) int {
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return exit.ExitCode()
	}
	check(err)
	return 0
}

// exits expects the code, and returns the output.
func (r *released) exits(code int, args ...string) string {
	r.Helper()
	output, err := r.try(args...)
	if exitCode(err) != code {
		r.Fatalf("want exit code %d, got %v:\n%s", code, err, output)
	}
	return output
}
