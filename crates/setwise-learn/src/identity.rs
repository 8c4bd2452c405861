//! Chooses the `only` that ties a rule to one resource. No call to a provider carries the resource's
//! address, so the values of its attributes have to identify it.

use setwise_model::{Kind, NameHint, View, push_quoted};

/// Attributes that say where a name is unique.
const SCOPES: [&str; 12] = [
    "account",
    "backend",
    "cluster",
    "database",
    "instance",
    "location",
    "mount",
    "namespace",
    "project",
    "region",
    "schema",
    "zone",
];
const LONGEST_VALUE: usize = 400;

/// Top-level attributes, with the values that one resource has for them.
#[derive(Clone)]
pub(crate) struct Identity(pub(crate) Vec<(String, String)>);

impl Identity {
    /// As the value of `only`.
    pub(crate) fn to_json(&self) -> String {
        let mut json = String::from("{");
        for (index, (name, value)) in self.0.iter().enumerate() {
            json.extend((index > 0).then_some(','));
            push_quoted(&mut json, name);
            json.push(':');
            push_quoted(&mut json, value);
        }
        json + "}"
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, value)| &**value)
    }

    /// Whether a resource has it before it is created.
    pub(crate) fn is_configured(&self) -> bool {
        self.0.iter().all(|(name, _)| name != "id")
    }
}

/// The ways to name this resource, the best first: its configured name with what scopes that, then its id.
/// Neither holds an attribute that is sensitive, or that the API answers in another spelling.
pub(crate) fn identities(config: View<'_>, state: View<'_>) -> Vec<Identity> {
    let is_plain_text = |value: View<'_>| {
        value.kind() == Kind::String
            && !value.is_sensitive()
            && (1..=LONGEST_VALUE).contains(&value.text().len())
    };
    let id = state.get("id").filter(|&id| is_plain_text(id)).map(View::text);
    let is_stored = |name: &str, value: View<'_>| {
        state.get(name).is_some_and(|stored| is_plain_text(stored) && stored.text() == value.text())
    };
    let configured: Vec<(&str, View<'_>)> = (config.named())
        .filter(|&(name, value)| name != "id" && is_plain_text(value) && is_stored(name, value))
        .collect();
    // An id is often a path that ends in the resource's own name.
    let ends_id = |text: &str| {
        id.and_then(|id| id.strip_suffix(text))
            .is_some_and(|head| head.is_empty() || head.ends_with(['/', ':']))
    };
    let own_name = (configured.iter().find(|(name, _)| *name == "name"))
        .or_else(|| configured.iter().find(|(name, value)| !name.ends_with("_id") && ends_id(value.text())));
    let named = own_name.map(|&(own_name, _)| {
        let counts = |name: &str, value: View<'_>| {
            let is_parent = value.shape().flags.required && NameHint::of(name) >= NameHint::Reference;
            name == own_name || is_parent || SCOPES.contains(&name.trim_end_matches("_id"))
        };
        let parts = configured.iter().filter(|&&(name, value)| counts(name, value));
        Identity(parts.map(|(name, value)| ((*name).to_owned(), value.text().to_owned())).collect())
    });
    named.into_iter().chain(id.map(|id| Identity(vec![("id".into(), id.into())]))).collect()
}
