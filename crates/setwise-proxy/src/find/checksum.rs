//! The `h1:` checksum of a provider's package, which Terraform skips for a provider that it did
//! not start.

use std::fs::File;
use std::io::{self, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

const READ_SIZE: usize = 128 << 10;

/// The SHA-256 of a listing of every file's SHA-256 and relative path.
pub(super) fn checksum(directory: &Path) -> io::Result<String> {
    let mut files: Vec<PathBuf> = Vec::new();
    for entry in WalkDir::new(directory).min_depth(1) {
        let entry = entry?;
        files.extend((!entry.file_type().is_dir()).then(|| entry.into_path()));
    }
    // As text, not step by step: `a.txt` precedes `a/b`.
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    let mut listing = Sha256::new();
    for file in &files {
        let name = file.strip_prefix(directory).map_err(io::Error::other)?.as_os_str().as_bytes();
        if name.contains(&b'\n') {
            return Err(io::Error::other("a file's name holds a line break"));
        }
        let mut content = Sha256::new();
        io::copy(&mut BufReader::with_capacity(READ_SIZE, File::open(file)?), &mut content)?;
        listing.update([format!("{:x}  ", content.finalize()).as_bytes(), name, b"\n"].concat());
    }
    Ok(format!("h1:{}", BASE64_STANDARD.encode(listing.finalize())))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn it_covers_every_file_in_the_order_of_their_paths_and_follows_a_linked_package() {
        let root = tempfile::tempdir().unwrap();
        let (package, link) = (root.path().join("package"), root.path().join("link"));
        fs::create_dir_all(package.join("a")).unwrap();
        fs::write(package.join("a/b"), "two").unwrap();
        fs::write(package.join("a.txt"), "one").unwrap();
        std::os::unix::fs::symlink(&package, &link).unwrap();
        // sha256sum a.txt a/b | openssl sha256 -binary | base64
        for directory in [package, link] {
            assert_eq!(checksum(&directory).unwrap(), "h1:C6KjygvnYordempbadRuxfVPd4+91n5A8q+2zjfyXyg=");
        }
    }
}
