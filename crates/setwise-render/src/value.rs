//! Writes a whole value, such as a new resource or block, in few lines. Unset attributes are left
//! out, and a single nested block's attributes get dotted names.

use setwise_model::Step;
use setwise_report::words::{counted, inline, push_name};
use setwise_report::{Role, Value};

use crate::page::{Mark, Page, Tone};
use crate::strings::show_text;

/// How much of a long value a label keeps at each end.
const LABEL_HEAD: usize = 12;
const LABEL_TAIL: usize = 36;
/// A block, collection or document that is shorter than this stays on one line.
const SHORT: usize = 100;
/// A nested block's name is written before each of its attributes, unless it is longer than this.
const LONGEST_REPEATED_NAME: usize = 64;
/// A set's only block is written with dotted names if it has at most this many attributes.
const FEW: usize = 3;
/// Beyond this many, the attributes that the provider will fill in are only counted.
const MOST_UNKNOWN: usize = 6;

/// A path, with the middle of each long value in a label left out.
pub(crate) fn path_text(steps: &[Step]) -> String {
    let shorten = |(name, value): &(String, String)| {
        if value.len() <= LABEL_HEAD + LABEL_TAIL + 8 {
            return (name.clone(), value.clone());
        }
        let (head, tail) =
            (value.floor_char_boundary(LABEL_HEAD), value.ceil_char_boundary(value.len() - LABEL_TAIL));
        (name.clone(), format!("{}…{}", &value[..head], &value[tail..]))
    };
    let mut text = String::with_capacity(64);
    for step in steps {
        match step {
            Step::Label(parts) if parts.iter().any(|part| part.1.len() > LABEL_HEAD + LABEL_TAIL) => {
                Step::Label(parts.iter().map(shorten).collect()).push_to(&mut text);
            }
            _ => step.push_to(&mut text),
        }
    }
    text
}

/// Whether it holds text of several lines.
pub(crate) fn needs_lines(value: &Value) -> bool {
    value.any(&|part| matches!(part, Value::Text(text) if text.trim_end().contains('\n')))
}

/// The value on one line, if that is short enough to follow `after` bytes.
fn short(value: &Value, after: usize) -> Option<String> {
    let text = (!needs_lines(value)).then(|| inline(value))?;
    (after + text.len() < SHORT || is_scalar(value)).then_some(text)
}

fn is_scalar(value: &Value) -> bool {
    !matches!(value, Value::List(_) | Value::Set(_) | Value::Map(_) | Value::Block(_) | Value::Document(_))
}

/// The attributes of a block that are not unset, or the entries of a map.
fn parts(value: &Value) -> Vec<(&str, &Value, Role)> {
    match value {
        Value::Block(attributes) => {
            let set = attributes.iter().filter(|attribute| attribute.role != Role::Unset);
            set.map(|attribute| (&*attribute.name, &attribute.value, attribute.role)).collect()
        }
        _ => value.entries().map(|(key, entry)| (key, entry, Role::Set)).collect(),
    }
}

/// A block's attributes, with those of its single nested blocks under dotted names.
#[derive(Default)]
struct Contents<'a> {
    /// What goes into the running text, between commas.
    attributes: Vec<String>,
    /// What the provider will fill in.
    pending: Vec<String>,
    /// What gets a line of its own: each of several nested blocks, and what is long.
    nested: Vec<(String, &'a Value)>,
    /// Leave out what only the provider set.
    skips_outputs: bool,
    lists_all: bool,
}

impl<'a> Contents<'a> {
    fn gather(&mut self, prefix: &str, holder: &'a Value) {
        for (name, value, role) in parts(holder) {
            let mut path = String::with_capacity(64);
            path.push_str(prefix);
            push_name(&mut path, name);
            match role {
                Role::Output if self.skips_outputs => {}
                Role::RepeatsTags if !self.lists_all => {}
                Role::Pending => self.pending.push(path),
                _ => self.add(path, value),
            }
        }
    }

    fn add(&mut self, path: String, value: &'a Value) {
        let members = value.members();
        let holds_blocks =
            !members.is_empty() && members.iter().all(|member| matches!(member, Value::Block(_)));
        let only = if holds_blocks && members.len() == 1 { &members[0] } else { value };
        let is_block = matches!(only, Value::Block(_));
        // A mere wrapper of one value reads best with a dot, and so does a block with unknowns.
        let is_wrapper = || parts(only).len() == 1;
        let prefers_dots = is_block && (is_wrapper() || only.any(&|part| *part == Value::Unknown));
        let can_take_dots = path.len() <= LONGEST_REPEATED_NAME;
        if holds_blocks && members.len() > 1 {
            self.nested.extend(members.iter().map(|member| (abbreviated(&path), member)));
        } else if let Some(text) = (!prefers_dots).then(|| short(only, path.len())).flatten() {
            self.attributes.push(format!("{path}={text}"));
        } else if can_take_dots
            && (is_wrapper() || (is_block && (!matches!(value, Value::Set(_)) || parts(only).len() <= FEW)))
        {
            self.gather(&(path + "."), only);
        } else if members.is_empty() || holds_blocks {
            self.nested.push((path, only));
        } else if members.iter().all(is_scalar) && !needs_lines(value) {
            let last = members.len() - 1;
            let piece = |(index, member): (usize, &Value)| {
                let opening = if index > 0 {
                    String::new()
                } else if path.is_empty() {
                    "[".into()
                } else {
                    format!("{path}=[")
                };
                opening + &inline(member) + if index == last { "]" } else { "" }
            };
            self.attributes.extend(members.iter().enumerate().map(piece));
        } else {
            let path = abbreviated(&path);
            self.nested.extend(
                members.iter().enumerate().map(|(index, member)| (member_name(&path, value, index), member)),
            );
        }
    }
}

/// Only a list's members have an index.
fn member_name(path: &str, collection: &Value, index: usize) -> String {
    match collection {
        Value::List(_) => format!("{path}[{index}]"),
        _ => format!("{path}[*]"),
    }
}

/// Shortens a very long name that is written many times over.
fn abbreviated(name: &str) -> String {
    match name.floor_char_boundary(8 * LONGEST_REPEATED_NAME) {
        end if end < name.len() => format!("{}…", &name[..end]),
        _ => name.into(),
    }
}

/// Lists a whole resource or output below the line that names it.
pub(crate) fn list_whole(page: &mut Page, mark: Mark, value: &Value) {
    list(page, 0, mark, value, None);
}

/// Continues the open line, `depth` steps in, with a value. A block shows the attributes that
/// are set, but for those that its `label` has shown.
pub(crate) fn list_attributes(
    page: &mut Page,
    depth: usize,
    mark: Mark,
    value: &Value,
    label: &[(String, String)],
) {
    list(page, depth, mark, value, Some(label));
}

fn list(page: &mut Page, depth: usize, mark: Mark, value: &Value, label: Option<&[(String, String)]>) {
    let (is_nested, label) = (label.is_some(), label.unwrap_or_default());
    // A resource's own computed values say which object is meant; a block's are noise.
    let mut contents = Contents {
        skips_outputs: is_nested && !page.style.all,
        lists_all: page.style.all,
        ..Contents::default()
    };
    match (value, (!matches!(value, Value::Block(_))).then(|| short(value, 0)).flatten()) {
        (_, Some(text)) => {
            page.gap().put(mark.1, &text);
            return;
        }
        (Value::Text(text), _) => return show_text(page, depth + 1, mark.1, text),
        (Value::Document(document), _) => {
            return list(page.gap().put(Tone::Faint, "(JSON)"), depth, mark, &document.content, None);
        }
        (Value::List(members) | Value::Set(members), _) if !members.iter().all(is_scalar) => {
            contents.nested.extend(
                members.iter().enumerate().map(|(index, member)| (member_name("", value, index), member)),
            );
        }
        (Value::List(_) | Value::Set(_), _) => contents.add(String::new(), value),
        _ => contents.gather("", value),
    }
    let is_in_label = |attribute: &String| {
        label.iter().any(|(name, value)| {
            value.len() <= LABEL_HEAD + LABEL_TAIL && attribute.split_once('=') == Some((name, value))
        })
    };
    contents.attributes.retain(|attribute| !is_in_label(attribute));
    match contents.attributes.first() {
        Some(first) if page.is_bare() || (is_nested && page.fits(2 + first.len())) => _ = page.gap(),
        Some(_) => _ = page.line(depth + 1, Mark::NONE),
        None if is_nested && label.is_empty() && contents.nested.len() + contents.pending.len() == 0 => {
            _ = page.gap().plain("{}")
        }
        None if page.is_bare() => {
            _ = page.put(Tone::Faint, if value.members().is_empty() { "(block)" } else { "(elements)" })
        }
        None => {}
    }
    page.wrapped(depth + 1, mark.1, ", ", &contents.attributes);
    for (name, part) in &contents.nested {
        list_attributes(page.line(depth + 1, mark).plain(name), depth + 1, mark, part, &[]);
    }
    if !contents.pending.is_empty() {
        list_unknown(page.line(depth + 1, Mark::NONE), depth + 1, &contents.pending);
    }
}

/// Continues the open line with the names that are known after apply, or their number.
pub(crate) fn list_unknown(page: &mut Page, depth: usize, names: &[String]) {
    page.put(Tone::Faint, "known after apply: ");
    if page.style.all || names.len() <= MOST_UNKNOWN {
        let names = names.iter().map(|name| if name.is_empty() { "the value" } else { name });
        page.wrapped(depth + 1, Tone::Faint, ", ", names);
    } else {
        page.put(Tone::Faint, &counted(names.len(), "attribute"));
    }
}
