//! Finds the programs that Terraform itself would start.

mod checksum;
pub(crate) mod configuration;
mod hcl;
pub(crate) mod lock;
pub(crate) mod overrides;

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::context::Context;
use crate::note::{Note, Result};

const LOCK_FILE: &str = ".terraform.lock.hcl";
const DEFAULT_HOSTS: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

/// A provider of the working directory, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Package {
    /// `HOST/NAMESPACE/TYPE`; an override may leave out the host.
    pub(crate) address: String,
    /// The version in the lock file. A `dev_overrides` entry has none.
    version: Option<String>,
    directory: PathBuf,
    /// If there are any, the package must have one of them.
    hashes: Vec<String>,
}

/// A program that may be started: only a checked package yields one.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(crate) address: String,
    path: PathBuf,
}

impl Program {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

/// The providers in `dev_overrides`, and those in the lock file that are not overridden.
pub(crate) fn packages(context: &Context, is_opentofu: bool) -> Result<Vec<Package>> {
    let root = &context.directory;
    let mut packages: Vec<Package> = overrides::overrides(context, is_opentofu)?
        .into_iter()
        .map(|(address, directory)| Package {
            address,
            version: None,
            directory: root.join(directory),
            hashes: Vec::new(),
        })
        .collect();
    let lock_file = root.join(LOCK_FILE);
    let text = read_if_present(&lock_file)?.unwrap_or_default();
    let installed = data_directory(context).join("providers");
    for locked in lock::read_lock_file(&text).map_err(|cause| Note::new(lock_file.display(), cause))? {
        if !packages.iter().any(|package| package.is_at(&locked.address)) {
            let directory = for_this_platform(&installed.join(&locked.address).join(&locked.version));
            packages.push(Package {
                address: locked.address,
                version: Some(locked.version),
                directory,
                hashes: locked.hashes,
            });
        }
    }
    Ok(packages)
}

impl Package {
    pub(crate) fn is_override(&self) -> bool {
        self.version.is_none()
    }

    /// Whether it is an override that leads to no program.
    pub(crate) fn is_stale_override(&self) -> bool {
        self.is_override() && self.clone().verify().is_err()
    }

    /// Whether `address` is its own, given that either may leave out the CLI's default host.
    pub(crate) fn is_at(&self, address: &str) -> bool {
        let abbreviates = |short: &str, full: &str| {
            full.strip_suffix(short).is_some_and(|host| DEFAULT_HOSTS.contains(&host))
        };
        let address = address.to_lowercase();
        self.address == address
            || abbreviates(&self.address, &address)
            || abbreviates(&address, &self.address)
    }

    /// Checks the package against the lock file, and finds its program.
    pub(crate) fn verify(self) -> Result<Program> {
        let fault = |cause: &str| Note::new(&self.address, format!("{} {cause}", self.directory.display()));
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => fault("is missing; run `init` first"),
            _ => fault(&format!("cannot be read: {error}")),
        };
        let directory = fs::canonicalize(&self.directory).map_err(unreadable)?;
        if !self.hashes.is_empty()
            && !self.hashes.contains(&checksum::checksum(&directory).map_err(unreadable)?)
        {
            return Err(fault(&format!(
                "matches no checksum in {LOCK_FILE}, so the provider was not started"
            )));
        }
        let prefix = format!("terraform-provider-{}", type_of(&self.address));
        let is_program = |path: &PathBuf| {
            let rest = path.file_name().and_then(|name| name.to_str()?.strip_prefix(&prefix));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.'])) && path.is_file()
        };
        let files = fs::read_dir(&directory).map_err(unreadable)?.flatten().map(|entry| entry.path());
        let path = files.filter(is_program).min().ok_or_else(|| fault(&format!("holds no {prefix}")))?;
        Ok(Program { address: self.address, path })
    }
}

/// The last part of a provider's address.
pub(crate) fn type_of(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or_default()
}

/// The CLI may be built for another architecture than we are, and run under emulation.
fn for_this_platform(release: &Path) -> PathBuf {
    let os = if OS == "macos" { "darwin" } else { OS };
    let architecture = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    let ours = release.join(format!("{os}_{architecture}"));
    let platforms = fs::read_dir(release).into_iter().flatten().flatten();
    let same_os = platforms.filter(|entry| entry.file_name().to_string_lossy().starts_with(os));
    same_os.map(|entry| entry.path()).min_by_key(|path| *path != ours).unwrap_or(ours)
}

fn data_directory(context: &Context) -> PathBuf {
    context.directory.join(context.variable("TF_DATA_DIR").unwrap_or(".terraform".as_ref()))
}

fn read_if_present(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Note::new(path.display(), error)),
    }
}
