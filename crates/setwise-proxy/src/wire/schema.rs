//! Turns a provider's schema into the JSON of `terraform providers schema -json`, a type at a time.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::{Map, Value, json};

use super::message::Message;
use super::{Malformed, Protocol};

/// This is deeper than the engine accepts, so that the user sees the engine's error, which names the
/// limit.
const MAX_DEPTH: usize = 256;

/// The answer to the schema call. A type is decoded only when it is asked for.
pub struct ProviderSchema {
    protocol: Protocol,
    configuration: Bytes,
    resources: BTreeMap<String, Bytes>,
    data_sources: BTreeMap<String, Bytes>,
}

impl ProviderSchema {
    /// Finds each type in the answer.
    pub fn read(protocol: Protocol, answer: &Message) -> Result<Self, Malformed> {
        let by_name = |number: u32| -> Result<BTreeMap<String, Bytes>, Malformed> {
            answer
                .messages(number)
                .map(|entry| entry.and_then(|entry| Ok((entry.text(1)?, entry.bytes(2)))))
                .collect()
        };
        Ok(Self {
            protocol,
            configuration: answer.bytes(1),
            resources: by_name(2)?,
            data_sources: by_name(3)?,
        })
    }

    /// The names of its resource types.
    pub fn resource_types(&self) -> impl Iterator<Item = &str> {
        self.resources.keys().map(String::as_str)
    }

    pub(crate) fn data_sources(&self) -> impl Iterator<Item = &str> {
        self.data_sources.keys().map(String::as_str)
    }

    /// Whether a resource type may have a field of this name. It is cheap, and errs towards yes.
    pub(crate) fn may_hold(&self, type_name: &str, field: &str) -> bool {
        self.resources
            .get(type_name)
            .is_some_and(|schema| memchr::memmem::find(schema, field.as_bytes()).is_some())
    }

    /// The block of a resource type.
    pub fn block_json(&self, type_name: &str) -> Result<String, Malformed> {
        self.json(self.resources.get(type_name).ok_or(Malformed("the provider has no such type"))?)
    }

    /// The block that configures the provider.
    pub(crate) fn configuration_json(&self) -> Result<String, Malformed> {
        self.json(&self.configuration)
    }

    fn json(&self, schema: &Bytes) -> Result<String, Malformed> {
        Ok(self.block(&Message::decode(schema)?.message(2)?, 0)?.to_string())
    }

    fn block(&self, block: &Message, depth: usize) -> Result<Value, Malformed> {
        let mut json = json!({});
        json["attributes"] = self.attributes(block, 2, depth)?;
        for nested in block.messages(3) {
            let nested = nested?;
            let mut entry = json!({
                "nesting_mode": nesting_mode(&nested)?,
                "min_items": nested.integer(4),
                "max_items": nested.integer(5),
            });
            entry["block"] = self.block(&nested.message(2)?, depth + 1)?;
            json["block_types"][nested.text(1)?] = entry;
        }
        Ok(json)
    }

    fn attributes(&self, holder: &Message, number: u32, depth: usize) -> Result<Value, Malformed> {
        if depth > MAX_DEPTH {
            return Err(Malformed("the schema is nested too deeply"));
        }
        let mut attributes = Map::new();
        for attribute in holder.messages(number) {
            let attribute = attribute?;
            attributes.insert(attribute.text(1)?, self.attribute(&attribute, depth)?);
        }
        Ok(attributes.into())
    }

    fn attribute(&self, attribute: &Message, depth: usize) -> Result<Value, Malformed> {
        let (nested_type, write_only) = match self.protocol {
            Protocol::Five => (None, 10),
            Protocol::Six => (Some(10), 11),
        };
        let mut json = json!({});
        if let Some(number) = nested_type.filter(|&number| attribute.has(number)) {
            let nested = attribute.message(number)?;
            json["nested_type"]["nesting_mode"] = nesting_mode(&nested)?.into();
            json["nested_type"]["attributes"] = self.attributes(&nested, 1, depth + 1)?;
        } else {
            json["type"] = serde_json::from_slice(&attribute.bytes(2))
                .map_err(|_| Malformed("an attribute's type is not JSON"))?;
        }
        let flags =
            [("required", 4), ("optional", 5), ("computed", 6), ("sensitive", 7), ("write_only", write_only)];
        for (flag, _) in flags.into_iter().filter(|&(_, number)| attribute.integer(number) != 0) {
            json[flag] = true.into();
        }
        Ok(json)
    }
}

fn nesting_mode(nested: &Message) -> Result<&'static str, Malformed> {
    match nested.integer(3) {
        1 => Ok("single"),
        2 => Ok("list"),
        3 => Ok("set"),
        4 => Ok("map"),
        5 => Ok("group"),
        _ => Err(Malformed("a nesting mode is unknown")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(delimited: &[(u32, &[u8])], integers: &[(u32, u64)]) -> Vec<u8> {
        let mut message = Message::default();
        delimited.iter().for_each(|&(number, content)| message.push(number, content));
        integers.iter().for_each(|&(number, value)| message.push_integer(number, value));
        message.encode()
    }

    fn converted(protocol: Protocol, block: &[u8]) -> Value {
        let entry = message(&[(1, b"a_thing"), (2, &message(&[(2, block)], &[]))], &[]);
        let answer = Message::decode(&message(&[(2, &entry)], &[]).into()).unwrap();
        serde_json::from_str(&ProviderSchema::read(protocol, &answer).unwrap().block_json("a_thing").unwrap())
            .unwrap()
    }

    #[test]
    fn field_10_is_write_only_in_protocol_5() {
        let password = message(&[(1, b"password"), (2, b"\"string\"")], &[(5, 1), (7, 1), (10, 1)]);
        let nested = message(&[(1, b"user"), (2, &message(&[(2, &password)], &[]))], &[(3, 2), (5, 1)]);
        let password = json!({"type": "string", "optional": true, "sensitive": true, "write_only": true});
        assert_eq!(
            converted(Protocol::Five, &message(&[(3, &nested)], &[])),
            json!({"attributes": {}, "block_types": {"user": {"nesting_mode": "list", "min_items": 0,
                "max_items": 1, "block": {"attributes": {"password": password}}}}})
        );
    }

    #[test]
    fn field_10_is_the_nested_type_in_protocol_6() {
        let password = message(&[(1, b"password"), (2, b"\"string\"")], &[(4, 1), (11, 1)]);
        let users = message(&[(1, b"users"), (10, &message(&[(1, &password)], &[(3, 4)]))], &[(6, 1)]);
        assert_eq!(
            converted(Protocol::Six, &message(&[(2, &users)], &[])),
            json!({"attributes": {"users": {"computed": true, "nested_type": {"nesting_mode": "map",
                "attributes": {"password": {"type": "string", "required": true, "write_only": true}}}}}})
        );
    }
}
