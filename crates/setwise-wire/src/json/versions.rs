//! Reads two versions of one resource, such as a change's `before` and `after`.
//!
//! Most attributes are the same in both. Where the later text repeats the earlier one byte for byte,
//! the values are copied and not parsed again. The result is what reading each by itself gives.

use setwise_model::{Arena, Field, Kind, Node, Shape, Type, limits};

use super::{Cursor, Reader, Reading, Span};

/// A value that has been read, and whose masks are still to be applied.
pub(crate) type Unmasked = (Reader, Node);

/// Where one attribute ends: in the JSON, and among the nodes and the text of its arena.
#[derive(Clone, Copy)]
struct End {
    /// The slot after its own.
    slot: usize,
    json: usize,
    nodes: usize,
    text: usize,
}

/// An object that is being read, one attribute after another.
struct Version<'a> {
    text: &'a str,
    json: Cursor<'a>,
    reader: Reader,
    object: Node,
    /// The slot after the last one that was filled.
    next_slot: usize,
}

/// `None` unless both are objects that fit the shape, with their keys in its order. The caller then reads
/// each by itself, which also gives any error its place.
pub(crate) fn read_versions([earlier, later]: [Span<'_>; 2], shape: &Shape) -> Option<[Unmasked; 2]> {
    let Type::Object(fields) = &shape.ty else { return None };
    if !earlier.text().starts_with('{') || !later.text().starts_with('{') {
        return None;
    }
    let (mut earlier, mut later) = (Version::open(earlier, fields)?, Version::open(later, fields)?);
    // The first entry is where the first attribute begins.
    let mut ends = Vec::with_capacity(fields.len() + 1);
    ends.push(earlier.end());
    while earlier.read_attribute(fields)? {
        ends.push(earlier.end());
    }
    let mut ahead = &ends[..];
    loop {
        while ahead.get(1).is_some_and(|end| end.slot <= later.next_slot) {
            ahead = &ahead[1..];
        }
        let (rest, own_rest) = (&earlier.text[ahead[0].json..], &later.text[later.json.offset()..]);
        let same_until = ahead[0].json + common_length(rest.as_bytes(), own_rest.as_bytes());
        // The byte after an attribute must agree too, or `1` would pass for `10`.
        let count = ahead[1..].iter().take_while(|end| end.json < same_until).count();
        if count > 0 {
            later.copy_attributes(earlier.reader.out.arena(), earlier.object, &ahead[..=count])?;
        }
        if !later.read_attribute(fields)? {
            return Some([earlier.close(), later.close()]);
        }
    }
}

impl<'a> Version<'a> {
    fn open(span: Span<'a>, fields: &[Field]) -> Option<Self> {
        let text = span.text();
        let mut reader = Reader::new(span, Reading::Terraform);
        let object = reader.out.open(Kind::Object, fields.len()).ok()?;
        Some(Self { text, json: Cursor::new(Span::new(text)), reader, object, next_slot: 0 })
    }

    fn end(&self) -> End {
        let arena = self.reader.out.arena();
        let (nodes, text) = (arena.nodes().len(), arena.bytes().len());
        End { slot: self.next_slot, json: self.json.offset(), nodes, text }
    }

    /// Whether there was another attribute.
    fn read_attribute(&mut self, fields: &[Field]) -> Option<bool> {
        let (json, rest) = (&mut self.json, &fields[self.next_slot..]);
        let is_first = json.offset() == 0;
        if is_first || !rest.first().is_some_and(|field| field.is_identifier && json.take_key(&field.name)) {
            let Some(key) = if is_first { json.first_key() } else { json.next_key() }.ok()? else {
                return json.finish().ok().map(|()| false);
            };
            self.next_slot += rest.iter().position(|field| *field.name == *key)?;
        }
        let shape = &fields[self.next_slot].shape;
        let value = self.reader.value(json, shape, limits::deeper(0).ok()?, true).ok()?;
        self.reader.out.set(self.object, self.next_slot, value);
        self.next_slot += 1;
        Some(true)
    }

    /// Takes over the attributes of `object` that lie between the first and the last of `ends`.
    fn copy_attributes(&mut self, from: &Arena, object: Node, ends: &[End]) -> Option<()> {
        let (first, last) = (ends[0], ends[ends.len() - 1]);
        let moved = self.reader.out.append(from, first.nodes..last.nodes, first.text..last.text).ok()?;
        for slot in ends[1..].iter().map(|end| end.slot - 1) {
            self.reader.out.set(self.object, slot, moved(from.children(object)[slot]));
        }
        self.json.jump_to(self.json.offset() + last.json - first.json);
        self.next_slot = last.slot;
        Some(())
    }

    fn close(mut self) -> Unmasked {
        self.reader.out.null_absent(self.object);
        (self.reader, self.object)
    }
}

/// How many bytes at the start of the two are equal.
fn common_length(a: &[u8], b: &[u8]) -> usize {
    const STEP: usize = 16;
    let chunks = a.as_chunks::<STEP>().0.iter().zip(b.as_chunks::<STEP>().0);
    let whole = STEP * chunks.take_while(|(x, y)| x == y).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(x, y)| x == y).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::read;

    fn shape() -> Shape {
        let list = Shape::new(Type::List(Shape::new(Type::String).into()));
        let fields = [("a", Shape::new(Type::Number)), ("b", list), ("c", Shape::dynamic().clone())];
        Shape::new(Type::Object(fields.map(|(name, shape)| Field::new(name, shape)).into()))
    }

    #[test]
    fn copying_gives_the_arenas_that_parsing_gives() {
        let choices = [
            &["", r#""a":1"#, r#""a":10"#, r#""a": 1 "#, r#""a":null"#][..],
            &["", r#""b":[]"#, r#""b":["x","","a text of more than sixteen bytes"]"#, r#""\u0062":["x"]"#],
            &["", r#""c":true"#, r#""c":{"k":[0,1.5,{}],"j":"v"}"#],
        ];
        let mut objects = Vec::new();
        for number in 0..5 * 4 * 3 {
            let parts = [choices[0][number % 5], choices[1][number / 5 % 4], choices[2][number / 20]];
            let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            objects.push(format!("{{{}}}", parts.join(",")));
        }
        let shape = shape();
        for texts in objects.iter().flat_map(|earlier| objects.iter().map(move |later| [earlier, later])) {
            let spans = texts.map(|text| Span::new(text));
            let together = read_versions(spans, &shape).unwrap().map(|(own, root)| own.out.finish(root));
            let apart = spans.map(|span| read(span, &shape, Reading::Terraform).unwrap());
            assert_eq!(format!("{together:?}"), format!("{apart:?}"), "{texts:?}");
        }
    }

    #[test]
    fn anything_unusual_is_left_to_the_caller() {
        let usual = r#"{"a":1,"b":["x"]}"#;
        let unusual = [
            "null",
            r#"{"b":["x"],"a":1}"#,
            r#"{"a":1,"a":1}"#,
            r#"{"a":1,"b":["x"],"b":["x"]}"#,
            r#"{"a":1,"b":[2]}"#,
            r#"{"a":1,"b":["x"],"d":1}"#,
            r#"{"a":1,"b":["x"]}}"#,
        ];
        for text in unusual {
            for texts in [[usual, text], [text, usual], [text, text]] {
                assert!(read_versions(texts.map(Span::new), &shape()).is_none(), "{texts:?}");
            }
        }
    }
}
