//! Writes JSON objects and arrays.

use std::fmt::Write;

use setwise_model::push_quoted;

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

    /// An array of objects, each with the keys that `fill` gives it.
    pub fn objects<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        mut fill: impl FnMut(&mut Object<'_>, T),
    ) {
        self.array(key, items, |out, item| Object::write(out, |object| fill(object, item)));
    }

    /// `true`, or no key at all.
    pub fn flag(&mut self, key: &str, is_set: bool) {
        if is_set {
            self.key(key).push_str("true");
        }
    }
}

fn texts(out: &mut String, items: impl IntoIterator<Item = impl AsRef<str>>) {
    array(out, items, |out, text| push_quoted(out, text.as_ref()));
}

/// Appends an array, whose members `write` appends.
pub fn array<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    out.push('[');
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        write(out, item);
    }
    out.push(']');
}
