//! The operations on rules that need no handle, in safe code.

use setwise::Rules;
use setwise::lifecycle::{check_names, check_rules, named_types};

use crate::constants::*;
use crate::failure::Failure;
use crate::json::to_json;
use crate::operations::{Input, Result, text};

pub(crate) fn run(operation: u32, inputs: &[Input<'_>]) -> Result<Vec<u8>> {
    match (operation, inputs) {
        (SETWISE_RULES_FROM_TOML, [file]) => Ok(Rules::from_toml(file.bytes)?.to_json()?.into()),
        (SETWISE_RULES_FROM_JSON, [file]) => Ok(Rules::from_json(file.bytes)?.to_json()?.into()),
        (SETWISE_RULES_NAMED_TYPES, [rules, types @ ..]) => {
            Ok(to_json(&named_types(&Rules::from_json(rules.bytes)?, names(types)?)))
        }
        (SETWISE_RULES_CHECK_NAMES, [rules, types @ ..]) => {
            check_names(&Rules::from_json(rules.bytes)?, &names(types)?)?;
            Ok(Vec::new())
        }
        (SETWISE_RULES_CHECK, [rules, types @ ..]) if types.len() % 2 == 0 => {
            let blocks = types.iter().skip(1).step_by(2).map(|block| block.bytes);
            check_rules(
                &Rules::from_json(rules.bytes)?,
                names(types.iter().step_by(2))?.into_iter().zip(blocks),
            )?;
            Ok(Vec::new())
        }
        _ => Err(Failure::usage(format!(
            "there is no operation {operation} on rules that takes {} inputs",
            inputs.len()
        ))),
    }
}

fn names<'a>(inputs: impl IntoIterator<Item = &'a Input<'a>>) -> Result<Vec<&'a str>> {
    inputs.into_iter().map(|input| text(input.bytes, "resource type")).collect()
}
