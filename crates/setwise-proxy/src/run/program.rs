//! Finds the real Terraform or OpenTofu for a call, and never a stand-in.
//!
//! What is found may be a version manager's *shim*, which sets variables and then looks for the next
//! `tofu` on `PATH`. A script gets a `PATH` without stand-ins. A compiled shim cannot be told from
//! Terraform, whose provisioners need the stand-ins, so the call may come back to one. That stand-in
//! then passes over the programs that the same call has already been through.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::session::Session;
use crate::context::Environment;
use crate::invocation::{ADDED_TO_ALL, Invocation};
use crate::note::{Note, Result};
use crate::reattach;

/// The programs that get a stand-in.
pub(super) const NAMES: [&str; 2] = ["tofu", "terraform"];
/// Where a program is looked for if there is no `PATH`.
const DEFAULT_PATH: &str = "/usr/bin:/bin";
const CHAIN_VARIABLE: &str = "SETWISE_CALL";
/// Only a loop gets this deep: a shim that changes its arguments each time that it calls a stand-in.
const MAX_DEPTH: usize = 16;

/// What a stand-in passes, in `SETWISE_CALL`, to any stand-in that its program calls in turn.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Chain {
    /// How many stand-ins are above.
    depth: usize,
    /// A hash of the arguments and directory.
    call: u64,
    /// The programs that this call has been through.
    programs: Vec<String>,
}

impl Chain {
    fn hash_of(arguments: &[OsString]) -> u64 {
        let mut hasher = DefaultHasher::new();
        (arguments, std::env::current_dir().ok()).hash(&mut hasher);
        hasher.finish()
    }

    fn variable(&self) -> Option<(OsString, OsString)> {
        Some((CHAIN_VARIABLE.into(), serde_json::to_string(self).ok()?.into()))
    }

    fn inherited(invocation: &Invocation) -> Self {
        let text = std::env::var(CHAIN_VARIABLE).unwrap_or_default();
        let (chain, call): (Self, _) =
            (serde_json::from_str(&text).unwrap_or_default(), Self::hash_of(&invocation.arguments));
        if chain.call == call { chain } else { Self { call, programs: Vec::new(), ..chain } }
    }
}

/// A call, with the program that will run it.
pub(crate) struct Terraform {
    pub(crate) invocation: Invocation,
    path: PathBuf,
    pub(super) is_script: bool,
    chain: Chain,
}

impl Terraform {
    /// `None` if the command is some other program.
    pub(super) fn recognize(invocation: &Invocation) -> Option<Result<Self>> {
        let typed = Path::new(&invocation.name);
        let directory = typed.parent().filter(|directory| !directory.as_os_str().is_empty());
        if directory.map_or(NAMES.iter().any(|name| typed == *name), Session::is_at) {
            return Some(Self::behind_stand_in(invocation));
        }
        let path = if directory.is_some() { typed.into() } else { on_path(&invocation.name).next()? };
        let is_script = is_script(&path);
        let is_terraform = |path: &Path| is_terraform(path.file_name().unwrap_or_default(), is_script);
        (is_terraform(&path) || path.canonicalize().is_ok_and(|target| is_terraform(&target)))
            .then(|| Ok(Self::at(path, invocation.clone(), Chain::inherited(invocation))))
    }

    pub(super) fn behind_stand_in(invocation: &Invocation) -> Result<Self> {
        let (name, chain) = (invocation.file_name(), Chain::inherited(invocation));
        if chain.depth >= MAX_DEPTH {
            return Err(Note::new(name.display(), "keeps calling itself through PATH"));
        }
        let is_new = |path: &PathBuf| !chain.programs.iter().any(|tried| *tried == path.to_string_lossy());
        let path = on_path(name).find(is_new);
        let path =
            path.ok_or_else(|| Note::new(name.display(), "could not be started: it is not on PATH"))?;
        Ok(Self::at(path, Invocation::new(name.into(), invocation.arguments.clone()), chain))
    }

    fn at(path: PathBuf, invocation: Invocation, mut chain: Chain) -> Self {
        chain.depth += 1;
        chain.programs.push(path.to_string_lossy().into());
        Self { invocation, is_script: is_script(&path), path, chain }
    }

    /// This process's environment, without the variables that were meant for an enclosing call.
    pub(super) fn environment(&self) -> Environment {
        let mut environment = self.whole_environment();
        if self.chain.depth > 1 {
            reattach::withdraw(&mut environment);
        }
        environment
    }

    /// Whether a stand-in has had this very call before, and a shim has sent it back.
    pub(super) fn has_come_back(&self) -> bool {
        self.chain.programs.len() > 1
    }

    /// Ours, with the providers that an enclosing stand-in has offered.
    pub(super) fn whole_environment(&self) -> Environment {
        let mut environment: Environment = std::env::vars_os().collect();
        if let Some(path) = environment.get_mut(OsStr::new("PATH")).filter(|_| self.is_script) {
            let others = search_path().into_iter().filter(|directory| !Session::is_at(directory));
            *path = others.map(OsString::from).collect::<Vec<_>>().join(OsStr::new(":"));
        }
        environment.extend(self.chain.variable());
        environment
    }

    pub(crate) fn command(&self, arguments: &[OsString], environment: &Environment) -> Command {
        let mut command = Command::new(&self.path);
        // One shim may serve many programs, and tell them by this name.
        command.arg0(&self.invocation.name).args(arguments).env_clear().envs(environment);
        command
    }

    /// A call of our own, beside the user's.
    pub(crate) fn side_command(&self, arguments: &[OsString], environment: &Environment) -> Command {
        let mut command = self.command(arguments, environment);
        let chain = Chain { call: Chain::hash_of(arguments), ..self.chain.clone() };
        command.envs(chain.variable()).env_remove(ADDED_TO_ALL).stdin(Stdio::null());
        command
    }
}

pub(super) fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into())).collect()
}

/// The programs of this name on `PATH`, but for stand-ins and any other link to setwise.
pub(super) fn on_path(name: &OsStr) -> impl Iterator<Item = PathBuf> {
    let own = std::env::current_exe().and_then(std::fs::canonicalize).ok();
    let directories = search_path().into_iter().filter(|directory| !Session::is_at(directory));
    // An empty entry is the current directory.
    directories.map(move |directory| Path::new(".").join(directory).join(name)).filter(move |path| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
            && path.canonicalize().ok() != own
    })
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"#!"
}

/// A script such as `terraform-deploy` is not Terraform, but calls it.
fn is_terraform(name: &OsStr, is_script: bool) -> bool {
    let name = name.to_string_lossy();
    let mut endings =
        ["terraform", "tofu", "opentofu"].into_iter().filter_map(|known| name.strip_prefix(known));
    endings.any(|ending| {
        let version = ending.trim_start_matches(['-', '_', '.', '@', 'v']);
        !is_script || ending.is_empty() || version.starts_with(|c: char| c.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_terraform_only_by_its_name_or_a_version() {
        let cases = [
            ("tofu", true, true),
            ("terraform-1.9", true, true),
            ("terraform_v1.9.0", true, true),
            ("terraform-bin", false, true),
            ("terraform-deploy.sh", true, false),
            ("terragrunt", false, false),
        ];
        for (name, is_script, expected) in cases {
            assert_eq!(is_terraform(OsStr::new(name), is_script), expected, "{name}");
        }
    }
}
