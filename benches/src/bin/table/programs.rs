//! The programs that are built beside this one.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The path of `setwise` or `memory`.
pub fn sibling(name: &str) -> Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name(name).with_extension(env::consts::EXE_EXTENSION))
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let ended =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(ended.status.success(), "{command:?} failed");
    Ok(String::from_utf8(ended.stdout)?)
}

/// The numbers that `memory` prints for these arguments.
pub fn memory(arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Result<Vec<f64>> {
    let printed = output(Command::new(sibling("memory")?).args(arguments))?;
    Ok(printed.lines().map(str::parse).collect::<Result<_, _>>()?)
}
