//! Scans the configuration's text to see whether it mentions a provider, and whether a version constraint
//! may forbid the locked version.
//!
//! The scan never refuses a version itself: when in doubt, as where an override file lifts a constraint,
//! the proxy runs Terraform to find out. In the common case every constraint is plainly met, and
//! Terraform is started only once.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::hcl::{self, Value};
use super::{Package, data_directory, type_of};
use crate::context::Context;

/// The words that begin a block with labels. One ends the search in a `provider` block.
const NEXT_BLOCK: [&str; 6] = ["resource ", "data ", "module ", "provider ", "variable ", "output "];

/// The text of each file of the root module and of every installed module.
pub(crate) struct Configuration {
    texts: Vec<String>,
    requirements: Vec<Requirement>,
    /// Some file has requirements that cannot be parsed.
    is_incomplete: bool,
}

/// An entry of `required_providers`, or the `version` in a `provider` block.
struct Requirement {
    local_name: String,
    source: Option<String>,
    constraint: Option<String>,
}

impl Configuration {
    /// Skips the files that cannot be read, since Terraform will report those itself.
    pub(crate) fn read(context: &Context) -> Self {
        let manifest = fs::read(data_directory(context).join("modules/modules.json")).unwrap_or_default();
        let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
        let modules =
            manifest["Modules"].as_array().into_iter().flatten().filter_map(|module| module["Dir"].as_str());
        let mut directories: Vec<PathBuf> =
            modules.chain(["."]).map(|name| context.directory.join(name)).collect();
        directories.sort();
        directories.dedup();
        let files = directories.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let files = files.filter(|path| {
            let name = path.to_string_lossy();
            [".tf", ".tofu"].iter().any(|ending| name.trim_end_matches(".json").ends_with(ending))
        });
        Self::of(files.flat_map(fs::read).map(|bytes| String::from_utf8_lossy(&bytes).into()).collect())
    }

    fn of(texts: Vec<String>) -> Self {
        let found: Vec<_> = texts.iter().map(|text| requirements(text)).collect();
        let is_incomplete = found.iter().any(Option::is_none);
        Self { texts, requirements: found.into_iter().flatten().flatten().collect(), is_incomplete }
    }

    /// A provider's own name, and each local name that it is required under. The types of a fork begin
    /// with one of the latter.
    pub(crate) fn names_of<'a>(&'a self, type_name: &'a str) -> HashSet<&'a str> {
        let named = self.requirements.iter().filter(|entry| entry.is_from(type_name) == Some(true));
        named.map(|entry| entry.local_name.as_str()).chain([type_name]).collect()
    }

    /// Whether the provider's name stands anywhere as a source, a block's label or the start of a type.
    pub(crate) fn mentions(&self, package: &Package) -> bool {
        let name = type_of(&package.address);
        let forms = [format!("/{name}\""), format!("\"{name}\""), format!("\"{name}_")];
        self.texts.iter().any(|text| forms.iter().any(|form| text.contains(form)))
    }

    /// False only if the locked version meets every constraint on a provider of that name.
    pub(crate) fn may_forbid(&self, package: &Package) -> bool {
        package.version.as_ref().is_some_and(|version| !self.allows(type_of(&package.address), version))
    }

    fn allows(&self, type_name: &str, version: &str) -> bool {
        let names = self.names_of(type_name);
        let is_own = |entry: &&Requirement| {
            entry.is_from(type_name).unwrap_or_else(|| names.contains(entry.local_name.as_str()))
        };
        let lists = self.requirements.iter().filter(is_own).flat_map(|entry| &entry.constraint);
        !self.is_incomplete && lists.flat_map(|list| list.split(',')).all(|one| meets(version, one))
    }
}

impl Requirement {
    /// `None` if it has no `source`.
    fn is_from(&self, type_name: &str) -> Option<bool> {
        self.source.as_ref().map(|source| type_of(source).eq_ignore_ascii_case(type_name))
    }
}

/// The provider requirements in one file. `None` if any of them cannot be parsed.
fn requirements(text: &str) -> Option<Vec<Requirement>> {
    let mut found = Vec::new();
    for (start, keyword) in text.match_indices("required_providers") {
        let line = text[..start].rsplit('\n').next().unwrap_or_default().trim_start();
        if line.starts_with('#') || line.starts_with("//") {
            continue;
        }
        let rest = text[start + keyword.len()..]
            .trim_start_matches(|c: char| c.is_whitespace() || "\":".contains(c));
        if rest.starts_with(['{', '[', '/']) {
            found.extend(
                hcl::first_value(rest)?
                    .items()
                    .into_iter()
                    .map(|entry| requirement(&entry.names[0], &entry.value)),
            );
        }
    }
    if text.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
        let file = hcl::parse(text).ok()?;
        for block in file.all("provider").flat_map(|blocks| blocks.value.items()) {
            let versions = block.value.all("version");
            found.extend(versions.map(|version| requirement(&block.names[0], &version.value)));
        }
    } else {
        found.extend(in_provider_blocks(text));
    }
    Some(found)
}

/// The value is a constraint, or an object with a `source` and a `version`.
fn requirement(local_name: &str, value: &Value) -> Requirement {
    let field = |name| value.all(name).find_map(|item| item.value.text()).map(str::to_owned);
    let constraint = value.text().map(str::to_owned).or_else(|| field("version"));
    Requirement { local_name: local_name.into(), source: field("source"), constraint }
}

/// Such a block holds expressions, which our parser cannot read, so this goes line by line.
fn in_provider_blocks(text: &str) -> Vec<Requirement> {
    let (mut found, mut provider) = (Vec::new(), None);
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim_start) {
        let is_header = |keyword: &str| {
            line.strip_prefix(keyword)
                .is_some_and(|rest| rest.trim_start().starts_with(|c| c != '=' && c != '{'))
        };
        let mut rest = line;
        if line.starts_with("terraform {") || NEXT_BLOCK.into_iter().any(is_header) {
            let (header, body) = line.split_once('{').unwrap_or((line, ""));
            provider = header.strip_prefix("provider ").map(|label| label.trim().trim_matches('"'));
            rest = body.trim_start();
        }
        let value = rest.strip_prefix("version").and_then(|rest| rest.trim_start().strip_prefix('='));
        if let Some((provider, value)) = provider.zip(value) {
            found.extend(hcl::first_value(value).map(|value| requirement(provider, &value)));
        }
    }
    found
}

/// Whether `version` surely meets `constraint`. A version that is not plain numbers, such as a
/// pre-release, meets only a constraint that names it exactly.
fn meets(version: &str, constraint: &str) -> bool {
    let constraint = constraint.trim();
    let bound = constraint.trim_start_matches(['=', '!', '<', '>', '~']);
    let (operator, bound) = (&constraint[..constraint.len() - bound.len()], bound.trim());
    let numbers = |text: &str| {
        let mut numbers = text.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()?;
        let written = numbers.len();
        numbers.resize(3, 0);
        (written <= 3).then_some((numbers, written))
    };
    let Some(((version, _), (bound, written))) = numbers(version).zip(numbers(bound)) else {
        return matches!(operator, "" | "=") && version == bound;
    };
    let fixed = (written - 1).max(1);
    match operator {
        "" | "=" => version == bound,
        "!=" => version != bound,
        ">=" => version >= bound,
        "<" => version < bound,
        "<=" => version <= bound,
        // Only the components that the bound writes are compared, so `> 1.2` is surely met by 1.3 but not
        // by 1.2.1.
        ">" => version[..written] > bound[..written],
        "~>" => version >= bound && version[..fixed] == bound[..fixed],
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_is_met_only_if_that_is_certain() {
        let met = ["5.15.2", "= 5.15.2", ">=5", "> 5.14", "< 6", "~> 5.1", "~> 5", "~> 5.15.0", "!= 5.15"];
        let doubted =
            ["5.15", ">= 7.0.0", "> 5.15", "<= 5.15", "~> 5.14.0", "~> 4.1", ">= 5.0.0-rc1", "=> 1", ""];
        met.iter().for_each(|constraint| assert!(meets("5.15.2", constraint), "{constraint}"));
        doubted.iter().for_each(|constraint| assert!(!meets("5.15.2", constraint), "{constraint}"));
        assert!(meets("1.0.0-rc1", "1.0.0-rc1") && !meets("1.0.0-rc1", ">= 0.1"));
    }

    #[test]
    fn every_way_to_constrain_a_provider_is_seen() {
        let forms = [
            "terraform {\r\n required_providers {\r\n cloud = { source = \"acme/cloud\", version = \"V\" }\r\n}\r\n}",
            "terraform {\n required_providers /* all */ {\n # cloud = \"9\"\n cloud = \">= 1, V\"\n other = \"9\" } }",
            "terraform { required_providers {\n x = { source = \"a.example/Acme/Cloud\"\n version = \"V\"\n configuration_aliases = [x.a] } } }",
            r#"{"terraform": [{"required_providers": [{"cloud": {"version": "V"}}]}]}"#,
            r#"{"provider": {"cloud": [{"alias": "a"}, {"version": "V"}]}}"#,
            "provider \"cloud\" {\n token = f(\"}\")\n version = \"V\"\n}\nmodule \"m\" {\n version = \"9\"\n}",
            "terraform { required_providers { x = { source = \"acme/cloud\" } } }\nprovider x { version = \"V\" }",
        ];
        for form in forms {
            let allows =
                |constraint| Configuration::of(vec![form.replace('V', constraint)]).allows("cloud", "1.5.0");
            assert!(allows("~> 1.2") && !allows("~> 2.0"), "{form}");
        }
    }

    #[test]
    fn a_requirement_that_cannot_be_read_is_doubted() {
        let text = "terraform { required_providers { cloud = { version = (\"1\") } } }";
        assert!(!Configuration::of(vec![text.into()]).allows("cloud", "1.0.0"));
    }

    #[test]
    fn a_fork_also_has_the_name_that_it_is_required_under() {
        let text = r#"terraform { required_providers { cloud = { source = "acme/fork" } } }"#;
        let configuration = Configuration::of(vec![text.into()]);
        assert_eq!(configuration.names_of("fork"), ["cloud", "fork"].into());
        assert_eq!(configuration.names_of("other"), ["other"].into());
    }
}
