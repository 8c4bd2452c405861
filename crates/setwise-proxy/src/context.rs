//! The environment and working directory of a process.
//!
//! A provider inherits both from Terraform, and they choose its account. A version manager's `tofu`
//! may change them after the stand-in has started it, so they are read from the process that connects.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::process::Pid;

pub(crate) type Environment = BTreeMap<OsString, OsString>;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Context {
    pub(crate) environment: Environment,
    /// Absolute, and without links.
    pub(crate) directory: PathBuf,
}

impl Context {
    /// Terraform takes an empty variable for an unset one.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.environment.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// Reads the context of another process. It also fails if that process sees a different network or
    /// file system than our children would.
    #[cfg(target_os = "linux")]
    pub(crate) fn of(process: Pid) -> io::Result<Self> {
        use std::fs::{read, read_link};

        let entry = PathBuf::from(format!("/proc/{}", process.as_raw_nonzero()));
        for namespace in ["ns/net", "ns/mnt"] {
            if read_link(entry.join(namespace)).ok() != read_link(format!("/proc/self/{namespace}")).ok() {
                return Err(io::Error::other("it is in another namespace"));
            }
        }
        let environment = environment(read(entry.join("environ"))?.split(|&byte| byte == 0));
        Ok(Self { environment, directory: read_link(entry.join("cwd"))? })
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn of(process: Pid) -> io::Result<Self> {
        use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind::Always};

        let id = sysinfo::Pid::from_u32(process.as_raw_nonzero().get().cast_unsigned());
        let (mut system, wanted) = (System::new(), ProcessRefreshKind::nothing());
        let wanted = wanted.with_environ(Always).with_cwd(Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, wanted);
        // A process that has connected has at least the variable with our address, so an empty
        // environment means that it could not be read.
        let found = system.process(id).filter(|process| !process.environ().is_empty());
        let (found, directory) = found
            .and_then(|found| Some((found, found.cwd()?)))
            .ok_or_else(|| io::Error::other("the system does not show them"))?;
        let environment = environment(found.environ().iter().map(|entry| entry.as_bytes()));
        Ok(Self { environment, directory: directory.canonicalize()? })
    }
}

/// Of two entries with one name the first counts, as it does in Go.
fn environment<'a>(entries: impl Iterator<Item = &'a [u8]>) -> Environment {
    let mut environment = Environment::new();
    for (entry, equals) in entries.filter_map(|entry| Some((entry, memchr::memchr(b'=', entry)?))) {
        let (name, value) = (OsStr::from_bytes(&entry[..equals]), OsStr::from_bytes(&entry[equals + 1..]));
        environment.entry(name.into()).or_insert_with(|| value.into());
    }
    environment
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn another_processes_values_are_read_byte_for_byte() {
        let mut command = Command::new("cat");
        command.env("TF_VAR_a-b", " x=1\n").current_dir("src").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(b"x").unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let context = Context::of(Pid::from_child(&child));
        child.wait().unwrap();
        let context = context.unwrap();
        assert_eq!(context.variable("TF_VAR_a-b"), Some(OsStr::new(" x=1\n")));
        assert_eq!(context.directory, std::fs::canonicalize("src").unwrap());
    }
}
