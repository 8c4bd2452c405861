//! Reads `dev_overrides` from the CLI's configuration.

use std::fs;
use std::path::PathBuf;

use super::{hcl, read_if_present};
use crate::context::Context;
use crate::note::{Note, Result};

/// Each overridden provider's address, as it is written, with the directory of its program.
pub(super) fn overrides(context: &Context, is_opentofu: bool) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for path in files(context, is_opentofu) {
        let text = read_if_present(&path)?.unwrap_or_default();
        // Whatever else the file holds is no business of ours.
        if text.contains("dev_overrides") {
            found.extend(read_overrides(&text).map_err(|cause| Note::new(path.display(), cause))?);
        }
    }
    Ok(found)
}

/// The `dev_overrides` of one configuration file.
pub fn read_overrides(text: &str) -> std::result::Result<Vec<(String, PathBuf)>, String> {
    let file = hcl::parse(text).map_err(|error| error.to_string())?;
    let blocks = file.all("provider_installation").flat_map(|block| block.value.all("dev_overrides"));
    let entries = blocks.flat_map(|block| block.value.items());
    entries
        .map(|entry| match (&entry.names[..], entry.value.text()) {
            ([address], Some(directory)) => Ok((address.to_lowercase(), directory.into())),
            _ => Err("each entry of `dev_overrides` must be \"ADDRESS\" = \"DIRECTORY\"".into()),
        })
        .collect()
}

fn files(context: &Context, is_opentofu: bool) -> Vec<PathBuf> {
    let variable = |name| context.variable(name).map(PathBuf::from);
    if let Some(named) = variable("TF_CLI_CONFIG_FILE").or_else(|| variable("TERRAFORM_CONFIG")) {
        return vec![named];
    }
    let home = variable("HOME").or_else(std::env::home_dir).unwrap_or_default();
    let xdg = variable("XDG_CONFIG_HOME").filter(|_| is_opentofu).map(|base| base.join("opentofu"));
    let main = [
        is_opentofu.then(|| home.join(".tofurc")),
        Some(home.join(".terraformrc")),
        xdg.as_ref().map(|directory| directory.join("tofurc")),
    ];
    let first_present =
        |paths: &[Option<PathBuf>]| paths.iter().flatten().find(|path| path.exists()).cloned();
    let directory = first_present(&[Some(home.join(".terraform.d")), xdg]);
    let entries =
        directory.and_then(|directory| fs::read_dir(directory).ok()).into_iter().flatten().flatten();
    let mut more: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    more.retain(|path| {
        path.to_str().is_some_and(|path| path.ends_with(".tfrc") || path.ends_with(".tfrc.json"))
    });
    more.sort();
    first_present(&main).into_iter().chain(more).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hcl_and_json_say_the_same() {
        let hcl = r#"disable_checkpoint = true
            credentials "example.com" { token = "t" }
            provider_installation {
              dev_overrides {
                "Acme/cloud" = "/opt/bin"
                # "acme/other" = "/opt/bin"
              }
              direct {}
            }"#;
        let json =
            r#"{"provider_installation": [{"dev_overrides": {"acme/cloud": "/opt/bin"}}, {"direct": {}}]}"#;
        for text in [hcl, json] {
            assert_eq!(read_overrides(text).unwrap(), [("acme/cloud".into(), "/opt/bin".into())]);
        }
    }
}
