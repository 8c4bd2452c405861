//! Values on the wire.

use setwise_wire::json::{self, Reading, Span, Style};
use setwise_wire::msgpack;
use setwise_wire::plan::Plan;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::{self, documents};

/// Reading Terraform's MessagePack gives the value that was encoded, with its refinements.
/// Writing that and reading it again changes neither the value nor, from then on, a byte.
pub fn msgpack_round_trips(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let value = generate::value(dice, &case.spec, Palette { unknowns: true, typed: true });
    case.note(&value);
    let wide = reference::msgpack(&case.spec, &value);
    let read = msgpack::read(&wide, &case.shape).unwrap();
    assert_eq!(case.tree(&read), value);

    let written = msgpack::write(case.view(&read)).unwrap();
    let again = msgpack::read(&written, &case.shape).unwrap();
    assert_eq!(case.tree(&again), value);
    assert_eq!(msgpack::write(case.view(&again)).unwrap(), written);
    assert!(
        msgpack::read(&wide[..dice.below(wide.len())], &case.shape).is_err(),
        "a truncated value was read"
    );
}

/// The same for JSON, compact or indented, and for JSON sent on as MessagePack.
pub fn json_round_trips(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let style = Style { reveal: true, indented: dice.one_in(2), sorted_sets: false };
    let value = generate::value(dice, &case.spec, Palette::UNKNOWNS);
    case.note(&value);
    let read = |text: &str| json::read(Span::new(text), &case.shape, Reading::ValueFile);
    let first = read(&value.to_json()).unwrap();
    assert_eq!(case.tree(&first), value);

    let written = json::to_string(case.view(&first), style);
    assert_eq!(case.tree(&read(&written).unwrap()), value);
    let sent = msgpack::write(case.view(&first)).unwrap();
    assert_eq!(case.tree(&msgpack::read(&sent, &case.shape).unwrap()), value);
    let cut = written.floor_char_boundary(dice.below(written.len()));
    assert!(read(&written[..cut]).is_err(), "a truncated value was read");
}

/// A plan's values and masks give back the values that they were made from.
pub fn plans_round_trip(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let before = generate::value(dice, &case.spec, Palette::KNOWN);
    let after = generate::edited(dice, &case.spec, &before, Palette::UNKNOWNS);
    [&before, &after].into_iter().for_each(|value| case.note(value));
    let plan = documents::plan(&documents::change(&case.spec, &["update"], [&before, &after], true), false);
    let resources = Plan::scan(&plan).unwrap().resources;
    let read: Vec<_> =
        resources.iter().map(|(_, resource)| resource.change.values(&case.shape, None).unwrap()).collect();
    let read: Vec<_> =
        read.iter().map(|values| (case.tree(&values.before), case.tree(&values.after))).collect();
    assert_eq!(read, vec![(before, after); 2]);
}
