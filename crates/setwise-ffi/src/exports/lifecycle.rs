//! The exported functions for standing around a provider.

use setwise::lifecycle_steps::Lifecycle;

use super::{SetwiseBuffer, SetwiseInput, answer, borrow, borrow_inputs, new_handle, shared_between_threads};
use crate::failure::Failure;
use crate::{SETWISE_FIELD_COUNT, lifecycle, rules};

/// One resource type of a provider, with its rules. It keeps nothing between calls, and any number
/// of threads may use it at once.
pub struct SetwiseLifecycle(Lifecycle);

const _: () = shared_between_threads::<SetwiseLifecycle>();

/// As `setwise_compile`, for `setwise_lifecycle_run`. A rule that does not name `resource_type`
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
            lifecycle::compile(block, rules, borrow(resource_type, resource_type_len)?).map(SetwiseLifecycle)
        })
    }
}

/// Runs a `SETWISE_STEP_` step on the `SETWISE_FIELD_COUNT` fields of a call, with `SETWISE_FLAG_`
/// flags. A field that the call lacks is empty. After the provider has answered, give the request's
/// fields as Terraform sent them.
///
/// Each of `replacements` gets the bytes to put in place of its field, a value in MessagePack, or is
/// left empty. `*result` gets {"warnings": [{"summary", "detail"}]} on `SETWISE_OK`, and the error on
/// `SETWISE_ERROR`. Free them all.
///
/// # Safety
///
/// `lifecycle` came from `setwise_lifecycle_compile` and is not freed yet. `fields` points to
/// `field_count` inputs, and each of them to `len` bytes. `replacements` points to `field_count`
/// writable buffers. `result` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_lifecycle_run(
    lifecycle: *const SetwiseLifecycle,
    step: u32,
    fields: *const SetwiseInput,
    field_count: usize,
    flags: u32,
    replacements: *mut SetwiseBuffer,
    result: *mut SetwiseBuffer,
) -> i32 {
    let room = if replacements.is_null() { 0 } else { field_count.min(SETWISE_FIELD_COUNT) };
    // SAFETY: the caller promises that so many are writable.
    let replace = |field: usize, bytes| unsafe { replacements.add(field).write(SetwiseBuffer::new(bytes)) };
    (0..room).for_each(|field| replace(field, Vec::new()));
    let run = || {
        // SAFETY: the caller's promises.
        let (lifecycle, fields) = unsafe { (lifecycle.as_ref(), borrow_inputs(fields, field_count)?) };
        let lifecycle = lifecycle.ok_or_else(|| Failure::usage("the lifecycle is null"))?;
        if replacements.is_null() {
            return Err(Failure::usage("there is no place for the replacements"));
        }
        let (new, report) = lifecycle::run(&lifecycle.0, step, &fields, flags)?;
        (0..room).zip(new).for_each(|(field, bytes)| replace(field, bytes.unwrap_or_default()));
        Ok(report.into())
    };
    // SAFETY: the caller promises that it is writable.
    unsafe { answer(result, run) }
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
    unsafe { answer(result, || Ok(rules::run(operation, &borrow_inputs(inputs, input_count)?)?.into())) }
}
