//! Fits a Markdown comment into its size limit, and says what was left out.
//!
//! Destroys, warnings, wider policies and unusual changes are given room in turn, so that hundreds of
//! one kind cannot crowd out the only one of another.

use setwise_explain::Attention;
use setwise_report::words::counted;

use crate::markdown::{code, fenced};

/// Room for the sentence that says what was cut.
const RESERVE: usize = 450;
const TABLE_HEAD: &str = "\n| Action | Resource | |\n|---|---|---|\n";
const URGENT: [Attention; 4] =
    [Attention::Destroys, Attention::Warned, Attention::Widens, Attention::Unusual];

/// A row of the table, and its folded details.
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) row: String,
    /// The HTML before the details.
    pub(crate) opening: String,
    pub(crate) lines: String,
    pub(crate) attention: Attention,
}

impl Part {
    fn details(&self, lines: &str) -> String {
        if lines.is_empty() {
            return String::new();
        }
        format!("{}{}\n</details>\n", self.opening, fenced("diff", lines))
    }

    /// As many of its first lines as take `most` bytes, if that is more than its heading.
    fn clipped(&self, most: usize) -> Option<String> {
        let room = self.lines.floor_char_boundary(most.checked_sub(self.details("  …\n").len())?);
        let kept = &self.lines[..=self.lines[..room].rfind('\n')?];
        (kept.lines().count() > 1).then(|| self.details(&format!("{kept}  …\n")))
    }
}

/// What is kept so far.
struct Kept<'p> {
    parts: &'p [Part],
    room: usize,
    has_row: Vec<bool>,
    details: Vec<Option<String>>,
    is_whole: Vec<bool>,
}

impl Kept<'_> {
    fn take(&mut self, size: usize) -> bool {
        self.room.checked_sub(size).map(|left| self.room = left).is_some()
    }

    fn row(&mut self, index: usize) -> bool {
        self.has_row[index] = self.has_row[index] || self.take(self.parts[index].row.len());
        self.has_row[index]
    }

    fn details(&mut self, index: usize) {
        let (part, had) = (&self.parts[index], self.details[index].as_ref().map_or(0, String::len));
        if self.has_row[index] && !self.is_whole[index] && part.lines.len() <= self.room + had {
            let details = part.details(&part.lines);
            if self.take(details.len().saturating_sub(had)) {
                (self.details[index], self.is_whole[index]) = (Some(details), true);
            }
        }
    }

    /// Its details, or their beginning, in at most `most` bytes.
    fn some_details(&mut self, index: usize, most: usize) {
        let part = &self.parts[index];
        if part.opening.len() + part.lines.len() <= most {
            self.details(index);
        } else if let Some(clipped) = part.clipped(most).filter(|clipped| self.take(clipped.len())) {
            self.details[index] = Some(clipped);
        }
    }
}

/// The urgent parts, one of each kind in turn.
fn in_turns(parts: &[Part]) -> Vec<usize> {
    let of_kind =
        |kind: Attention| (0..parts.len()).filter(move |&index| parts[index].attention == kind).enumerate();
    let mut turns: Vec<(usize, usize)> = URGENT.into_iter().flat_map(of_kind).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, index)| index).collect()
}

pub(crate) fn fit(
    heading: &str,
    alarms: Vec<String>,
    parts: Vec<Part>,
    notes: Vec<String>,
    limit: usize,
) -> String {
    let count = parts.len();
    let whole = alarms.iter().chain(&notes).map(String::len).sum::<usize>()
        + parts.iter().map(|part| part.row.len() + part.details(&part.lines).len()).sum::<usize>();
    let room = limit.saturating_sub(heading.len() + TABLE_HEAD.len());
    let fits = whole <= room;
    let room = if fits { room } else { room.saturating_sub(RESERVE) };
    let mut kept = Kept {
        parts: &parts,
        room,
        has_row: vec![false; count],
        details: vec![None; count],
        is_whole: vec![false; count],
    };

    // Alarms may be many and long, too.
    let kept_alarms: Vec<&String> = alarms
        .iter()
        .filter(|alarm| (fits || kept.room >= room / 2 + alarm.len()) && kept.take(alarm.len()))
        .collect();
    let urgent = in_turns(&parts);
    let (destroys, risky): (Vec<usize>, Vec<usize>) =
        urgent.iter().partition(|&&index| parts[index].attention == Attention::Destroys);
    if !fits {
        urgent.iter().take(URGENT.len()).for_each(|&index| _ = kept.row(index));
        // A row says that something is destroyed, and why. Only the details say what else is risky.
        let floor = kept.room / 2;
        for &index in &risky {
            if kept.room > floor && kept.row(index) {
                kept.some_details(index, (room / 4).max(400));
            }
        }
        urgent.iter().for_each(|&index| _ = kept.row(index));
        risky.iter().chain(&destroys).for_each(|&index| kept.details(index));
    }
    let kept_notes: Vec<&String> = notes.iter().filter(|note| kept.take(note.len())).collect();
    // The rarest of the rest are worth more than the last rows.
    let floor = kept.room - kept.room / 4;
    for index in 0..count {
        if kept.room > floor && kept.row(index) {
            kept.details(index);
        }
    }
    (0..count).for_each(|index| _ = kept.row(index));
    (0..count).for_each(|index| kept.details(index));

    let mut out = String::from(heading);
    out.extend(kept_alarms.iter().map(|alarm| &***alarm));
    out.push_str(if kept.has_row.contains(&true) { TABLE_HEAD } else { "" });
    out.extend(parts.iter().zip(&kept.has_row).filter(|entry| *entry.1).map(|(part, _)| &*part.row));
    out.extend(kept.details.iter().flatten().map(String::as_str));
    out.extend(kept_notes.iter().map(|note| &***note));
    out + &what_was_cut(&kept, alarms.len() + notes.len() - kept_alarms.len() - kept_notes.len(), limit)
}

fn what_was_cut(kept: &Kept<'_>, notes: usize, limit: usize) -> String {
    let lacking = |has: &[bool]| {
        kept.parts.iter().zip(has).filter(|entry| !entry.1).map(|(part, _)| part).collect::<Vec<_>>()
    };
    let (details, rows) = (lacking(&kept.is_whole), lacking(&kept.has_row));
    let mut clauses = Vec::new();
    if !details.is_empty() {
        let mut length = 0;
        let fits = |name: &String| {
            length += name.len() + 2;
            length < RESERVE / 3
        };
        let named: Vec<String> = details.iter().map(|part| code(&part.name)).take_while(fits).collect();
        let more = if named.len() < details.len() { ", …" } else { "" };
        let names = if named.is_empty() { String::new() } else { format!(" ({}{more})", named.join(", ")) };
        clauses.push(format!("the details of {}{names}", counted(details.len(), "resource")));
    }
    let destroying = rows.iter().filter(|part| part.attention == Attention::Destroys).count();
    let warning =
        if destroying > 0 { format!(", **{destroying} of them for a destroy**") } else { String::new() };
    clauses.extend((!rows.is_empty()).then(|| counted(rows.len(), "table row") + &warning));
    clauses.extend((notes > 0).then(|| counted(notes, "note")));
    if clauses.is_empty() {
        return String::new();
    }
    format!(
        "\n> **Cut to fit {limit} bytes:** {}. Run `setwise explain` to see everything.\n",
        clauses.join("; ")
    )
}
