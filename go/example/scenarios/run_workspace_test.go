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
	// forgetsReads keeps all but writes out of takeRequests.
	forgetsReads bool

	mu       sync.Mutex
	requests []string
	// intercept, if set, sees each request to the API first, and says whether it has answered.
	intercept func(http.ResponseWriter, *http.Request) bool
}

// newReleased puts `setwise run` before OpenTofu, unless there are no rules.
func newReleased(t testing.TB, rules string) *released {
	r := newUninitialized(t, rules)
	r.publish("sdk", "1.0.0")
	r.publish("fw", "1.0.0")
	r.tofu("init")
	return r
}

func newUninitialized(t testing.TB, rules string) *released {
	r := &released{workspace: newWorkspace(t, false)}
	endpoint := httptest.NewServer(r)
	t.Cleanup(endpoint.Close)
	// Short, as sockets need.
	r.sockets = must(os.MkdirTemp("", "run"))
	t.Cleanup(func() { os.RemoveAll(r.sockets) })
	r.env = append(r.env, "EXAMPLE_ENDPOINT="+endpoint.URL, "TMPDIR="+r.sockets, "PATH="+os.Getenv("PATH"))

	r.write("cli.tfrc", fmt.Sprintf("provider_installation {\n filesystem_mirror { path = %q }\n}", r.dir+"/mirror"))
	if rules != "" {
		r.write("setwise.toml", rules)
		r.via = []string{os.Getenv("SETWISE"), "run", "--"}
	}
	t.Cleanup(r.expectNothingLeft)
	return r
}

// publish puts a built provider in the workspace's mirror.
func (r *released) publish(name, version string) {
	program := r.program(name, version)
	check(os.MkdirAll(filepath.Dir(program), 0o700))
	check(os.Symlink(filepath.Join(os.Getenv(providersVariable), filepath.Base(program)), program))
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

func (r *released) program(name, version string) string {
	platform := runtime.GOOS + "_" + runtime.GOARCH
	return filepath.Join(r.dir, "mirror/example.com/setwise", name, version, platform, "terraform-provider-"+name)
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
	if r.forgetsReads {
		return writes(requests)
	}
	return requests
}

func writes(requests []string) []string {
	return slices.DeleteFunc(requests, func(request string) bool { return strings.HasPrefix(request, "GET ") })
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
	r.configure(config)
	return r.hold(r.command("apply", "-auto-approve"), func(request *http.Request) bool { return request.Method == method })
}

func (r *released) hold(command *exec.Cmd, isHeld func(*http.Request) bool) held {
	arrived, open := make(chan struct{}, 100), make(chan struct{})
	r.setIntercept(func(_ http.ResponseWriter, request *http.Request) bool {
		if isHeld(request) {
			arrived <- struct{}{}
			<-open
		}
		return false
	})
	log := must(os.Create(filepath.Join(r.dir, "apply.log")))
	defer log.Close()
	apply := held{command, sync.OnceFunc(func() { close(open) }), func() string {
		return strings.Join(strings.Fields(string(must(os.ReadFile(log.Name())))), " ")
	}}
	r.Cleanup(apply.release)
	apply.Stdout, apply.Stderr, apply.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	check(apply.Start())
	r.eventually("the request that is to be held", func() bool {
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
