//! Writes a value as MessagePack.

use rmp::encode::{self, ByteBuf};
use setwise_model::{Bound, Kind, Refinement, Result, Shape, Type, View, limits, number, push_quoted};

use super::{LOWER, MAX_LEN, MIN_LEN, MOST_REFINEMENT_BYTES, NULLNESS, PREFIX, REFINED, UPPER};
use crate::schema::{compile_type, write_type};

/// The value's bytes. An attribute that is left out is written as null.
pub fn write(value: View<'_>) -> Result<Vec<u8>> {
    let mut out = ByteBuf::with_capacity(value.arena().bytes().len() + 12 * value.arena().nodes().len());
    write_as(&mut out, value, value.shape(), &mut 0)?;
    Ok(out.into_vec())
}

// Writing to a `ByteBuf` cannot fail, so the results of `encode` are dropped.

/// Inside a dynamic value, `shape` is the type that was written before it.
fn write_as(out: &mut ByteBuf, value: View<'_>, shape: &Shape, type_bytes: &mut usize) -> Result<()> {
    if shape.is_schemaless() && (value.dynamic_type().is_some() || !(value.is_null() || value.is_unknown())) {
        return write_dynamic(out, value, type_bytes);
    } else if shape.flags.typed_on_wire && !(value.is_null() || value.is_unknown()) {
        declare(out, &type_of_blocks(value)?, type_bytes)?;
    }
    match value.kind() {
        Kind::Null | Kind::Absent => _ = encode::write_nil(out),
        Kind::Unknown => write_unknown(out, value.refinement()),
        Kind::Bool => _ = encode::write_bool(out, !value.is_null_or_zero()),
        Kind::Int | Kind::Decimal => write_number(out, value.text(), value.node().is_from_float()),
        Kind::String => _ = encode::write_str(out, value.text()),
        Kind::List | Kind::Set => {
            _ = encode::write_array_len(out, value.count() as u32);
            for (index, member) in value.children().enumerate() {
                write_as(out, member, shape.child(index), type_bytes)?;
            }
        }
        Kind::Map | Kind::Object => {
            _ = encode::write_map_len(out, value.count() as u32);
            for (index, (name, child)) in value.named().enumerate() {
                _ = encode::write_str(out, name);
                write_as(out, child, shape.child(index), type_bytes)?;
            }
        }
    }
    Ok(())
}

/// Begins a dynamic value.
fn declare(out: &mut ByteBuf, type_json: &str, type_bytes: &mut usize) -> Result<()> {
    *type_bytes += type_json.len();
    _ = encode::write_array_len(out, 2);
    _ = encode::write_bin(out, type_json.as_bytes());
    limits::check_type_size(*type_bytes)
}

/// A tuple or object of blocks, whose dynamic attributes then each have a type of their own.
fn type_of_blocks(blocks: View<'_>) -> Result<String> {
    let (mut block, mut json) = (String::new(), String::new());
    if blocks.count() > 0 {
        write_type(&mut block, blocks.shape().child(0));
    }
    limits::check_type_size(block.len().saturating_mul(blocks.count()))?;
    write_structure(&mut json, blocks, |json, _| json.push_str(&block));
    Ok(json)
}

fn write_dynamic(out: &mut ByteBuf, value: View<'_>, type_bytes: &mut usize) -> Result<()> {
    if let Some(declared) = value.dynamic_type().filter(|declared| fits(value, &declared.shape)) {
        declare(out, &declared.json, type_bytes)?;
        return write_as(out, value, &declared.shape, type_bytes);
    }
    let mut json = String::new();
    infer_type(&mut json, value);
    declare(out, &json, type_bytes)?;
    write_as(out, value, &compile_type(&json, 0)?, type_bytes)
}

fn fits(value: View<'_>, shape: &Shape) -> bool {
    let children_fit = || value.children().enumerate().all(|(index, child)| fits(child, shape.child(index)));
    match (&shape.ty, value.kind()) {
        (Type::Dynamic, _)
        | (_, Kind::Null | Kind::Absent | Kind::Unknown)
        | (Type::Number, Kind::Decimal) => true,
        (Type::Tuple(members), Kind::List) => members.len() == value.count() && children_fit(),
        (Type::Object(fields), Kind::Map) => {
            fields.iter().map(|field| &*field.name).eq(value.named().map(|(name, _)| name)) && children_fit()
        }
        (_, kind) => shape.zero_kind() == kind && children_fit(),
    }
}

/// The type that Terraform gives to plain JSON: tuples and objects.
fn infer_type(json: &mut String, value: View<'_>) {
    match value.kind() {
        Kind::Null | Kind::Absent | Kind::Unknown => json.push_str("\"dynamic\""),
        Kind::Bool => json.push_str("\"bool\""),
        Kind::Int | Kind::Decimal => json.push_str("\"number\""),
        Kind::String => json.push_str("\"string\""),
        _ => write_structure(json, value, infer_type),
    }
}

/// The type of a tuple or object with the value's children, whose types `child_type` appends.
fn write_structure(json: &mut String, value: View<'_>, child_type: impl Fn(&mut String, View<'_>)) {
    json.push_str(if value.has_names() { "[\"object\",{" } else { "[\"tuple\",[" });
    for (index, child) in value.children().enumerate() {
        json.extend((index > 0).then_some(','));
        if value.has_names() {
            push_quoted(json, value.name(index));
            json.push(':');
        }
        child_type(json, child);
    }
    json.push_str(if value.has_names() { "}]" } else { "]]" });
}

fn write_number(out: &mut ByteBuf, text: &str, from_float: bool) {
    // A float is read back as its shortest decimal form, so the number must equal both that form and the
    // float's exact value.
    let is_exact = |float: &f64| {
        let spells = |digits: String| number::canonical(&digits).is_ok_and(|digits| digits == text);
        float.fract() != 0.0 && spells(format!("{float:e}")) && spells(format!("{float:.800e}"))
    };
    if let Ok(int) = text.parse::<i64>() {
        _ = encode::write_sint(out, int);
    } else if let Some(float) =
        text.parse().ok().filter(|float| from_float || !number::is_finite(text) || is_exact(float))
    {
        _ = encode::write_f64(out, float);
    } else {
        _ = encode::write_str(out, text);
    }
}

fn write_unknown(out: &mut ByteBuf, refinement: Option<&Refinement>) {
    let payload = refinement.map(refinement_payload).filter(|payload| payload.len() <= MOST_REFINEMENT_BYTES);
    let (code, payload) = payload.map_or((0, vec![0]), |payload| (REFINED, payload));
    _ = encode::write_ext_meta(out, payload.len() as u32, code);
    out.as_mut_vec().extend(payload);
}

fn refinement_payload(known: &Refinement) -> Vec<u8> {
    let mut entries = ByteBuf::new();
    let mut count = 0;
    let mut entry = |key: u8, write: &dyn Fn(&mut ByteBuf)| {
        count += 1;
        _ = encode::write_uint(&mut entries, key.into());
        write(&mut entries);
    };
    let write_bound = |out: &mut ByteBuf, bound: &Bound| {
        _ = encode::write_array_len(out, 2);
        write_number(out, &bound.number, false);
        _ = encode::write_bool(out, bound.inclusive);
    };
    known.null.iter().for_each(|&null| entry(NULLNESS, &|out| _ = encode::write_bool(out, null)));
    known.prefix.iter().for_each(|prefix| entry(PREFIX, &|out| _ = encode::write_str(out, prefix)));
    known.lower.iter().for_each(|bound| entry(LOWER, &|out| write_bound(out, bound)));
    known.upper.iter().for_each(|bound| entry(UPPER, &|out| write_bound(out, bound)));
    known.min_len.iter().for_each(|&length| entry(MIN_LEN, &|out| _ = encode::write_uint(out, length)));
    known.max_len.iter().for_each(|&length| entry(MAX_LEN, &|out| _ = encode::write_uint(out, length)));
    let mut payload = ByteBuf::new();
    _ = encode::write_map_len(&mut payload, count);
    [payload.into_vec(), entries.into_vec()].concat()
}
