//! The list of accepted findings: one on each line, as `KIND RESOURCE PATH`, with comments after a `#`.

use std::collections::BTreeSet;
use std::fmt::Write;

use setwise_model::{Error, ErrorKind, Result, is_unprintable};

use crate::{Finding, Report};

/// Takes the findings that the list names out of the report, and notes the lines that name none.
pub fn accept(report: &mut Report, list: &str) -> Result<()> {
    let entries = entries(list)?;
    let listed: BTreeSet<&str> = entries.iter().map(|(_, entry)| &**entry).collect();
    let found: BTreeSet<String> = report.findings.iter().map(Finding::id).collect();
    let before = report.findings.len();
    report.findings.retain(|finding| !listed.contains(&*finding.id()));
    report.accepted += before - report.findings.len();
    report.stale.extend(entries.iter().filter(|(_, entry)| !found.contains(entry)).cloned());
    Ok(())
}

/// A finding's line in the list.
pub(crate) fn line_of(finding: &Finding) -> String {
    let mut line = String::from(finding.kind.name());
    for word in [finding.resource.as_deref().filter(|name| !name.is_empty()).unwrap_or("-"), &finding.path] {
        line.push(' ');
        for c in word.chars() {
            match c.is_whitespace() || is_unprintable(c) || matches!(c, '#' | '%') {
                true => _ = write!(line, "%{:x};", u32::from(c)),
                false => line.push(c),
            }
        }
    }
    line
}

/// Each entry of a list, with single spaces, after its line number.
fn entries(list: &str) -> Result<Vec<(usize, String)>> {
    let mut entries = Vec::new();
    for (number, line) in (1..).zip(list.trim_start_matches('\u{feff}').lines()) {
        let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        match words.len() {
            0 => {}
            3 => entries.push((number, words.join(" "))),
            _ => {
                let message = format!(
                    "line {number}: expected a kind, a resource type and a path, such as `phantom acme_pool member`"
                );
                return Err(Error::new(ErrorKind::Syntax, message));
            }
        }
    }
    Ok(entries)
}
