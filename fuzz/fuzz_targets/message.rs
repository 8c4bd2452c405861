//! A protobuf message, as a request, an answer and a schema.

#![no_main]

use setwise::lifecycle::{Lifecycle, Outgoing};
use setwise_proxy::readers::{APPLY, Message, PLAN, Protocol, ProviderSchema, READ};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(message) = Message::decode(&bytes.to_vec().into()) else { return };
    assert_eq!(message.encode(), bytes);
    for layout in [&READ, &PLAN, &APPLY] {
        if let Ok(asked) = layout.asked(message.clone()) {
            let mut outgoing = Outgoing::new(asked.request().call);
            assert_eq!(asked.sending(&outgoing).encode(), bytes);
            outgoing.prior = Some(b"new".into());
            let amended = layout.asked(resent(&asked.sending(&outgoing), &message, 2)).unwrap();
            let prior = amended.request().prior;
            assert_eq!((prior.msgpack, prior.json), (&b"new"[..], &b""[..]));
        }
        if let Ok(answered) = layout.answered(message.clone()) {
            assert_eq!(answered.amended(None, false, &[]).encode(), bytes);
            let amended =
                layout.answered(resent(&answered.amended(Some(b"new"), false, &[]), &message, 1)).unwrap();
            assert_eq!(amended.answer().state.msgpack, b"new");
        }
    }
    for protocol in [Protocol::Five, Protocol::Six] {
        let Ok(schema) = ProviderSchema::read(protocol, &message) else { continue };
        for name in schema.resource_types() {
            _ = schema.block_json(name).map(|block| Lifecycle::new(block, name, &setwise::Rules::new()));
        }
    }
});

/// The amended message as its receiver reads it. Only field `changed` may differ from the original.
fn resent(amended: &Message, original: &Message, changed: u32) -> Message {
    let received = Message::decode(&amended.encode().into()).unwrap();
    let [rest, original_rest] = [&received, original].map(|message| {
        let mut rest = message.clone();
        rest.set(changed, b"");
        rest.encode()
    });
    assert_eq!(rest, original_rest);
    received
}
