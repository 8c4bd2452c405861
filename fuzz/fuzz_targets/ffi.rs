//! The C interface answers as the library does, never reports a bug of its own, and frees what
//! it allocates.
//!
//! The input is an operation, a byte whose low three bits say which inputs are MessagePack and
//! whose others give the output format, then a schema, rules and the inputs, with `%%` between
//! them. An empty schema stands for a built-in one. From 128 on, the operation is one of
//! `setwise_rules`.
//!
//! From 64 to 127, its low three bits are a call of the provider, and the next its request's flags.
//! The output format gives way to the flags of every answer. The inputs are the request's prior
//! state, config, planned state and private data, an attribute that requires replacement, and then
//! the state of each answer. When those run out, the provider echoes what it is sent.

#![no_main]

use std::mem::{replace, zeroed};
use std::ptr::null_mut;

use setwise::{Rules, Schema, Value};
use setwise_ffi::*;

type Answer = Result<Vec<u8>, Vec<u8>>;

const EMPTY: SetwiseBuffer = SetwiseBuffer { data: null_mut(), len: 0 };

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [operation, formats, rest @ ..] = bytes else { return };
    let parts = split(rest);
    let [block, rules, inputs @ ..] = &parts[..] else { return };
    let block = if block.is_empty() { setwise_laws::readers::BLOCK.as_bytes() } else { block };
    let format = |index: usize| SETWISE_FORMAT_JSON + u32::from(formats >> index.min(2) & 1);
    let inputs: Vec<(&[u8], u32)> = inputs.iter().enumerate().map(|(i, input)| (*input, format(i))).collect();
    let (operation, output) = (u32::from(*operation), u32::from(formats >> 3 & 3));

    let answer = match operation {
        ..64 => through_the_boundary(block, rules, operation, &inputs, output),
        64..128 => around_a_provider(block, rules, operation - 64, &inputs, u32::from(formats >> 3)),
        _ => on_rules(operation - 128, &inputs),
    };
    if let Err(error) = &answer {
        let error = str::from_utf8(error).unwrap();
        assert!(error.starts_with(r#"{"kind":""#) && !error.starts_with(r#"{"kind":"internal""#), "{error}");
    }
    if let Some(expected) = from_the_library(block, rules, operation, &inputs, output) {
        assert_eq!(answer.ok(), expected.ok());
    }
});

fn split(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(end) = bytes.windows(2).position(|pair| pair == b"%%") {
        parts.push(&bytes[..end]);
        bytes = &bytes[end + 2..];
    }
    parts.push(bytes);
    parts
}

fn through_the_boundary(
    block: &[u8],
    rules: &[u8],
    operation: u32,
    inputs: &[(&[u8], u32)],
    output: u32,
) -> Answer {
    let (inputs, mut schema, mut buffer) = (for_c(inputs), null_mut(), EMPTY);
    // SAFETY: each pointer is to a live slice or local, and the handle and the buffer are freed once.
    unsafe {
        let (block_len, rules_len) = (block.len(), rules.len());
        let mut status = setwise_compile(
            block.as_ptr(),
            block_len,
            rules.as_ptr(),
            rules_len,
            null_mut(),
            0,
            &mut schema,
            &mut buffer,
        );
        assert_eq!([schema.is_null(), buffer.len > 0], [status == SETWISE_ERROR; 2]);
        if status == SETWISE_OK {
            let (first, count, mut withheld) = (inputs.as_ptr(), inputs.len(), EMPTY);
            status = setwise_reconcile(schema, operation, first, count, output, &mut buffer, &mut withheld);
            let mut alone = EMPTY;
            let is_ok_alone = setwise_run(schema, operation, first, count, output, &mut alone) == SETWISE_OK;
            assert_eq!(is_ok_alone, status == SETWISE_OK && withheld.len == 0, "a loss went untold");
            setwise_buffer_free(&mut alone);
            setwise_buffer_free(&mut withheld);
        }
        setwise_schema_free(schema);
        take(status, buffer)
    }
}

fn around_a_provider(block: &[u8], rules: &[u8], call: u32, inputs: &[(&[u8], u32)], flags: u32) -> Answer {
    const TYPE: &str = "acme_thing";
    let (inputs, mut handle, mut buffer) = (for_c(inputs), null_mut(), EMPTY);
    let missing = SetwiseInput { data: null_mut(), len: 0, format: 0 };
    let [prior, config, planned, private_data, forcing] =
        [0, 1, 2, 3, 4].map(|at| *inputs.get(at).unwrap_or(&missing));
    let request = SetwiseRequest { call: call & 7, flags: call >> 3, prior, config, planned, private_data };
    let path = [
        SetwiseInput { format: SETWISE_PATH_ATTRIBUTE, ..forcing },
        SetwiseInput { format: SETWISE_PATH_END, ..missing },
    ];
    // SAFETY: as above. A step of zeros is an empty one.
    unsafe {
        let mut status = setwise_lifecycle_compile(
            block.as_ptr(),
            block.len(),
            rules.as_ptr(),
            rules.len(),
            TYPE.as_ptr(),
            TYPE.len(),
            &mut handle,
            &mut buffer,
        );
        if status != SETWISE_OK {
            return take(status, buffer);
        }
        let (mut step, mut calls) = (zeroed::<SetwiseStep>(), Vec::new());
        status = setwise_exchange_begin(handle, &request, &mut step);
        while !step.exchange.is_null() {
            let (sent, own) =
                if step.call == SETWISE_CALL_READ { (&step.prior, prior) } else { (&step.planned, planned) };
            let echo = if sent.len == 0 {
                own
            } else {
                SetwiseInput { data: sent.data, len: sent.len, format: SETWISE_FORMAT_MSGPACK }
            };
            let state = *inputs.get(5 + calls.len()).unwrap_or(&echo);
            let requires_replace_count = if forcing.len == 0 { 0 } else { path.len() };
            calls.push(step.call);
            let answer = SetwiseAnswer {
                flags,
                state,
                private_data,
                requires_replace: path.as_ptr(),
                requires_replace_count,
            };
            status = setwise_exchange_resume(&mut step, &answer);
        }
        if status == SETWISE_OK {
            assert!(step.answer < calls.len() as i32, "it returns an answer that was never given");
            let mut writes = (0..calls.len()).filter(|&at| calls[at] == SETWISE_CALL_APPLY);
            if let Some(write) = writes.next() {
                assert!(request.call == SETWISE_CALL_APPLY && writes.next().is_none(), "a write of its own");
                assert_eq!(step.answer, write as i32, "the answer to a write is lost");
            }
        }
        let error = replace(&mut step.error, EMPTY);
        setwise_step_free(&mut step);
        setwise_lifecycle_free(handle);
        take(status, error)
    }
}

fn on_rules(operation: u32, inputs: &[(&[u8], u32)]) -> Answer {
    let (inputs, mut buffer) = (for_c(inputs), EMPTY);
    // SAFETY: as above.
    unsafe { take(setwise_rules(operation, inputs.as_ptr(), inputs.len(), &mut buffer), buffer) }
}

fn for_c(inputs: &[(&[u8], u32)]) -> Vec<SetwiseInput> {
    inputs
        .iter()
        .map(|&(bytes, format)| SetwiseInput { data: bytes.as_ptr(), len: bytes.len(), format })
        .collect()
}

/// # Safety
///
/// The library has filled the buffer, and it has not been freed.
unsafe fn take(status: i32, mut buffer: SetwiseBuffer) -> Answer {
    assert_eq!(buffer.data.is_null(), buffer.len == 0, "a buffer is null exactly if it is empty");
    let bytes = if buffer.data.is_null() {
        Vec::new()
    } else {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(buffer.data, buffer.len) }.to_vec()
    };
    // SAFETY: the same.
    unsafe { setwise_buffer_free(&mut buffer) };
    if status == SETWISE_OK { Ok(bytes) } else { Err(bytes) }
}

/// `None` unless the call is well formed, and of an operation whose answer the library spells.
fn from_the_library(
    block: &[u8],
    rules: &[u8],
    operation: u32,
    inputs: &[(&[u8], u32)],
    output: u32,
) -> Option<setwise::Result<Vec<u8>>> {
    let write = |value: Value| {
        if output == SETWISE_FORMAT_JSON { Ok(value.to_json().into()) } else { value.to_msgpack() }
    };
    let run: &dyn Fn(&[Value]) -> setwise::Result<Vec<u8>> = match (operation, inputs.len()) {
        _ if output != SETWISE_FORMAT_JSON && output != SETWISE_FORMAT_MSGPACK => return None,
        (SETWISE_OP_EQUIVALENT, 2) => &|v| Ok(setwise::equivalent(&v[0], &v[1])?.to_string().into()),
        (SETWISE_OP_DIFF, 2) => &|v| Ok(setwise::diff(&v[0], &v[1])?.to_json().into()),
        (SETWISE_OP_CHECK, 2) => &|v| Ok(setwise::check(&v[0], &v[1])?.to_json().into()),
        (SETWISE_OP_JSON_PATCH, 2) => &|v| Ok(setwise::patch(&v[0], &v[1])?.to_json_patch().into()),
        (SETWISE_OP_MERGE_PATCH, 2) => &|v| Ok(setwise::patch(&v[0], &v[1])?.merge_patch().to_json().into()),
        (SETWISE_OP_PRUNE, 1) => &|v| write(setwise::prune(&v[0])?),
        (SETWISE_OP_DROP_PHANTOMS, 2) => &|v| write(setwise::drop_phantoms(&v[0], &v[1])?),
        (SETWISE_OP_REFRESH, 2) => &|v| write(setwise::refresh(&v[0], &v[1])?),
        (SETWISE_OP_PROPOSE, 2) => &|v| write(setwise::propose(&v[0], &v[1])?),
        (SETWISE_OP_CARRY_STABLE, 3) => &|v| write(setwise::carry_stable(&v[0], &v[1], &v[2])?),
        _ => return None,
    };
    let values = || {
        let rules = if rules.is_empty() { Rules::new() } else { Rules::from_json(rules)? };
        let schema = Schema::from_json(block)?.with_rules(&rules)?;
        let read = |&(bytes, format): &(&[u8], u32)| {
            if format == SETWISE_FORMAT_JSON { schema.read_json(bytes) } else { schema.read_msgpack(bytes) }
        };
        inputs.iter().map(read).collect::<setwise::Result<Vec<_>>>()
    };
    Some(values().and_then(|values| run(&values)))
}
