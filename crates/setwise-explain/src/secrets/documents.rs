//! The secrets inside a secret: the password in sensitive YAML, JSON, an environment file or a
//! connection string. A provider may echo such a document in another notation, or only a part of it.
//!
//! Terraform marks a whole document for one secret in it, so most of its values are ordinary words,
//! such as `production`. Searching the plan for those would hide unrelated changes.

use setwise_model::{Kind, Shape, View};
use setwise_spelling::{JSON, YAML};

/// Parts of a key that say that its value, and all below it, is a secret.
const SECRET_KEYS: [&str; 11] =
    ["pass", "pwd", "secret", "token", "key", "credential", "auth", "private", "salt", "dsn", "externalid"];
/// A word of letters and digits that is at least this long is taken to be generated, not a name.
const GENERATED_WORD: usize = 12;
/// A word of letters alone must be at least this long, so that `IfNotPresent` counts as a name.
const LONGEST_NAME: usize = 20;

/// One scalar of a document.
pub(super) struct Leaf<'d> {
    /// The nearest key above it.
    pub(super) key: &'d str,
    pub(super) text: &'d str,
    /// Its key, or one further up, says that it is a secret.
    pub(super) is_labelled_secret: bool,
}

impl Leaf<'_> {
    /// Whether it is worth searching the whole plan for.
    pub(super) fn may_be_secret(&self) -> bool {
        self.is_labelled_secret || !(is_name_key(self.key) || is_ordinary(self.text))
    }
}

/// Calls `visit` on each string and number of the document that `text` spells, if it spells one.
pub(super) fn for_each_leaf(text: &str, visit: &mut dyn FnMut(Leaf<'_>)) {
    if !text.contains([':', '=', ' ', '<']) && !text.starts_with(['[', '-']) {
        return;
    }
    let parsed = (JSON.parse)(text).or_else(|| (YAML.parse)(text));
    match parsed.as_ref().map(|document| View::root(document, Shape::dynamic())) {
        Some(document) if document.count() > 0 => walk(document, "", false, visit),
        _ => assignments(text, visit),
    }
}

fn walk(value: View<'_>, key: &str, is_labelled_secret: bool, visit: &mut dyn FnMut(Leaf<'_>)) {
    if value.is_scalar() && value.kind() != Kind::Bool {
        let is_labelled_secret = is_labelled_secret && !is_name_key(key);
        return visit(Leaf { key, text: value.text(), is_labelled_secret });
    }
    // An environment variable is `{name: DB_PASSWORD, value: …}`.
    let is_secret = is_labelled_secret || value.get("name").is_some_and(|name| is_secret_key(name.text()));
    // A policy's own words are in every other policy too. Only its conditions hold secrets.
    let is_statement = value.get("Effect").is_some();
    let is_policy = value.get("Statement").is_some();
    for (index, child) in value.children().enumerate() {
        // The YAML reader puts a tagged value under a key that begins with `!`.
        match value.has_names().then(|| value.name(index)).filter(|name| !name.starts_with('!')) {
            Some(name) if (is_statement && name != "Condition") || (is_policy && name == "Version") => {}
            Some(name) => walk(child, name, is_secret || is_secret_key(name), visit),
            None => {
                let follows_flag = index > 0 && announces_secret(value.child(index - 1).text());
                walk(child, key, is_secret || follows_flag, visit);
            }
        }
    }
}

/// `KEY=value` and `key: value` in lines, scripts and connection strings, and the credentials in them.
fn assignments(text: &str, visit: &mut dyn FnMut(Leaf<'_>)) {
    for line in text.lines() {
        credentials(line, &mut |text| visit(Leaf { key: "password", text, is_labelled_secret: true }));
        let parts = line.split([';', '&', '?']).filter(|part| part.len() < line.len());
        for (key, value) in parts.chain([line]).filter_map(|part| part.split_once(['=', ':'])) {
            let [key, text] = [key, value].map(unquoted);
            visit(Leaf { key, text, is_labelled_secret: is_secret_key(key) && !is_name_key(key) });
        }
    }
}

/// The secrets that stand among other words in a line: in a URL, an XML element, a command's
/// arguments, a header, or a connection string whose parts are set apart by spaces or commas.
fn credentials(line: &str, visit: &mut dyn FnMut(&str)) {
    let is_label = |key: &str| is_secret_key(key) && !is_name_key(key);
    let elements = line.split('<').skip(1).filter_map(|element| element.split_once('>'));
    elements.filter(|(tag, _)| !tag.starts_with('/') && is_label(tag)).for_each(|(_, text)| visit(text));
    let words = || line.split([' ', '\t', ',']).map(unquoted).filter(|word| !word.is_empty());
    // A password may hold a comma or a space, so the whole line is tried as a URL too.
    for word in words().chain(line.contains("://").then_some(line)) {
        let login = word.split_once("://").map_or(word, |(_, rest)| rest).rsplit_once('@');
        match login.map(|(login, _)| (login, login.split_once(':'))) {
            Some((_, Some((_, password)))) if word.contains("://") || !password.contains(['/', ':']) => {
                visit(password);
            }
            Some((token, None)) if word.contains("://") && !is_ordinary(token) => visit(token),
            _ => {}
        }
    }
    let mut earlier = ["", ""];
    for word in words() {
        if announces_secret(earlier[1]) || (earlier[1] == "=" && is_label(earlier[0])) {
            visit(word);
        } else if let Some((_, value)) = word.split_once('=').filter(|(key, _)| is_label(key)) {
            visit(unquoted(value));
        }
        earlier = [earlier[1], word];
    }
}

/// Whether the next word or argument is a secret, as after `--password` or `Bearer`.
fn announces_secret(word: &str) -> bool {
    let is_flag = word.starts_with("--") && !word.starts_with("---") && !word.contains('=');
    matches!(word, "Bearer" | "Basic") || (is_flag && is_secret_key(word) && !word.ends_with("-name"))
}

fn unquoted(text: &str) -> &str {
    text.trim_matches([' ', '\t', '"', '\'', ','])
}

fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    SECRET_KEYS.iter().any(|part| key.contains(part))
}

/// `secretName` refers to a secret, and holds none.
fn is_name_key(key: &str) -> bool {
    key == "name" || key.ends_with("Name") || key.ends_with("_name")
}

/// Whether it reads like a name, a version, a path or a host.
fn is_ordinary(text: &str) -> bool {
    let is_generated = |word: &str| {
        word.len() >= LONGEST_NAME
            || (word.len() >= GENERATED_WORD && word.contains(|c: char| c.is_ascii_digit()))
    };
    let is_lower = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_./: ".contains(c);
    (text.chars().all(is_lower) || text.chars().all(|c| c.is_ascii_alphabetic()))
        && !text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_generated)
}
