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
/// Its options go to every subcommand, and most subcommands refuse those of `plan`.
pub(crate) const ADDED_TO_ALL: &str = "TF_CLI_ARGS";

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
    /// The options that Terraform takes from `TF_CLI_ARGS` and `TF_CLI_ARGS_<subcommand>`.
    added: Vec<OsString>,
}

impl Invocation {
    pub(crate) fn new(name: OsString, arguments: Vec<OsString>) -> Self {
        let mut call = Self { name, arguments, added: Vec::new() };
        let variables = [format!("{ADDED_TO_ALL}_{}", call.subcommand()), ADDED_TO_ALL.into()];
        let lines = variables.iter().filter_map(|name| shlex::split(&std::env::var(name).ok()?));
        call.added = lines.flatten().map(OsString::from).collect();
        call
    }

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

    /// Every word that may be an option or its value.
    fn words(&self) -> impl Iterator<Item = &OsString> {
        self.added.iter().chain(&self.arguments)
    }

    fn has_option(&self, name: &str) -> bool {
        self.words().any(|word| option(word).is_some_and(|(found, _)| found == name))
    }

    /// A saved plan can be applied only with the rules that it was made with.
    pub(crate) fn saves_plan(&self) -> bool {
        self.subcommand() == "plan" && self.has_option("out")
    }

    pub(crate) fn saves_or_applies_plan(&self) -> bool {
        self.saves_plan() || self.applies_saved_plan()
    }

    pub(crate) fn is_plan_or_apply(&self) -> bool {
        matches!(&*self.subcommand(), "plan" | "apply")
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

    /// The arguments of a call that prints the state which this one creates and updates resources in.
    /// `None` if there is no such state, or it is another file. A test keeps its own in memory.
    pub(crate) fn state_pull(&self) -> Option<Vec<OsString>> {
        (self.subcommand() == "apply" && !self.has_option("state") && !self.has_option("state-out"))
            .then(|| self.with_subcommand(&["state", "pull"]))
    }

    /// Another subcommand, with the options that find the configuration. It is to be run without
    /// [`ADDED_TO_ALL`].
    fn with_subcommand(&self, words: &[&str]) -> Vec<OsString> {
        let mut arguments = self.global_options().to_vec();
        arguments.extend(words.iter().map(OsString::from));
        let mut words = self.words();
        while let Some(word) = words.next() {
            match option(word) {
                Some(("no-color", _)) => arguments.push(word.clone()),
                // OpenTofu may need variables to find its modules and backend.
                Some((name @ ("var" | "var-file"), attached)) if self.is_opentofu() => {
                    let separate = if attached.is_none() { words.next() } else { None };
                    let value = attached.or(separate.map(OsString::as_os_str)).unwrap_or_default();
                    if name == "var" || !is_read_once(&self.directory().join(value)) {
                        arguments.extend([word].into_iter().chain(separate).cloned());
                    }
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

/// The name of an option, and the value after its `=`.
fn option(word: &OsStr) -> Option<(&str, Option<&OsStr>)> {
    let rest = word.as_bytes().strip_prefix(b"-")?;
    let mut parts = rest.strip_prefix(b"-").unwrap_or(rest).splitn(2, |&byte| byte == b'=');
    Some((str::from_utf8(parts.next()?).ok()?, parts.next().map(OsStr::from_bytes)))
}

/// Whether it is a pipe or a file descriptor, so that a second reader may find it empty.
pub(crate) fn is_read_once(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path == "/dev/stdin" || path.metadata().is_ok_and(|file| !file.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Invocation {
        let mut words = line.split(' ').map(OsString::from);
        Invocation { name: words.next().unwrap(), arguments: words.collect(), added: Vec::new() }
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

    #[test]
    fn the_state_is_pulled_only_if_the_call_writes_to_it() {
        let pull = |line: &str, added: &str| {
            let call = Invocation { added: added.split_whitespace().map(Into::into).collect(), ..read(line) };
            call.state_pull().map(|words| words.join(OsStr::new(" ")).into_string().unwrap())
        };
        let pulled = pull("tofu apply -var-file /dev/fd/63 -var-file=/dev/null", "-input=false -var a=1");
        assert_eq!(pulled.as_deref(), Some("state pull -var a=1"));
        for (line, added) in [("tofu test", ""), ("tofu apply -state-out=b", ""), ("tofu apply", "-state a")]
        {
            assert_eq!(pull(line, added), None, "{line} {added}");
        }
    }
}
