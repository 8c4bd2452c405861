//! The exported functions that prepare to stand around a provider: its rules and its resource types.

use setwise::lifecycle::Lifecycle;

use super::{SetwiseBuffer, SetwiseInput, answer, borrow, borrow_inputs, new_handle, shared_between_threads};
use crate::failure::Failure;
use crate::{exchange, rules};

/// One resource type of a provider, with its rules. Any number of threads may use it at once.
pub struct SetwiseLifecycle(pub(super) Lifecycle);

const _: () = shared_between_threads::<SetwiseLifecycle>();

/// As `setwise_compile`, for `setwise_exchange_begin`. A rule that does not name `resource_type`
/// exactly is skipped if the type lacks its path.
///
/// # Safety
///
/// Each input points to as many bytes as its length says. `lifecycle` and `error` are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_lifecycle_compile(
    block: *const u8,
    block_len: usize,
    rules: *const u8,
    rules_len: usize,
    resource_type: *const u8,
    resource_type_len: usize,
    lifecycle: *mut *mut SetwiseLifecycle,
    error: *mut SetwiseBuffer,
) -> i32 {
    // SAFETY: the caller's promises.
    unsafe {
        new_handle(lifecycle, error, || {
            let (block, rules) = (borrow(block, block_len)?, borrow(rules, rules_len)?);
            exchange::compile(block, rules, borrow(resource_type, resource_type_len)?).map(SetwiseLifecycle)
        })
    }
}

/// Gives 1 if the rules can change a `SETWISE_CALL_` of this type, and else 0. Other calls can go
/// straight to the provider.
///
/// # Safety
///
/// `lifecycle` is null, or came from `setwise_lifecycle_compile` and is not freed yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_lifecycle_handles(lifecycle: *const SetwiseLifecycle, call: u32) -> i32 {
    // SAFETY: the caller's promise.
    let both = unsafe { lifecycle.as_ref() }.zip(exchange::call(call).ok());
    both.is_some_and(|(lifecycle, call)| lifecycle.0.handles(call)).into()
}

/// Takes each state that an import or a move returns. Such a state is mostly empty, so the Read
/// that follows it must not keep its nulls. `*error` is empty on `SETWISE_OK`.
///
/// # Safety
///
/// `lifecycle` came from `setwise_lifecycle_compile` and is not freed yet. `state` points to one
/// input, and that to `len` bytes. `error` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_lifecycle_note_import(
    lifecycle: *const SetwiseLifecycle,
    state: *const SetwiseInput,
    error: *mut SetwiseBuffer,
) -> i32 {
    let note = || {
        // SAFETY: the caller's promises.
        let (lifecycle, state) = unsafe { (lifecycle.as_ref(), borrow_inputs(state, 1)?) };
        let lifecycle = lifecycle.ok_or_else(|| Failure::usage("the lifecycle is null"))?;
        lifecycle.0.note_import(exchange::encoded(&state[0])?);
        Ok(Vec::new())
    };
    // SAFETY: the caller promises that it is writable.
    unsafe { answer(error, note) }
}

/// Frees a handle. Null is ignored.
///
/// # Safety
///
/// `lifecycle` came from `setwise_lifecycle_compile`, and no call is using it or will.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_lifecycle_free(lifecycle: *mut SetwiseLifecycle) {
    if !lifecycle.is_null() {
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(lifecycle) });
    }
}

/// Runs a `SETWISE_RULES_` operation, which ignores the formats of its inputs. `*result` gets the
/// result, if there is one, on `SETWISE_OK`, and the error on `SETWISE_ERROR`.
///
/// # Safety
///
/// `inputs` points to `input_count` inputs, and each of them to `len` bytes. `result` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_rules(
    operation: u32,
    inputs: *const SetwiseInput,
    input_count: usize,
    result: *mut SetwiseBuffer,
) -> i32 {
    // SAFETY: the caller's promises.
    unsafe { answer(result, || rules::run(operation, &borrow_inputs(inputs, input_count)?)) }
}
