//! Gives the elements of a set the codes that SDKv2 gives them, and lists them in its order.

use setwise::Schema;
use setwise::sdk::Hasher;

const SCHEMA: &str = r#"{"attributes": {"zones": {"type": ["set", "string"], "optional": true}}}"#;

fn main() -> setwise::Result<()> {
    let schema = Schema::from_json(SCHEMA)?;
    let value = schema.read_json(r#"{"zones": ["d", "e"]}"#)?;
    let zones = value.get("zones")?;

    let mut hasher = Hasher::new(zones)?;
    let first = zones.members().next().expect("two zones");
    assert_eq!(hasher.code(first)?, Some(4047721848));

    // The SDK sorts a set by the decimal text of its codes.
    let set = hasher.set(zones)?;
    for (code, zone) in set.codes().zip(set.list()) {
        println!("zones.{code} = {zone}");
    }
    assert_eq!(set.list().filter_map(|zone| zone.as_str()).collect::<Vec<_>>(), ["e", "d"]);
    Ok(())
}
