//! Keeps secrets out of rules and messages.
//!
//! A provider's schema marks some values as secrets. It is never told which others the configuration marks,
//! as a sensitive variable does; only the state says that. So each text that a rule or message would repeat
//! is traced to the places of the configuration and the prior state that hold it, and is written only if
//! neither the state before the apply nor the one after it marks any of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use aho_corasick::AhoCorasick;
use serde_json::Value as Json;
use setwise_model::{Kind, View};

/// A shorter text appears inside too many others by chance, so it counts only when it matches a whole
/// text.
const SHORTEST_PART: usize = 4;

/// The names that lead to a value, without the positions of elements.
type Place = Vec<String>;

/// The texts of one resource's configuration, and its secrets, in lower case since an API may change that.
#[derive(Default)]
pub(super) struct Texts(BTreeMap<String, Origins>);

/// Where some texts come from.
#[derive(Clone, Default)]
pub(super) struct Origins {
    /// The schema calls one of them a secret.
    pub(super) is_secret: bool,
    places: BTreeSet<Place>,
}

impl Origins {
    /// Whether they are neither configured nor secret.
    pub(super) fn is_empty(&self) -> bool {
        !self.is_secret && self.places.is_empty()
    }

    fn absorb(&mut self, other: &Self) {
        self.is_secret |= other.is_secret;
        self.places.extend(other.places.iter().cloned());
    }
}

impl Texts {
    pub(super) fn of_config(config: View<'_>) -> Self {
        let mut texts = Self::default();
        texts.add(config, &mut Place::new(), true);
        texts
    }

    /// Adds the texts that an update found, since the configuration may have held them until now.
    pub(super) fn add_prior(&mut self, prior: View<'_>) {
        for (name, value) in prior.named() {
            let is_configurable = name != "id" && !value.shape().flags.computed_only();
            self.add(value, &mut vec![name.to_owned()], is_configurable);
        }
    }

    pub(super) fn add_secrets_of(&mut self, state: View<'_>) {
        self.add(state, &mut Place::new(), false);
    }

    fn add(&mut self, value: View<'_>, place: &mut Place, is_config: bool) {
        let is_secret = value.is_sensitive();
        let keys = value.named().filter(|_| value.kind() == Kind::Map).map(|(key, _)| key);
        let own = (value.is_scalar() && value.kind() != Kind::Bool && !value.is_null_or_zero())
            .then(|| value.text());
        for text in keys.chain(own).filter(|_| is_config || is_secret) {
            let origins = self.0.entry(text.trim().to_lowercase()).or_default();
            origins.is_secret |= is_secret;
            origins.places.extend(is_config.then(|| place.clone()));
        }
        for (index, child) in value.children().enumerate() {
            let length = place.len();
            place.extend(value.has_names().then(|| value.name(index).to_owned()));
            self.add(child, place, is_config);
            place.truncate(length);
        }
    }

    /// The origins of each text of the resource that is, holds or is held by one of `quoted`.
    pub(super) fn origins(&self, quoted: &[impl AsRef<str>]) -> Origins {
        let quoted = quoted.iter().map(|text| text.as_ref().trim().to_lowercase());
        let quoted: BTreeSet<String> = quoted.filter(|text| !text.is_empty()).collect();
        let mut found = Origins::default();
        if quoted.is_empty() {
            return found;
        }
        let long = quoted.iter().filter(|text| text.len() >= SHORTEST_PART);
        let Ok(parts) = AhoCorasick::new(long) else { return Origins { is_secret: true, ..found } };
        let (joined, longest) = (
            quoted.iter().flat_map(|text| [text, "\n"]).collect::<String>(),
            quoted.iter().map(String::len).max(),
        );
        for (text, origins) in &self.0 {
            let is_held = text.len() >= SHORTEST_PART && Some(text.len()) <= longest && joined.contains(text);
            if quoted.contains(text) || is_held || parts.is_match(text) {
                found.absorb(origins);
            }
        }
        found
    }
}

/// For each resource type in a state, the places that are sensitive in any of its instances.
#[derive(Default)]
pub(super) struct Marks(HashMap<String, HashSet<Place>>);

impl Marks {
    /// From a state file. Of one that cannot be read, nothing is known.
    pub(super) fn add_state(&mut self, state: &str) {
        fn list(value: &Json) -> &[Json] {
            value.as_array().map_or(&[], Vec::as_slice)
        }
        // An attribute's step holds its name. Any other holds a typed value: a key, or else a position.
        let name =
            |step: &Json| step["value"].as_str().or(step["value"]["value"].as_str()).map(str::to_owned);
        let is_member = |step: &Json| step["value"]["value"].is_object() || step["value"]["value"].is_array();
        let state: Json = serde_json::from_str(state).unwrap_or_default();
        for resource in list(&state["resources"]).iter().filter(|resource| resource["mode"] == "managed") {
            let places = self.0.entry(resource["type"].as_str().unwrap_or_default().into()).or_default();
            let paths = list(&resource["instances"])
                .iter()
                .flat_map(|instance| list(&instance["sensitive_attributes"]));
            places.extend(paths.map(|path| {
                list(path).iter().take_while(|step| !is_member(step)).filter_map(name).collect()
            }));
        }
    }

    pub(super) fn knows(&self, type_name: &str) -> bool {
        self.0.contains_key(type_name)
    }

    /// Whether texts of these origins may be written. If the state is not known, no configured text may.
    pub(super) fn clear(&self, type_name: &str, origins: &Origins) -> bool {
        let is_marked = |place: &Place| {
            self.0
                .get(type_name)
                .is_none_or(|marked| (0..=place.len()).any(|length| marked.contains(&place[..length])))
        };
        !origins.is_secret && !origins.places.iter().any(is_marked)
    }
}
