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
/// Takes a value and the path of a set, as `SETWISE_OP_PAIR` does. Gives {"elements", "order",
/// "collisions"} in JSON: SDKv2's text and code of each element, secrets included.
pub const SETWISE_OP_HASH: u32 = 13;
/// Takes what `SETWISE_OP_PAIR` does. Gives {"pairs", "added", "removed", "unknown", "bounded"} in
/// JSON, with each pair as {"before", "after", "stage", "strength", "changed", "moved"}.
pub const SETWISE_OP_MATCH: u32 = 14;

/// Takes a rules file in TOML. Gives its rules as JSON.
pub const SETWISE_RULES_FROM_TOML: u32 = 1;
/// Takes a rules file in JSON. Gives its rules as `SETWISE_RULES_FROM_TOML` would.
pub const SETWISE_RULES_FROM_JSON: u32 = 2;
/// Takes rules in JSON, then names of resource types. Gives those that some rule is for, as a JSON array.
pub const SETWISE_RULES_NAMED_TYPES: u32 = 3;
/// Takes rules in JSON, then the names of all of a provider's resource types. Fails if a rule is for none.
pub const SETWISE_RULES_CHECK_NAMES: u32 = 4;
/// Takes rules in JSON, then the name and the block of each type in turn. Fails if a rule cannot apply.
pub const SETWISE_RULES_CHECK: u32 = 5;

/// ValidateResourceConfig, which protocol 5 calls ValidateResourceTypeConfig.
pub const SETWISE_CALL_VALIDATE: u32 = 1;
/// ReadResource.
pub const SETWISE_CALL_READ: u32 = 2;
/// PlanResourceChange.
pub const SETWISE_CALL_PLAN: u32 = 3;
/// ApplyResourceChange.
pub const SETWISE_CALL_APPLY: u32 = 4;

/// Terraform has sent a ReadResource, of any type, since its last ConfigureProvider or
/// ApplyResourceChange, so this is not the plan that it repeats during an apply. It is always safe
/// to leave this out.
pub const SETWISE_REQUEST_FIRST_PLAN: u32 = 1;
/// Fills `fired` in the last step. It costs some replays of the exchange, which call no provider.
pub const SETWISE_REQUEST_LIST_FIRED: u32 = 2;

/// The answer sets legacy_type_system.
pub const SETWISE_ANSWER_LEGACY: u32 = 1;
/// The call failed, or one of the answer's diagnostics is an error.
pub const SETWISE_ANSWER_FAILED: u32 = 2;
/// The answer is deferred.
pub const SETWISE_ANSWER_DEFERRED: u32 = 4;
/// The answer equals the previous one of this exchange in everything but its state.
pub const SETWISE_ANSWER_SAME_AS_LAST: u32 = 8;

/// A step of a path: an attribute's name.
pub const SETWISE_PATH_ATTRIBUTE: u32 = 1;
/// A step of a path: a map's key.
pub const SETWISE_PATH_KEY: u32 = 2;
/// A step of a path: a list's index, in decimal digits.
pub const SETWISE_PATH_INDEX: u32 = 3;
/// A step of a path: some element of a set. It has no bytes.
pub const SETWISE_PATH_SET_ELEMENT: u32 = 4;
/// Follows the last step of each path. It has no bytes.
pub const SETWISE_PATH_END: u32 = 5;
