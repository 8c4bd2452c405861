//! Has Terraform or OpenTofu read a saved plan, whose format is theirs alone.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use setwise_wire::json::top_level_keys;

use crate::Failure;
use crate::args::ExplainArgs;
use crate::bytes::Bytes;
use crate::input::{File, is_stdin};

/// A saved plan is a zip archive, or the envelope in which OpenTofu encrypts one.
pub(crate) fn is_one(file: &File) -> bool {
    let is_envelope = || {
        let keys = str::from_utf8(&file.bytes).ok().and_then(top_level_keys).unwrap_or_default();
        keys.iter().any(|key| key == "encrypted_data")
    };
    file.bytes.starts_with(b"PK\x03\x04") || (file.bytes.starts_with(b"{\"meta\"") && is_envelope())
}

pub(crate) struct Program<'a> {
    path: PathBuf,
    directory: Option<&'a Path>,
}

impl<'a> Program<'a> {
    pub(crate) fn choose(args: &'a ExplainArgs) -> Result<Self, Failure> {
        if is_stdin(&args.plan) {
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
            None => ["terraform", "tofu"]
                .into_iter()
                .find(|name| is_on_path(name))
                .map(PathBuf::from)
                .ok_or_else(|| {
                    Failure::new(
                        &args.plan.display().to_string(),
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

    pub(crate) fn schema(&self) -> Result<File, Failure> {
        self.output(self.command(&["providers", "schema", "-json", "-no-color"]), "providers schema -json")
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
        setwise_model::limits::check_size(output.stdout.len() as u64)
            .map_err(|error| Failure::new(&name, error))?;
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
