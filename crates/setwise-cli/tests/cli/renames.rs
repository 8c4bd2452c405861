//! Renames, shifts and `setwise moved`.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;
use crate::wired::{UNKNOWN, Wired, assert_said, report};

fn renames(sandbox: &Sandbox) -> Vec<String> {
    let text = |rename: &Json| ["from", "to", "kind"].map(|key| rename[key].as_str().unwrap()).join(" ");
    report(sandbox, "")["renames"].as_array().unwrap().iter().map(text).collect()
}

fn blocks(sandbox: &Sandbox) -> Vec<String> {
    let moved: Json = serde_json::from_str(&sandbox.exits(0, "moved plan.json --format json")).unwrap();
    let text = |block: &Json| ["from", "to"].map(|key| block[key].as_str().unwrap()).join(" ");
    moved["moved"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn a_rename_is_said_in_every_format_and_stays_a_destroy() {
    let plan = Wired::default().destroy("db.a", json!({"id": "db-1", "name": "orders", "note": ""}));
    let sandbox = plan.create("db.b", json!({"name": "orders", "note": null})).sandbox();
    assert_eq!(renames(&sandbox), ["db.a db.b rename"]);
    assert_said(&sandbox, "", &["looks renamed to db.b", "setwise moved", "1 to destroy"]);
    assert_said(&sandbox, "--address db.a", &["looks renamed to db.b", "orders"]);
    assert_eq!(sandbox.exits(0, "moved plan.json"), "moved {\n  from = db.a\n  to   = db.b\n}\n");
    sandbox.exits(1, "explain plan.json --fail-on destroy");
}

#[test]
fn only_edits_that_keep_the_object_go_with_a_rename() {
    let old = json!({"id": "orders", "name": "orders", "owner": "shop", "days": 7, "region": "east", "vpc_id": "v-1", "tags": {"Team": "a"}});
    let edits = [
        ("days", json!(30), true),
        ("tags", json!({"Team": "b"}), true),
        ("name", json!("search"), false),
        ("region", json!("west"), false),
        ("vpc_id", json!("v-2"), false),
    ];
    for (attribute, value, is_rename) in edits {
        let mut new = old.clone();
        new[attribute] = value;
        let sandbox = Wired::default().destroy("log.a", old.clone()).create("log.b", new).sandbox();
        let wanted = if is_rename { json!([attribute]) } else { Json::Null };
        assert_eq!(report(&sandbox, "")["renames"][0]["edited"], wanted, "{attribute}");
        assert_eq!(
            sandbox.exits(0, "moved plan.json").contains(&format!("Also edited: {attribute}")),
            is_rename
        );
    }
    let host =
        |name: &str| json!({"id": "i-1", "image": "ami-123456", "size": "small", "tags": {"Name": name}});
    assert!(
        renames(&Wired::default().destroy("vm.a", host("web")).create("vm.b", host("db")).sandbox())
            .is_empty()
    );
    assert!(
        renames(&Wired::default().destroy("vm.a", host("web")).create("other.a", host("web")).sandbox())
            .is_empty()
    );
}

fn network(is_renamed: bool, reference: &str) -> Sandbox {
    let vpc = json!({"id": "vpc-1", "cidr": "10.0.0.0/16"});
    Wired::default()
        .change(
            "vpc.old",
            if is_renamed { "delete" } else { "no-op" },
            vpc.clone(),
            if is_renamed { Json::Null } else { vpc },
        )
        .create("vpc.new", json!({"cidr": "10.0.0.0/16"}))
        .destroy("subnet.old", json!({"id": "subnet-1", "cidr": "10.0.1.0/24", "vpc_id": "vpc-1"}))
        .create("subnet.new", json!({"cidr": "10.0.1.0/24", "vpc_id": UNKNOWN}))
        .refers("subnet.new", "vpc_id", &[reference])
        .destroy("link.old", json!({"id": "link-1", "label": "uplink", "subnet_id": "subnet-1"}))
        .create("link.new", json!({"label": "uplink", "subnet_id": UNKNOWN}))
        .refers("link.new", "subnet_id", &["subnet.new.id", "subnet.new"])
        .sandbox()
}

#[test]
fn what_lies_in_a_new_object_is_new_unless_that_is_renamed_too() {
    for reference in ["vpc.new.id", "local.vpc"] {
        assert_eq!(renames(&network(true, reference)).len(), 3, "{reference}");
        assert_eq!(renames(&network(false, reference)), [""; 0], "{reference}");
    }
}

#[test]
fn twins_are_told_apart_by_their_addresses_or_not_at_all() {
    let twins = |old: [&str; 2], new: [&str; 2]| {
        let plan = old.iter().fold(Wired::default(), |plan, address| {
            plan.destroy(address, json!({"id": address, "scope": "public"}))
        });
        renames(
            &new.iter()
                .fold(plan, |plan, address| plan.create(address, json!({"scope": "public"})))
                .sandbox(),
        )
    };
    assert_eq!(twins(["ip.a", "ip.b"], ["ip.c", "ip.d"]), [""; 0]);
    assert_eq!(
        twins(["ip.a[0]", "ip.a[1]"], ["ip.b[1]", "ip.b[0]"]),
        ["ip.a[1] ip.b[1] rename", "ip.a[0] ip.b[0] rename"]
    );
    assert_eq!(
        twins(["ip.a", "ip.b"], ["module.m.ip.b", "module.m.ip.a"]),
        ["ip.b module.m.ip.b rename", "ip.a module.m.ip.a rename"]
    );
}

#[test]
fn one_block_moves_a_whole_resource_or_module_only_if_nothing_stays() {
    let moving = |pairs: &[(&str, &str)]| {
        let rename = |plan: Wired, &(from, to): &(&str, &str)| {
            plan.destroy(from, json!({"name": from})).create(to, json!({"name": from}))
        };
        pairs.iter().fold(Wired::default(), rename)
    };
    let instances = [("q.a[0]", "q.b[0]"), ("q.a[1]", "q.b[1]")];
    let each = ["q.a[0] q.b[0]", "q.a[1] q.b[1]"];
    assert_eq!(blocks(&moving(&instances).sandbox()), ["q.a q.b"]);
    assert_eq!(blocks(&moving(&instances).destroy("q.a[2]", json!({"name": "gone"})).sandbox()), each);
    assert_eq!(blocks(&moving(&instances).depends("q.b[2]", &[]).sandbox()), each);
    assert_eq!(blocks(&moving(&instances).written(json!({"address": "q.a"})).sandbox()), each);
    let inside = [("module.a.q.x", "module.b.q.x"), ("module.a.r.y[0]", "module.b.r.y[0]")];
    assert_eq!(blocks(&moving(&inside).sandbox()), ["module.a module.b"]);
    assert_eq!(blocks(&moving(&[("q.a[0]", r#"q.a["x"]"#)]).sandbox()), [r#"q.a[0] q.a["x"]"#]);
}

#[test]
fn a_secret_key_is_in_no_rename_and_no_block() {
    let sandbox = Wired::default()
        .destroy(r#"user.a["SECRET-token"]"#, json!({"name": "ann", "token": "SECRET-token"}))
        .with(&["change", "before_sensitive"], json!({"token": true}))
        .create("user.b", json!({"name": "ann", "token": "SECRET-token"}))
        .sandbox();
    assert_eq!(renames(&sandbox), ["user.a[(sensitive)] user.b rename"]);
    let output = sandbox.command("moved plan.json").output().unwrap();
    let warning = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.stdout.is_empty() && warning.contains("left out") && !warning.contains("SECRET"),
        "{warning}"
    );
    assert!(sandbox.exits(0, "moved plan.json --show-sensitive").contains("SECRET-token"));
}

fn list(before: &[&str], after: &[&str], action: &str) -> Sandbox {
    let instance = |plan: Wired, index: usize| {
        let address = format!("repo.r[{index}]");
        let [old, new] = [before, after].map(|names| names.get(index).map(|name| json!({"name": name})));
        match (old, new) {
            (Some(old), Some(new)) if old == new => plan.change(&address, "no-op", old, new),
            (Some(old), Some(new)) => plan.change(&address, action, old, new),
            (Some(old), None) => plan.destroy(&address, old),
            (None, new) => plan.create(&address, new.unwrap()),
        }
    };
    (0..before.len().max(after.len())).fold(Wired::default(), instance).sandbox()
}

#[test]
fn a_list_that_lost_or_gained_an_item_is_a_shift_without_blocks() {
    for action in ["delete,create:name", "update"] {
        let lost = list(&["api", "bill", "cart", "docs"], &["api", "cart", "docs"], action);
        assert_eq!(renames(&lost), ["repo.r[2] repo.r[1] shift", "repo.r[3] repo.r[2] shift"]);
        assert_said(&lost, "", &["its item left the list", "its item shifts to [2]", "state mv", "for_each"]);
        assert_eq!(lost.exits(0, "moved plan.json"), "");
        let gained = list(&["bill", "cart"], &["api", "bill", "cart"], action);
        assert_eq!(renames(&gained), ["repo.r[0] repo.r[1] shift", "repo.r[1] repo.r[2] shift"]);
        assert_eq!(renames(&list(&["api", "bill"], &["bill", "api"], action)), [""; 0], "a swap");
        assert_eq!(
            renames(&list(&["api", "bill", "cart"], &["web", "mail"], action)),
            [""; 0],
            "other items"
        );
    }
}
