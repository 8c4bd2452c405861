//! A review as a pull request comment: a table, then folded details, within a size limit.

use std::collections::BTreeSet;

use setwise_explain::{Attention, Bearing, Review};
use setwise_report::words::counted;

use crate::addresses::shortened;
use crate::cut::{self, Part};
use crate::markdown::{Sentence, cell, escaped};
use crate::remarks::verb;
use crate::resource::{Unit, invocation_lines, output_lines, units, whole};
use crate::{Look, outline, write_all};

/// A cell names so many attributes or addresses, and counts the rest.
const MOST_NAMED: usize = 3;
/// Attributes are named only while the text of a row stays within this.
const LONGEST_ROW: usize = 120;

pub(crate) fn write(review: &Review, look: Look, limit: usize) -> String {
    let mut parts =
        write_all(&units(review, look), |unit| of_unit(review, unit, verb(unit.members[0]), look));
    if !review.outputs.is_empty() {
        let lines = review.outputs.iter().map(|output| output_lines(review, output, look)).collect();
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
                (Sentence::default().quote(&action.address), invocation_lines(review, index, action, look));
            parts.push(part("invoke", &action.address, name, Sentence::default(), lines, Attention::Warned));
        }
    }
    parts.extend(write_all(&outline::listed_drift(review, look), |drift| {
        of_unit(review, &Unit::of_drift(drift), "drift", look)
    }));

    let heading = format!("### {}\n", outline::conclusion(review));
    let alarms =
        outline::alarms(review).iter().map(|alarm| format!("\n> **!** {}\n", alarm.markdown())).collect();
    let notes = [outline::other_drift(review, look), outline::notes(review)].concat();
    cut::fit(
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

fn of_unit(review: &Review, unit: &Unit<'_>, verb: &str, look: Look) -> Part {
    let (first, count) = (unit.members[0], unit.members.len());
    let names = shortened(unit.members.iter().map(|member| &*member.address), false);
    let (title, name) = match count {
        1 => (first.address.clone(), Sentence::default()),
        _ => (format!("{count} resources"), Sentence::of(format!("{count} resources: "))),
    };
    let mut summary = unit.remarks(review);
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
    let findings = unit.members.iter().flat_map(|member| member.findings());
    let warnings = findings.filter(|finding| finding.rank() == Some(Attention::Warned)).count();
    summary.extend((warnings > 0).then(|| Sentence::of(format!("**{}**", counted(warnings, "warning")))));
    let summary = Sentence::default().list("; ", usize::MAX, summary);
    // A heading alone says no more than the row.
    let lines = Some(unit.lines(review, look)).filter(|lines| lines.lines().nth(1).is_some());
    part(verb, &title, name.quotes(MOST_NAMED, names), summary, lines.unwrap_or_default(), unit.attention)
}
