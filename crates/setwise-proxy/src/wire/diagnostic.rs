//! The errors and warnings in an answer.

use bytes::Bytes;

use super::Malformed;
use super::message::Message;

const SEVERITY: u32 = 1;
const SUMMARY: u32 = 2;
const DETAIL: u32 = 3;

#[derive(Clone, Copy)]
pub(crate) enum Severity {
    Error = 1,
    Warning = 2,
}

pub(crate) fn diagnostic(severity: Severity, summary: &str, detail: &str) -> Vec<u8> {
    let mut message = Message::default();
    message.push_integer(SEVERITY, severity as u64);
    message.push(SUMMARY, summary.as_bytes());
    message.push(DETAIL, detail.as_bytes());
    message.encode()
}

/// Each error among the diagnostics in field `number`, as it is encoded.
pub(crate) fn errors(answer: &Message, number: u32) -> impl Iterator<Item = Bytes> {
    let is_error = |diagnostic: Message| diagnostic.integer(SEVERITY) == Severity::Error as u64;
    answer.repeated(number).filter(move |bytes| Message::decode(bytes).is_ok_and(is_error))
}

/// The summary of the first error among the diagnostics in field `number`.
pub(crate) fn first_error(answer: &Message, number: u32) -> Result<Option<String>, Malformed> {
    for diagnostic in answer.messages(number) {
        let diagnostic = diagnostic?;
        if diagnostic.integer(SEVERITY) == Severity::Error as u64 {
            return diagnostic.text(SUMMARY).map(Some);
        }
    }
    Ok(None)
}
