//! The steps around a provider, in safe code.

use setwise::Rules;
use setwise::lifecycle_steps::{Answer, Call, Encoded, Lifecycle, Request, Warning};

use crate::batches::{join, split};
use crate::constants::*;
use crate::failure::Failure;
use crate::json::{array, quoted};
use crate::operations::{Format, Input, Result, text};

/// What replaces each field.
pub(crate) type Replacements = [Option<Vec<u8>>; SETWISE_FIELD_COUNT];

pub(crate) fn compile(block: &[u8], rules: &[u8], resource_type: &[u8]) -> Result<Lifecycle> {
    let rules = if rules.is_empty() { Rules::new() } else { Rules::from_json(rules)? };
    Ok(Lifecycle::new(block, text(resource_type, "resource type")?, &rules)?)
}

pub(crate) fn run(
    lifecycle: &Lifecycle,
    step: u32,
    fields: &[Input<'_>],
    flags: u32,
) -> Result<(Replacements, String)> {
    let [prior, config, planned, private, state] = fields else {
        return Err(Failure::usage(format!(
            "a step takes {SETWISE_FIELD_COUNT} fields, not {}",
            fields.len()
        )));
    };
    if flags >= 2 * SETWISE_FLAG_LIST_FIRED {
        return Err(Failure::usage(format!("there are no flags {flags}")));
    }
    let (call, is_answered) = match step {
        SETWISE_STEP_SPLIT_VALIDATE => (Call::Validate, false),
        SETWISE_STEP_BEFORE_READ | SETWISE_STEP_SPLIT_READ | SETWISE_STEP_JOIN_READ => (Call::Read, false),
        SETWISE_STEP_AFTER_READ => (Call::Read, true),
        SETWISE_STEP_BEFORE_PLAN | SETWISE_STEP_SPLIT_PLAN | SETWISE_STEP_JOIN_PLAN => (Call::Plan, false),
        SETWISE_STEP_AFTER_PLAN => (Call::Plan, true),
        SETWISE_STEP_BEFORE_APPLY => (Call::Apply, false),
        SETWISE_STEP_AFTER_APPLY => (Call::Apply, true),
        SETWISE_STEP_MARK => {
            let mark =
                lifecycle.mark(encoded(state)?).map_or("null".into(), |mark| quoted(&mark.to_string()));
            return Ok((Replacements::default(), format!(r#"{{"mark":{mark}}}"#)));
        }
        _ => return Err(Failure::usage(format!("there is no step {step}"))),
    };
    let has = |flag: u32| flags & flag != 0;

    let mut request = Request::new(call);
    (request.prior, request.config, request.planned) = (encoded(prior)?, encoded(config)?, encoded(planned)?);
    (request.private, request.prior_is_stub) = (private.bytes, has(SETWISE_FLAG_PRIOR_IS_STUB));
    match step {
        SETWISE_STEP_SPLIT_VALIDATE..=SETWISE_STEP_SPLIT_PLAN => return Ok(split(lifecycle, &request)),
        SETWISE_STEP_JOIN_READ | SETWISE_STEP_JOIN_PLAN => return join(lifecycle, &request, state.bytes),
        _ => {}
    }
    let mut answer = Answer::new(encoded(state)?);
    (answer.legacy, answer.replaces) = (has(SETWISE_FLAG_LEGACY), has(SETWISE_FLAG_REPLACES));
    (answer.failed, answer.deferred) = (has(SETWISE_FLAG_FAILED), has(SETWISE_FLAG_DEFERRED));

    let answer = Some(&answer).filter(|_| is_answered);
    let outcome =
        answer.map_or_else(|| lifecycle.before(&request), |answer| lifecycle.after(&request, answer));
    let mut report = format!(r#"{{"warnings":{}"#, array(outcome.warnings.iter().map(warning_json)));
    if has(SETWISE_FLAG_LIST_FIRED) {
        report += &format!(r#","fired":{}"#, array(lifecycle.fired(&request, answer)));
    }
    Ok(([outcome.prior, outcome.config, outcome.planned, outcome.private, outcome.state], report + "}"))
}

/// An empty field is missing, whatever its format.
fn encoded<'a>(field: &Input<'a>) -> Result<Encoded<'a>> {
    if field.bytes.is_empty() {
        return Ok(Encoded::default());
    }
    Ok(match Format::new(field.format)? {
        Format::Json => Encoded::json(field.bytes),
        Format::MsgPack => Encoded::msgpack(field.bytes),
    })
}

fn warning_json(warning: &Warning) -> String {
    format!(r#"{{"summary":{},"detail":{}}}"#, quoted(&warning.summary), quoted(&warning.detail))
}
