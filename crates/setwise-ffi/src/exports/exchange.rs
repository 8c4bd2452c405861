//! The exported functions that take one of Terraform's calls through a provider.

use std::ptr::null_mut;

use setwise::lifecycle::{Exchange, Next};

use super::lifecycle::SetwiseLifecycle;
use super::{SetwiseBuffer, SetwiseInput, borrow_input, borrow_inputs, setwise_buffer_free};
use crate::failure::{Failure, without_panic};
use crate::json::to_json;
use crate::{SETWISE_ERROR, SETWISE_OK, SETWISE_REQUEST_LIST_FIRED, exchange};

/// One of Terraform's calls, while it waits for an answer of the provider.
pub struct SetwiseExchange {
    exchange: Exchange,
    lists_fired: bool,
}

/// A request as Terraform sent it. What the call lacks is empty.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SetwiseRequest {
    /// A `SETWISE_CALL_` constant.
    pub call: u32,
    /// `SETWISE_REQUEST_` flags.
    pub flags: u32,
    /// current_state in Read, and else prior_state.
    pub prior: SetwiseInput,
    /// config.
    pub config: SetwiseInput,
    /// proposed_new_state in Plan, and planned_state in Apply.
    pub planned: SetwiseInput,
    /// private in Read, prior_private in Plan, and planned_private in Apply. Its format is ignored.
    pub private_data: SetwiseInput,
}

/// What the provider answered. What the call lacks is empty.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SetwiseAnswer {
    /// `SETWISE_ANSWER_` flags.
    pub flags: u32,
    /// planned_state in Plan, and else new_state.
    pub state: SetwiseInput,
    /// planned_private in Plan, and else private. Its format is ignored.
    pub private_data: SetwiseInput,
    /// The steps of all paths in requires_replace, each with a `SETWISE_PATH_` constant as its format.
    pub requires_replace: *const SetwiseInput,
    /// The number of those steps.
    pub requires_replace_count: usize,
}

/// What to do next. While `exchange` is not null, send `call` to the provider. Then answer Terraform.
/// Values are in MessagePack, and an empty buffer replaces nothing.
#[repr(C)]
#[derive(Debug)]
pub struct SetwiseStep {
    /// Null when no more is to be sent.
    pub exchange: *mut SetwiseExchange,
    /// To send: a `SETWISE_CALL_` constant. If it is Terraform's own, send Terraform's request with
    /// the next four fields replaced. Otherwise make a request of them, with the type name,
    /// provider_meta and identity of Terraform's.
    pub call: u32,
    /// To send: as in `SetwiseRequest`.
    pub prior: SetwiseBuffer,
    /// To send: as in `SetwiseRequest`.
    pub config: SetwiseBuffer,
    /// To send: as in `SetwiseRequest`.
    pub planned: SetwiseBuffer,
    /// To send: as in `SetwiseRequest`.
    pub private_data: SetwiseBuffer,
    /// At the end: which of the provider's answers to return, counted from 0. If it is -1, make one,
    /// with the private data and identity of Terraform's request; if `diagnostics` then holds an
    /// error, add the errors of the provider's last answer.
    pub answer: i32,
    /// At the end: 1 if the answer's requires_replace is to be emptied.
    pub clears_requires_replace: u32,
    /// At the end: what replaces the answer's state.
    pub state: SetwiseBuffer,
    /// At the end: diagnostics to add, as the JSON array [{"severity", "summary", "detail"}]. The
    /// severity is "warning" or "error".
    pub diagnostics: SetwiseBuffer,
    /// At the end, with `SETWISE_REQUEST_LIST_FIRED`: the positions of the rules that changed
    /// something, as a JSON array.
    pub fired: SetwiseBuffer,
    /// On `SETWISE_ERROR`: why. The exchange is then over.
    pub error: SetwiseBuffer,
}

impl SetwiseStep {
    fn empty() -> Self {
        let empty = || SetwiseBuffer::new(Vec::new());
        Self {
            exchange: null_mut(),
            call: 0,
            prior: empty(),
            config: empty(),
            planned: empty(),
            private_data: empty(),
            answer: -1,
            clears_requires_replace: 0,
            state: empty(),
            diagnostics: empty(),
            fired: empty(),
            error: empty(),
        }
    }

    fn new(next: Next, lists_fired: bool) -> Self {
        let buffer = |bytes: Option<Vec<u8>>| SetwiseBuffer::new(bytes.unwrap_or_default());
        match next {
            Next::Send(exchange) => {
                let outgoing = exchange.outgoing().clone();
                Self {
                    exchange: Box::into_raw(Box::new(SetwiseExchange { exchange, lists_fired })),
                    call: exchange::constant(outgoing.call),
                    prior: buffer(outgoing.prior),
                    config: buffer(outgoing.config),
                    planned: buffer(outgoing.planned),
                    private_data: buffer(outgoing.private),
                    ..Self::empty()
                }
            }
            Next::Done(outcome) => Self {
                fired: buffer(lists_fired.then(|| to_json(&outcome.fired(|_| false)))),
                diagnostics: SetwiseBuffer::new(exchange::diagnostics(&outcome)),
                answer: outcome.answer.map_or(-1, |position| position as i32),
                clears_requires_replace: outcome.clears_requires_replace.into(),
                state: buffer(outcome.state),
                ..Self::empty()
            },
        }
    }

    /// Runs `work`, and returns its step or an error step, with the status to return.
    fn or_error(work: impl FnOnce() -> Result<Self, Failure>) -> (Self, i32) {
        match without_panic(work) {
            Ok(step) => (step, SETWISE_OK),
            Err(failure) => {
                (Self { error: SetwiseBuffer::new(to_json(&failure)), ..Self::empty() }, SETWISE_ERROR)
            }
        }
    }
}

/// Begins to take a request through the provider, and fills `*step`. Free that with
/// `setwise_step_free` when you are done, after an error too.
///
/// # Safety
///
/// `lifecycle` came from `setwise_lifecycle_compile` and is not freed yet. Each input of `request`
/// points to `len` bytes. `step` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_exchange_begin(
    lifecycle: *const SetwiseLifecycle,
    request: *const SetwiseRequest,
    step: *mut SetwiseStep,
) -> i32 {
    if step.is_null() {
        return SETWISE_ERROR;
    }
    let (first, status) = SetwiseStep::or_error(|| {
        // SAFETY: the caller's promises.
        let both = unsafe { lifecycle.as_ref().zip(request.as_ref()) };
        let (lifecycle, request) =
            both.ok_or_else(|| Failure::usage("the lifecycle or the request is null"))?;
        let inputs = [&request.prior, &request.config, &request.planned, &request.private_data];
        // SAFETY: the same.
        let [prior, config, planned, private] = inputs.map(|input| unsafe { borrow_input(input) });
        let sent =
            exchange::request(request.call, request.flags, [prior?, config?, planned?], private?.bytes)?;
        Ok(SetwiseStep::new(lifecycle.0.begin(&sent), request.flags & SETWISE_REQUEST_LIST_FIRED != 0))
    });
    // SAFETY: the caller promises that it is writable.
    unsafe { step.write(first) };
    status
}

/// Takes the provider's answer to `*step`, frees that step, and puts the next in its place.
///
/// # Safety
///
/// `step` is as this library left it. `answer` has as many path steps as it says, and each of its
/// inputs points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_exchange_resume(
    step: *mut SetwiseStep,
    answer: *const SetwiseAnswer,
) -> i32 {
    // SAFETY: the caller's promise.
    let Some(step) = (unsafe { step.as_mut() }) else { return SETWISE_ERROR };
    // SAFETY: the same.
    let waiting = unsafe { take_exchange(step) };
    let (next, status) = SetwiseStep::or_error(|| {
        let waiting = waiting.ok_or_else(|| Failure::usage("the exchange is over"))?;
        // SAFETY: the caller's promises.
        let (flags, state, private, steps) = unsafe {
            let answer = answer.as_ref().ok_or_else(|| Failure::usage("the answer is null"))?;
            let steps = borrow_inputs(answer.requires_replace, answer.requires_replace_count)?;
            (answer.flags, borrow_input(&answer.state)?, borrow_input(&answer.private_data)?, steps)
        };
        let paths = exchange::paths(&steps)?;
        let answer = exchange::answer(flags, &state, private.bytes, &paths)?;
        Ok(SetwiseStep::new(waiting.exchange.resume(&answer), waiting.lists_fired))
    });
    // The old buffers are freed last, since the answer may point into them.
    // SAFETY: the caller's promise.
    unsafe { setwise_step_free(step) };
    *step = next;
    status
}

/// Frees all that a step holds, an unfinished exchange too, and leaves it empty. Null is ignored.
///
/// # Safety
///
/// `step` is as this library left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_step_free(step: *mut SetwiseStep) {
    // SAFETY: the caller's promise.
    unsafe {
        let Some(step) = step.as_mut() else { return };
        drop(take_exchange(step));
        let SetwiseStep { prior, config, planned, private_data, state, diagnostics, fired, error, .. } = step;
        for buffer in [prior, config, planned, private_data, state, diagnostics, fired, error] {
            setwise_buffer_free(buffer);
        }
    }
}

/// # Safety
///
/// `step` is as this library left it.
unsafe fn take_exchange(step: &mut SetwiseStep) -> Option<Box<SetwiseExchange>> {
    let exchange = std::mem::replace(&mut step.exchange, null_mut());
    // SAFETY: unless null, it came from `Box::into_raw`.
    (!exchange.is_null()).then(|| unsafe { Box::from_raw(exchange) })
}
