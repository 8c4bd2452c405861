//! Translates between the interface's numbers and the lifecycle's types, in safe code.

use serde::Serialize;
use setwise::lifecycle::{Answer, Call, Diagnostic, Encoded, Lifecycle, Outcome, Request};
use setwise::{Rules, Step};

use crate::constants::*;
use crate::failure::Failure;
use crate::json::to_json;
use crate::operations::{Format, Input, Result, text};

const CALLS: [(u32, Call); 4] = [
    (SETWISE_CALL_VALIDATE, Call::Validate),
    (SETWISE_CALL_READ, Call::Read),
    (SETWISE_CALL_PLAN, Call::Plan),
    (SETWISE_CALL_APPLY, Call::Apply),
];

pub(crate) fn compile(block: &[u8], rules: &[u8], resource_type: &[u8]) -> Result<Lifecycle> {
    let rules = if rules.is_empty() { Rules::new() } else { Rules::from_json(rules)? };
    Ok(Lifecycle::new(block, text(resource_type, "resource type")?, &rules)?)
}

pub(crate) fn call(constant: u32) -> Result<Call> {
    let found = CALLS.iter().find(|(known, _)| *known == constant);
    found.map(|(_, call)| *call).ok_or_else(|| Failure::usage(format!("there is no call {constant}")))
}

pub(crate) fn constant(call: Call) -> u32 {
    CALLS.iter().find(|(_, known)| *known == call).map_or(0, |(constant, _)| *constant)
}

pub(crate) fn request<'a>(
    constant: u32,
    flags: u32,
    values: [Input<'a>; 3],
    private: &'a [u8],
) -> Result<Request<'a>> {
    let has = flags_among(flags, SETWISE_REQUEST_FIRST_PLAN | SETWISE_REQUEST_LIST_FIRED)?;
    let [prior, config, planned] = values.each_ref().map(encoded);
    let mut request = Request::new(call(constant)?);
    (request.prior, request.config, request.planned) = (prior?, config?, planned?);
    (request.private, request.is_first_plan) = (private, has(SETWISE_REQUEST_FIRST_PLAN));
    Ok(request)
}

pub(crate) fn answer<'a>(
    flags: u32,
    state: &Input<'a>,
    private: &'a [u8],
    requires_replace: &'a [Vec<Step>],
) -> Result<Answer<'a>> {
    let known =
        SETWISE_ANSWER_LEGACY | SETWISE_ANSWER_FAILED | SETWISE_ANSWER_DEFERRED | SETWISE_ANSWER_SAME_AS_LAST;
    let has = flags_among(flags, known)?;
    let mut answer = Answer::new(encoded(state)?);
    (answer.private, answer.requires_replace) = (private, requires_replace);
    (answer.legacy, answer.failed) = (has(SETWISE_ANSWER_LEGACY), has(SETWISE_ANSWER_FAILED));
    (answer.deferred, answer.same_as_last) = (has(SETWISE_ANSWER_DEFERRED), has(SETWISE_ANSWER_SAME_AS_LAST));
    Ok(answer)
}

fn flags_among(flags: u32, known: u32) -> Result<impl Fn(u32) -> bool> {
    match flags & !known {
        0 => Ok(move |flag| flags & flag != 0),
        unknown => Err(Failure::usage(format!("there are no flags {unknown}"))),
    }
}

/// An empty input is missing, whatever its format.
pub(crate) fn encoded<'a>(input: &Input<'a>) -> Result<Encoded<'a>> {
    if input.bytes.is_empty() {
        return Ok(Encoded::default());
    }
    Ok(match Format::new(input.format)? {
        Format::Json => Encoded::json(input.bytes),
        Format::MsgPack => Encoded::msgpack(input.bytes),
    })
}

/// Reads the paths of `requires_replace`, which lie end to end.
pub(crate) fn paths(steps: &[Input<'_>]) -> Result<Vec<Vec<Step>>> {
    let (mut paths, mut path) = (Vec::new(), Vec::new());
    for step in steps {
        let name = text(step.bytes, "step of a path")?;
        match step.format {
            SETWISE_PATH_ATTRIBUTE => path.push(Step::Field(name.into())),
            SETWISE_PATH_KEY => path.push(Step::Key(name.into())),
            SETWISE_PATH_INDEX => {
                path.push(Step::Index(name.parse().map_err(|_| Failure::usage("an index is not a number"))?));
            }
            SETWISE_PATH_SET_ELEMENT => path.push(Step::Hidden),
            SETWISE_PATH_END => paths.push(std::mem::take(&mut path)),
            other => return Err(Failure::usage(format!("there is no kind of step {other}"))),
        }
    }
    if path.is_empty() { Ok(paths) } else { Err(Failure::usage("the last path has no SETWISE_PATH_END")) }
}

/// The warnings and then the error, or nothing if there are none.
pub(crate) fn diagnostics(outcome: &Outcome) -> Vec<u8> {
    #[derive(Serialize)]
    struct Entry<'a> {
        severity: &'static str,
        summary: &'a str,
        detail: &'a str,
    }
    fn entry<'a>(severity: &'static str, diagnostic: &'a Diagnostic) -> Entry<'a> {
        Entry { severity, summary: &diagnostic.summary, detail: &diagnostic.detail }
    }
    let warnings = outcome.warnings.iter().map(|warning| entry("warning", warning));
    let entries: Vec<_> = warnings.chain(outcome.error.iter().map(|error| entry("error", error))).collect();
    if entries.is_empty() { Vec::new() } else { to_json(&entries) }
}
