//go:build run

package scenarios

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const neverFires = `rule = [{ resource = "account_thing", path = "name", mask = "never returned" }]`

// The default configuration takes its token from the environment. The two are used in turn.
const things = `
provider "account" {
  alias = "west"
  token = "west"
}
resource "account_thing" "first" { name = "first" }
resource "account_thing" "second" {
  provider = account.west
  name     = "after-${account_thing.first.id}"
}
resource "account_thing" "third" { name = "after-${account_thing.second.id}" }
`

func requires(version string) string {
	return fmt.Sprintf(`terraform {
	  required_providers {
	    account = { source = "example.com/setwise/account", version = %q }
	  }
	}`, version)
}

var buildAccountProvider = sync.OnceFunc(func() {
	build := exec.Command("go", "build", "-o", os.Getenv(providersVariable), "./testdata/terraform-provider-account")
	build.Stderr = os.Stderr
	check(build.Run())
})

// newAccounts has the configuration `things`, initialized, in its directory `work`.
func newAccounts(t *testing.T, rules string) *released {
	buildAccountProvider()
	r := newUninitialized(t, rules)
	r.env = append(r.env, "ACCOUNT_TOKEN=shell", "ROOT="+r.dir, "REAL="+must(exec.LookPath("tofu")))
	r.publish("account", "1.0.0")
	r.create("work/providers.tf", requires("1.0.0"))
	r.create("work/main.tf", things)
	r.succeeds("tofu -chdir=work init")
	return r
}

// create writes a file that can also be run, with the directories above it.
func (r *released) create(name, content string) {
	path := filepath.Join(r.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	// A child of another test could inherit a file that this process has open for writing.
	write := exec.Command("sh", "-c", `cat > "$0" && chmod +x "$0"`, path)
	write.Stdin = strings.NewReader(content)
	check(write.Run())
}

// typed is a command as a shell reads it, after `setwise run --` if there are rules.
// The workspace's directory `shims` comes first on its PATH.
func (r *released) typed(line string) *exec.Cmd {
	command := exec.Command("sh", append([]string{"-c", `PATH=$ROOT/shims:$PATH; exec "$@" ` + line, "sh"}, r.via...)...)
	command.Dir, command.Env = r.dir, r.env
	return command
}

func (r *released) enter(line string) (code int, output string) {
	text, err := r.typed(line).CombinedOutput()
	return exitCode(err), strings.Join(strings.Fields(string(text)), " ")
}

func (r *released) succeeds(line string) string {
	r.Helper()
	code, output := r.enter(line)
	if code != 0 {
		r.Fatalf("%s: exit code %d:\n%s", line, code, output)
	}
	return output
}

// results returns each state and lock file, and the requests that the API has got.
func (r *released) results() []string {
	var files []string
	check(filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "terraform.tfstate" || entry.Name() == ".terraform.lock.hcl") {
			files = append(files, incidental.ReplaceAllString(string(must(os.ReadFile(path))), ""))
		}
		return err
	}))
	return []string{strings.Join(files, "\n"), strings.Join(r.takeRequests(), "")}
}
