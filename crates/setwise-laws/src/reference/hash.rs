//! SDKv2's text and codes, by building strings.

use std::collections::BTreeMap;

use crate::spec::{Form, Hash, Part, Spec, Type};
use crate::tree::Tree;

/// The SDK would panic, or the value is not known yet.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Unhashable;

type Result<T> = std::result::Result<T, Unhashable>;

#[derive(Clone, Copy)]
pub(crate) struct Sdk {
    /// Values are handed to the hash function as they are, not read from state.
    pub(crate) direct: bool,
    pub(crate) narrow: bool,
}

impl Sdk {
    /// The text and code of an element of `set`, unless reading state drops it.
    pub(crate) fn element(self, set: &Spec, element: &Tree) -> Result<Option<(String, u32)>> {
        let spec = set.member(0);
        if self.is_missing(spec, element) {
            return Ok(None);
        }
        let text = match (&set.rule.hash, &spec.ty) {
            (Some(Hash::Builtin(_)), _) if element.is_null() => return Err(Unhashable),
            (Some(Hash::Builtin(_)), _) => self.scalar(spec, element)?,
            (Some(Hash::Recipe(_)), _) if element.is_null() => String::new(),
            (Some(Hash::Recipe(parts)), _) => {
                parts.iter().map(|part| self.part(part, spec, element)).collect::<Result<_>>()?
            }
            (None, Type::Object(_)) => self.block(spec, element)?,
            (None, _) => self.value(spec, element)?,
        };
        let code = match crc32fast::hash(text.as_bytes()) {
            0x8000_0000 if self.narrow => 0,
            crc @ 0x8000_0001.. if self.narrow => crc.wrapping_neg(),
            crc => crc,
        };
        Ok(Some((text, code)))
    }

    /// The first member with each code, by the code's decimal text.
    pub(crate) fn listed<'t>(self, set: &Spec, value: &'t Tree) -> Result<BTreeMap<String, &'t Tree>> {
        let mut listed = BTreeMap::new();
        for member in value.members() {
            if let Some((_, code)) = self.element(set, member)? {
                listed.entry(code.to_string()).or_insert(member);
            }
        }
        Ok(listed)
    }

    fn is_missing(self, spec: &Spec, value: &Tree) -> bool {
        let is_empty_block = matches!((&spec.ty, value), (Type::Object(_), Tree::Map(_)))
            && spec.fields().all(|(name, field)| field.form != Form::Block && value.get(name).is_null());
        !self.direct && (value.is_null() || is_empty_block)
    }

    fn block(self, spec: &Spec, value: &Tree) -> Result<String> {
        if value.is_unknown() {
            return Err(Unhashable);
        } else if value.is_null() || self.is_missing(spec, value) {
            return Ok(String::new());
        }
        let all_computed = spec.fields().all(|(_, field)| field.computed_only());
        let hashed = spec.fields().filter(|(_, field)| all_computed || !field.computed_only());
        hashed.map(|(name, field)| Ok(format!("{name}:{}", self.value(field, value.get(name))?))).collect()
    }

    fn value(self, spec: &Spec, value: &Tree) -> Result<String> {
        let joined = |members: Vec<&Tree>| -> Result<String> {
            members.into_iter().map(|member| self.value(spec.member(0), member)).collect()
        };
        Ok(match (&spec.ty, value) {
            (Type::Object(_), _) => format!("<{}>;", self.block(spec, value)?),
            (_, Tree::Unknown(_)) => return Err(Unhashable),
            (_, Tree::Null) if self.direct => ";".into(),
            (_, Tree::Null) => self.value(spec, &spec.zero())?,
            (_, Tree::List(members)) => format!("({});", joined(members.iter().collect())?),
            (_, Tree::Set(members)) => {
                // A member that another displaces is still read, and may fail there.
                joined(members.iter().collect())?;
                format!("{{{}}};", joined(self.listed(spec, value)?.into_values().collect())?)
            }
            (_, Tree::Map(entries)) => {
                let mut text = String::new();
                for (key, entry) in entries {
                    if entry.is_null() || (!self.direct && (key == "%" || key == "#")) {
                        continue;
                    } else if matches!(entry, Tree::Bool(_)) {
                        return Err(Unhashable);
                    }
                    text += &format!("{key}:{}", self.value(spec.member(0), entry)?);
                }
                format!("[{text}];")
            }
            _ => format!("{};", self.scalar(spec, value)?),
        })
    }

    fn scalar(self, spec: &Spec, value: &Tree) -> Result<String> {
        match value {
            Tree::Null => self.scalar(spec, &spec.zero()),
            Tree::Text(text) => Ok(text.clone()),
            Tree::Bool(value) => Ok(u8::from(*value).to_string()),
            Tree::Number(text) if spec.float => Ok(float_text(text.parse().unwrap())),
            Tree::Number(text) => text.parse::<i64>().map(|int| int.to_string()).map_err(|_| Unhashable),
            _ => Err(Unhashable),
        }
    }

    fn part(self, part: &Part, block: &Spec, element: &Tree) -> Result<String> {
        let is_filled =
            |name: &&str| !element.get(name).is_null() && !block.named(name).is_zero(element.get(name));
        let name = match [part.field].into_iter().chain(part.fallback).find(is_filled) {
            _ if element.is_unknown() => return Err(Unhashable),
            None if part.skip_empty => return Ok(String::new()),
            found => found.unwrap_or(part.field),
        };
        let (spec, value) = (block.named(name), element.get(name));
        let scalars = match (&spec.ty, value) {
            (Type::Set(_), Tree::Set(members)) => {
                let present = Tree::Set(members.iter().filter(|member| !member.is_null()).cloned().collect());
                self.listed(spec, &present)?.into_values().cloned().collect()
            }
            (Type::List(_) | Type::Set(_), _) if !value.is_unknown() => value.members().to_vec(),
            _ => vec![value.clone()],
        };
        let mut texts = Vec::new();
        for scalar in &scalars {
            let mut text = self.scalar(spec.innermost(), scalar)?;
            if matches!(spec.innermost().ty, Type::Bool) && part.bools == "words" {
                text = (text == "1").to_string();
            }
            if part.lower {
                text = text.to_lowercase();
            }
            match part.lookup.get(&*text) {
                Some(&"") => {}
                Some(&replacement) => texts.push(replacement.into()),
                None => texts.push(text),
            }
        }
        match part.members {
            "sorted" => texts.sort(),
            "bracketed" => texts = vec![format!("[{}]", texts.join(" "))],
            _ => {}
        }
        Ok(texts.iter().map(|text| format!("{}{text}{}", part.prefix, part.suffix)).collect())
    }
}

fn float_text(value: f64) -> String {
    let scientific = format!("{value:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap();
    match exponent.parse::<i32>().unwrap() {
        -4..=5 => value.to_string(),
        exponent => format!("{digits}e{exponent:+03}"),
    }
}
