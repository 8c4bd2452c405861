//! What a command line says about the providers that it will use.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The subcommands that validate, read, plan or apply resources.
const WITH_RESOURCES: [&str; 8] =
    ["apply", "console", "destroy", "import", "plan", "refresh", "test", "validate"];

/// Whether rules have any bearing on a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It hands resources to providers.
    Providers,
    /// It is Terraform or OpenTofu, doing something else. `init` would install nothing if proxied.
    Nothing,
    /// It is some other program, which might run `init`.
    Unknown,
}

/// A command to run.
#[derive(Debug)]
pub struct Invocation {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) is_opentofu: bool,
    directory: PathBuf,
    need: Need,
}

impl Invocation {
    /// Reads a command line. Terraform may follow a launcher, as in `env A=1 tofu plan`.
    pub fn new(program: &OsStr, arguments: &[OsString]) -> Self {
        let words: Vec<&OsStr> = [program].into_iter().chain(arguments.iter().map(|word| &**word)).collect();
        // A launcher's own argument may look like the program: `aws-vault exec terraform -- tofu plan`.
        let mut starts = (0..words.len()).filter(|&index| is_terraform(words[index], index == 0));
        let named = starts.clone().find(|&start| Arguments::read(&words[start + 1..]).has_resources);
        let named = named.or_else(|| starts.next());
        let start = named.unwrap_or(0);
        let read = Arguments::read(&words[start + 1..]);
        Self {
            program: program.into(),
            arguments: arguments.to_vec(),
            is_opentofu: file_name(words[start]).contains("tofu"),
            directory: read.directory,
            need: match (read.has_resources, named) {
                (true, _) => Need::Providers,
                (false, Some(_)) => Need::Nothing,
                (false, None) => Need::Unknown,
            },
        }
    }

    /// Whether rules have any bearing on it.
    pub fn need(&self) -> Need {
        self.need
    }

    /// What `-chdir` names. Without it the path is empty, so that joining a name gives that name.
    pub fn directory(&self) -> &Path {
        &self.directory
    }
}

struct Arguments {
    directory: PathBuf,
    has_resources: bool,
}

impl Arguments {
    fn read(words: &[&OsStr]) -> Self {
        let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        let global = words.iter().take_while(|word| word.starts_with('-') && *word != "--").count();
        let directory = words[..global].iter().find_map(|word| word.strip_prefix("-chdir="));
        let only_prints = words
            .iter()
            .any(|word| matches!(&**word, "-h" | "-help" | "--help" | "-v" | "-version" | "--version"));
        Self {
            directory: directory.unwrap_or_default().into(),
            has_resources: !only_prints
                && words.get(global).is_some_and(|word| WITH_RESOURCES.contains(&&**word)),
        }
    }
}

fn file_name(word: &OsStr) -> &str {
    Path::new(word).file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// The program itself may carry a version in its name, as in `terraform-1.9`.
fn is_terraform(word: &OsStr, is_program: bool) -> bool {
    let name = file_name(word);
    ["terraform", "tofu", "opentofu"]
        .iter()
        .any(|known| name == *known || is_program && name.starts_with(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_handle_resources_need_providers() {
        let cases = [
            ("tofu plan -out=init", Need::Providers, ""),
            ("/opt/terraform-1.9 -chdir=envs/prod apply tfplan", Need::Providers, "envs/prod"),
            ("env A=1 tofu -chdir=a destroy", Need::Providers, "a"),
            ("aws-vault exec terraform -- tofu plan", Need::Providers, ""),
            ("./tf plan", Need::Providers, ""),
            ("tofu plan -chdir=late", Need::Providers, ""),
            ("tofu init", Need::Nothing, ""),
            ("tofu -chdir=plan init", Need::Nothing, "plan"),
            ("tofu workspace select test", Need::Nothing, ""),
            ("tofu show plan", Need::Nothing, ""),
            ("tofu plan -help", Need::Nothing, ""),
            ("tofu", Need::Nothing, ""),
            ("sh deploy.sh", Need::Unknown, ""),
        ];
        for (line, need, directory) in cases {
            let words: Vec<OsString> = line.split(' ').map(OsString::from).collect();
            let invocation = Invocation::new(&words[0], &words[1..]);
            assert_eq!((invocation.need(), invocation.directory()), (need, Path::new(directory)), "{line}");
        }
    }
}
