//! MessagePack as Terraform writes it, but in the widest formats, which setwise never chooses.

use rmp::encode::{self, ByteBuf};

use crate::schema_json::{write_compound, write_each};
use crate::spec::{Spec, Type};
use crate::tree::{Refined, Tree};

pub(crate) fn msgpack(spec: &Spec, value: &Tree) -> Vec<u8> {
    let mut out = ByteBuf::with_capacity(1024);
    write(&mut out, spec, value, false);
    out.into_vec()
}

/// `is_typed`: the value lies inside a dynamic one, whose type has been written.
fn write(out: &mut ByteBuf, spec: &Spec, value: &Tree, is_typed: bool) {
    let needs_type = !is_typed && spec.is_typed_on_wire();
    match value {
        Tree::Null => _ = encode::write_nil(out),
        Tree::Unknown(known) => unknown(out, known),
        _ if needs_type => {
            header(out, 0xdd, 2);
            let mut json = String::with_capacity(64);
            write_type(&mut json, spec, value);
            _ = encode::write_bin(out, json.as_bytes());
            write(out, spec, value, true);
        }
        Tree::Bool(value) => _ = encode::write_bool(out, *value),
        Tree::Number(text) => number(out, text),
        Tree::Text(text) => string(out, text),
        Tree::List(members) | Tree::Set(members) => {
            header(out, 0xdd, members.len());
            let is_typed = is_typed && !is_mixed_set(spec, value);
            members
                .iter()
                .enumerate()
                .for_each(|(index, member)| write(out, spec.member(index), member, is_typed));
        }
        Tree::Map(entries) => {
            header(out, 0xdf, entries.len());
            for (name, entry) in entries.iter().rev() {
                string(out, name);
                write(out, spec.named(name), entry, is_typed);
            }
        }
    }
}

fn is_dynamic(spec: &Spec) -> bool {
    matches!(spec.ty, Type::Dynamic)
}

/// A set whose members may differ in type, so that each brings its own.
fn is_mixed_set(spec: &Spec, value: &Tree) -> bool {
    matches!(value, Tree::Set(members) if members.iter().any(|member| !matches!(member, Tree::Text(_))))
        && spec.any(&is_dynamic)
}

fn write_type(json: &mut String, spec: &Spec, value: &Tree) {
    match value {
        _ if !spec.any(&is_dynamic) => spec.write_type(json),
        Tree::Null | Tree::Unknown(_) => spec.write_type(json),
        Tree::Bool(_) => json.push_str(r#""bool""#),
        Tree::Number(_) => json.push_str(r#""number""#),
        Tree::Text(_) => json.push_str(r#""string""#),
        Tree::Set(_) if is_mixed_set(spec, value) => {
            write_compound(json, "set", |json| spec.member(0).write_type(json))
        }
        Tree::Set(_) => json.push_str(r#"["set","string"]"#),
        Tree::List(members) => write_compound(json, "tuple", |json| {
            write_each(json, ['[', ']'], members.iter().enumerate(), |json, (index, member)| {
                write_type(json, spec.member(index), member);
            });
        }),
        Tree::Map(entries) => write_compound(json, "object", |json| {
            write_each(json, ['{', '}'], entries.iter(), |json, (name, entry)| {
                json.extend([&serde_json::to_string(name).unwrap(), ":"]);
                write_type(json, spec.named(name), entry);
            });
        }),
    }
}

fn header(out: &mut ByteBuf, marker: u8, length: usize) {
    out.as_mut_vec().push(marker);
    out.as_mut_vec().extend((length as u32).to_be_bytes());
}

fn string(out: &mut ByteBuf, text: &str) {
    header(out, 0xdb, text.len());
    out.as_mut_vec().extend(text.as_bytes());
}

fn number(out: &mut ByteBuf, text: &str) {
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(int), _) => _ = encode::write_i64(out, int),
        (_, Ok(float)) if [0.25, 0.5, 0.75].contains(&float.fract().abs()) => {
            _ = encode::write_f64(out, float)
        }
        _ => string(out, text),
    }
}

fn unknown(out: &mut ByteBuf, known: &Refined) {
    let mut payload = ByteBuf::new();
    let mut count = 0;
    let mut key = |payload: &mut ByteBuf, key: u8| {
        count += 1;
        _ = encode::write_u8(payload, key);
    };
    if let Some(null) = known.null {
        key(&mut payload, 1);
        _ = encode::write_bool(&mut payload, null);
    }
    if let Some(prefix) = &known.prefix {
        key(&mut payload, 2);
        string(&mut payload, prefix);
    }
    for (code, bound) in [(3, &known.lower), (4, &known.upper)] {
        let Some((limit, inclusive)) = bound else { continue };
        key(&mut payload, code);
        header(&mut payload, 0xdd, 2);
        number(&mut payload, limit);
        _ = encode::write_bool(&mut payload, *inclusive);
    }
    for (code, length) in [(5, known.min_len), (6, known.max_len)] {
        let Some(length) = length else { continue };
        key(&mut payload, code);
        _ = encode::write_u64(&mut payload, length);
    }
    if count == 0 {
        return out.as_mut_vec().extend([0xd4, 0, 0]);
    }
    header(out, 0xc9, 1 + payload.as_slice().len());
    out.as_mut_vec().extend([12, 0x80 | count]);
    out.as_mut_vec().extend(payload.as_slice());
}
