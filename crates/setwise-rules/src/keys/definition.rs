//! The definition of a rule key, and the macro that builds [`Setting`](super::Setting) from the table of
//! definitions.

use setwise_model::{Result, Shape};

use super::form::Form;
use super::{Site, Surroundings};

type Place<T> = fn(&Shape, &T, Site<'_>) -> Result<()>;
type Effect<T> = fn(&mut Shape, &T, Site<'_>) -> Result<()>;
type Idle = fn(&Shape, Surroundings) -> Option<&'static str>;

/// A key whose value is a `T`.
pub(super) struct Key<T> {
    pub(super) name: &'static str,
    pub(super) form: Form<T>,
    /// Refuses a place where the key may not stand.
    pub(super) place: Place<T>,
    /// Records the value in the shape.
    pub(super) effect: Effect<T>,
    /// Returns a reason if a merged shape has this key and the key can have no effect there.
    pub(super) idle: Idle,
}

impl<T> Key<T> {
    pub(super) const fn new(name: &'static str, form: Form<T>, place: Place<T>, effect: Effect<T>) -> Self {
        Self { name, form, place, effect, idle: |_, _| None }
    }

    pub(super) const fn idle(self, idle: Idle) -> Self {
        Self { idle, ..self }
    }
}

macro_rules! keys {
    ($($(#[$doc:meta])* $variant:ident($value:ty) = $key:expr;)*) => {
        /// One key of a rule, with its value.
        #[derive(Clone)]
        pub enum Setting {
            $($(#[$doc])* $variant($value),)*
        }

        /// The definitions, each under the name of its variant.
        struct Keys;

        #[expect(non_upper_case_globals, reason = "a macro cannot change a name's case")]
        impl Keys {
            $(const $variant: Key<$value> = $key;)*
        }

        impl Setting {
            /// The name of every key.
            pub(crate) const NAMES: &[&str] = &[$(Keys::$variant.name),*];

            /// Its key in a rules file.
            pub fn key(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => Keys::$variant.name,)*
                }
            }

            /// Reads the value of the key `name`. `None` if there is no such key.
            pub(crate) fn read(
                name: &str,
                json: &mut setwise_wire::json::Cursor<'_>,
            ) -> Option<setwise_model::Result<Vec<Self>>> {
                $(if name == Keys::$variant.name {
                    let values = (Keys::$variant.form.read)(json);
                    return Some(values.map(|values| values.into_iter().map(Self::$variant).collect()));
                })*
                None
            }

            /// Each key among `settings`, with its value as JSON.
            pub(crate) fn write(settings: &[Self]) -> setwise_model::Result<crate::write::Entries> {
                let mut entries = Vec::new();
                $(
                    let of_key = settings.iter().filter_map(|setting| {
                        if let Self::$variant(value) = setting { Some(value) } else { None }
                    });
                    let (key, values) = (Keys::$variant, of_key.collect::<Vec<_>>());
                    if let Some((last, earlier)) = values.split_last() {
                        let json = (key.form.write)(last, earlier).map_err(|error| error.in_field(key.name))?;
                        entries.push((key.name, json));
                    }
                )*
                Ok(entries)
            }

            /// Merges it into the place that its rule names.
            pub(crate) fn merge(&self, target: &mut setwise_model::Shape, site: Site<'_>) -> setwise_model::Result<()> {
                match self {
                    $(Self::$variant(value) => (Keys::$variant.place)(target, value, site)
                        .and_then(|()| (Keys::$variant.effect)(target, value, site)),)*
                }
            }

            /// The keys that do nothing at this place, each with the reason.
            pub(crate) fn idle(
                shape: &setwise_model::Shape,
                around: Surroundings,
            ) -> impl Iterator<Item = (&'static str, &'static str)> {
                [$((Keys::$variant.name, (Keys::$variant.idle)(shape, around))),*]
                    .into_iter()
                    .filter_map(|(key, why)| Some((key, why?)))
            }
        }
    };
}

pub(super) use keys;
