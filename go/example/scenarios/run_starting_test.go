//go:build run

package scenarios

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const applyWork = " -chdir=work apply -auto-approve"

// A way to start OpenTofu.
type way struct {
	line  string
	files map[string]string
	// prepare, if set, runs after the files are written.
	prepare func(*released)
	code    int
	// token is one that the API must see, and summary is part of setwise's last line.
	token, summary string
}

func secondRelease(r *released) { r.publish("account", "2.0.0") }

func unit(name, version string) map[string]string {
	return map[string]string{
		name + "/terragrunt.hcl": fmt.Sprintf(`terraform {
		  extra_arguments "account" {
		    commands = ["apply"]
		    env_vars = { ACCOUNT_TOKEN = %q }
		  }
		}`, name),
		name + "/providers.tf": requires(version),
		name + "/main.tf":      fmt.Sprintf(`resource "account_thing" "it" { name = %q }`, version),
	}
}

var ways = map[string]way{
	"the alias": {line: "tofu" + applyWork, token: "shell", summary: "calls met: tofu apply"},
	"a versioned name": {
		line:    "./tofu-1.11" + applyWork,
		prepare: func(r *released) { check(os.Symlink(must(exec.LookPath("tofu")), r.dir+"/tofu-1.11")) },
		token:   "shell", summary: "calls met: tofu-1.11 apply",
	},
	"a launcher": {line: "env ACCOUNT_TOKEN=staging tofu" + applyWork, token: "staging", summary: "calls met: tofu apply"},
	"a shell": {
		line:  `sh -c 'cd work && ACCOUNT_TOKEN=staging tofu plan -out=saved && tofu apply saved && tofu destroy -auto-approve'`,
		token: "staging", summary: "calls met: tofu plan, tofu apply, tofu destroy",
	},
	"make": {
		line:  "make apply",
		files: map[string]string{"Makefile": "export ACCOUNT_TOKEN = made\napply:\n\ttofu" + applyWork + "\n"},
		token: "made", summary: "calls met: tofu apply",
	},
	"a script that upgrades": {
		line: "./deploy apply -auto-approve",
		files: map[string]string{
			"deploy":            "#!/bin/sh\ncd work && tofu init -upgrade && tofu \"$@\"",
			"work/providers.tf": requires("2.0.0"),
		},
		prepare: secondRelease, token: "shell", summary: "calls met: tofu init, tofu apply",
	},
	"a shim that names the program": {
		line:  "tofu" + applyWork,
		files: map[string]string{"shims/tofu": "#!/bin/sh\nACCOUNT_TOKEN=shim exec $REAL \"$@\""},
		token: "shim", summary: "calls met: tofu apply",
	},
	"a shim that searches PATH": {
		line:  "env tofu" + applyWork,
		files: map[string]string{"shims/tofu": "#!/bin/sh\nACCOUNT_TOKEN=shim PATH=${PATH#*:} tofu \"$@\""},
		token: "shim", summary: "calls met: tofu apply",
	},
	"a shim that is not seen to be a script, and finds the stand-in on PATH": {
		line:  "env tofu" + applyWork,
		files: map[string]string{"shims/tofu": `ACCOUNT_TOKEN=shim PATH=$(echo "$PATH" | sed "s|$ROOT/shims:||") tofu "$@"`},
		token: "shim", summary: "calls met: tofu apply",
	},
	"a provisioner": {
		line: "tofu" + applyWork,
		files: map[string]string{
			"inner/providers.tf": requires("2.0.0"),
			"inner/main.tf":      `resource "account_thing" "it" { name = "inner" }`,
			"work/inner.tf": `resource "terraform_data" "inner" {
			  depends_on = [account_thing.third]
			  provisioner "local-exec" { command = "cd ../inner && tofu init && ACCOUNT_TOKEN=inner tofu apply -auto-approve" }
			}`,
		},
		prepare: secondRelease, token: "inner", summary: "calls met: tofu apply (2 times), tofu init",
	},
	"Terragrunt over two units": {
		line: "terragrunt run --all --non-interactive --working-dir live -- apply",
		prepare: func(r *released) {
			secondRelease(r)
			for _, files := range []map[string]string{unit("live/old", "1.0.0"), unit("live/new", "2.0.0")} {
				for name, content := range files {
					r.create(name, content)
				}
			}
		},
		token: "live/new", summary: "tofu apply (2 times)",
	},
	"a test": {
		line: "tofu -chdir=work test",
		files: map[string]string{
			"work/main.tf":      "variable \"token\" {}\nprovider \"account\" { token = var.token }\n" + things,
			"work/a.tftest.hcl": "run \"a\" {\n variables { token = \"a\" }\n}\nrun \"b\" {\n variables { token = \"b\" }\n}",
		},
		token: "b", summary: "calls met: tofu test",
	},
	"a test with one alias mocked": {
		line:  "tofu -chdir=work test",
		files: map[string]string{"work/a.tftest.hcl": "provider \"account\" {}\nmock_provider \"account\" { alias = \"west\" }\nrun \"a\" {\n command = plan\n}"},
		token: "shell", summary: "calls met: tofu test",
	},
	"a version that a module forbids": {
		line:  "tofu" + applyWork,
		files: map[string]string{"work/module.tf": `module "m" { source = "./m" }`, "work/m/providers.tf": requires(">= 1.0.0")},
		prepare: func(r *released) {
			r.succeeds("tofu -chdir=work init")
			r.create("work/m/providers.tf", requires(">= 2.0.0"))
		},
		code: 1, summary: "Inconsistent dependency lock file",
	},
	"a constraint that an override lifts": {
		line:  "tofu" + applyWork,
		files: map[string]string{"work/providers.tf": requires("2.0.0"), "work/override.tf": requires("1.0.0")},
		token: "shell", summary: "calls met: tofu apply",
	},
	"variables from a pipe, and options for every subcommand": {
		line: `bash -c 'TF_CLI_ARGS=-input=false tofu` + applyWork + ` -var-file=<(echo token = \"piped\")'`,
		files: map[string]string{
			"work/token.tf": "variable \"token\" { default = \"wrong\" }\nprovider \"account\" { token = var.token }",
			// These make setwise ask OpenTofu about the version first.
			"work/providers.tf": requires("2.0.0"), "work/override.tf": requires("1.0.0"),
		},
		token: "piped", summary: "calls met: tofu apply",
	},
	"stale overrides": {
		line: "tofu" + applyWork,
		files: map[string]string{
			"setwise.toml":                    strings.Replace(neverFires, "account_thing", "*_thing", 1),
			"built/terraform-provider-broken": "#!/bin/sh\nexit 1",
			"cli.tfrc":                        "provider_installation {\n dev_overrides {\n \"acme/gone\" = \"/absent\"\n \"acme/broken\" = \"../built\"\n}\n}",
		},
		token: "shell", summary: "calls met: tofu apply",
	},
}

func TestRunDoesWhatTheBareCommandDoesHoweverItIsStarted(t *testing.T) {
	t.Parallel()
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			observe := func(rules string) (*released, string, []string) {
				r := newAccounts(t, rules)
				for name, content := range way.files {
					r.create(name, content)
				}
				if way.prepare != nil {
					way.prepare(r)
				}
				code, output := r.enter(way.line)
				if code != way.code {
					t.Fatalf("with the rules %q, got exit code %d:\n%s", rules, code, output)
				}
				return r, output, r.results()
			}
			_, _, bare := observe("")
			r, output, proxied := observe(neverFires)
			expectAlike(t, proxied, bare)
			r.expect(output, way.summary)
			r.expectNot(output, "warning: ")
			r.expectNot(output, "asked setwise for no provider")
			if way.code == 0 {
				r.expect(proxied[1], fmt.Sprintf(`"token":%q`, way.token))
				r.expect(output, "setwise.toml: no rule fired; idle: rule[0]")
			}
		})
	}
}

func TestRunRefusesAShimThatItCannotFollow(t *testing.T) {
	t.Parallel()
	r := newAccounts(t, neverFires)
	r.succeeds("cp -r work other")
	for shim, cause := range map[string]string{
		`exec $REAL -chdir=other apply -auto-approve`:     "runs in another directory",
		`TF_DATA_DIR=../other/.terraform exec $REAL "$@"`: "lead to another package",
	} {
		r.create("shims/tofu", "#!/bin/sh\n"+shim)
		code, output := r.enter("tofu" + applyWork)
		r.expect(fmt.Sprint("exit code ", code), "exit code 125")
		r.expect(output, cause)
	}
	r.expectJSON(r.takeRequests(), `null`)
}

func TestRunCanBeRequiredByAConfiguration(t *testing.T) {
	t.Parallel()
	r := newAccounts(t, neverFires)
	r.create("work/setwise.tf", `variable "setwise" { type = bool }`)
	r.succeeds("tofu -chdir=work plan")
	_, output := r.enter("env $REAL -chdir=work plan")
	r.expect(output, "No value for required variable")
	r.expect(output, "setwise: no rule was applied; calls met: none;")
}
