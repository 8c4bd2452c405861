//! Reads the files that a command is given.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use setwise::{Catalog, Rules};

use crate::bytes::Bytes;
use crate::{Failure, wrong_input};

const STDIN: &str = "standard input";

/// The text of an input, and what to call it in a message.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    /// The file's name.
    pub name: &'a str,
    /// Its content.
    pub text: Cow<'a, str>,
}

impl Source<'_> {
    pub(crate) fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::new(self.name, cause)
    }

    pub(crate) fn catalog(&self) -> Result<Catalog<'_>, Failure> {
        Catalog::from_json(&self.text).map_err(|error| wrong_input::not_a_schema(self, &error))
    }

    /// Parses rules as JSON if the text begins with a brace, which TOML cannot, and otherwise as TOML.
    /// The file's name does not matter.
    pub(crate) fn rules(&self) -> Result<Rules, Failure> {
        let read = if self.text.trim_start().starts_with('{') { Rules::from_json } else { Rules::from_toml };
        read(self.text.as_bytes()).map_err(|error| self.failure(error))
    }
}

pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn check_one_stdin<'p>(paths: impl Iterator<Item = &'p PathBuf>) -> Result<(), Failure> {
    match paths.filter(|path| is_stdin(path)).count() {
        0 => Ok(()),
        1 if io::stdin().is_terminal() => {
            Err(Failure::new(STDIN, "is a terminal; name a file, or pipe one in")
                .advising("For example: terraform show -json tfplan | setwise explain"))
        }
        1 => Ok(()),
        _ => Err(Failure::new(STDIN, "is named more than once; only one input can come from it")),
    }
}

impl File {
    pub(crate) fn read(path: &Path) -> Result<Self, Failure> {
        let name = if is_stdin(path) { STDIN.into() } else { path.display().to_string() };
        let bytes = if is_stdin(path) { Bytes::of_stream(io::stdin().lock()) } else { Bytes::of_file(path) };
        let bytes = bytes.map_err(|error| Failure::new(&name, error))?;
        crate::memory::note_input(&name, bytes.len());
        Ok(Self { bytes, name })
    }

    /// The bytes as UTF-8, or as the UTF-16 that a byte order mark announces.
    pub(crate) fn text(&self) -> Result<Source<'_>, Failure> {
        match encoding_rs::UTF_8.decode(&self.bytes) {
            (text, _, false) if !text.starts_with('\0') && text.as_bytes().get(1) != Some(&0) => {
                Ok(Source { name: &self.name, text })
            }
            _ => Err(Failure::new(&self.name, "not UTF-8 text, nor UTF-16 with a byte order mark")
                .advising("Save it as UTF-8.")),
        }
    }
}
