//! A review as a pull request comment: a table, then folded details, within a size limit.

use std::collections::BTreeSet;

use setwise_explain::{Attention, Bearing, Review};
use setwise_report::words::counted;

use crate::addresses::shortened;
use crate::markdown::{Sentence, cell, escaped};
use crate::remarks::verb;
use crate::resource::{Section, invocation_lines, output_lines, sections, whole};
use crate::truncate::{self, Part};
use crate::{OutputStyle, overview, write_all};

/// The most attributes or addresses that a cell names. The rest are counted.
const MOST_NAMED: usize = 3;
/// Attributes are named only while the text of a row stays within this.
const LONGEST_ROW: usize = 120;

pub(crate) fn write(review: &Review, style: OutputStyle, limit: usize) -> String {
    let mut parts = write_all(review, &sections(review, style), |section| {
        of_section(review, section, verb(section.members[0]), style)
    });
    if !review.outputs.is_empty() {
        let lines = review.outputs.iter().map(|output| output_lines(review, output, style)).collect();
        let count = Sentence::of(counted(review.outputs.len(), "output"));
        parts.push(part(
            "update",
            "outputs",
            Sentence::default().quote("outputs"),
            count,
            lines,
            Attention::Ordinary,
        ));
    }
    for (index, plan) in review.plans.iter().enumerate() {
        for action in &plan.invocations {
            let (name, lines) =
                (Sentence::default().quote(&action.address), invocation_lines(review, index, action, style));
            parts.push(part("invoke", &action.address, name, Sentence::default(), lines, Attention::Warned));
        }
    }
    parts.extend(write_all(review, &overview::listed_drift(review, style), |drift| {
        of_section(review, &Section::of_drift(drift), "drift", style)
    }));

    let heading = format!("### {}\n", overview::conclusion(review));
    let alarms =
        overview::alarms(review).iter().map(|alarm| format!("\n> **!** {}\n", alarm.markdown())).collect();
    let notes = [overview::other_drift(review, style), overview::notes(review)].concat();
    truncate::fit(
        &heading,
        alarms,
        parts,
        notes.iter().map(|note| format!("\n{}\n", note.markdown())).collect(),
        limit,
    )
}

fn part(
    verb: &str,
    title: &str,
    name: Sentence,
    summary: Sentence,
    lines: String,
    attention: Attention,
) -> Part {
    let strong = if attention == Attention::Destroys { "**" } else { "" };
    let is_open = matches!(attention, Attention::Warned | Attention::Widens | Attention::Unusual);
    Part {
        name: title.into(),
        row: format!(
            "| {strong}{verb}{strong} | {} | {} |\n",
            cell(&name.markdown()),
            cell(&summary.markdown())
        ),
        opening: format!(
            "\n<details{}><summary>{verb} <code>{}</code></summary>\n\n",
            if is_open { " open" } else { "" },
            escaped(title)
        ),
        lines,
        attention,
    }
}

fn of_section(review: &Review, section: &Section<'_>, verb: &str, style: OutputStyle) -> Part {
    let (first, count) = (section.members[0], section.members.len());
    let names = shortened(section.members.iter().map(|member| &*member.address), false);
    let (title, name) = match count {
        1 => (first.address.clone(), Sentence::default()),
        _ => (format!("{count} resources"), Sentence::of(format!("{count} resources: "))),
    };
    let mut summary = section.remarks(review);
    let attributes: BTreeSet<&str> = first
        .differences
        .changes()
        .filter(|change| change.folded.is_none())
        .map(|change| &*change.attribute)
        .collect();
    if !first.verdict.is_real() && first.action == setwise_explain::Action::Update {
        summary.push(Sentence::of(if first.bearing == Some(Bearing::Noise) {
            "only noise"
        } else {
            "no real change"
        }));
    } else if whole(&first.differences).is_none() && !attributes.is_empty() && first.replace_paths.is_empty()
    {
        let named = attributes.iter().map(|&name| if name.is_empty() { "(all)" } else { name });
        let mut length = title.len() + summary.iter().map(|remark| remark.text().len()).sum::<usize>();
        let fitting = named.clone().take(MOST_NAMED).take_while(|name| {
            length += name.len() + 4;
            length <= LONGEST_ROW
        });
        summary.push(match fitting.count() {
            0 => Sentence::of(counted(attributes.len(), "attribute")),
            most => Sentence::default().quotes(most, named),
        });
    }
    let findings = section.members.iter().flat_map(|member| member.findings());
    let warnings = findings.filter(|finding| finding.rank() == Some(Attention::Warned)).count();
    summary.extend((warnings > 0).then(|| Sentence::of(format!("**{}**", counted(warnings, "warning")))));
    let summary = Sentence::default().list("; ", usize::MAX, summary);
    // A heading alone says no more than the row.
    let lines = Some(section.lines(review, style)).filter(|lines| lines.lines().nth(1).is_some());
    part(verb, &title, name.quotes(MOST_NAMED, names), summary, lines.unwrap_or_default(), section.attention)
}
