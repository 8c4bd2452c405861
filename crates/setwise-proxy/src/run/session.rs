//! The private directory of one `setwise run`. It holds the stand-ins, the run's settings, and a
//! record of each call, and it is all that the run and its calls share.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::Options;
use super::program::{NAMES, Terraform, on_path, search_path};
use super::summary::Record;
use crate::RulesFile;
use crate::context::Environment;
use crate::invocation::{Invocation, is_read_once};
use crate::note::{Note, Result};

const DEFAULT_RULES: &str = "setwise.toml";
/// Each call that is under way holds a shared lock on this file.
const SETTINGS: &str = "setwise-run.json";
const RECORDS: &str = "calls";
/// It names the directory for a call whose `PATH` no longer does.
const VARIABLE: &str = "SETWISE_RUN";
/// It names the directory of the run that has last taken charge of a call.
const MET_BY: &str = "SETWISE_MET_BY";
/// Terragrunt copies a unit below this directory, and runs Terraform in the copy.
const TERRAGRUNT_CACHE: &str = ".terragrunt-cache";
/// A socket's path has room for about 100 bytes.
const LONGEST_TEMPORARY_DIRECTORY: usize = 64;

/// The settings that all calls of a run share. Paths are absolute, and are `OsString`s because serde
/// cannot store a path that is not UTF-8.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Settings {
    pub(super) rules: Option<OsString>,
    /// A copy of `rules`, if that is a pipe.
    pub(super) kept_rules: Option<OsString>,
    pub(super) learning: Option<Duration>,
    /// Under `learn`, the directory with a copy of each rules file as the first call read it.
    pub(super) first_rules: Option<OsString>,
    /// Where this run was started, and then each run around it.
    directories: Vec<OsString>,
}

impl Settings {
    /// A run inside another takes over what its own options leave open.
    pub(super) fn new(options: Options, enclosing: Option<&Session>) -> Result<Self> {
        let here = std::env::current_dir().map_err(|error| Note::new("the current directory", error))?;
        let mut settings = enclosing.map(|session| session.settings.clone()).unwrap_or_default();
        if let Some(rules) = options.rules {
            let rules = if rules == *"-" { "/dev/stdin".into() } else { here.join(rules) };
            (settings.rules, settings.kept_rules) = (Some(rules.into()), None);
        }
        settings.learning = options.learning.or(settings.learning);
        settings.directories.insert(0, here.into());
        Ok(settings)
    }

    /// Where the command was started.
    pub(super) fn root(&self) -> &Path {
        self.directories.first().map_or(Path::new(""), Path::new)
    }

    /// Copies the rules into `directory` if they came from a pipe or a file descriptor, because each call
    /// reads them again.
    pub(super) fn keep_if_read_once(&mut self, file: &RulesFile, directory: &Path) -> Result<()> {
        if is_read_once(&file.path) {
            let (copy, json) = (directory.join("rules.json"), file.rules.to_json());
            let json = json.map_err(|error| Note::new(&file.name, error))?;
            fs::write(&copy, json).map_err(|error| Note::new(copy.display(), error))?;
            self.kept_rules = Some(copy.into());
        }
        Ok(())
    }

    /// Under `learn`, a copy of the rules that this file had before any call added to it.
    pub(super) fn first_version(&self, file: &RulesFile) -> Result<Option<PathBuf>> {
        let Some(directory) = self.first_rules.as_ref().map(Path::new) else { return Ok(None) };
        let mut hasher = DefaultHasher::new();
        (file.path.parent().and_then(|parent| parent.canonicalize().ok()), file.path.file_name())
            .hash(&mut hasher);
        let copy = directory.join(format!("{:x}.json", hasher.finish()));
        let json = file.rules.to_json().map_err(|error| Note::new(&file.name, error))?;
        let keep = || -> io::Result<()> {
            let mut new = tempfile::NamedTempFile::new_in(directory)?;
            new.write_all(json.as_bytes())?;
            new.persist_noclobber(&copy)?;
            Ok(())
        };
        match keep() {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(Note::new(copy.display(), error)),
            _ => Ok(Some(copy)),
        }
    }

    /// The file that was named, or else the nearest `setwise.toml`.
    pub(super) fn rules_for(&self, call: &Invocation) -> Option<PathBuf> {
        if let Some(named) = &self.rules {
            return Some(named.into());
        }
        let here = std::env::current_dir().unwrap_or_default();
        let own = here.join(call.directory());
        // What `learn` wrote in Terragrunt's copy would be lost.
        let near = [unit(&own), &own, &here]
            .into_iter()
            .filter(|near| self.learning.is_none() || unit(near) == *near);
        let directories = near.chain(self.directories.iter().map(Path::new));
        // A dangling link is a file that cannot be read, not the absence of one.
        let found =
            directories.map(|near| near.join(DEFAULT_RULES)).find(|path| path.symlink_metadata().is_ok());
        found.or_else(|| self.learning.map(|_| self.root().join(DEFAULT_RULES)))
    }
}

/// The Terragrunt unit that a directory is a copy of, or else that directory.
pub(super) fn unit(directory: &Path) -> &Path {
    let cache = directory.ancestors().find(|ancestor| ancestor.ends_with(TERRAGRUNT_CACHE));
    cache.and_then(Path::parent).unwrap_or(directory)
}

pub(super) struct Session {
    directory: PathBuf,
    pub(super) settings: Settings,
}

impl Session {
    /// Creates the settings file and the stand-ins. A program that is not installed gets no stand-in,
    /// because Terragrunt and scripts choose between the two by what is on `PATH`.
    pub(super) fn create(directory: &Path, settings: Settings) -> Result<Self> {
        let fill = || -> io::Result<()> {
            fs::write(directory.join(SETTINGS), serde_json::to_vec(&settings)?)?;
            fs::create_dir(directory.join(RECORDS))?;
            let mut installed = NAMES.into_iter().filter(|name| on_path(OsStr::new(name)).next().is_some());
            installed.try_for_each(|name| symlink(std::env::current_exe()?, directory.join(name)))
        };
        fill().map_err(|error| Note::new(directory.display(), error))?;
        Ok(Self { directory: directory.into(), settings })
    }

    pub(super) fn is_at(directory: &Path) -> bool {
        directory.is_absolute() && directory.join(SETTINGS).exists()
    }

    /// The innermost run around this process. `likely` is the directory of the stand-in, if it is known.
    pub(super) fn find(likely: Option<&Path>) -> Option<Self> {
        let named =
            likely.map(PathBuf::from).into_iter().chain(std::env::var_os(VARIABLE).map(PathBuf::from));
        let directory = named.chain(search_path()).find(|directory| Self::is_at(directory))?;
        let settings = serde_json::from_slice(&fs::read(directory.join(SETTINGS)).ok()?).ok()?;
        Some(Self { directory, settings })
    }

    /// The variables with which a command's calls of Terraform come to the stand-ins.
    pub(super) fn variables(&self) -> [(OsString, OsString); 2] {
        let others = search_path().into_iter().filter(|directory| *directory != self.directory);
        let path: Vec<OsString> =
            [self.directory.clone()].into_iter().chain(others).map(Into::into).collect();
        [(VARIABLE.into(), self.directory.clone().into()), ("PATH".into(), path.join(OsStr::new(":")))]
    }

    /// Terraform keeps the stand-ins, for its provisioners. A script may be a shim, which must not.
    pub(super) fn environment_for(&self, terraform: &Terraform) -> Environment {
        let (mut environment, [session, path]) = (terraform.environment(), self.variables());
        environment.extend([Some(session), (!terraform.is_script).then_some(path)].into_iter().flatten());
        environment.insert(MET_BY.into(), self.directory.clone().into());
        environment
    }

    /// Whether a stand-in of this run is serving the call already.
    pub(super) fn has_met(&self, terraform: &Terraform) -> bool {
        terraform.has_come_back() && std::env::var_os(MET_BY).is_some_and(|run| run == self.directory)
    }

    /// The run waits for the call until the result is dropped.
    pub(super) fn call_under_way(&self) -> Option<File> {
        File::open(self.directory.join(SETTINGS)).ok().filter(|file| file.try_lock_shared().is_ok())
    }

    /// A signal can end a script at once, while its Terraform is still storing the state.
    pub(super) async fn calls_ended(&self) {
        let Ok(file) = File::open(self.directory.join(SETTINGS)) else { return };
        while matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Adds or replaces a record. A call that outlives its run has nobody to tell.
    pub(super) fn keep(&self, record: &Record) {
        let path = self.directory.join(RECORDS).join(&record.id);
        _ = serde_json::to_vec(record).map(|json| fs::write(path, json));
    }

    /// In the order in which the calls began.
    pub(super) fn records(&self) -> Vec<Record> {
        let files = fs::read_dir(self.directory.join(RECORDS)).into_iter().flatten().flatten();
        let mut records: Vec<Record> =
            files.filter_map(|file| serde_json::from_slice(&fs::read(file.path()).ok()?).ok()).collect();
        records.sort_by(|a, b| a.id.cmp(&b.id));
        records
    }
}

/// A directory that only this user can enter, with a path that suits a socket and `PATH`.
pub(crate) fn private_directory() -> Result<TempDir> {
    let usual = std::env::temp_dir();
    let fits = usual.is_absolute()
        && usual
            .to_str()
            .is_some_and(|path| path.len() <= LONGEST_TEMPORARY_DIRECTORY && !path.contains(':'));
    let parent = if fits { usual } else { PathBuf::from("/tmp") };
    let made = tempfile::Builder::new()
        .prefix("setwise")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(&parent);
    made.map_err(|error| Note::new(parent.display(), error))
}
