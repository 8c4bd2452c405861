//! The `SETWISE_OP_` operations, in safe code: bytes in, bytes out.

use serde::Serialize;
use setwise::{Rules, Schema, Value, ValueRef, Withheld};

use crate::constants::*;
use crate::failure::Failure;
use crate::hash::Hashes;
use crate::json::to_json;
use crate::pairs::{Matches, Pairs};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) struct Input<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) format: u32,
}

pub(crate) enum Format {
    Json,
    MsgPack,
}

impl Format {
    pub(crate) fn new(constant: u32) -> Result<Self> {
        match constant {
            SETWISE_FORMAT_JSON => Ok(Self::Json),
            SETWISE_FORMAT_MSGPACK => Ok(Self::MsgPack),
            _ => Err(Failure::usage(format!("there is no format {constant}"))),
        }
    }
}

pub(crate) fn compile(block: &[u8], rules: &[u8], resource_type: &[u8]) -> Result<Schema> {
    let schema = match text(resource_type, "resource type")? {
        "" => Schema::from_json(block)?,
        name => Schema::for_type(block, name)?,
    };
    if rules.is_empty() { Ok(schema) } else { Ok(schema.with_rules(&Rules::from_json(rules)?)?) }
}

/// An operation's result, and the places where a prior value was withheld.
pub(crate) struct Output {
    pub(crate) result: Vec<u8>,
    pub(crate) withheld: Vec<Withheld>,
}

impl Output {
    pub(crate) fn withheld_json(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Place<'a> {
            collection: &'a str,
            elements: usize,
            message: String,
        }
        let places = self.withheld.iter().map(|place| Place {
            collection: place.collection(),
            elements: place.elements(),
            message: place.to_string(),
        });
        if self.withheld.is_empty() { Vec::new() } else { to_json(&places.collect::<Vec<_>>()) }
    }
}

pub(crate) fn run(schema: &Schema, operation: u32, inputs: &[Input<'_>], output: u32) -> Result<Output> {
    let output = Format::new(output)?;
    let read = |input: &Input<'_>| -> Result<Value> {
        Ok(match Format::new(input.format)? {
            Format::Json => schema.read_json(input.bytes)?,
            Format::MsgPack => schema.read_msgpack(input.bytes)?,
        })
    };
    let write = |value: Value| -> Result<Output> {
        let result = match output {
            Format::Json => value.to_json().into(),
            Format::MsgPack => value.to_msgpack()?,
        };
        Ok(Output { result, withheld: value.withheld().to_vec() })
    };
    let json = match (operation, inputs) {
        (SETWISE_OP_PRUNE, [value]) => return write(setwise::prune(&read(value)?)?),
        (SETWISE_OP_CARRY_STABLE, [prior, config, planned]) => {
            return write(setwise::carry_stable(&read(prior)?, &read(config)?, &read(planned)?)?);
        }
        (SETWISE_OP_PAIR | SETWISE_OP_MATCH, [before, after, path]) => {
            let (before, after, path) = (read(before)?, read(after)?, text(path.bytes, "path")?);
            let pairing = setwise::pair(follow(&before, path)?, follow(&after, path)?)
                .map_err(|error| Failure::from(error).at(path))?;
            if operation == SETWISE_OP_PAIR {
                to_json(&Pairs::of(&pairing))
            } else {
                to_json(&Matches::of(&pairing))
            }
        }
        (SETWISE_OP_HASH, [value, path]) => {
            let (value, path) = (read(value)?, text(path.bytes, "path")?);
            to_json(&Hashes::of(follow(&value, path)?).map_err(|error| Failure::from(error).at(path))?)
        }
        (_, [a, b]) => {
            let (a, b) = (&read(a)?, &read(b)?);
            match operation {
                SETWISE_OP_DROP_PHANTOMS => return write(setwise::drop_phantoms(a, b)?),
                SETWISE_OP_REFRESH => return write(setwise::refresh(a, b)?),
                SETWISE_OP_PROPOSE => return write(setwise::propose(a, b)?),
                SETWISE_OP_EQUIVALENT => to_json(&setwise::equivalent(a, b)?),
                SETWISE_OP_DIFF => setwise::diff(a, b)?.to_json().into(),
                SETWISE_OP_CHECK => setwise::check(a, b)?.to_json().into(),
                SETWISE_OP_MERGE_PATCH => setwise::patch(a, b)?.merge_patch().to_json().into(),
                SETWISE_OP_JSON_PATCH => setwise::patch(a, b)?.to_json_patch().into(),
                SETWISE_OP_UPDATE_MASK => to_json(&setwise::patch(a, b)?.update_mask()),
                _ => return Err(no_such_operation(operation, inputs)),
            }
        }
        _ => return Err(no_such_operation(operation, inputs)),
    };
    Ok(Output { result: json, withheld: Vec::new() })
}

fn no_such_operation(operation: u32, inputs: &[Input<'_>]) -> Failure {
    Failure::usage(format!("there is no operation {operation} that takes {} inputs", inputs.len()))
}

pub(crate) fn text<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| Failure::usage(format!("the {what} is not UTF-8")))
}

/// Follows dotted names, map keys and indexes, as in `spec.0.metric`.
fn follow<'a>(value: &'a Value, path: &str) -> Result<ValueRef<'a>> {
    path.split('.').try_fold(value.root(), |value, step| {
        let element = step.parse().ok().and_then(|index| value.members().nth(index));
        element.map_or_else(|| value.get(step), Ok).map_err(|error| Failure::from(error).at(path))
    })
}
