//! The SDK's view of every set in a value or a state.

use setwise_hash::Mode;
pub use setwise_report::{Collision as SurveyedCollision, ElementCode, SetCodes, Skipped, StateSurvey};
use setwise_wire::json::within_limit;

use crate::error::Public;
use crate::review::{Failure, Input};
use crate::{Catalog, Result, Rules, Value};

/// Hashes every set of a value or a state. It needs the feature `explain`.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"zones": {"type": ["set", "string"]}}}"#)?;
/// let sets = setwise::sdk::Survey::default().value(&schema.read_json(r#"{"zones": ["d"]}"#)?)?;
/// assert_eq!(sets[0].order, Some(vec![4047721848]));
/// # Ok::<(), setwise::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// As [`Hasher::direct`](super::Hasher::direct).
    pub direct: bool,
    /// As [`Hasher::on_32_bit`](super::Hasher::on_32_bit).
    pub on_32_bit: bool,
    /// Gives the text and code of an element that holds a secret.
    pub show_sensitive: bool,
}

impl Survey {
    fn mode(self) -> Mode {
        Mode { direct: self.direct, narrow: self.on_32_bit }
    }

    /// Each set, outer ones first.
    pub fn value(self, value: &Value) -> Result<Vec<SetCodes>> {
        let sets = setwise_reconcile::survey(value.root().0, self.mode(), self.show_sensitive).public()?;
        sets.into_iter().map(|set| setwise_report::set_codes(set, self.show_sensitive).public()).collect()
    }

    /// The sets whose elements collide in a state file, or in its `show -json` form: of all
    /// resources, or of one type.
    pub fn state(
        self,
        json: &str,
        catalog: &Catalog<'_>,
        rules: &Rules,
        only_type: Option<&str>,
    ) -> std::result::Result<StateSurvey, Failure> {
        let json = within_limit(json).map_err(|error| Failure::new(Input::State, error))?;
        setwise_explain::survey_state(
            json,
            (&catalog.0, &rules.rules),
            only_type,
            self.mode(),
            self.show_sensitive,
        )
        .map_err(|failure| Failure::new(failure.input, failure.error))
    }
}
