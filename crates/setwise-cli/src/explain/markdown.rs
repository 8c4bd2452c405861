//! The explanation as a pull request comment: a table, then folded details, within a size limit.
//!
//! When not all fits, what destroys something is kept first, and the end says what was cut.

use super::action::Action;
use super::document::Document;
use crate::render::counted;
use crate::render::markdown::{code, escaped, fenced};

/// Room for the sentence that says what was cut.
const RESERVE: usize = 450;

/// One resource, or all outputs.
struct Item<'d> {
    name: &'d str,
    row: String,
    details: String,
    is_urgent: bool,
}

impl<'d> Item<'d> {
    fn new(verb: &str, name: &'d str, summary: &str, lines: &str, is_urgent: bool) -> Self {
        let row = format!(
            "| {} | {} | {summary} |\n",
            if is_urgent { format!("**{verb}**") } else { verb.into() },
            code(name)
        );
        let details = format!(
            "\n<details><summary>{verb} <code>{}</code></summary>\n\n{}\n</details>\n",
            escaped(name),
            fenced("diff", lines)
        );
        Self { name, row, details, is_urgent }
    }
}

fn items<'d>(document: &'d Document<'_>) -> Vec<Item<'d>> {
    let mut items = Vec::new();
    for (resource, examined) in &document.resources {
        let action = Action::of(&resource.change);
        let mut summary = Vec::new();
        if !matches!(
            action,
            Action::Create | Action::Read | Action::Delete | Action::Forget | Action::Nothing
        ) {
            summary.push(if examined.changes == 0 {
                "no real change".into()
            } else {
                counted(examined.changes, "change")
            });
        }
        summary.extend(
            (examined.warnings > 0).then(|| format!("**{}**", counted(examined.warnings, "warning"))),
        );
        items.push(Item::new(
            action.verb(resource),
            &resource.address,
            &summary.join(", "),
            &examined.text,
            action.destroys(),
        ));
    }
    if !document.outputs.is_empty() {
        items.push(Item::new(
            "update",
            "outputs",
            &counted(document.outputs.len(), "output"),
            &document.outputs.concat(),
            false,
        ));
    }
    for (resource, examined) in document.drift.iter().filter(|(_, examined)| !examined.text.is_empty()) {
        let summary = if examined.changes == 0 { "only noise" } else { "changed outside Terraform" };
        items.push(Item::new("drift", &resource.address, summary, &examined.text, false));
    }
    items
}

pub(super) fn write(document: &Document<'_>, limit: usize) -> String {
    const TABLE_HEAD: &str = "\n| Action | Resource | |\n|---|---|---|\n";
    let mut out = format!("### {}\n", document.conclusion());
    let items = items(document);
    let alarms: Vec<String> =
        document.alarms().iter().map(|alarm| format!("\n> **{}**\n", escaped(alarm))).collect();
    let notes: Vec<String> = document
        .quiet_drift()
        .iter()
        .chain(&document.notes())
        .map(|note| format!("\n{}\n", escaped(note)))
        .collect();

    let whole = alarms.iter().chain(&notes).map(String::len).sum::<usize>()
        + items.iter().map(|item| item.row.len() + item.details.len()).sum::<usize>();
    let mut room = limit.saturating_sub(out.len() + TABLE_HEAD.len());
    room = if whole <= room { room } else { room.saturating_sub(RESERVE) };
    let mut take = |text: &str| room.checked_sub(text.len()).map(|left| room = left).is_some();
    let kept_alarms: Vec<&String> = alarms.iter().filter(|alarm| take(alarm)).collect();
    let mut by_urgency: Vec<usize> = (0..items.len()).collect();
    by_urgency.sort_by_key(|&index| !items[index].is_urgent);
    let (mut has_row, mut has_details) = (vec![false; items.len()], vec![false; items.len()]);
    by_urgency.iter().for_each(|&index| has_row[index] = take(&items[index].row));
    let kept_notes: Vec<&String> = notes.iter().filter(|note| take(note)).collect();
    by_urgency.iter().for_each(|&index| has_details[index] = has_row[index] && take(&items[index].details));

    let cut_notes = alarms.len() + notes.len() - kept_alarms.len() - kept_notes.len();
    out.extend(kept_alarms.into_iter().map(String::as_str));
    out.push_str(if has_row.contains(&true) { TABLE_HEAD } else { "" });
    out.extend(items.iter().zip(&has_row).filter(|entry| *entry.1).map(|(item, _)| &*item.row));
    out.extend(items.iter().zip(&has_details).filter(|entry| *entry.1).map(|(item, _)| &*item.details));
    out.extend(kept_notes.into_iter().map(String::as_str));
    let cut: Vec<&str> =
        items.iter().zip(&has_details).filter(|entry| !entry.1).map(|(item, _)| item.name).collect();
    out + &what_was_cut(&cut, has_row.iter().filter(|kept| !**kept).count(), cut_notes, limit)
}

fn what_was_cut(details: &[&str], rows: usize, notes: usize, limit: usize) -> String {
    let mut parts = Vec::new();
    if !details.is_empty() {
        let mut length = 0;
        let fits = |name: &String| {
            length += name.len() + 2;
            length < RESERVE / 2
        };
        let named: Vec<String> = details.iter().map(|name| code(name)).take_while(fits).collect();
        let more = if named.len() < details.len() { ", …" } else { "" };
        let names = if named.is_empty() { String::new() } else { format!(" ({}{more})", named.join(", ")) };
        parts.push(format!("the details of {}{names}", counted(details.len(), "resource")));
    }
    parts.extend((rows > 0).then(|| counted(rows, "table row")));
    parts.extend((notes > 0).then(|| counted(notes, "note")));
    if parts.is_empty() {
        return String::new();
    }
    format!(
        "\n> **Cut to fit {limit} bytes:** {}. Run `setwise explain` to see everything.\n",
        parts.join("; ")
    )
}
