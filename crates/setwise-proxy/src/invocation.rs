//! What the arguments of one call of Terraform or OpenTofu mean for its providers.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The subcommands that validate, read, plan or apply resources.
const WITH_RESOURCES: [&str; 8] =
    ["apply", "console", "destroy", "import", "plan", "refresh", "test", "validate"];
const ONLY_PRINTS: [&str; 6] = ["-h", "-help", "--help", "-v", "-version", "--version"];
/// The options of `apply` whose value may be the next word, and may be the name of a file.
const WITH_A_FILE: [&str; 6] = ["var-file", "state", "state-out", "backup", "target-file", "exclude-file"];

/// How often Terraform walks its graph with configured providers. It starts each anew in each walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walks {
    One,
    PlanThenApply,
    /// A validation, a plan and perhaps an apply for each `run` block of a test.
    Many,
}

#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    /// The program as it was typed.
    pub(crate) name: OsString,
    pub(crate) arguments: Vec<OsString>,
}

impl Invocation {
    /// The program's name without its directory.
    pub(crate) fn file_name(&self) -> &OsStr {
        Path::new(&self.name).file_name().unwrap_or_default()
    }

    pub(crate) fn is_opentofu(&self) -> bool {
        self.file_name().to_string_lossy().contains("tofu")
    }

    /// The options that precede the subcommand.
    fn global_options(&self) -> &[OsString] {
        let count = self.arguments.iter().take_while(|word| word.as_bytes().starts_with(b"-")).count();
        &self.arguments[..count]
    }

    fn subcommand(&self) -> Cow<'_, str> {
        self.arguments.get(self.global_options().len()).map(|word| word.to_string_lossy()).unwrap_or_default()
    }

    /// What `-chdir` names, or else an empty path.
    pub(crate) fn directory(&self) -> &Path {
        let named = self.global_options().iter().find_map(|word| word.as_bytes().strip_prefix(b"-chdir="));
        Path::new(OsStr::from_bytes(named.unwrap_or_default()))
    }

    /// Whether the subcommand handles resources, so that rules can apply. Others are not proxied: `init`,
    /// for example, would install nothing.
    pub(crate) fn has_resources(&self) -> bool {
        WITH_RESOURCES.contains(&&*self.subcommand())
            && !self.arguments.iter().any(|word| ONLY_PRINTS.iter().any(|option| word == option))
    }

    fn applies_saved_plan(&self) -> bool {
        let [.., before, last] = &self.arguments[self.global_options().len()..] else { return false };
        self.subcommand() == "apply"
            && !WITH_A_FILE.contains(&before.to_string_lossy().trim_start_matches('-'))
            && self.directory().join(last).is_file()
    }

    pub(crate) fn walks(&self) -> Walks {
        match &*self.subcommand() {
            "test" => Walks::Many,
            "apply" | "destroy" if !self.applies_saved_plan() => Walks::PlanThenApply,
            _ => Walks::One,
        }
    }

    /// Whether Terraform would test the locked versions against the directory's configuration.
    /// A saved plan holds a configuration that passed, and Terraform refuses it if the locks changed.
    pub(crate) fn tests_versions(&self) -> bool {
        !matches!(&*self.subcommand(), "validate" | "test") && !self.applies_saved_plan()
    }

    /// The arguments of a command that checks the locked versions in the same way, and changes nothing.
    pub(crate) fn version_test(&self) -> Vec<OsString> {
        self.with_subcommand(&["providers", "schema", "-json"])
    }

    /// The arguments of a command that prints the state that this one wrote. `None` if this one names its
    /// own state file.
    pub(crate) fn state_pull(&self) -> Option<Vec<OsString>> {
        let names_state = |word: &OsString| {
            word.as_bytes().starts_with(b"-")
                && word.to_string_lossy().trim_start_matches('-').starts_with("state")
        };
        (!self.arguments.iter().any(names_state)).then(|| self.with_subcommand(&["state", "pull"]))
    }

    /// Another subcommand, with the options that find the configuration.
    fn with_subcommand(&self, words: &[&str]) -> Vec<OsString> {
        let mut arguments = self.global_options().to_vec();
        arguments.extend(words.iter().map(OsString::from));
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let option = text.trim_start_matches('-').split('=').next().filter(|_| text.starts_with('-'));
            match option {
                Some("no-color") => arguments.push(word.clone()),
                // OpenTofu may need variables to find its modules and backend.
                Some("var" | "var-file") if self.is_opentofu() => {
                    arguments.push(word.clone());
                    arguments.extend(if text.contains('=') { None } else { words.next().cloned() });
                }
                _ => {}
            }
        }
        arguments
    }

    /// The program and its subcommand, as in `tofu plan`. Any other word could be a secret.
    pub(crate) fn title(&self) -> String {
        let subcommand = self.subcommand();
        let is_plain = subcommand.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let shown = match &*subcommand {
            "" if self.arguments.iter().any(|word| word.as_bytes().ends_with(b"-version")) => "version",
            word if is_plain => word,
            _ => "",
        };
        format!("{} {shown}", self.file_name().display()).trim_end().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Invocation {
        let mut words = line.split(' ').map(OsString::from);
        Invocation { name: words.next().unwrap(), arguments: words.collect() }
    }

    #[test]
    fn only_commands_that_handle_resources_need_providers() {
        let cases = [
            ("tofu plan -out=init", true, "", "tofu plan"),
            ("/opt/terraform-1.9 -chdir=envs/prod apply tfplan", true, "envs/prod", "terraform-1.9 apply"),
            ("tofu plan -chdir=late", true, "", "tofu plan"),
            ("tofu -chdir=plan init", false, "plan", "tofu init"),
            ("tofu workspace select test", false, "", "tofu workspace"),
            ("tofu plan -help", false, "", "tofu plan"),
            ("tofu -version", false, "", "tofu version"),
            ("tofu password=1", false, "", "tofu"),
        ];
        for (line, has_resources, directory, title) in cases {
            let call = read(line);
            let found = (call.has_resources(), call.directory(), &*call.title());
            assert_eq!(found, (has_resources, Path::new(directory), title), "{line}");
        }
    }

    #[test]
    fn a_file_is_a_saved_plan_unless_it_is_the_value_of_an_option() {
        let cases = [
            ("tofu apply -no-color Cargo.toml", Walks::One, false),
            ("tofu -chdir=src apply lib.rs", Walks::One, false),
            ("tofu apply -var-file Cargo.toml", Walks::PlanThenApply, true),
            ("tofu apply -var a=b", Walks::PlanThenApply, true),
            ("tofu plan -out Cargo.toml", Walks::One, true),
            ("tofu test", Walks::Many, false),
        ];
        for (line, walks, tests_versions) in cases {
            assert_eq!((read(line).walks(), read(line).tests_versions()), (walks, tests_versions), "{line}");
        }
    }

    #[test]
    fn the_test_of_versions_keeps_the_options_that_find_the_configuration() {
        let options = "-chdir=a apply -auto-approve -var x=1 --var-file=f -no-color";
        let test = |name: &str| read(&format!("{name} {options}")).version_test().join(OsStr::new(" "));
        assert_eq!(test("tofu"), "-chdir=a providers schema -json -var x=1 --var-file=f -no-color");
        assert_eq!(test("terraform"), "-chdir=a providers schema -json -no-color");
    }
}
