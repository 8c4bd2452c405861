//! Runs Terraform or OpenTofu to turn a saved plan into JSON, since only they can read that format.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Failure;
use crate::args::PlanArgs;
use crate::bytes::Bytes;
use crate::input::{File, is_stdin};
use crate::wrong_input::top_level_keys;

/// The forms of a saved plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Saved {
    /// A zip archive, or the bookmark of a run in HCP Terraform.
    Plain,
    /// The envelope in which OpenTofu encrypts one.
    Encrypted,
}

impl Saved {
    pub(crate) fn recognize(file: &File) -> Option<Self> {
        /// A bookmark has three short strings.
        const LONGEST_BOOKMARK: usize = 4096;
        let has_key = |name: &str| {
            str::from_utf8(&file.bytes)
                .ok()
                .and_then(top_level_keys)
                .is_some_and(|keys| keys.iter().any(|key| key == name))
        };
        if file.bytes.starts_with(b"PK\x03\x04")
            || (file.bytes.len() <= LONGEST_BOOKMARK && has_key("remote_plan_format"))
        {
            return Some(Self::Plain);
        }
        (file.bytes.starts_with(b"{\"meta\"") && has_key("encrypted_data")).then_some(Self::Encrypted)
    }
}

pub(crate) struct Program<'a> {
    path: PathBuf,
    directory: Option<&'a Path>,
}

impl<'a> Program<'a> {
    pub(crate) fn choose(args: &'a PlanArgs, plan: &Path, saved: Saved) -> Result<Self, Failure> {
        if is_stdin(plan) {
            let failure = Failure::new(
                "standard input",
                "this is a saved plan, which only Terraform can read, and only from a file",
            );
            return Err(failure.advising("Run: setwise explain tfplan"));
        }
        let path = match &args.binary {
            // The program starts in another directory.
            Some(path) if path.components().count() > 1 => absolute(path)?,
            Some(name) => name.clone(),
            None => if saved == Saved::Encrypted { ["tofu", "terraform"] } else { ["terraform", "tofu"] }
                .into_iter()
                .find(|name| is_on_path(name))
                .map(PathBuf::from)
                .ok_or_else(|| {
                    Failure::new(
                        &plan.display().to_string(),
                        "this is a saved plan, and neither terraform nor tofu is on PATH to read it",
                    )
                    .advising("Name the program with --binary, or give the output of `terraform show -json`.")
                })?,
        };
        Ok(Self { path, directory: args.chdir.as_deref() })
    }

    pub(crate) fn show(&self, plan: &Path) -> Result<File, Failure> {
        let mut command = self.command(&["show", "-json", "-no-color"]);
        // An absolute path cannot be taken for a flag.
        command.arg(absolute(plan)?);
        self.output(command, &format!("show -json {}", plan.display()))
    }

    /// Asks the program for the providers' schemas. A failure here is an error, because a schema also
    /// says which values are secrets.
    pub(crate) fn schema(&self) -> Result<File, Failure> {
        let schema = self
            .output(self.command(&["providers", "schema", "-json", "-no-color"]), "providers schema -json");
        schema.map_err(|failure| {
            failure.advising(
                "It needs the backend, and Terragrunt needs `run --` before it. Give its output with --schema,\n\
                 or do without a schema, and without the secrets that only a schema marks:\n\
                 terraform show -json tfplan | setwise explain",
            )
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.path);
        command.args(arguments).stdin(Stdio::null());
        self.directory.map(|directory| command.current_dir(directory));
        command
    }

    fn output(&self, mut command: Command, what: &str) -> Result<File, Failure> {
        let name = format!("`{} {what}`", self.path.display());
        if let Some(missing) = self.directory.filter(|directory| !directory.is_dir()) {
            return Err(Failure::new(&missing.display().to_string(), "is not a directory"));
        }
        let output = command
            .output()
            .map_err(|error| Failure::new(&name, format!("could not be started: {error}")))?;
        if !output.status.success() {
            let advice = "It must be the program that made the plan (--binary), in the plan's initialized directory (--chdir).";
            let failure = Failure::new(&name, format!("failed ({})", output.status));
            return Err(failure.advising(&String::from_utf8_lossy(&output.stderr)).advising(advice));
        }
        setwise::check_input_size(output.stdout.len() as u64).map_err(|error| Failure::new(&name, error))?;
        Ok(File { name, bytes: Bytes::Heap(output.stdout) })
    }
}

fn absolute(path: &Path) -> Result<PathBuf, Failure> {
    std::path::absolute(path).map_err(|error| Failure::new(&path.display().to_string(), error))
}

fn is_on_path(name: &str) -> bool {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::var_os("PATH")
        .is_some_and(|path| std::env::split_paths(&path).any(|directory| directory.join(&file).is_file()))
}
