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
/// Takes prior and remote. Gives where `SETWISE_OP_REFRESH` does not carry a value that may belong
/// to another element, as a JSON array of {"collection", "elements", "message"}.
pub const SETWISE_OP_WITHHELD_BY_REFRESH: u32 = 15;
/// The same for `SETWISE_OP_PROPOSE`.
pub const SETWISE_OP_WITHHELD_BY_PROPOSE: u32 = 16;
/// The same for `SETWISE_OP_CARRY_STABLE`.
pub const SETWISE_OP_WITHHELD_BY_CARRY_STABLE: u32 = 17;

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

/// A request to ReadResource.
pub const SETWISE_STEP_BEFORE_READ: u32 = 1;
/// Its answer.
pub const SETWISE_STEP_AFTER_READ: u32 = 2;
/// A request to PlanResourceChange.
pub const SETWISE_STEP_BEFORE_PLAN: u32 = 3;
/// Its answer.
pub const SETWISE_STEP_AFTER_PLAN: u32 = 4;
/// A request to ApplyResourceChange.
pub const SETWISE_STEP_BEFORE_APPLY: u32 = 5;
/// Its answer.
pub const SETWISE_STEP_AFTER_APPLY: u32 = 6;
/// Gives {"mark"}: text that stands for `SETWISE_FIELD_STATE` however it is encoded, or null.
pub const SETWISE_STEP_MARK: u32 = 7;
/// Gives {"batches"}: how many cheaper calls can be made in place of a request to
/// ValidateResourceConfig. Each replacement is a series with one value for each call: its length
/// in four bytes, big-endian, and then its MessagePack. An empty one replaces nothing.
pub const SETWISE_STEP_SPLIT_VALIDATE: u32 = 8;
/// The same for ReadResource.
pub const SETWISE_STEP_SPLIT_READ: u32 = 9;
/// The same for PlanResourceChange.
pub const SETWISE_STEP_SPLIT_PLAN: u32 = 10;
/// Takes the request that was split, with the series of the answers' states as
/// `SETWISE_FIELD_STATE`. Gives {"joined"}, and what replaces the first answer's state.
pub const SETWISE_STEP_JOIN_READ: u32 = 11;
/// The same for PlanResourceChange.
pub const SETWISE_STEP_JOIN_PLAN: u32 = 12;

/// current_state in Read, and else prior_state.
pub const SETWISE_FIELD_PRIOR: usize = 0;
/// config.
pub const SETWISE_FIELD_CONFIG: usize = 1;
/// proposed_new_state in Plan, and planned_state in Apply.
pub const SETWISE_FIELD_PLANNED: usize = 2;
/// prior_private in Plan, and planned_private in Apply. Its format is ignored.
pub const SETWISE_FIELD_PRIVATE: usize = 3;
/// The answer's planned_state in Plan, and else its new_state.
pub const SETWISE_FIELD_STATE: usize = 4;
/// The number of fields.
pub const SETWISE_FIELD_COUNT: usize = 5;

/// In Read: an import or a move has just returned a state with the prior state's mark.
pub const SETWISE_FLAG_PRIOR_IS_STUB: u32 = 1;
/// The answer sets legacy_type_system.
pub const SETWISE_FLAG_LEGACY: u32 = 2;
/// The answer's requires_replace has a path.
pub const SETWISE_FLAG_REPLACES: u32 = 4;
/// One of the answer's diagnostics is an error.
pub const SETWISE_FLAG_FAILED: u32 = 8;
/// The answer is deferred.
pub const SETWISE_FLAG_DEFERRED: u32 = 16;
/// Adds "fired" to the result: the positions of the rules that changed something. It costs a replay
/// of the step for each rule.
pub const SETWISE_FLAG_LIST_FIRED: u32 = 32;
