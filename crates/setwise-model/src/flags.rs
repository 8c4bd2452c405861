//! The yes-or-no facts about a place of a schema, which hot loops read without following a pointer.

use crate::Has;

/// How the schema declares a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// It is part of a type, and has no flags of its own.
    #[default]
    Member,
    /// An attribute, of a plain type or a `nested_type`.
    Attribute,
    /// A block type.
    Block,
}

/// The flags that the schema and the rules give one attribute, block or collection member.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// How it is declared.
    pub syntax: Syntax,
    /// It must be configured.
    pub required: bool,
    /// It may be configured.
    pub optional: bool,
    /// The provider may set it.
    pub computed: bool,
    /// It is an *output*: a computed-only attribute that is not inside another and is not part of a
    /// `key`. Equivalence ignores it.
    pub output: bool,
    /// It is a secret.
    pub sensitive: bool,
    /// It is configured but never stored.
    pub write_only: bool,
    /// It is a collection limited to one element.
    pub at_most_one: bool,
    /// The fewest blocks that it may hold.
    pub min_items: u32,
    /// The most blocks that it may hold, or 0 for any number.
    pub max_items: u32,
    /// It is a list or map of blocks that hold a dynamic attribute. Their types may differ, so
    /// Terraform encodes the whole collection as one dynamic value.
    pub typed_on_wire: bool,
    /// It is a number that SDKv2 holds as a float.
    pub float: bool,
    /// Null and zero differ here.
    pub zero_distinct: bool,
    /// Null and zero are equivalent, but `refresh` stores whichever the API returned. This is the default
    /// when setwise wraps a provider, because providers plan from the zeros that they read. A `zero` rule
    /// clears it.
    pub remote_zero_wins: bool,
    /// It is a list whose order means nothing.
    pub unordered: bool,
    /// The API does not return it (`local`), or may not (`mask`). Identity ignores it.
    pub local_or_masked: bool,
    /// Its computed value lasts as long as its element.
    pub stable: bool,
    /// `propose` keeps its prior value.
    pub ignores_changes: bool,
    /// It has a `computed` rule: if the configuration leaves it unset, any value from the API is
    /// accepted.
    pub filled_by_api: bool,
    /// It has a `computed` rule, but the state must leave the API's value out. Terraform would refuse
    /// that value, because the provider is not built on SDKv2 and the schema does not mark the attribute
    /// computed.
    pub stays_unset: bool,
    /// It has an `unknown` rule: if the configuration leaves it unset, every create and update plans it
    /// unknown.
    pub planned_unknown: bool,
    /// It is a set that SDKv2's Update is to read without phantom elements.
    pub drops_phantoms: bool,
    /// It has an `independent` rule: the provider may validate and plan this set in batches.
    pub independent: bool,
    /// It is a set whose prior elements may be left out of the provider's Read request.
    pub read_ignores_prior: bool,
    /// It is an entry of a map, and its absence is the same as null.
    pub absent_is_null: bool,
    /// It has a `compare` or `implied` rule, or entries that may have one, so two values with
    /// different bytes can be equivalent.
    pub compared_by_rule: bool,
    /// Some rules hold for only some of its members, chosen by key or by `where`.
    pub has_member_rules: bool,
    /// It lies inside a dynamic value.
    pub in_dynamic: bool,
    /// It describes what a dynamic value holds. The members of an array here have this same shape.
    pub is_dynamic_content: bool,
    /// It is the root of a resource that is known not to be built on SDKv2, so Terraform refuses an
    /// invalid plan instead of tolerating it.
    pub plans_strictly: bool,
    /// Which flags and rules occur here or anywhere below. See `Shape::has`.
    pub summary: Has,
}

impl Flags {
    pub(crate) const NONE: Self = Self {
        syntax: Syntax::Member,
        required: false,
        optional: false,
        computed: false,
        output: false,
        sensitive: false,
        write_only: false,
        at_most_one: false,
        min_items: 0,
        max_items: 0,
        typed_on_wire: false,
        float: false,
        zero_distinct: false,
        remote_zero_wins: false,
        unordered: false,
        local_or_masked: false,
        stable: false,
        ignores_changes: false,
        drops_phantoms: false,
        independent: false,
        read_ignores_prior: false,
        absent_is_null: false,
        compared_by_rule: false,
        has_member_rules: false,
        in_dynamic: false,
        is_dynamic_content: false,
        plans_strictly: false,
        filled_by_api: false,
        stays_unset: false,
        planned_unknown: false,
        summary: Has::empty(),
    };

    /// Whether only the provider can set it.
    #[inline]
    pub fn computed_only(&self) -> bool {
        self.computed && !self.optional && !self.required
    }
}
