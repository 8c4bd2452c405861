//! The results of the commands on values.

use serde::Serialize;
use setwise_reconcile::Cause;
use setwise_report::words::{counted, inline};
use setwise_report::{Differences, ElementCode, SetCodes, StateSurvey, Value, Violation, json};

use crate::changes::list_changes;
use crate::markdown::fenced;
use crate::page::{Mark, Page, Tone};
use crate::value::path_text;
use crate::{Format, OutputStyle};

/// A result that is JSON in every format.
pub fn json_value(json: String, style: OutputStyle) -> String {
    if style.format == Format::Markdown { fenced("json", &(json + "\n")) } else { json + "\n" }
}

/// A JSON array of strings, in every format.
pub fn texts(texts: &[String], style: OutputStyle) -> String {
    json_value(json::to_string(&texts), style)
}

/// One JSON object, or the lines that `as_text` writes.
fn report(style: OutputStyle, as_json: &impl Serialize, as_text: impl FnOnce(&mut Page)) -> String {
    if style.format == Format::Json {
        return json::to_string(as_json) + "\n";
    }
    let mut page = Page::new(style);
    as_text(&mut page);
    if style.format == Format::Markdown { fenced("diff", &page.finish()) } else { page.finish() }
}

/// The differences between two values.
pub fn differences(differences: &Differences, style: OutputStyle) -> String {
    let as_text = |page: &mut Page| {
        if differences.changes().next().is_none() {
            page.flush_left().plain(if differences.is_empty() {
                "No differences."
            } else {
                "No changes, only noise:"
            });
        }
        list_changes(page, 0, differences);
    };
    report(style, &json::Differences::from(differences), as_text)
}

/// The ways in which a result breaks its plan.
pub fn violations(violations: &[Violation], style: OutputStyle) -> String {
    let as_text = |page: &mut Page| {
        for violation in violations {
            let path = path_text(&violation.path);
            page.line(0, Mark::WARNING).put(Tone::Heading, if path.is_empty() { "(all)" } else { &path });
            page.plain("  ").plain(&finding(&violation.planned, &violation.applied));
        }
        if violations.is_empty() {
            page.flush_left().plain("The result is consistent with the plan.");
        }
    };
    report(style, &json::Violations::from(violations), as_text)
}

fn finding(planned: &Value, applied: &Value) -> String {
    let size = |value: &Value| {
        matches!(value, Value::List(_) | Value::Set(_)).then(|| counted(value.members().len(), "element"))
    };
    match (planned, applied, size(planned).zip(size(applied))) {
        (Value::Sensitive, ..) => "a sensitive value is not as planned".into(),
        (_, Value::Absent, _) => format!("planned {}, which the result lacks", inline(planned)),
        (Value::Absent, ..) => format!("the result has {}, which was not planned", inline(applied)),
        (Value::Unknown, Value::Unknown, _) => "is still unknown in the result".into(),
        (.., Some((planned, applied))) if planned != applied => {
            format!("planned {planned}, but the result has {applied}")
        }
        _ => format!("planned {}, but the result is {}", inline(planned), inline(applied)),
    }
}

/// What SDKv2 makes of each set in a value.
pub fn sets(sets: &[SetCodes], style: OutputStyle) -> String {
    let as_text = |page: &mut Page| {
        sets.iter().for_each(|set| list_set(page, "", set, (0..set.elements.len()).collect()));
        if sets.is_empty() {
            page.flush_left().plain("The value holds no sets.");
        }
    };
    report(style, &json::Sets::from(sets), as_text)
}

/// The sets of a state whose elements collide, and what could not be examined.
pub fn state_survey(survey: &StateSurvey, style: OutputStyle) -> String {
    let as_text = |page: &mut Page| {
        for (address, set) in &survey.colliding {
            let colliding = set.collisions.iter().flat_map(|collision| collision.elements.iter().copied());
            list_set(page, &format!("{address}."), set, colliding.collect());
        }
        for skipped in &survey.skipped {
            page.flush_left()
                .put(Tone::Faint, &format!("Skipped in {}: {}", skipped.address, skipped.reason));
        }
        let (sets, resources) = (counted(survey.sets, "set"), counted(survey.resources, "resource"));
        page.flush_left().plain(&format!(
            "Examined {sets} in {resources}: {} with colliding elements.",
            survey.colliding.len()
        ));
    };
    report(style, &json::StateSurvey::from(survey), as_text)
}

/// Shows these elements in the SDK's order, each with its position in the input.
fn list_set(page: &mut Page, owner: &str, set: &SetCodes, mut indexes: Vec<usize>) {
    let size =
        if set.is_unknown { "known after apply".into() } else { counted(set.elements.len(), "element") };
    page.flush_left().put(Tone::Heading, owner).put(Tone::Heading, &path_text(&set.path));
    page.put(Tone::Faint, &format!("  {size}"));
    indexes.sort_by_key(|&index| match set.elements[index] {
        ElementCode::Coded(_, code) => setwise_hash::order_key(code),
        _ => u64::MAX,
    });
    for index in indexes {
        page.line(0, Mark::NONE).put(Tone::Faint, &format!("{:>6}", format!("[{index}]")));
        match &set.elements[index] {
            ElementCode::Coded(text, code) => {
                page.unbroken(Tone::Plain, &format!(" {code:>10}  {}", inline(&Value::Text(text.clone()))))
            }
            ElementCode::Dropped => page.put(Tone::Faint, " (all null, so the SDK drops it)"),
            ElementCode::Unknown => page.put(Tone::Faint, " (holds an unknown, so it has no code yet)"),
            _ => page.put(Tone::Faint, " (sensitive)"),
        };
    }
    for collision in &set.collisions {
        let positions: Vec<String> = collision.elements.iter().map(|index| format!("[{index}]")).collect();
        let why = if collision.cause == Cause::Crc {
            "their texts have the same CRC-32"
        } else {
            "their texts are identical"
        };
        page.line(0, Mark::WARNING)
            .plain(&format!("{} differ, but the SDK keeps only one: {why}", positions.join(" and ")));
    }
}
