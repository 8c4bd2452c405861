//! Values and paths, written short.

use setwise_model::{Kind, Shape, Step, View, is_identifier, push_quoted};
use setwise_wire::json::{self, Style};
use setwise_zero::Lens;

use super::strings::as_document;
use super::{Mark, Page, Tone};

pub(super) const UNKNOWN: &str = "(known after apply)";
pub(super) const SENSITIVE: &str = "(sensitive)";

/// How much of a long value a label keeps at each end.
const LABEL_HEAD: usize = 12;
const LABEL_TAIL: usize = 36;
/// A nested block that is shorter than this is written in braces.
const SHORT_BLOCK: usize = 100;

/// A nested block's name is written before each of its attributes, unless it is longer than this.
const LONGEST_REPEATED_NAME: usize = 512;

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

/// Whether an attribute is worth showing in a block that is shown whole.
fn says_something(field: View<'_>) -> bool {
    let is_empty_collection =
        field.is_null_or_zero() && !field.is_scalar() && field.shape().is_block_collection();
    !field.is_null()
        && !is_empty_collection
        && (field.shape().flags.required || !Lens::MEANING.sees_nothing_in(field))
}

/// Without a schema, any object may be a block.
fn is_block(value: View<'_>) -> bool {
    let could_be_block = || value.kind() == Kind::Map && std::ptr::eq(value.shape(), Shape::untyped(false));
    value.kind() == Kind::Object || could_be_block()
}

fn push_name(out: &mut String, name: &str) {
    if is_identifier(name) { out.push_str(name) } else { push_quoted(out, name) }
}

/// The members of a collection; those of a set in an order that does not depend on the input's.
pub(super) fn in_text_order(collection: View<'_>, reveal: bool) -> Vec<View<'_>> {
    let mut members: Vec<View<'_>> = collection.children().collect();
    if collection.kind() == Kind::Set {
        members.sort_by_cached_key(|member| inline(*member, reveal));
    }
    members
}

/// A value on one line.
pub(crate) fn inline(value: View<'_>, reveal: bool) -> String {
    let mut text = String::with_capacity(48);
    push_inline(&mut text, value, reveal);
    text
}

fn push_inline(out: &mut String, value: View<'_>, reveal: bool) {
    match value.kind() {
        Kind::Null => out.push_str("null"),
        Kind::Absent => out.push_str("(none)"),
        Kind::Unknown => out.push_str(UNKNOWN),
        _ if value.is_sensitive() && !reveal => out.push_str(SENSITIVE),
        // Quoting a document would escape every quote in it.
        Kind::String => match as_document(value.text()).filter(|_| value.text().contains('"')) {
            Some(document) => {
                out.push_str("json(");
                json::write(out, View::root(&document, Shape::dynamic()), Style::default());
                out.push(')');
            }
            None => push_quoted(out, value.text()),
        },
        Kind::Bool | Kind::Int | Kind::Decimal => out.push_str(value.text()),
        Kind::List | Kind::Set => {
            let mut members: Vec<String> = value.children().map(|member| inline(member, reveal)).collect();
            if value.kind() == Kind::Set {
                members.sort_unstable();
            }
            out.extend(["[", &members.join(", "), "]"]);
        }
        Kind::Object | Kind::Map => {
            out.push('{');
            let shown =
                value.named().filter(|(_, child)| value.kind() == Kind::Map || says_something(*child));
            for (index, (name, child)) in shown.enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                push_name(out, name);
                out.push('=');
                push_inline(out, child, reveal);
            }
            out.push('}');
        }
    }
}

/// Whether a block reads best in braces: it has no unknown, and is no mere wrapper of one value.
fn is_flat(block: View<'_>) -> bool {
    block.children().filter(|field| says_something(*field)).count() != 1 && !block.holds_unknown()
}

/// A block's attributes, with those of its single nested blocks under dotted names.
#[derive(Default)]
struct Contents<'a> {
    attributes: Vec<String>,
    /// What the provider will fill in.
    computed: Vec<String>,
    /// Each of several nested blocks gets a line of its own.
    blocks: Vec<(String, View<'a>)>,
    /// Leave out what only the provider set.
    skips_outputs: bool,
}

impl<'a> Contents<'a> {
    fn gather(&mut self, prefix: &str, block: View<'a>, reveal: bool) {
        for (name, field) in block.named().filter(|(_, field)| says_something(*field)) {
            if self.skips_outputs && field.shape().flags.output && !field.is_unknown() {
                continue;
            }
            let mut name_path = String::with_capacity(64);
            name_path.push_str(prefix);
            push_name(&mut name_path, name);
            let is_open = reveal || !field.is_sensitive();
            let holds_blocks = field.is_sequence()
                && field.count() > 0
                && field.children().all(is_block)
                && name_path.len() <= LONGEST_REPEATED_NAME;
            let only_block = if holds_blocks && field.count() == 1 { field.child(0) } else { field };
            if field.is_unknown() && (field.shape().flags.computed || field.shape().is_schemaless()) {
                self.computed.push(name_path);
            } else if is_open && holds_blocks && field.count() > 1 {
                self.blocks.extend(
                    in_text_order(field, reveal).into_iter().map(|member| (name_path.clone(), member)),
                );
            } else if (holds_blocks || field.kind() == Kind::Object) && (reveal || !only_block.is_sensitive())
            {
                let short =
                    Some(only_block).filter(|block| is_flat(*block)).map(|block| inline(block, reveal));
                match short.filter(|text| name_path.len() + text.len() < SHORT_BLOCK) {
                    Some(text) => self.attributes.push(format!("{name_path}={text}")),
                    None if holds_blocks && field.kind() == Kind::Set && !field.shape().flags.at_most_one => {
                        self.blocks.push((name_path, only_block));
                    }
                    None => self.gather(&(name_path + "."), only_block, reveal),
                }
            } else {
                name_path.push('=');
                push_inline(&mut name_path, field, reveal);
                self.attributes.push(name_path);
            }
        }
    }
}

/// Lists a whole resource or output below the line that names it.
pub(crate) fn list_whole(page: &mut Page, mark: Mark, value: View<'_>) {
    list(page, 0, mark, value, None);
}

/// Continues the open line, `depth` steps in, with a value. A block shows its non-zero
/// attributes, but for those that its `label` has shown.
pub(super) fn list_attributes(
    page: &mut Page,
    depth: usize,
    mark: Mark,
    value: View<'_>,
    label: &[(String, String)],
) {
    list(page, depth, mark, value, Some(label));
}

fn list(page: &mut Page, depth: usize, mark: Mark, value: View<'_>, label: Option<&[(String, String)]>) {
    let (is_nested, label) = (label.is_some(), label.unwrap_or_default());
    let reveal = page.look.reveal;
    if !is_block(value) || (value.is_sensitive() && !reveal) {
        page.plain("  ").put(mark.1, &inline(value, reveal));
        return;
    }
    // A resource's own computed values say which object is meant; a block's are noise.
    let mut contents = Contents { skips_outputs: is_nested && !page.look.all, ..Contents::default() };
    contents.gather("", value, reveal);
    let is_in_label = |attribute: &String| {
        label.iter().any(|(name, value)| {
            value.len() <= LABEL_HEAD + LABEL_TAIL && attribute.split_once('=') == Some((name, value))
        })
    };
    contents.attributes.retain(|attribute| !is_in_label(attribute));
    match contents.attributes.first() {
        Some(first) if is_nested && page.fits(2 + first.len()) => _ = page.plain("  "),
        Some(_) => _ = page.line(depth + 1, Mark::NONE),
        None if is_nested && label.is_empty() && contents.blocks.len() + contents.computed.len() == 0 => {
            _ = page.plain("  {}")
        }
        None => {}
    }
    page.wrapped(depth + 1, mark.1, ", ", &contents.attributes);
    for (name, block) in &contents.blocks {
        page.line(depth + 1, mark).plain(name);
        list_attributes(page, depth + 1, mark, *block, &[]);
    }
    if !contents.computed.is_empty() {
        page.line(depth + 1, Mark::NONE).put(Tone::Faint, "known after apply: ");
        page.wrapped(depth + 2, Tone::Faint, ", ", &contents.computed);
    }
}
