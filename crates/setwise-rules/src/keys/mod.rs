//! The keys of a rule, each defined once.
//!
//! An entry of the table below gives a key's variant of [`Setting`], its name, how it is read and written
//! (`form`), where it may stand (`place`), what merging it does to a shape, and when it can do nothing.
//! Keys are written to a file in the table's order. What a key then means is up to the operations that
//! read the shape.

mod definition;
mod effects;
pub(crate) mod form;
mod hash;
mod place;

use setwise_model::{Placeholder, Type};
use setwise_spelling::Choice;

use definition::{Key, keys};
pub use hash::{Hash, Part};
pub(crate) use place::{Site, Surroundings};

keys! {
    /// The attributes that identify an element.
    Key(Vec<String>) = Key::new("key", form::NAMES, place::anywhere, effects::key).idle(|shape, _| {
        (!shape.rules().key.is_empty() && shape.flags.at_most_one)
            .then_some("it holds at most one block, which always pairs")
    });

    /// Whether a list's order means anything.
    Ordered(bool) = Key::new("ordered", form::FLAG, place::anywhere, effects::ordered).idle(|shape, _| {
        let single = shape.flags.at_most_one.then_some("it holds at most one block");
        matches!(shape.ty, Type::Set(_)).then_some("a set has no order").or(single).filter(|_| shape.flags.unordered)
    });

    /// `zero`: true for `"distinct"`.
    ZeroDistinct(bool) = Key::new("zero", form::ZERO, place::anywhere, effects::zero);

    /// The spellings under which two values are the same.
    Compare(Vec<Choice>) = Key::new("compare", form::SPELLINGS, place::anywhere, effects::compare)
        .idle(|shape, around| {
            around.unstored().filter(|_| shape.rules().spelling.is_some() || shape.rules().document.is_some())
        });

    /// The API never returns the attribute.
    Local(bool) = Key::new("local", form::FLAG, place::attribute, effects::local)
        .idle(|shape, around| around.unstored().filter(|_| shape.rules().local));

    /// What the API returns in place of the attribute.
    Mask(Placeholder) = Key::new("mask", form::PLACEHOLDER, place::anywhere, effects::mask)
        .idle(|shape, around| around.unread().filter(|_| shape.rules().mask.is_some()));

    /// One description, in JSON, of elements that the server adds.
    Ignore(String) = Key::new("ignore", form::DESCRIPTIONS, place::anywhere, effects::ignore)
        .idle(|shape, around| around.unread().filter(|_| !shape.rules().ignore.is_empty()));

    /// Patterns for the keys that the server adds. `true` is `*`, and `false` is none.
    Extra(Vec<String>) = Key::new("extra", form::KEY_PATTERNS, place::anywhere, effects::extra)
        .idle(|shape, around| around.unread().filter(|_| !shape.rules().extra.is_empty()));

    /// The server's default, in JSON.
    Implied(String) = Key::new("implied", form::JSON, place::optional, effects::implied)
        .idle(|shape, around| around.unstored().filter(|_| shape.rules().implied.is_some()));

    /// If the configuration leaves the attribute unset, any value from the API is accepted.
    Computed(bool) = Key::new("computed", form::FLAG, place::may_be_unset, |shape, on, site| {
        shape.flags.stays_unset = *on && site.plans_strictly && !shape.flags.computed;
        effects::flag(&mut shape.flags.filled_by_api, on)
    });

    /// Left unset, the attribute is planned unknown in every create and update.
    Unknown(bool) = Key::new("unknown", form::FLAG, place::may_be_unset, |shape, on, _| {
        effects::flag(&mut shape.flags.planned_unknown, on)
    })
    .idle(|shape, around| {
        (shape.flags.planned_unknown && around.plans_strictly && !shape.flags.computed)
            .then_some("outside SDKv2, Terraform accepts an unknown only for a computed attribute")
    });

    /// A plan keeps the prior value.
    IgnoreChanges(bool) = Key::new("ignore_changes", form::FLAG, place::configured, |shape, on, _| {
        effects::flag(&mut shape.flags.ignores_changes, on)
    });

    /// What a null in configuration stands for, in JSON.
    Default(String) = Key::new("default", form::JSON, place::attribute, effects::default).idle(|shape, _| {
        (shape.rules().default.is_some() && shape.flags.required).then_some("it is required, so never null")
    });

    /// The computed value lasts as long as its element.
    Stable(bool) = Key::new("stable", form::FLAG, place::computed, |shape, on, _| {
        effects::flag(&mut shape.flags.stable, on)
    });

    /// The numbers are SDKv2's `TypeFloat`.
    Float(bool) = Key::new("float", form::FLAG, place::whole_schema, effects::float);

    /// The set's custom hash function.
    Hash(Hash) = Key::new("hash", hash::FORM, place::whole_schema, hash::merge);

    /// SDKv2's Update reads the set without phantom elements.
    DropPhantoms(bool) = Key::new("drop_phantoms", form::FLAG, place::outermost_blocks, |shape, on, _| {
        effects::flag(&mut shape.flags.drops_phantoms, on)
    });

    /// The provider may validate and plan the set in batches.
    Independent(bool) = Key::new("independent", form::FLAG, place::outermost_set, |shape, on, _| {
        effects::flag(&mut shape.flags.independent, on)
    });

    /// The set's prior elements may be left out of the provider's Read request.
    ReadIgnoresPrior(bool) = Key::new("read_ignores_prior", form::FLAG, place::outermost_set, |shape, on, _| {
        effects::flag(&mut shape.flags.read_ignores_prior, on)
    });
}
