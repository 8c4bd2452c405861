//! The operations whose result is a value.

use setwise_model::View;
pub use setwise_reconcile::Withheld;
use setwise_reconcile::{Carried, PredictedPhantoms};

use crate::error::Public;
use crate::value::alike;
use crate::{Result, Value, ValueRef};

/// The value without its null and zero attributes. Required attributes, zeros declared
/// distinct, present blocks, members, map entries and unknowns all stay.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {
///     "note": {"type": "string", "optional": true}, "size": {"type": "number", "required": true}}}"#)?;
/// let pruned = setwise::prune(&schema.read_json(r#"{"note": "", "size": 0}"#)?)?;
/// assert_eq!(pruned.to_json(), r#"{"size":0}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn prune(value: &Value) -> Result<Value> {
    value.schema.value(setwise_zero::prune(value.root().with_own_rules()?))
}

/// The state to store after a read. It has `remote`'s value wherever that really differs from `prior`,
/// and keeps `prior`'s where the two are only spelled differently. Computed-only attributes take remote's
/// values, and so do unknowns when `prior` is a plan.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"note": {"type": "string"}, "size": {"type": "number"}}}"#)?;
/// let (prior, remote) = (schema.read_json(r#"{"size": 1}"#)?, schema.read_json(r#"{"note": "", "size": 2}"#)?);
/// assert_eq!(setwise::refresh(&prior, &remote)?.to_json(), r#"{"note":null,"size":2}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn refresh(prior: &Value, remote: &Value) -> Result<Value> {
    let (earlier, later) = alike(prior, remote)?;
    carried(prior, setwise_reconcile::refresh(earlier, later))
}

/// A planned value that Terraform accepts. Unset computed attributes take their `default`; the
/// rest keep prior's values if the result then equals prior, and are otherwise unknown, unless
/// `stable`.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {
///     "etag": {"type": "string", "computed": true}, "size": {"type": "number", "required": true}}}"#)?;
/// let prior = schema.read_json(r#"{"etag": "e1", "size": 1}"#)?;
/// let plan = |config: &str| setwise::propose(&prior, &schema.read_json(config)?);
/// assert_eq!(plan(r#"{"size": 1}"#)?.to_json(), r#"{"etag":"e1","size":1}"#);
/// assert_eq!(plan(r#"{"size": 2}"#)?.to_json(), r#"{"etag":{"$unknown":true},"size":2}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn propose(prior: &Value, config: &Value) -> Result<Value> {
    let (earlier, later) = alike(prior, config)?;
    carried(prior, setwise_reconcile::propose(earlier, later))
}

/// A provider's own plan, in which each unset `stable` attribute has its own element's prior
/// value, or is unknown where the element is new. Nothing else changes.
///
/// ```
/// use setwise::{Rule, Rules, Schema};
///
/// let schema = Schema::from_json(r#"{"block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {
///     "id": {"type": "string", "computed": true}, "name": {"type": "string", "required": true}}}}}}"#)?
///     .with_rules(&Rules::new().with(Rule::at("disk.id").stable()))?;
/// let prior = schema.read_json(r#"{"disk": [{"id": "d1", "name": "boot"}, {"id": "d2", "name": "logs"}]}"#)?;
/// let config = schema.read_json(r#"{"disk": [{"name": "logs"}]}"#)?;
/// let by_position = schema.read_json(r#"{"disk": [{"id": "d1", "name": "logs"}]}"#)?;
///
/// let planned = setwise::carry_stable(&prior, &config, &by_position)?;
/// assert_eq!(planned.to_json(), r#"{"disk":[{"id":"d2","name":"logs"}]}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn carry_stable(prior: &Value, config: &Value, planned: &Value) -> Result<Value> {
    let ((earlier, configured), (_, later)) = (alike(prior, config)?, alike(prior, planned)?);
    let later = later.with_shape(earlier.shape());
    carried(prior, setwise_reconcile::carry_stable(earlier, configured, later))
}

fn carried(prior: &Value, result: setwise_model::Result<Carried>) -> Result<Value> {
    let Carried { value, withheld } = result.public()?;
    Ok(Value { withheld, ..prior.schema.value(Ok(value))? })
}

impl Value {
    /// Where the [`refresh`], [`propose`] or [`carry_stable`] that made this value did not carry a
    /// `local`, masked or `stable` value, because it may belong to another element. Empty for any
    /// other value.
    ///
    /// ```
    /// use setwise::{Rule, Rules, Schema};
    ///
    /// let schema = Schema::from_json(r#"{"attributes": {"key": {
    ///     "type": ["set", ["object", {"kind": "string", "secret": "string"}]]}}}"#)?
    ///     .with_rules(&Rules::new().with(Rule::at("key.secret").local()))?;
    /// let prior = schema.read_json(r#"{"key": [{"kind": "rsa", "secret": "a"}, {"kind": "rsa", "secret": "b"}]}"#)?;
    /// let state = setwise::refresh(&prior, &schema.read_json(r#"{"key": [{"kind": "rsa"}]}"#)?)?;
    /// assert_eq!(state.to_json(), r#"{"key":[{"kind":"rsa","secret":null}]}"#);
    /// assert_eq!(state.withheld()[0].collection(), "key");
    /// # Ok::<(), setwise::Error>(())
    /// ```
    pub fn withheld(&self) -> &[Withheld] {
        &self.withheld
    }
}

/// Exactly the configured elements, zero-filled as SDKv2 reads them, with defaults, and with
/// the computed values of their partners in `read`, which is what `d.Get` returned.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"metric": {
///     "type": ["set", ["object", {"name": "string", "labels": ["map", "string"]}]]}}}"#)?;
/// let config = schema.read_json(r#"{"metric": [{"name": "cpu"}]}"#)?;
/// let read = schema.read_json(r#"{"metric": [{"name": "", "labels": {}}, {"name": "cpu", "labels": {}}]}"#)?;
/// assert_eq!(setwise::drop_phantoms(&config, &read)?.to_json(), r#"{"metric":[{"labels":{},"name":"cpu"}]}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn drop_phantoms(config: &Value, read: &Value) -> Result<Value> {
    let (configured, returned) = alike(config, read)?;
    config.schema.value(setwise_reconcile::drop_phantoms(configured, returned))
}

/// The extra elements that SDKv2 will hand a provider when it updates `prior` to `planned`.
/// Those that a `StateFunc` or `DiffSuppressFunc` causes cannot be foreseen.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"metric": {
///     "type": ["set", ["object", {"name": "string", "labels": ["map", "string"]}]]}}}"#)?;
/// let prior = schema.read_json(r#"{"metric": [{"name": "cpu", "labels": {"tier": "web"}}]}"#)?;
/// let planned = schema.read_json(r#"{"metric": []}"#)?;
///
/// let phantoms = setwise::predict_phantoms(&prior, &planned)?;
/// let (path, elements) = phantoms.sets().next().unwrap();
/// assert_eq!((&*path, &*elements.to_json()), ("metric", r#"[{"labels":{},"name":""}]"#));
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn predict_phantoms<'a>(prior: &'a Value, planned: &'a Value) -> Result<Phantoms<'a>> {
    let (earlier, later) = alike(prior, planned)?;
    setwise_reconcile::predict_phantoms(earlier, later).public().map(Phantoms)
}

/// The result of [`predict_phantoms`].
pub struct Phantoms<'a>(PredictedPhantoms<'a>);

impl Phantoms<'_> {
    /// The path of each set that will have phantoms, and a set of them.
    pub fn sets(&self) -> impl ExactSizeIterator<Item = (String, ValueRef<'_>)> {
        self.0.sets.iter().map(|set| {
            (self.0.trail.path(set.place, false).to_string(), ValueRef(View::root(&set.elements, set.shape)))
        })
    }
}

impl std::fmt::Debug for Phantoms<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.sets()).finish()
    }
}
