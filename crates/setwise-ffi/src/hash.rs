//! SDKv2's view of one set, as JSON.

use setwise::ValueRef;
use setwise::sdk::{Collision, Hasher};

use crate::json::{array, quoted};

pub(crate) fn report(set: ValueRef<'_>) -> setwise::Result<String> {
    let mut hasher = Hasher::new(set)?;
    let element = |element| {
        Ok(match hasher.code(element)? {
            Some(code) => format!(r#"{{"text":{},"code":{code}}}"#, quoted(hasher.text())),
            None => "null".into(),
        })
    };
    let elements = set.members().map(element).collect::<setwise::Result<Vec<String>>>()?;
    let collision = |collision: &Collision| array(collision.elements());
    Ok(format!(
        r#"{{"elements":{},"order":{},"collisions":{}}}"#,
        array(elements),
        array(hasher.set(set)?.codes()),
        array(hasher.collisions(set)?.iter().map(collision))
    ))
}
