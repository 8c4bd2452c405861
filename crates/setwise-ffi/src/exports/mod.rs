//! The exported functions. They turn pointers into slices and results into buffers, and no more.

pub(crate) mod exchange;
pub(crate) mod lifecycle;

use std::ffi::c_char;
use std::ptr::{null_mut, slice_from_raw_parts_mut};

use crate::failure::{Failure, without_panic};
use crate::json::to_json;
use crate::operations::{self, Input};
use crate::{SETWISE_ERROR, SETWISE_OK};

/// One resource type, compiled with its rules. Any number of threads may use it at once.
pub struct SetwiseSchema(setwise::Schema);

// The header promises this.
const _: () = shared_between_threads::<SetwiseSchema>();
const fn shared_between_threads<T: Send + Sync>() {}

/// Bytes that the caller lends for one call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SetwiseInput {
    /// May be null if `len` is 0.
    pub data: *const u8,
    /// The number of bytes.
    pub len: usize,
    /// A `SETWISE_FORMAT_` constant, or in a path a `SETWISE_PATH_` constant.
    pub format: u32,
}

/// Bytes that the library allocated. They do not end in a NUL.
#[repr(C)]
#[derive(Debug)]
pub struct SetwiseBuffer {
    /// Null if there are none.
    pub data: *mut u8,
    /// The number of bytes.
    pub len: usize,
}

impl SetwiseBuffer {
    fn new(bytes: Vec<u8>) -> Self {
        let len = bytes.len();
        let data = if len == 0 { null_mut() } else { Box::into_raw(bytes.into_boxed_slice()).cast() };
        Self { data, len }
    }
}

/// The library's version, such as "1.2.3". It ends in a NUL, and is not to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn setwise_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Compiles one block of `terraform providers schema -json` with the rules, `{"rule": [...]}`,
/// that apply to `resource_type`. The rules and the type may each be empty.
///
/// On `SETWISE_OK`, `*schema` is a new handle and `*error` is empty. On `SETWISE_ERROR`, `*schema`
/// is null and `*error` says why.
///
/// # Safety
///
/// Each input points to as many bytes as its length says. `schema` and `error` are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_compile(
    block: *const u8,
    block_len: usize,
    rules: *const u8,
    rules_len: usize,
    resource_type: *const u8,
    resource_type_len: usize,
    schema: *mut *mut SetwiseSchema,
    error: *mut SetwiseBuffer,
) -> i32 {
    // SAFETY: the caller's promises.
    unsafe {
        new_handle(schema, error, || {
            let (block, rules) = (borrow(block, block_len)?, borrow(rules, rules_len)?);
            operations::compile(block, rules, borrow(resource_type, resource_type_len)?).map(SetwiseSchema)
        })
    }
}

/// Runs a `SETWISE_OP_` operation. A result that is a value comes in `output_format`; any other is
/// JSON. `*result` gets the result on `SETWISE_OK`, and the error on `SETWISE_ERROR`.
///
/// It fails with the kind "withheld" where `setwise_reconcile` would report something, so that no
/// local, masked or stable value is lost unnoticed.
///
/// # Safety
///
/// `schema` came from `setwise_compile` and is not freed yet. `inputs` points to `input_count`
/// inputs, and each of them to `len` bytes. `result` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_run(
    schema: *const SetwiseSchema,
    operation: u32,
    inputs: *const SetwiseInput,
    input_count: usize,
    output_format: u32,
    result: *mut SetwiseBuffer,
) -> i32 {
    // SAFETY: the caller's promises.
    unsafe { setwise_reconcile(schema, operation, inputs, input_count, output_format, result, null_mut()) }
}

/// As `setwise_run`, for the operations that carry prior values into their result: `REFRESH`,
/// `PROPOSE` and `CARRY_STABLE`. A value that may belong to another element is not carried.
/// `*withheld` then gets the JSON array [{"collection", "elements", "message"}], and is otherwise
/// left empty.
///
/// # Safety
///
/// As for `setwise_run`, and `withheld` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_reconcile(
    schema: *const SetwiseSchema,
    operation: u32,
    inputs: *const SetwiseInput,
    input_count: usize,
    output_format: u32,
    result: *mut SetwiseBuffer,
    withheld: *mut SetwiseBuffer,
) -> i32 {
    let mut places = Vec::new();
    let run = || {
        // SAFETY: the caller's promises.
        let (schema, inputs) = unsafe { (schema.as_ref(), borrow_inputs(inputs, input_count)?) };
        let schema = schema.ok_or_else(|| Failure::usage("the schema is null"))?;
        let output = operations::run(&schema.0, operation, &inputs, output_format)?;
        if let Some(place) = output.withheld.first().filter(|_| withheld.is_null()) {
            return Err(Failure::withheld(place));
        }
        places = output.withheld_json();
        Ok(output.result)
    };
    // SAFETY: the caller promises that they are writable.
    unsafe {
        let status = answer(result, run);
        if !withheld.is_null() {
            withheld.write(SetwiseBuffer::new(places));
        }
        status
    }
}

/// Finds the sets that will give trouble in a resource type of SDKv2. `*result` gets the JSON that
/// `setwise lint --format json` prints, or the error.
///
/// # Safety
///
/// `schema` came from `setwise_compile` and is not freed yet. `result` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_lint(schema: *const SetwiseSchema, result: *mut SetwiseBuffer) -> i32 {
    // SAFETY: the caller's promises.
    unsafe {
        answer(result, || {
            let schema = schema.as_ref().ok_or_else(|| Failure::usage("the schema is null"))?;
            Ok(setwise::lint::of_sdk_resource(&schema.0).to_json().into())
        })
    }
}

/// Frees a handle. Null is ignored.
///
/// # Safety
///
/// `schema` came from `setwise_compile`, and no call is using it or will.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_schema_free(schema: *mut SetwiseSchema) {
    if !schema.is_null() {
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(schema) });
    }
}

/// Frees a buffer's bytes and leaves it empty. Null or an empty buffer is ignored.
///
/// # Safety
///
/// `buffer` is as this library left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setwise_buffer_free(buffer: *mut SetwiseBuffer) {
    // SAFETY: the caller's promise.
    let Some(buffer) = (unsafe { buffer.as_mut() }) else { return };
    let SetwiseBuffer { data, len } = std::mem::replace(buffer, SetwiseBuffer::new(Vec::new()));
    if !data.is_null() {
        // SAFETY: `SetwiseBuffer::new` made these from a boxed slice.
        drop(unsafe { Box::from_raw(slice_from_raw_parts_mut(data, len)) });
    }
}

/// # Safety
///
/// Unless null, `data` points to `len` items that last for `'a`.
unsafe fn borrow<'a, T>(data: *const T, len: usize) -> Result<&'a [T], Failure> {
    if len == 0 {
        Ok(&[])
    } else if data.is_null() {
        Err(Failure::usage("a pointer is null, but its length is not 0"))
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(Failure::usage("a length is larger than any memory"))
    } else {
        // SAFETY: the caller's promise.
        Ok(unsafe { std::slice::from_raw_parts(data, len) })
    }
}

/// # Safety
///
/// As for [`borrow`], of the inputs and of the bytes of each.
unsafe fn borrow_inputs<'a>(inputs: *const SetwiseInput, count: usize) -> Result<Vec<Input<'a>>, Failure> {
    // SAFETY: the caller's promises.
    unsafe { borrow(inputs, count)?.iter().map(|input| borrow_input(input)).collect() }
}

/// # Safety
///
/// As for [`borrow`], of its bytes.
unsafe fn borrow_input<'a>(input: &SetwiseInput) -> Result<Input<'a>, Failure> {
    // SAFETY: the caller's promise.
    Ok(Input { bytes: unsafe { borrow(input.data, input.len)? }, format: input.format })
}

/// Leaves in `place` a handle to what `make` makes, or else null.
///
/// # Safety
///
/// Unless null, `place` and `error` are writable.
unsafe fn new_handle<T>(
    place: *mut *mut T,
    error: *mut SetwiseBuffer,
    make: impl FnOnce() -> Result<T, Failure>,
) -> i32 {
    // SAFETY: the caller's promises.
    unsafe {
        if place.is_null() {
            return answer(error, || Err(Failure::usage("there is no place for the handle")));
        }
        place.write(null_mut());
        answer(error, || {
            place.write(Box::into_raw(Box::new(make()?)));
            Ok(Vec::new())
        })
    }
}

/// Does the work only if there is a buffer for its outcome.
///
/// # Safety
///
/// Unless null, `buffer` is writable.
unsafe fn answer(buffer: *mut SetwiseBuffer, work: impl FnOnce() -> Result<Vec<u8>, Failure>) -> i32 {
    if buffer.is_null() {
        return SETWISE_ERROR;
    }
    let (status, bytes) = match without_panic(work) {
        Ok(bytes) => (SETWISE_OK, bytes),
        Err(failure) => (SETWISE_ERROR, to_json(&failure)),
    };
    // SAFETY: the caller's promise.
    unsafe { buffer.write(SetwiseBuffer::new(bytes)) };
    status
}
