//! The JSON form of each operation's report. Unless `reveal`, no sensitive value is in it.

use std::fmt::Write;

use setwise_model::{Kind, View, is_identifier, push_quoted};
use setwise_reconcile::{
    Cause, Check, Collision, Diff, Edit, Entry, Hashed, Noise, Op, Place, SetReport, Trail,
};

use crate::json::{self, Style};

/// Writes one JSON object, key by key.
#[derive(Debug)]
pub struct Object<'o> {
    out: &'o mut String,
    is_empty: bool,
}

impl<'o> Object<'o> {
    /// Appends an object with the keys that `fill` gives it.
    pub fn write<T>(out: &mut String, fill: impl FnOnce(&mut Object<'_>) -> T) -> T {
        out.push('{');
        let result = fill(&mut Object { out, is_empty: true });
        out.push('}');
        result
    }

    /// Writes a key, and returns where its value goes.
    pub fn key(&mut self, key: &str) -> &mut String {
        self.out.extend([if self.is_empty { "\"" } else { ",\"" }, key, "\":"]);
        self.is_empty = false;
        self.out
    }

    /// A string.
    pub fn text(&mut self, key: &str, text: &str) {
        push_quoted(self.key(key), text);
    }

    /// A number, a bool, or other text that is JSON already.
    pub fn raw(&mut self, key: &str, json: impl std::fmt::Display) {
        _ = write!(self.key(key), "{json}");
    }

    /// An array, whose members `write` appends.
    pub fn array<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut String, T),
    ) {
        array(self.key(key), items, write);
    }

    /// An array of strings.
    pub fn texts(&mut self, key: &str, items: impl IntoIterator<Item = impl AsRef<str>>) {
        texts(self.key(key), items);
    }

    fn value(&mut self, key: &str, value: View<'_>, reveal: bool) {
        json::write(self.key(key), value, Style { reveal, indented: false, sorted_sets: true });
    }

    fn place(&mut self, trail: &Trail<'_>, place: Place, reveal: bool) {
        self.text("path", &trail.path(place, reveal).to_string());
        self.text("attribute", &trail.attribute(place, reveal));
    }
}

/// Appends an array of strings.
pub fn texts(out: &mut String, items: impl IntoIterator<Item = impl AsRef<str>>) {
    array(out, items, |out, text| push_quoted(out, text.as_ref()));
}

fn array<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    out.push('[');
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        write(out, item);
    }
    out.push(']');
}

/// Adds `changes` and `noise`, and the paths where the result is less sure.
pub fn diff(object: &mut Object<'_>, diff: &Diff<'_>, reveal: bool) {
    for (key, is_noise) in [("changes", false), ("noise", true)] {
        let entries = diff.shown(reveal).filter(|entry| entry.noise.is_some() == is_noise);
        object.array(key, entries, |out, item| {
            Object::write(out, |object| entry(object, &diff.trail, item, reveal))
        });
    }
    for (key, places) in [("pairing_bounded", &diff.bounded), ("maybe_reordered", &diff.maybe_reordered)] {
        if !places.is_empty() {
            object.texts(key, places.iter().map(|&place| diff.trail.path(place, reveal).to_string()));
        }
    }
}

fn entry(object: &mut Object<'_>, trail: &Trail<'_>, entry: Entry<'_>, reveal: bool) {
    let (op, values) = match entry.op {
        Op::Add => ("add", [None, Some(("element", "after_unknown", entry.after))]),
        Op::Remove => ("remove", [Some(("element", "before_unknown", entry.before)), None]),
        Op::Move { .. } => ("move", [None, None]),
        _ => (
            "update",
            [Some(("before", "before_unknown", entry.before)), Some(("after", "after_unknown", entry.after))],
        ),
    };
    object.text("op", op);
    object.place(trail, entry.place, reveal);
    if let Op::Move { from, to } = entry.op {
        object.raw("from", from);
        object.raw("to", to);
    }
    for (key, unknown_key, value) in values.into_iter().flatten() {
        if value.is_unknown() {
            object.raw(unknown_key, true);
        } else if reveal || !entry.is_sensitive() {
            object.value(key, value, reveal);
        }
    }
    if entry.is_sensitive() {
        object.raw("sensitive", true);
    }
    match entry.noise {
        Some(Noise::Zero) => object.text("kind", "zero"),
        Some(Noise::Computed) => object.text("kind", "computed"),
        Some(_) => object.text("kind", "spelling"),
        None => {}
    }
}

/// Adds `violations`.
pub fn check(object: &mut Object<'_>, check: &Check<'_>, reveal: bool) {
    object.array("violations", check.shown(reveal), |out, violation| {
        Object::write(out, |object| {
            object.place(&check.trail, violation.place, reveal);
            let sensitive = violation.planned.is_sensitive() || violation.applied.is_sensitive();
            if reveal || !sensitive {
                object.value("planned", violation.planned, reveal);
                object.value("applied", violation.applied, reveal);
            }
            if sensitive {
                object.raw("sensitive", true);
            }
        });
    });
}

/// Whether an element's text would show a secret, and its code let one be guessed.
pub fn hides_secret(element: View<'_>) -> bool {
    element.any(&|part| part.is_sensitive() && !part.is_null())
}

/// Adds the keys of one set: `path`, `elements`, `order` and `collisions`.
pub fn set(object: &mut Object<'_>, report: &SetReport<'_>, reveal: bool) {
    let is_masked = |index: usize| !reveal && hides_secret(report.value.child(index));
    object.text("path", &report.path.to_string());
    object.array("elements", report.elements.iter().flatten().enumerate(), |out, (index, element)| {
        Object::write(out, |object| match element {
            Hashed::Coded(text, code) if !is_masked(index) => {
                object.text("text", text);
                object.raw("code", code);
            }
            _ => {
                object.raw("text", "null");
                object.raw("code", "null");
                match element {
                    Hashed::Coded(..) => object.raw("sensitive", true),
                    Hashed::Unknown => object.raw("unknown", true),
                    Hashed::Dropped => {}
                }
            }
        });
    });
    if (0..report.value.count()).any(is_masked) {
        object.raw("order", "null");
    } else {
        object.array("order", &report.order, |out, code| _ = write!(out, "{code}"));
    }
    object.array("collisions", &report.collisions, |out, Collision { code, cause, elements }| {
        Object::write(out, |object| {
            if elements.iter().any(|&index| is_masked(index)) {
                object.raw("code", "null")
            } else {
                object.raw("code", code)
            }
            object.text("cause", if *cause == Cause::Crc { "crc" } else { "text" });
            object.array("elements", elements, |out, index| _ = write!(out, "{index}"));
        });
    });
    if report.value.is_unknown() {
        object.raw("unknown", true);
    }
}

/// The edits as an RFC 6902 JSON Patch.
pub fn json_patch(edits: &[Edit<'_>], reveal: bool) -> String {
    let mut out = String::new();
    array(&mut out, edits, |out, edit| {
        Object::write(out, |object| {
            let is_removal = edit.value.kind() == Kind::Null && !edit.names.is_empty();
            object.text(
                "op",
                if is_removal {
                    "remove"
                } else if edit.replaces {
                    "replace"
                } else {
                    "add"
                },
            );
            let pointer =
                edit.names.iter().map(|name| format!("/{}", name.replace('~', "~0").replace('/', "~1")));
            object.text("path", &pointer.collect::<String>());
            if !is_removal {
                json::write(object.key("value"), edit.value, Style { reveal, ..Style::default() });
            }
        });
    });
    out
}

/// The dotted path of each edit. A key that is no plain name is in backticks, as field masks have it.
pub fn update_mask(edits: &[Edit<'_>]) -> Vec<String> {
    let step = |name: &&str| {
        if is_identifier(name) && !name.contains('-') {
            (*name).into()
        } else {
            format!("`{}`", name.replace('`', "``"))
        }
    };
    edits.iter().map(|edit| edit.names.iter().map(step).collect::<Vec<String>>().join(".")).collect()
}
