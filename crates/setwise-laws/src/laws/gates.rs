//! If a gate passes, an independent check finds nothing of its kind.
//!
//! The checks here share no code with the review. They read the plan's JSON, and they judge a policy
//! by trying every request of a small universe against its old and its new version.

use serde_json::{Value as Json, json};
use setwise::Catalog;
use setwise::review::{Gate, Request};

use super::review::{plan, with_one_edit};
use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::{documents, policies};

const SCHEMA: &str = r#"{"attributes": {
    "id": {"type": "string", "optional": true, "computed": true},
    "size": {"type": "number", "optional": true},
    "note": {"type": "string", "optional": true},
    "policy": {"type": "string", "optional": true},
    "tags": {"type": ["map", "string"], "optional": true}}}"#;

const ACTIONS: [&[&str]; 10] = [
    &["update"],
    &["update"],
    &["no-op"],
    &["create"],
    &["delete"],
    &["delete", "create"],
    &["create", "delete"],
    &["forget"],
    &["create", "forget"],
    &["teleport"],
];

/// Whether a change has an action.
type Does<'c> = &'c dyn Fn(&str) -> bool;

fn passes(request: Request<'_>, schema: Option<&str>, gate: Gate) -> bool {
    let catalog = schema.map(|text| Catalog::from_json(text).unwrap());
    let request = catalog.iter().fold(request.fail_on(gate), Request::catalog);
    request.explain().unwrap().breaches.is_empty()
}

fn plan_of(changes: &[Json], invokes: bool) -> String {
    let resource = |(index, change)| json!({"address": format!("t.r{index}"), "type": "t", "change": change});
    let resources: Vec<Json> = changes.iter().enumerate().map(resource).collect();
    let invocations = Vec::from_iter(invokes.then(|| json!({"address": "action.t.stop"})));
    json!({"format_version": "1.2", "resource_changes": resources, "action_invocations": invocations})
        .to_string()
}

fn change(dice: &mut Dice<'_>) -> Json {
    let pools = [
        ("size", [Json::Null, json!(0), json!(1)]),
        ("note", [Json::Null, json!(""), json!("a")]),
        ("tags", [Json::Null, json!({"k": "1"}), json!({"k": "2"})]),
    ];
    let actions = dice.pick(&ACTIONS);
    let mut change =
        json!({"actions": actions, "before": {"id": "i"}, "after": {"id": "i"}, "after_unknown": {}});
    for (name, pool) in pools {
        let old = dice.pick(&pool);
        change["after"][name] =
            if actions != ["no-op"] && dice.one_in(2) { dice.pick(&pool) } else { old.clone() };
        change["before"][name] = old;
        if actions != ["no-op"] && dice.one_in(12) {
            (change["after"][name], change["after_unknown"][name]) = (Json::Null, json!(true));
        }
    }
    match actions {
        ["create"] => change["before"] = Json::Null,
        ["delete" | "forget"] => (change["after"], change["after_unknown"]) = (Json::Null, json!({})),
        _ => {}
    }
    change
}

/// Whether an update changes an attribute other than `tags`. To SDKv2, null is zero.
fn edits_more_than_tags(change: &Json, has_schema: bool) -> bool {
    let meaning =
        |value: &Json| if has_schema && (*value == 0 || *value == "") { Json::Null } else { value.clone() };
    let differs = |name: &str| {
        change["after_unknown"][name] == true
            || meaning(&change["before"][name]) != meaning(&change["after"][name])
    };
    change["actions"] == json!(["update"]) && (differs("size") || differs("note"))
}

/// For the gates on actions, with `--allow 'tags.*'`. The reverse holds too, so that no gate passes
/// this law by stopping everything: with nothing of its kind, a gate passes.
pub fn pass_nothing_of_their_kind(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let (has_schema, invokes) = (dice.one_in(2), dice.one_in(8));
    let changes: Vec<Json> = (0..=dice.below(3)).map(|_| change(dice)).collect();
    let plan = plan_of(&changes, invokes);
    let any = |test: &dyn Fn(Does<'_>) -> bool| {
        changes.iter().any(|change| {
            let does = |action: &str| change["actions"].as_array().unwrap().contains(&json!(action));
            does("teleport") || test(&does)
        })
    };
    let is_edited = changes.iter().any(|change| edits_more_than_tags(change, has_schema));
    // An update in which nothing differs is for something that the plan does not show.
    let is_unexplained = changes.iter().any(|change| {
        change["actions"] == json!(["update"])
            && change["before"] == change["after"]
            && change["after_unknown"] == json!({})
    });
    let kinds = [
        (Gate::Create, any(&|does| does("create") && !does("delete"))),
        (Gate::Update, any(&|_| false) || is_edited || is_unexplained || invokes),
        (Gate::Replace, any(&|does| does("create") && (does("delete") || does("forget")))),
        (Gate::Destroy, any(&|does| does("delete"))),
        (Gate::Forget, any(&|does| does("forget"))),
        (Gate::Action, invokes),
    ];
    for (gate, is_there) in kinds {
        let request = Request::new().plan("plan.json", &plan).allow("tags.*");
        assert_eq!(
            passes(request, has_schema.then_some(SCHEMA), gate),
            !is_there,
            "{gate:?}, schema {has_schema}: {plan}"
        );
    }
}

/// The gate `update` stops every edit of a generated schema's value.
pub fn update_stops_every_edit(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let (setting, has_schema) = (dice.pick(&[0, 4]), !dice.one_in(3));
    let case = Case::any(dice);
    let before = generate::value(dice, &case.spec, Palette::KNOWN);
    let Some(after) = with_one_edit(dice, &case.spec, &before) else { return };
    let (plan, schema) =
        (plan(setting, &case.spec, &before, &after), documents::schema_file(&case.schema_json));
    let request = Request::new().plan("plan.json", &plan);
    assert!(!passes(request, (has_schema && setting == 0).then_some(&schema), Gate::Update), "{plan}");
}

fn statement(dice: &mut Dice<'_>) -> Json {
    let mut statement = json!({"Effect": if dice.one_in(3) { "Deny" } else { "Allow" }});
    for (name, pool) in
        [("Action", &policies::ACTION_PATTERNS[..]), ("Resource", &policies::RESOURCE_PATTERNS)]
    {
        let name = if dice.one_in(5) { format!("Not{name}") } else { name.into() };
        statement[name] =
            if dice.one_in(3) { json!([dice.pick(pool), dice.pick(pool)]) } else { json!(dice.pick(pool)) };
    }
    if dice.one_in(3) {
        let values: Vec<&str> =
            (0..=dice.below(2)).map(|_| dice.pick(&policies::CONDITION_PATTERNS)).collect();
        statement["Condition"] = json!({dice.pick(&policies::OPERATORS): {"team": values}});
    }
    statement
}

fn edited(dice: &mut Dice<'_>, policy: &Json) -> Json {
    let (mut edited, other) = (policy.clone(), statement(dice));
    let statements = edited["Statement"].as_array_mut().unwrap();
    let at = dice.below(statements.len());
    match dice.below(6) {
        0 => {}
        1 => statements.push(other),
        2 if statements.len() > 1 => _ = statements.remove(at),
        3 => edited["Version"] = json!("2008-10-17"),
        _ => {
            let name = dice.pick(&["Action", "Resource", "Condition", "Effect"]);
            for name in [name.into(), format!("Not{name}")] {
                statements[at].as_object_mut().unwrap().remove(&name);
                other.get(&name).into_iter().for_each(|value| statements[at][&name] = value.clone());
            }
        }
    }
    edited
}

/// The attribute that holds the policies of two roles, or only the first's.
fn written(form: usize, [first, second]: &[Json; 2]) -> String {
    match form {
        0 => first.to_string(),
        1 => json!({"Policy": first.to_string()}).to_string(),
        2 => json!({"Resources": {"A": {"PolicyDocument": first}, "B": {"PolicyDocument": second}}})
            .to_string(),
        _ => json!([{"Role": "a", "Document": first}, {"Role": "b", "Document": second}]).to_string(),
    }
}

/// If `widening` passes, no role may do what it could not, and no `Deny` stops applying. That holds
/// however the policy is nested, and whether it is edited, new, destroyed, unknown or secret.
pub fn widening_passes_no_wider_policy(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let (form, event, has_schema) = (dice.below(4), dice.below(10), dice.one_in(2));
    let old = [(); 2].map(|()| {
        let statements: Vec<Json> = (0..=dice.below(3)).map(|_| statement(dice)).collect();
        json!({"Version": "2012-10-17", "Statement": statements})
    });
    let mut new = old.each_ref().map(|policy| edited(dice, policy));
    if dice.one_in(8) {
        new = [old[1].clone(), old[0].clone()];
    }
    let [before, after] = [&old, &new].map(|policies| json!({"policy": written(form, policies)}));
    let none = [Json::Null, Json::Null];
    let (change, old, new) = match event {
        6 => (json!({"actions": ["create"], "after": after}), &none, &new),
        7 => (json!({"actions": ["delete"], "before": before}), &old, &none),
        8 => (
            json!({"actions": ["update"], "before": before, "after": {}, "after_unknown": {"policy": true}}),
            &old,
            &new,
        ),
        _ => {
            let marks = json!({"policy": event == 9});
            (
                json!({"actions": ["update"], "before": before, "after": after, "after_sensitive": marks}),
                &old,
                &new,
            )
        }
    };
    let plan = plan_of(&[change], false);
    let passes =
        passes(Request::new().plan("plan.json", &plan), has_schema.then_some(SCHEMA), Gate::Widening);
    let roles = if form < 2 { 1 } else { 2 };
    let wider = (0..roles).find_map(|role| policies::newly_permitted(&old[role], &new[role]));
    assert!(!passes || wider.is_none(), "{wider:?} passes in {plan}");
    assert!(passes || event == 8 || old != new, "an unchanged policy is stopped in {plan}");
}
