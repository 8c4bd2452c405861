//! Reads `.terraform.lock.hcl`.

use super::hcl::{self, Item, Value};

/// The release of a provider that `init` chose.
#[derive(Debug, PartialEq, Eq)]
pub struct Locked {
    /// `HOST/NAMESPACE/TYPE`
    pub address: String,
    /// Its version.
    pub version: String,
    /// The checksums that its package may have.
    pub hashes: Vec<String>,
}

/// The providers of a lock file. Each address and version is safe to use as a relative path.
pub fn read_lock_file(text: &str) -> Result<Vec<Locked>, String> {
    hcl::parse(text).map_err(|error| error.to_string())?.all("provider").map(provider).collect()
}

fn provider(block: &Item) -> Result<Locked, String> {
    let [_, address] = &block.names[..] else { return Err("a `provider` block needs one address".into()) };
    let fault = |cause: &str| format!("provider {address:?}: {cause}");
    if address.split('/').count() != 3 || !address.split('/').all(is_plain_name) {
        return Err(fault("the address is not HOST/NAMESPACE/TYPE"));
    }
    let only = |name: &'static str| match block.value.all(name).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [item] => Ok(Some(&item.value)),
        _ => Err(fault(&format!("`{name}` is given twice"))),
    };
    let version = only("version")?.and_then(Value::text).filter(|version| is_plain_name(version));
    let hashes = match only("hashes")? {
        None => Some(Vec::new()),
        Some(Value::List(hashes)) => hashes.iter().map(|hash| hash.text().map(str::to_owned)).collect(),
        Some(_) => None,
    };
    Ok(Locked {
        address: address.clone(),
        version: version.ok_or_else(|| fault("has no valid `version`"))?.into(),
        hashes: hashes.ok_or_else(|| fault("`hashes` is not a list of strings"))?,
    })
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\0'])
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"# This file is maintained automatically by "tofu init".

provider "example.com/acme/cloud" {
  version     = "5.15.0" // pinned
  constraints = ">= 5.0.0, < 6.0.0"
  hashes = [
    "h1:ab//c=",
    /* "h1:old=", */
    "zh:00ff",
  ]
}

provider "example.com/acme/bare" { version = "1.0.0-rc1" }
"#;

    #[test]
    fn a_file_reads_alike_however_it_was_saved() {
        let locked = |address: &str, version: &str, hashes: &[&str]| Locked {
            address: address.into(),
            version: version.into(),
            hashes: hashes.iter().map(|&hash| hash.into()).collect(),
        };
        let expected = [
            locked("example.com/acme/cloud", "5.15.0", &["h1:ab//c=", "zh:00ff"]),
            locked("example.com/acme/bare", "1.0.0-rc1", &[]),
        ];
        for text in [FILE.into(), FILE.replace('\n', "\r\n"), format!("\u{feff}{FILE}")] {
            assert_eq!(read_lock_file(&text).unwrap(), expected);
        }
    }

    #[test]
    fn a_damaged_file_is_never_read_as_one_without_hashes() {
        let cases = [
            ("provider \"a/b/c\" {\nversion = \"1\"\n<<<<<<< HEAD\n", "line 3: expected a name or a value"),
            ("provider \"a/b/c\" {\nversion = \"1\"\n", "line 3: expected `}`"),
            (r#"provider "a/b/c" { version = "1", hashes = "h1:a" }"#, "not a list of strings"),
            (r#"provider "a/b/c" { version = "1", hashes = [], hashes = ["h1:a"] }"#, "given twice"),
            (r#"provider "a/b/c" { version = "../1" }"#, "no valid `version`"),
            (r#"provider "a/../c" { version = "1" }"#, "not HOST/NAMESPACE/TYPE"),
            (&format!("a = {}", "[".repeat(100_000)), "less nesting"),
        ];
        for (text, cause) in cases {
            let error = read_lock_file(text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
