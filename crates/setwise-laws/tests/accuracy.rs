//! What a change to the pairing model costs or gains, on generated edits whose true pairs are known.

use setwise_laws::stories::{Accuracy, accuracy};

/// The figures are exact, so a gain fails too: put the new ones here and in `docs/pairing.md`.
#[test]
fn pairing_is_as_accurate_as_documented() {
    assert_eq!(accuracy(0..2000), Accuracy { misread: 90, wrong: 0, lost: 530, due: 7826 });
}
