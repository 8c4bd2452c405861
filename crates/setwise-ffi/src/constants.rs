//! The numbers of the interface. They are plain integers, not enums, because a caller may pass any.

/// The call succeeded.
pub const SETWISE_OK: i32 = 0;
/// The call failed. Its buffer holds the JSON object {"kind", "path", "message"}.
pub const SETWISE_ERROR: i32 = 1;

/// JSON. A missing attribute is null, and unknown is {"$unknown": true}.
pub const SETWISE_FORMAT_JSON: u32 = 1;
/// MessagePack, as in a DynamicValue of Terraform's plugin protocol.
pub const SETWISE_FORMAT_MSGPACK: u32 = 2;

/// Takes two values. Gives true or false, in JSON.
pub const SETWISE_OP_EQUIVALENT: u32 = 1;
/// Takes before and after. Gives {"changes", "noise"} in JSON, without sensitive values.
pub const SETWISE_OP_DIFF: u32 = 2;
/// Takes before, after, and the path of a list or set, such as `spec.0.metric`: plain text, whose
/// format is ignored. Gives {"unchanged", "changed", "added", "removed", "unknown"} in JSON, with
/// each element as its index in the input.
pub const SETWISE_OP_PAIR: u32 = 3;
/// Takes a value. Gives it without null and zero attributes.
pub const SETWISE_OP_PRUNE: u32 = 4;
/// Takes config and what SDKv2 read. Gives the value with exactly the configured elements.
pub const SETWISE_OP_DROP_PHANTOMS: u32 = 5;
/// Takes prior and remote. Gives the value to store.
pub const SETWISE_OP_REFRESH: u32 = 6;
/// Takes prior and config. Gives a planned value.
pub const SETWISE_OP_PROPOSE: u32 = 7;
/// Takes prior, config and planned. Gives the planned value, with stable values following their element.
pub const SETWISE_OP_CARRY_STABLE: u32 = 8;
/// Takes prior and planned. Gives an RFC 7386 merge patch, in JSON.
pub const SETWISE_OP_MERGE_PATCH: u32 = 9;
/// Takes prior and planned. Gives an RFC 6902 patch, in JSON.
pub const SETWISE_OP_JSON_PATCH: u32 = 10;
/// Takes prior and planned. Gives the changed paths, as a JSON array.
pub const SETWISE_OP_UPDATE_MASK: u32 = 11;
/// Takes planned and applied. Gives {"violations"} in JSON, without sensitive values.
pub const SETWISE_OP_CHECK: u32 = 12;
