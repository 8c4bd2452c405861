//! The inputs of every benchmark: a resource with one collection, `s`, before and after a change.

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value as Json, json};
use setwise::{Rules, Schema, Value};

/// An element to hash, from `shapes/`.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Its file's name.
    pub name: &'static str,
    file: &'static str,
}

/// A network ACL rule, an autoscaler's metric, and a web firewall's rule.
pub const SHAPES: [Shape; 3] = [
    Shape { name: "flat", file: include_str!("../shapes/flat.json") },
    Shape { name: "hpa", file: include_str!("../shapes/hpa.json") },
    Shape { name: "waf", file: include_str!("../shapes/waf.json") },
];

impl Shape {
    /// A set of this one element, unchanged.
    pub fn input(self) -> Result<Input> {
        let mut file: Json = serde_json::from_str(self.file)?;
        let value = resource([file["element"].take()]);
        Ok(Input {
            schema: file["schema"].take(),
            rules: json!([]),
            before: value.clone(),
            after: value.clone(),
            config: value,
        })
    }
}

/// A kind of collection, and what happens to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scenario {
    /// `flat` elements, one edited
    OneEdited,
    /// `flat` elements, a tenth edited
    TenthEdited,
    /// `flat` elements, with every `false` turned to null
    Flipped,
    /// A computed id, half edited
    HalfEdited,
    /// A declared key, a tenth edited
    Keyed,
    /// No single unique attribute, a tenth edited
    NoUniqueAttribute,
    /// No key, all edited
    AllEdited,
    /// The same, and no port repeats
    AllEditedOwnPorts,
    /// Elements that differ only in 18 flags, all edited
    NearlyAlike,
    /// Ten values of the declared key, all edited
    DuplicateKeys,
    /// Each attribute unknown in a third of the elements
    Unknowns,
    /// Sets 14 deep, each edited at the bottom
    Deep,
    /// A list, reversed
    ReversedList,
}

/// The levels of sets in [`Scenario::Deep`].
const DEPTH: usize = 14;
const FLAGS: usize = 18;

impl Scenario {
    /// The scenarios that are hard for pairing.
    pub const HARD: [Self; 5] =
        [Self::NearlyAlike, Self::DuplicateKeys, Self::Unknowns, Self::Deep, Self::ReversedList];

    /// Its name on a command line.
    pub fn name(self) -> String {
        self.to_possible_value().map_or_else(String::new, |value| value.get_name().into())
    }

    /// What it is, in words.
    pub fn description(self) -> String {
        self.to_possible_value()
            .and_then(|value| value.get_help().map(ToString::to_string))
            .unwrap_or_default()
    }

    /// The input with `size` elements, nested ones included.
    pub fn input(self, size: usize) -> Result<Input> {
        let count = if self == Self::Deep { size / (2 * DEPTH - 1) } else { size };
        let mut order: Vec<usize> = (0..count).rev().collect();
        if self != Self::ReversedList {
            // Nothing promises a set's order, and a shuffled one is the most work.
            fastrand::Rng::with_seed(1).shuffle(&mut order);
        }
        let after = |&index: &usize| self.edited(index, count);
        let configured = |mut element: Json| {
            element.as_object_mut().and_then(|attributes| attributes.remove("id"));
            element
        };
        Ok(Input {
            schema: self.schema()?,
            rules: self.rules(),
            before: resource((0..count).map(|index| self.element(index, count))),
            after: resource(order.iter().map(after)),
            config: resource(order.iter().map(after).map(configured)),
        })
    }

    fn has_id(self) -> bool {
        matches!(
            self,
            Self::HalfEdited
                | Self::Keyed
                | Self::NoUniqueAttribute
                | Self::AllEdited
                | Self::AllEditedOwnPorts
        )
    }

    fn schema(self) -> Result<Json> {
        let mut schema = SHAPES[0].input()?.schema;
        let collection = &mut schema["block_types"]["s"];
        let attributes = &mut collection["block"]["attributes"];
        match self {
            Self::NearlyAlike => {
                (0..FLAGS).for_each(|bit| {
                    attributes[format!("flag_{bit}")] = json!({"type": "bool", "optional": true})
                });
            }
            Self::Deep => *collection = nested_sets(DEPTH),
            Self::ReversedList => collection["nesting_mode"] = json!("list"),
            _ if self.has_id() => attributes["id"] = json!({"type": "string", "computed": true}),
            _ => {}
        }
        Ok(schema)
    }

    fn rules(self) -> Json {
        // Without `stable`, `propose` could make every id unknown and pair nothing.
        let stable = json!({"path": "s.id", "stable": true});
        match self {
            Self::Keyed => json!([stable, {"path": "s", "key": ["rule_no"]}]),
            Self::DuplicateKeys => json!([{"path": "s", "key": ["protocol"]}]),
            _ if self.has_id() => json!([stable]),
            _ => json!([]),
        }
    }

    fn element(self, index: usize, count: usize) -> Json {
        let mut element = flat(index);
        match self {
            Self::NoUniqueAttribute => {
                // Only an address and a port together tell elements apart.
                let side = count.isqrt();
                element = flat(index % side);
                element["from_port"] = json!(1024 + index / side);
                element["to_port"] = json!(1034 + index / side);
            }
            Self::AllEditedOwnPorts => {
                element["from_port"] = json!(1024 + index);
                element["to_port"] = json!(1034 + index);
            }
            Self::NearlyAlike => {
                element = flat(0);
                (0..FLAGS).for_each(|bit| element[format!("flag_{bit}")] = json!(index >> bit & 1 == 1));
            }
            Self::DuplicateKeys => element["protocol"] = json!(format!("protocol-{}", index % 10)),
            Self::Deep => element = chain(index, DEPTH, 0),
            _ => {}
        }
        if self.has_id() {
            element["id"] = json!(format!("rule-{}", element["rule_no"]));
        }
        element
    }

    fn edited(self, index: usize, count: usize) -> Json {
        let mut element = self.element(index, count);
        let is_edited = match self {
            Self::OneEdited => index == count / 2,
            Self::TenthEdited | Self::Keyed | Self::NoUniqueAttribute => index.is_multiple_of(10),
            Self::HalfEdited => index.is_multiple_of(2),
            Self::AllEdited | Self::AllEditedOwnPorts | Self::NearlyAlike | Self::DuplicateKeys => true,
            Self::Flipped | Self::Unknowns | Self::Deep | Self::ReversedList => false,
        };
        match self {
            Self::Flipped if element["enabled"] == false => element["enabled"] = Json::Null,
            Self::Unknowns => {
                let mut random = fastrand::Rng::with_seed(index as u64);
                let attributes = element.as_object_mut().into_iter().flat_map(|element| element.values_mut());
                attributes
                    .filter(|_| random.u8(..3) == 0)
                    .for_each(|value| *value = json!({"$unknown": true}));
            }
            Self::Deep => element = chain(index, DEPTH, 1),
            _ if is_edited => element["description"] = json!("edited"),
            _ => {}
        }
        if is_edited && self.has_id() {
            // An id that survived the edit would give the pair away.
            element["id"] = json!("replaced");
        }
        element
    }
}

fn flat(index: usize) -> Json {
    let [.., a, b, c] = index.to_be_bytes();
    json!({
        "action": if index.is_multiple_of(2) { "allow" } else { "deny" },
        "cidr_block": format!("10.{a}.{b}.{c}/32"),
        "description": format!("managed rule {index}"),
        "enabled": !index.is_multiple_of(3),
        "from_port": 1024 + index % 60_000,
        "to_port": 1034 + index % 60_000,
        "protocol": "tcp",
        "rule_no": index,
    })
}

fn nested_sets(levels: usize) -> Json {
    let mut block = json!({"attributes": {
        "match": {"type": "string", "optional": true},
        "limit": {"type": "number", "optional": true},
    }});
    if levels > 1 {
        block["block_types"] = json!({"s": nested_sets(levels - 1)});
    }
    json!({"nesting_mode": "set", "block": block})
}

/// An element whose set holds a leaf and the next level, with `limit` at the bottom.
fn chain(index: usize, levels: usize, limit: usize) -> Json {
    if levels == 1 {
        return json!({"match": format!("/{index}"), "limit": 10 + limit});
    }
    let leaf = json!({"match": format!("/{index}/{levels}")});
    json!({"s": Json::Array(vec![leaf, chain(index, levels - 1, limit)])})
}

fn resource(elements: impl IntoIterator<Item = Json>) -> String {
    let elements: Vec<String> = elements.into_iter().map(|element| element.to_string()).collect();
    format!(r#"{{"s":[{}]}}"#, elements.join(","))
}

/// JSON, which setwise and the peer can both read.
#[derive(Clone, Debug)]
pub struct Input {
    /// A bare block.
    pub schema: Json,
    /// The entries of a rules file.
    pub rules: Json,
    /// The earlier state.
    pub before: String,
    /// The later state.
    pub after: String,
    /// The later state without its computed attributes.
    pub config: String,
}

impl Input {
    /// The input, decoded.
    pub fn load(&self) -> Result<Loaded> {
        let rules = Rules::from_json(json!({"rule": self.rules}).to_string())?;
        let schema = Schema::from_json(self.schema.to_string())?.with_rules(&rules)?;
        Ok(Loaded {
            before: schema.read_json(&self.before)?,
            after: schema.read_json(&self.after)?,
            config: schema.read_json(&self.config)?,
            schema,
        })
    }
}

/// An [`Input`] as setwise holds it.
#[derive(Debug)]
pub struct Loaded {
    /// The schema, with the rules.
    pub schema: Schema,
    /// The earlier state.
    pub before: Value,
    /// The later state.
    pub after: Value,
    /// The later state without its computed attributes.
    pub config: Value,
}
