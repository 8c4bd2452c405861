//! The body of a gRPC call, and the line with which a provider starts.

#![no_main]

use setwise_proxy::readers::{frame, read_handshake, unframe};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(message) = unframe(&bytes.to_vec().into()) {
        assert_eq!(frame(&message), bytes);
    }
    assert_eq!(unframe(&frame(bytes)).unwrap(), bytes);
    let line = String::from_utf8_lossy(bytes);
    if let Ok((protocol, socket)) = read_handshake(&line) {
        let start = format!("1|{}|unix|{}|grpc", protocol as u8, socket.display());
        assert!(line.trim().starts_with(&start));
    }
});
