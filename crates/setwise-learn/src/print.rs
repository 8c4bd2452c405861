//! Suggested rules as a rules file, with what each hides in comments.

use setwise_model::is_unprintable;

use crate::Suggestions;

/// So many addresses are named above a rule.
const MOST_NAMED: usize = 3;

impl Suggestions {
    /// The rules with their comments. It has no header, so that it can be added to the end of a rules file.
    pub fn to_rules_file(&self) -> String {
        rules_file(self)
    }
}

fn rules_file(found: &Suggestions) -> String {
    let mut paragraphs = Vec::new();
    for rule in &found.rules {
        let (named, more) = rule.addresses.split_at(rule.addresses.len().min(MOST_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        let mut lines =
            vec![format!("For {}{more}.", named.join(", ")), format!("Hides from now on: {}", rule.hides)];
        lines.extend(
            rule.is_presumed.then(|| {
                "An edit of the configuration looks the same. If you made one, leave this out.".into()
            }),
        );
        paragraphs.push(comment(&lines) + &rule.toml);
    }
    if !found.real.is_empty() {
        let mut lines = vec!["No rule explains these, so they are taken to be real changes:".to_owned()];
        lines.extend(found.real.iter().map(|change| match &change.attributes[..] {
            [] => format!("  {}", change.address),
            attributes => format!("  {}: {}", change.address, attributes.join(", ")),
        }));
        if found.has_doubts {
            lines.push(
                "Some could be the API's doing, but among real changes they look like edits. Apply and plan"
                    .into(),
            );
            lines.push("again, or name the resource whose diff returns with --address.".into());
        }
        paragraphs.push(comment(&lines));
    }
    paragraphs.join("\n")
}

/// A line break in an address would end the comment, and begin a rule.
fn comment(lines: &[String]) -> String {
    lines.iter().map(|line| format!("# {}\n", printable(line))).collect()
}

fn printable(text: &str) -> String {
    text.chars().map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
