//! The findings of a lint, grouped by kind so that the first screen says what to do.

use setwise_lint::{Finding, Report};
use setwise_report::words::counted;

use crate::markdown::fenced;
use crate::page::{Mark, Page, Tone};
use crate::{Format, OutputStyle};

/// The most rows that are listed for each kind, and the most resource types or attributes in a row.
const MOST_ROWS: usize = 6;
const MOST_NAMES: usize = 3;
/// A report of no more findings than this shows the rules for each.
const FEW: usize = 5;

/// A lint's report.
pub fn lint(report: &Report, style: OutputStyle) -> String {
    if style.format == Format::Json {
        return report.to_json() + "\n";
    }
    let is_detailed = style.all || report.findings.len() <= FEW;
    let mut page = Page::new(OutputStyle { format: Format::Text, ..style });
    for findings in report.findings.chunk_by(|a, b| a.kind == b.kind) {
        let kind = findings[0].kind;
        page.flush_left()
            .put(Tone::Alarm, kind.name())
            .put(Tone::Heading, &format!(": {}", counted(findings.len(), "set")));
        page.line(0, Mark::NONE).wrapped(0, Tone::Plain, " ", kind.symptom().split(' '));
        page.line(0, Mark::NONE).wrapped(
            0,
            Tone::Plain,
            " ",
            ["Fix:"].into_iter().chain(kind.fix().split(' ')),
        );
        if is_detailed {
            list_each(&mut page, findings)
        } else {
            list_first(&mut page, findings)
        }
        page.flush_left();
    }
    let accepted = if report.accepted > 0 {
        format!(", apart from {} accepted", report.accepted)
    } else {
        String::new()
    };
    let found = if report.findings.is_empty() {
        "No findings".into()
    } else {
        counted(report.findings.len(), "finding")
    };
    page.flush_left()
        .put(Tone::Heading, &format!("{found} in {}{accepted}.", counted(report.resources, "resource type")));
    if !is_detailed {
        page.flush_left().put(Tone::Faint, "--all or --type TYPE shows each finding with its rules. --accept FILE leaves out those that you accept.");
    }
    if style.format == Format::Markdown { fenced("text", &page.finish()) } else { page.finish() }
}

fn list_each(page: &mut Page, findings: &[Finding]) {
    for finding in findings {
        row(page, &[finding]);
        for line in finding.rules.iter().flat_map(|rules| rules.lines()).filter(|line| !line.is_empty()) {
            page.line(2, Mark::NONE).unbroken(Tone::Added, line);
        }
    }
}

/// Resource types that share one set, as related ones often do, share a row.
fn list_first(page: &mut Page, findings: &[Finding]) {
    let mut rows: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        let is_same =
            |row: &Vec<&Finding>| (&row[0].path, &row[0].attributes) == (&finding.path, &finding.attributes);
        match rows.iter().position(is_same) {
            Some(at) => rows[at].push(finding),
            None if rows.len() < MOST_ROWS => rows.push(vec![finding]),
            None => {}
        }
    }
    rows.iter().for_each(|findings| row(page, findings));
    let left = findings.len() - rows.iter().map(Vec::len).sum::<usize>();
    if left > 0 {
        page.line(1, Mark::NONE).put(Tone::Faint, &format!("and {left} more"));
    }
}

fn row(page: &mut Page, findings: &[&Finding]) {
    let resources: Vec<&str> = findings.iter().filter_map(|finding| finding.resource.as_deref()).collect();
    let attributes: Vec<&str> = findings[0].attributes.iter().map(String::as_str).collect();
    page.line(1, Mark::WARNING).plain(&some_of(&resources, 2)).gap().put(Tone::Heading, &findings[0].path);
    if !attributes.is_empty() {
        page.gap().put(Tone::Faint, &format!("({})", some_of(&attributes, MOST_NAMES)));
    }
}

fn some_of(names: &[&str], most: usize) -> String {
    let shown = names[..names.len().min(most)].join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}
