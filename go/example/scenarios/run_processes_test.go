//go:build run

package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestRunKeepsOneProcessForEachConfiguration(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{"apply": "tofu" + applyWork, "test": "tofu -chdir=work test"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newAccounts(t, neverFires)
			r.create("work/last.tf", `
			variable "last" { default = "last" }
			provider "account" { token = var.last }
			resource "account_thing" "last" {
			  name       = var.last
			  depends_on = [account_thing.third]
			}`)
			var runs strings.Builder
			for _, name := range []string{"a", "b", "last"} {
				fmt.Fprintf(&runs, "run %[1]q {\n variables { last = %[1]q }\n}\n", name)
			}
			r.create("work/a.tftest.hcl", runs.String())
			command := r.hold(r.typed(line), func(request *http.Request) bool {
				return request.Method == http.MethodPut && request.URL.Path == "/things/last"
			})
			if count := strings.Count(fmt.Sprint(r.processes()), "terraform-provider-account"); count != 2 {
				t.Errorf("two configurations have %d processes", count)
			}
			command.release()
			check(command.Wait())
		})
	}
}

func TestRunEndsThePlansProcessWhoseConfigurationHeldAnUnknown(t *testing.T) {
	t.Parallel()
	r := newAccounts(t, neverFires)
	r.create("work/main.tf", strings.Replace(things, `token = "west"`, `token = account_thing.first.id`, 1))
	command := r.hold(r.typed("tofu"+applyWork), func(request *http.Request) bool {
		return request.Method == http.MethodPut && request.URL.Path == "/things/after-first"
	})
	if count := strings.Count(fmt.Sprint(r.processes()), "terraform-provider-account"); count != 2 {
		t.Errorf("two configurations have %d processes", count)
	}
	command.release()
	check(command.Wait())
}

func TestRunLosesNoCallOfAnAliasThatWaitsWhileItsTwinIsConfigured(t *testing.T) {
	t.Parallel()
	var results [][]string
	for _, rules := range []string{"", neverFires} {
		r := newAccounts(t, rules)
		// The second configuration is known only after the first create, and then equals the first.
		r.create("work/main.tf", strings.NewReplacer(`token = "west"`, `token = account_thing.first.id`).Replace(things)+
			`provider "account" { token = "first" }`)
		r.succeeds("tofu" + applyWork)
		results = append(results, r.results())
	}
	expectAlike(t, results[1], results[0])
}

func TestRunShowsTheProvidersLogOnlyWhereTerraformWould(t *testing.T) {
	t.Parallel()
	const line = "[DEBUG] provider.terraform-provider-account: creating first"
	for _, rules := range []string{"", neverFires} {
		r := newAccounts(t, rules)
		apply := func(settings string) string {
			os.Remove(r.dir + "/work/terraform.tfstate")
			return r.succeeds("env " + settings + " tofu" + applyWork)
		}
		r.expectNot(apply(""), "creating first")
		r.expectNot(apply("TF_LOG=info"), "creating first")
		r.expect(apply("TF_LOG=debug"), line)
		r.expectNot(apply("TF_LOG_PROVIDER=debug TF_LOG_PATH=log"), "creating first")
		r.expect(string(must(os.ReadFile(r.dir+"/log"))), line)
	}
}

func TestRunWaitsForAProviderLongerThanGRPCWaitsForAConnection(t *testing.T) {
	t.Parallel()
	r := newAccounts(t, neverFires)
	r.create("slow/terraform-provider-account", fmt.Sprintf(`#!/bin/sh
	echo >> starts
	[ $(wc -l < starts) -ne 2 ] || sleep 22
	exec %s/terraform-provider-account`, os.Getenv(providersVariable)))
	r.create("cli.tfrc", "provider_installation {\n dev_overrides { \"example.com/setwise/account\" = \"../slow\" }\n}")
	r.expect(r.succeeds("tofu -chdir=work plan"), "3 to add")
}
