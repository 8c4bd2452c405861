//! The kinds of collection, or *plots*, that stories use. They are made up to resemble real ones. The
//! first attribute of each identifies an element, which setwise is not told.

use Presence::{Optional, Required, Sometimes};
use Source::{Address, Blob, Flag, Members, Numbers, Own, OwnMembers, Pool, Port, Rank};

/// How an attribute is declared and filled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Required,
    /// Optional, and always set.
    Optional,
    /// Optional, and set in half of the elements.
    Sometimes,
}

/// Where an attribute's values come from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// This text, with the element's own word in place of `@`.
    Own(&'static str),
    /// A set of such texts.
    OwnMembers(&'static [&'static str]),
    /// A network of the element's own.
    Address,
    /// A number of the element's own.
    Port,
    /// Text without words, such as a key.
    Blob,
    /// A priority, which rises from element to element.
    Rank,
    Pool(&'static [&'static str]),
    Members(&'static [&'static str]),
    Numbers(&'static [u32]),
    Flag,
}

/// A dot in the name puts it into a block that is limited to one.
pub(super) type Attribute = (&'static str, Presence, Source);

pub(super) struct Plot {
    pub(super) nesting: &'static str,
    pub(super) attributes: &'static [Attribute],
}

const fn set(attributes: &'static [Attribute]) -> Plot {
    Plot { nesting: "set", attributes }
}

const fn list(attributes: &'static [Attribute]) -> Plot {
    Plot { nesting: "list", attributes }
}

const TEAMS: &[&str] = &["admins", "auditors", "builders", "guests", "oncall", "support"];
const VERBS: &[&str] = &["GET", "HEAD", "POST", "PUT", "DELETE"];
const SECONDS: &[u32] = &[30, 60, 300, 900, 3600];
const TOPICS: &[&str] = &["arn:bus:7f3a9c", "arn:bus:e41b07", "arn:bus:52d8f6"];

pub(super) const PLOTS: &[Plot] = &[
    set(&[("user", Required, Own("@")), ("role", Optional, Pool(TEAMS))]),
    set(&[
        ("login", Required, Own("svc_@")),
        ("plugin", Optional, Pool(&["native", "certificate"])),
        ("groups", Sometimes, Members(TEAMS)),
        ("max_connections", Sometimes, Numbers(&[5, 20, 100])),
    ]),
    set(&[
        ("name", Required, Own("@.example.org")),
        ("type", Required, Pool(&["ALIAS", "CNAME", "TXT"])),
        ("ttl", Optional, Numbers(SECONDS)),
        ("targets", Required, OwnMembers(&["@-a.edge.test", "@-b.edge.test"])),
    ]),
    list(&[
        ("device", Required, Own("/dev/disk/@")),
        ("size", Required, Numbers(&[10, 20, 50, 100, 500, 2000])),
        ("tier", Optional, Pool(&["balanced", "archive", "fast"])),
        ("encrypted", Optional, Flag),
        ("snapshot_id", Sometimes, Blob),
    ]),
    set(&[
        ("header", Required, Own("X-@")),
        ("value", Required, Pool(&["always", "never", "same-origin", "no-store", "deny", "private"])),
        ("overwrite", Required, Flag),
    ]),
    list(&[
        ("port", Required, Port),
        ("label", Sometimes, Own("@")),
        ("protocol", Optional, Pool(&["TCP", "UDP"])),
        ("host_port", Sometimes, Port),
    ]),
    list(&[
        ("key", Required, Own("example.org/@")),
        ("value", Optional, Pool(&["true", "spot", "reserved", "batch"])),
        ("effect", Required, Pool(&["NoSchedule", "NoExecute", "PreferNoSchedule"])),
    ]),
    list(&[
        ("origins", Required, OwnMembers(&["https://@.example.org", "https://www.@.example.org"])),
        ("methods", Required, Members(VERBS)),
        ("exposed", Sometimes, Members(&["ETag", "Location", "Range"])),
        ("max_age", Sometimes, Numbers(SECONDS)),
    ]),
    set(&[
        ("name", Required, Own("net-@")),
        ("prefix", Required, Address),
        ("filter_id", Sometimes, Pool(&["flt-90ac1e", "flt-3b77d2", "flt-c5f048"])),
    ]),
    list(&[
        ("trigger.metric", Required, Own("queue/@/depth")),
        ("trigger.operator", Required, Pool(&["GreaterThan", "LessThan"])),
        ("trigger.threshold", Required, Numbers(&[10, 25, 50, 75, 90])),
        ("action.direction", Required, Pool(&["Increase", "Decrease"])),
        ("action.cooldown", Required, Numbers(SECONDS)),
    ]),
    list(&[
        ("prefix", Optional, Own("incoming/@/")),
        ("topic_arn", Required, Pool(TOPICS)),
        ("events", Required, Members(&["object:created", "object:removed", "object:restored"])),
        ("suffix", Sometimes, Pool(&[".csv", ".json", ".png"])),
    ]),
    set(&[
        ("principal", Required, Own("team:@@example.org")),
        ("permissions", Required, Members(&["read", "write", "list", "delete", "share"])),
        ("expires", Sometimes, Pool(&["2031-01-01", "2031-07-01"])),
    ]),
    set(&[
        ("network", Required, Address),
        ("description", Sometimes, Own("link to @")),
        ("priority", Required, Rank),
        ("action", Required, Pool(&["accept", "reject"])),
    ]),
    set(&[
        ("category", Required, Own("@Logs")),
        ("enabled", Optional, Flag),
        ("retention.days", Optional, Numbers(&[7, 30, 90, 365])),
    ]),
    list(&[
        ("slot", Required, Rank),
        ("caching", Required, Pool(&["None", "ReadOnly", "ReadWrite"])),
        ("size", Required, Numbers(&[32, 64, 128, 512, 1024])),
        ("label", Sometimes, Own("@-data")),
    ]),
    set(&[("username", Required, Own("@")), ("public_key", Required, Blob), ("sudo", Optional, Flag)]),
    set(&[
        ("name", Required, Own("@-route")),
        ("priority", Required, Rank),
        ("backend_name", Required, Own("@-pool")),
        ("listener_name", Required, Pool(&["public", "private"])),
        ("description", Sometimes, Own("sends traffic to @")),
    ]),
    set(&[
        ("address", Required, Address),
        ("port", Required, Numbers(&[80, 443, 8080])),
        ("weight", Optional, Numbers(&[1, 10, 50, 100])),
        ("zone", Sometimes, Pool(&["north-1", "north-2", "south-1"])),
    ]),
    set(&[
        ("bucket", Required, Own("acme-@-store")),
        ("access", Required, Pool(&["read-only", "read-write"])),
        ("role_arn", Required, Pool(TOPICS)),
        ("comment", Sometimes, Own("owned by the @ team")),
        ("limits.requests", Sometimes, Numbers(&[100, 1000, 5000])),
    ]),
];

pub(super) const WORDS: &[&str] = &[
    "amber", "anvil", "aspen", "badger", "basil", "beacon", "birch", "bison", "cedar", "cobalt", "comet",
    "coral", "dahlia", "delta", "dune", "ember", "falcon", "fern", "fjord", "garnet", "glacier", "harbor",
    "hazel", "heron", "indigo", "iris", "jasper", "juniper", "kelp", "lagoon", "larch", "lotus", "maple",
    "marble", "meadow", "nectar", "nickel", "oasis", "onyx", "otter", "pebble", "pine", "quartz", "raven",
    "reef", "saffron", "sierra", "tundra", "umber", "violet", "walnut", "willow", "yarrow", "zephyr",
    "acorn", "bramble", "clover", "drift", "elm", "flint",
];
