//! gRPC's framing: a flag for compression, a length, and the message.

use bytes::{BufMut, Bytes, BytesMut};

use super::Malformed;

const HEADER: usize = 5;

/// The one message in the body of a unary call.
pub fn unframe(body: &Bytes) -> Result<Bytes, Malformed> {
    match body.split_first_chunk::<HEADER>() {
        Some(([0, length @ ..], message))
            if u32::try_from(message.len()) == Ok(u32::from_be_bytes(*length)) =>
        {
            Ok(body.slice(HEADER..))
        }
        Some(([1, ..], _)) => Err(Malformed("the message is compressed")),
        _ => Err(Malformed("the body is not one gRPC message")),
    }
}

/// Takes the first message off a stream's bytes, if all of it has come.
pub(crate) fn take_message(unread: &mut BytesMut) -> Option<Bytes> {
    let [_, length @ ..] = *unread.first_chunk::<HEADER>()?;
    let end = HEADER + u32::from_be_bytes(length) as usize;
    (unread.len() >= end).then(|| unread.split_to(end).freeze().slice(HEADER..))
}

/// The body of a unary call. No message comes near the 4 GB that a frame can hold.
pub fn frame(message: &[u8]) -> Bytes {
    let mut body = BytesMut::with_capacity(HEADER + message.len());
    body.put_u8(0);
    body.put_u32(message.len() as u32);
    body.put_slice(message);
    body.freeze()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_whole_plain_message_is_read() {
        assert_eq!(frame(b"ab"), b"\0\0\0\0\x02ab"[..]);
        assert_eq!(unframe(&frame(b"ab")).unwrap(), "ab");
        for body in [&b""[..], b"\0\0\0\0\x02a", b"\0\0\0\0\x01ab", b"\x01\0\0\0\x01a", b"\x02\0\0\0\0"] {
            assert!(unframe(&Bytes::from_static(body)).is_err(), "{body:?}");
        }
    }
}
