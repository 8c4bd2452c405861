//! Compiles one block of Terraform's schema JSON to a shape.

use jiter::Peek;
use setwise_model::{Error, ErrorKind, Field, Flags, Result, Shape, Syntax, Type, limits, push_quoted};

use crate::json::{Cursor, Span, normalized};

fn malformed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Schema, message)
}

/// Compiles a block, or a resource's `{"version": …, "block": …}`.
pub(crate) fn compile(json: Span<'_>) -> Result<Shape> {
    limits::check_type_size(json.text().len())?;
    let mut shape = block(&mut Cursor::new(json), 0).map_err(as_schema_error)?;
    mark_outputs(&mut shape);
    mark_typed_blocks(&mut shape);
    shape.set_zero_distinct(false);
    shape.summarize();
    Ok(shape)
}

/// Compiles a type in Terraform's JSON notation, `depth` levels down in a value.
pub(crate) fn compile_type(json: &str, depth: usize) -> Result<Shape> {
    let mut cursor = Cursor::new(Span::new(json));
    let shape = plain_type(&mut cursor, depth)?;
    cursor.finish().map(|()| shape)
}

/// Appends the type that Terraform gives a place, in its JSON notation.
pub(crate) fn write_type(json: &mut String, shape: &Shape) {
    if shape.flags.typed_on_wire {
        return json.push_str("\"dynamic\"");
    }
    let (open, close) = match &shape.ty {
        Type::String => ("\"string\"", ""),
        Type::Number => ("\"number\"", ""),
        Type::Bool => ("\"bool\"", ""),
        Type::Dynamic | Type::Untyped => ("\"dynamic\"", ""),
        Type::List(_) => ("[\"list\",", "]"),
        Type::Set(_) => ("[\"set\",", "]"),
        Type::Map(_) => ("[\"map\",", "]"),
        Type::Tuple(_) => ("[\"tuple\",[", "]]"),
        Type::Object(_) => ("[\"object\",{", "}]"),
    };
    json.push_str(open);
    for index in 0..child_count(shape) {
        json.extend((index > 0).then_some(','));
        if let Some(field) = shape.fields().get(index) {
            push_quoted(json, &field.name);
            json.push(':');
        }
        write_type(json, shape.child(index));
    }
    json.push_str(close);
}

/// How many shapes lie directly inside this one.
fn child_count(shape: &Shape) -> usize {
    match &shape.ty {
        Type::Tuple(members) => members.len(),
        _ => shape.member().map_or(shape.fields().len(), |_| 1),
    }
}

pub(crate) fn as_schema_error(error: Error) -> Error {
    if error.kind() == ErrorKind::Value { error.of_kind(ErrorKind::Schema) } else { error }
}

/// Whether a resource looks like SDKv2's: that SDK adds an optional and computed `id`, and
/// cannot declare a `nested_type`. A provider may declare a computed-only `id` itself; then a
/// block's `min_items` or `max_items` tells, which the framework never writes.
pub fn is_sdk_resource(resource: &Shape) -> bool {
    let id = resource.slot("id").map(|slot| resource.child(slot).flags);
    id.is_some_and(|id| {
        id.computed
            && (id.optional || resource.any(&|shape| shape.flags.min_items > 0 || shape.flags.max_items > 0))
    }) && !has_nested_type(resource)
}

/// Whether any attribute has a `nested_type`, which SDKv2 cannot declare.
pub fn has_nested_type(resource: &Shape) -> bool {
    resource.any(&|shape| {
        shape.flags.syntax == Syntax::Attribute
            && shape.innermost().fields().iter().any(|field| field.shape.flags.syntax != Syntax::Member)
    })
}

/// Flags the outermost computed-only places.
pub fn mark_outputs(shape: &mut Shape) {
    shape.flags.output = shape.flags.computed_only();
    if !shape.flags.output {
        shape.for_each_child(mark_outputs);
    }
}

/// Returns whether the shape holds a dynamic attribute.
fn mark_typed_blocks(shape: &mut Shape) -> bool {
    let mut holds_dynamic = shape.is_schemaless();
    shape.for_each_child(|child| holds_dynamic |= mark_typed_blocks(child));
    shape.flags.typed_on_wire = holds_dynamic
        && shape.flags.syntax == Syntax::Block
        && matches!(shape.ty, Type::List(_) | Type::Map(_));
    holds_dynamic
}

fn block(json: &mut Cursor<'_>, depth: usize) -> Result<Shape> {
    let inner = limits::deeper(depth)?;
    let (mut fields, mut wrapped) = (Vec::new(), None);
    json.record(|json, key| match &**key {
        "attributes" => named(json, &mut fields, |json| attribute(json, inner)),
        "block_types" => named(json, &mut fields, |json| nested(json, inner, Syntax::Block)),
        "block" if depth == 0 => block(json, inner).map(|shape| wrapped = Some(shape)),
        _ => json.skip().map(drop),
    })?;
    wrapped.map_or_else(|| object(fields), Ok)
}

fn named(
    json: &mut Cursor<'_>,
    fields: &mut Vec<Field>,
    mut read: impl FnMut(&mut Cursor<'_>) -> Result<Shape>,
) -> Result<()> {
    json.record(|json, name| read(json).map(|shape| fields.push(Field::new(&normalized(name), shape))))
}

fn object(mut fields: Vec<Field>) -> Result<Shape> {
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some(pair) = fields.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(malformed("is both an attribute and a block").in_field(&pair[0].name));
    }
    Ok(Shape::new(Type::Object(fields.into())))
}

fn attribute(json: &mut Cursor<'_>, depth: usize) -> Result<Shape> {
    let mut flags = Flags { syntax: Syntax::Attribute, ..Flags::default() };
    let (mut shape, mut float) = (None, false);
    json.record(|json, key| {
        match &**key {
            "type" | "nested_type" if json.take_null()? => {}
            "type" | "nested_type" if shape.is_some() => {
                return Err(malformed("an attribute has a `type` or a `nested_type`, not both"));
            }
            "type" => shape = Some(plain_type(json, depth)?),
            "nested_type" => shape = Some(nested(json, depth, Syntax::Attribute)?),
            "required" => flags.required = json.flag()?,
            "optional" => flags.optional = json.flag()?,
            "computed" => flags.computed = json.flag()?,
            "sensitive" => flags.sensitive = json.flag()?,
            "write_only" => flags.write_only = json.flag()?,
            "float" => float = json.flag()?,
            _ => _ = json.skip()?,
        }
        Ok(())
    })?;
    let mut shape = shape.ok_or_else(|| malformed("an attribute needs a `type` or a `nested_type`"))?;
    // A value is made write-only to keep it out of the state, so it is a secret.
    flags.sensitive |= flags.write_only;
    shape.flags = Flags { at_most_one: shape.flags.at_most_one, ..flags };
    let innermost = shape.innermost_mut();
    innermost.flags.float = float && matches!(innermost.ty, Type::Number);
    Ok(shape)
}

/// A block type or a `nested_type`.
fn nested(json: &mut Cursor<'_>, depth: usize, syntax: Syntax) -> Result<Shape> {
    let inner = limits::deeper(depth)?;
    let (mut mode, mut element, mut fields) = (None, None, Vec::new());
    let mut flags = Flags { syntax, ..Flags::default() };
    json.record(|json, key| {
        match (&**key, syntax) {
            ("nesting_mode", _) => mode = Some(json.string()?),
            ("min_items", _) => flags.min_items = json.skip()?.text().parse().unwrap_or_default(),
            ("max_items", _) => flags.max_items = json.skip()?.text().parse().unwrap_or_default(),
            ("block", Syntax::Block) => element = Some(block(json, inner)?),
            ("attributes", Syntax::Attribute) => {
                named(json, &mut fields, |json| attribute(json, limits::deeper(inner)?))?
            }
            _ => _ = json.skip()?,
        }
        Ok(())
    })?;
    flags.at_most_one = flags.max_items == 1;
    let element = element.map_or_else(|| object(fields), Ok)?;
    let ty = match mode.as_deref() {
        Some("single" | "group") => element.ty,
        Some("list") => Type::List(Box::new(element)),
        Some("set") => Type::Set(Box::new(element)),
        Some("map") => Type::Map(Box::new(element)),
        _ => return Err(malformed("expected single, group, list, set or map").in_field("nesting_mode")),
    };
    Ok(Shape { flags, ..Shape::new(ty) })
}

fn plain_type(json: &mut Cursor<'_>, depth: usize) -> Result<Shape> {
    let unknown = || {
        malformed("expected string, number, bool, dynamic, or an array for list, set, map, object or tuple")
    };
    if json.peek()? != Peek::Array {
        return match json.str()? {
            "string" => Ok(Shape::new(Type::String)),
            "number" => Ok(Shape::new(Type::Number)),
            "bool" => Ok(Shape::new(Type::Bool)),
            "dynamic" => Ok(Shape::new(Type::Dynamic)),
            _ => Err(unknown()),
        };
    }
    let inner = limits::deeper(depth)?;
    let (mut kind, mut shape) = (None, None);
    json.members(|json, index| {
        let member = |json: &mut Cursor<'_>| plain_type(json, inner).map(Box::new);
        match (index, kind.as_deref()) {
            (0, _) => kind = Some(json.string()?),
            (1, Some("list")) => shape = Some(Shape::new(Type::List(member(json)?))),
            (1, Some("set")) => shape = Some(Shape::new(Type::Set(member(json)?))),
            (1, Some("map")) => shape = Some(Shape::new(Type::Map(member(json)?))),
            (1, Some("object")) => {
                let mut fields = Vec::new();
                named(json, &mut fields, |json| plain_type(json, inner))?;
                shape = Some(object(fields)?);
            }
            (1, Some("tuple")) => {
                let mut members = Vec::new();
                json.list(|json| plain_type(json, inner).map(|member| members.push(member)))?;
                shape = Some(Shape::new(Type::Tuple(members)));
            }
            // The names of an object's optional attributes.
            (2, Some("object")) => _ = json.skip()?,
            _ => return Err(unknown()),
        }
        Ok(())
    })?;
    shape.ok_or_else(unknown)
}
