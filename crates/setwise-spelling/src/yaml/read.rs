//! Builds a value from the YAML parser's events.

use std::collections::BTreeMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use setwise_model::{Arena, Builder, Kind, Node, Shape, View, limits};

use super::scalar::{Plain, is_unsure_key, resolve};
use super::{STREAM, UNSURE, UNSURE_KEY};

/// The weight that a document may reach for each byte of its text, once its aliases are expanded. A value
/// weighs one, plus one for each byte of its own.
const WEIGHT_PER_BYTE: usize = 32;
/// The weight that every document is allowed in addition.
const FREE_WEIGHT: usize = 1 << 12;
const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub(super) fn parse(text: &str) -> Option<Arena> {
    // The parser takes a NUL for the end of the text.
    if text.contains('\0') {
        return None;
    }
    let mut reader = Reader {
        events: Parser::new_from_str(text.strip_prefix('\u{feff}').unwrap_or(text)),
        out: Builder::default(),
        anchors: BTreeMap::new(),
        allowance: FREE_WEIGHT + text.len().saturating_mul(WEIGHT_PER_BYTE),
        deepest: 0,
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            Event::StreamEnd => break,
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
            // Two levels of depth are reserved for wrapping a stream of several documents.
            event => documents.push(reader.value(event, 2)?),
        }
    }
    let root = match documents[..] {
        [] => return None,
        [only] => only,
        _ => reader.out.container(Kind::List, &documents).ok().and_then(|all| reader.tagged(STREAM, all))?,
    };
    let arena = reader.out.finish(root);
    // An alias shares its anchor's nodes, and the engine expects each node in one place.
    if reader.anchors.is_empty() {
        Some(arena)
    } else {
        Builder::detach(View::root(&arena, Shape::dynamic())).ok()
    }
}

#[derive(Clone, Copy)]
struct Anchored {
    node: Node,
    weight: usize,
    height: usize,
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    out: Builder,
    anchors: BTreeMap<usize, Anchored>,
    allowance: usize,
    /// The greatest depth within the value that is being read.
    deepest: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<Event<'a>> {
        Some(self.events.next_event()?.ok()?.0)
    }

    fn spend(&mut self, weight: usize, depth: usize) -> Option<()> {
        self.allowance = self.allowance.checked_sub(weight)?;
        self.deepest = self.deepest.max(depth);
        (depth <= limits::DEPTH).then_some(())
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Option<Node> {
        let (anchor, tag) = match &event {
            Event::Alias(anchor) => {
                let Anchored { node, weight, height } = *self.anchors.get(anchor)?;
                return self.spend(weight, depth + height).map(|()| node);
            }
            Event::Scalar(_, _, anchor, tag)
            | Event::SequenceStart(anchor, tag)
            | Event::MappingStart(anchor, tag) => {
                (*anchor, tag.as_deref().map(|Tag { handle, suffix }| format!("{handle}{suffix}")))
            }
            _ => return None,
        };
        let (allowance, outer) = (self.allowance, std::mem::take(&mut self.deepest));
        let is_text = matches!(event, Event::Scalar(..))
            && tag.as_deref().is_some_and(|tag| tag.strip_prefix(CORE_TAGS) == Some("str"));
        let tag = tag.filter(|_| !is_text);
        let inner = depth + 1 + usize::from(tag.is_some());
        self.spend(1 + tag.as_ref().map_or(0, String::len), inner)?;
        let node = match event {
            Event::Scalar(text, style, ..) => {
                self.spend(text.len(), inner)?;
                self.scalar(
                    &text,
                    if style == ScalarStyle::Plain && !is_text { resolve(&text) } else { Plain::Text },
                )?
            }
            Event::SequenceStart(..) => self.sequence(inner)?,
            _ => self.mapping(inner)?,
        };
        let node = match tag {
            Some(tag)
                if tag.bytes().any(|byte| !byte.is_ascii_graphic() || b"<>%\"\\^`{|}".contains(&byte)) =>
            {
                return None;
            }
            // A local tag can hold these characters only through an escape. Written back unescaped, it
            // would be a different tag.
            Some(tag) if tag.strip_prefix('!').is_some_and(|name| name.contains(['!', ',', '[', ']'])) => {
                return None;
            }
            Some(tag) if tag.starts_with('!') => self.tagged(&tag, node)?,
            Some(tag) => self.tagged(&format!("!<{tag}>"), node)?,
            None => node,
        };
        if anchor > 0 {
            let (weight, height) = (allowance - self.allowance, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node, weight, height });
        }
        self.deepest = self.deepest.max(outer);
        Some(node)
    }

    fn scalar(&mut self, text: &str, plain: Plain) -> Option<Node> {
        match plain {
            Plain::Null => Some(Node::NULL),
            Plain::Bool(value) => Some(Node::bool(value)),
            Plain::Number => self.out.number(text).ok(),
            Plain::Text => self.out.string(text).ok(),
            Plain::Unsure => self.out.string(text).ok().and_then(|word| self.tagged(UNSURE, word)),
        }
    }

    fn tagged(&mut self, tag: &str, value: Node) -> Option<Node> {
        let key = self.out.string(tag).ok()?;
        self.out.container(Kind::Map, &[key, value]).ok()
    }

    fn sequence(&mut self, depth: usize) -> Option<Node> {
        let mut members = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return self.out.container(Kind::List, &members).ok(),
                event => members.push(self.value(event, depth)?),
            }
        }
    }

    /// A key is its text, as it is once the document has become JSON.
    fn mapping(&mut self, depth: usize) -> Option<Node> {
        let (mut entries, mut merged) = (BTreeMap::new(), None);
        loop {
            let (key, style) = match self.next()? {
                Event::MappingEnd => break,
                Event::Scalar(key, style, 0, None) if !key.starts_with('!') && !key.contains(UNSURE_KEY) => {
                    (key, style)
                }
                _ => return None,
            };
            self.spend(key.len(), depth)?;
            let value = self.next().and_then(|event| self.value(event, depth))?;
            let is_merge = key == "<<" && style == ScalarStyle::Plain;
            if style == ScalarStyle::Plain && !is_merge && is_unsure_key(&key) {
                entries.insert(format!("{key}{UNSURE_KEY}"), Node::bool(true));
            }
            let earlier =
                if is_merge { merged.replace(value) } else { entries.insert(key.into_owned(), value) };
            if earlier.is_some() {
                return None;
            }
        }
        if let Some(merged) = merged {
            self.merge(merged, &mut entries)?;
        }
        let mut children = Vec::with_capacity(2 * entries.len());
        for (key, value) in entries {
            children.extend([self.out.string(&key).ok()?, value]);
        }
        self.out.container(Kind::Map, &children).ok()
    }

    /// Adds what `<<` offers. The mapping's own keys win, then the earlier source's.
    fn merge(&self, offered: Node, entries: &mut BTreeMap<String, Node>) -> Option<()> {
        let offered = View::new(self.out.arena(), Shape::dynamic(), offered);
        let sources: Vec<View<'_>> =
            if offered.is_sequence() { offered.children().collect() } else { vec![offered] };
        for source in sources {
            if !source.has_names() || source.named().any(|(key, _)| key.starts_with('!')) {
                return None;
            }
            for (key, value) in source.named() {
                entries.entry(key.into()).or_insert(value.node());
            }
        }
        Some(())
    }
}
