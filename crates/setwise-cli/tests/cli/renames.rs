//! Renames, shifts and `setwise moved`.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, fixture};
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
fn twins_in_a_renamed_network_are_told_apart_by_their_addresses_or_not_at_all() {
    let twins = |old: &[&str], new: &[&str]| {
        let mut plan = Wired::default().destroy("vpc.a", json!({"id": "vpc-1", "name": "core"}));
        plan = plan.create("vpc.b", json!({"name": "core"}));
        for (number, address) in old.iter().enumerate() {
            plan = plan.destroy(address, json!({"id": format!("t-{number}"), "vpc_id": "vpc-1"}));
        }
        for address in new {
            let resource = address.split('[').next().unwrap();
            plan = plan.create(address, json!({"vpc_id": UNKNOWN})).refers(resource, "vpc_id", &["vpc.b.id"]);
        }
        renames(&plan.sandbox()).split_off(1)
    };
    assert_eq!(twins(&["t.a", "t.b"], &["t.c", "t.d"]), [""; 0]);
    assert_eq!(
        twins(&["t.a[0]", "t.a[1]"], &["t.b[1]", "t.b[0]"]),
        ["t.a[1] t.b[1] rename", "t.a[0] t.b[0] rename"]
    );
    assert_eq!(twins(&["t.a[0]", "t.a[1]", "t.a[2]"], &["t.b", "t.c[0]", "t.c[1]"]), [""; 0]);
    assert_eq!(twins(&[r#"t.a["south"]"#], &[r#"t.a["west"]"#]), [""; 0], "both are only in one network");
}

#[test]
fn values_that_are_only_alike_are_no_evidence() {
    let settings =
        json!({"usage": "ENCRYPT", "description": "a key", "store_id": "s-1", "tags": {"Team": "a"}});
    let mut stored = settings.clone();
    stored["id"] = json!("key-1");
    let moves = [
        ("key.south", "key.west", false),
        ("key.a[0]", "key.b[0]", false),
        (r#"key.a["south"]"#, r#"key.a["west"]"#, false),
        ("module.south.key.audit", "module.west.key.audit", false),
        ("key.this", "module.m.key.this", false),
        ("key.audit", "module.m.key.audit", true),
    ];
    for (from, to, is_rename) in moves {
        let sandbox = Wired::default().destroy(from, stored.clone()).create(to, settings.clone()).sandbox();
        assert_eq!(renames(&sandbox).len(), usize::from(is_rename), "{from} to {to}");
    }
    let unnamed = |name: &str| {
        let old = json!({"id": "log-1", "name": name, "tags": {"Name": "logs"}});
        let new = json!({"name": UNKNOWN, "tags": {"Name": "logs"}});
        renames(&Wired::default().destroy("log.a", old).create("log.b", new).sandbox()).len()
    };
    assert_eq!([unnamed("audit"), unnamed("terraform-2027")], [0, 1]);
}

#[test]
fn another_key_needs_a_value_of_that_one_instance() {
    let rekeyed = |expression: Json, staying: &str| {
        let vm = |name: &str, size: u32| json!({"size": size, "tags": {"Name": name}});
        let plan = Wired::default()
            .change(r#"vm.a["north"]"#, "no-op", vm(staying, 2), vm(staying, 2))
            .destroy(r#"vm.a["south"]"#, vm("web", 1))
            .create(r#"vm.a["west"]"#, vm("web", 1));
        renames(&plan.written(json!({"address": "vm.a", "expressions": {"tags": expression}})).sandbox())
            .len()
    };
    let per_instance = || json!({"references": ["each.value"]});
    assert_eq!(rekeyed(per_instance(), "db"), 1);
    assert_eq!(rekeyed(per_instance(), "web"), 0, "another instance has that name too");
    assert_eq!(rekeyed(json!({"references": ["var.tags"]}), "db"), 0, "every instance gets that name");
}

#[test]
fn one_named_object_shows_that_its_module_is_renamed_unless_another_differs() {
    let module = |bucket: &str| {
        let plan = Wired::default()
            .destroy("module.a.vpc.this", json!({"id": "vpc-1", "cidr": "10.0.0.0/16"}))
            .create("module.b.vpc.this", json!({"cidr": "10.0.0.0/16"}))
            .destroy("module.a.bucket.this", json!({"id": "south", "name": "south"}))
            .create("module.b.bucket.this", json!({"name": bucket}))
            .destroy("module.a.key.this", json!({"id": "key-1", "grant_ids": ["added-later"]}))
            .create("module.b.key.this", json!({}));
        blocks(&plan.sandbox())
    };
    assert_eq!(module("south"), ["module.a module.b"]);
    assert_eq!(module("west"), [""; 0], "two tenants");
}

#[test]
fn an_empty_old_value_does_not_show_that_something_else_was_read() {
    let subnet = |range: &str, network: &str| {
        let plan = Wired::default()
            .destroy("net.a", json!({"id": "net-1", "name": "core", "v6": range}))
            .create("net.b", json!({"name": "core", "v6": UNKNOWN}))
            .destroy("subnet.a", json!({"id": "sub-1", "net_id": network, "v6": range.replace("/56", "/64")}))
            .create("subnet.b", json!({"net_id": UNKNOWN, "v6": UNKNOWN}));
        let expressions =
            json!({"net_id": {"references": ["net.b.id"]}, "v6": {"references": ["var.on", "net.b.v6"]}});
        renames(&plan.written(json!({"address": "subnet.b", "expressions": expressions})).sandbox()).len()
    };
    assert_eq!([subnet("", "net-1"), subnet("2001:db8::/56", "net-1"), subnet("", "net-2")], [2, 2, 1]);
}

#[test]
fn a_local_is_not_followed_while_it_may_lead_to_a_new_object() {
    let plan = Wired::default()
        .destroy("vpc.a", json!({"id": "vpc-1", "name": "blue"}))
        .create("vpc.b", json!({"name": "blue"}))
        .create("vpc.c", json!({"name": "green"}))
        .destroy("subnet.a", json!({"id": "sub-1", "cidr": "10.0.1.0/24", "vpc_id": "vpc-1"}))
        .create("subnet.c", json!({"cidr": "10.0.1.0/24", "vpc_id": UNKNOWN}));
    assert_eq!(renames(&plan.refers("subnet.c", "vpc_id", &["local.vpc"]).sandbox()), ["vpc.a vpc.b rename"]);
}

#[test]
fn a_long_chain_of_references_is_followed_to_its_end() {
    let mut plan = Wired::default().destroy("n.a0", json!({"id": "n-0", "name": "first"}));
    plan = plan.create("n.b0", json!({"name": "first"}));
    for link in 1..100 {
        let (new, before) = (format!("n.b{link}"), link - 1);
        plan = plan
            .destroy(
                &format!("n.a{link}"),
                json!({"id": format!("n-{link}"), "after_id": format!("n-{before}")}),
            )
            .create(&new, json!({"after_id": UNKNOWN}))
            .refers(&new, "after_id", &[&format!("n.b{before}.id")]);
    }
    assert_eq!(
        renames(&plan.sandbox()),
        Vec::from_iter((0..100).map(|at| format!("n.a{at} n.b{at} rename")))
    );
}

#[test]
fn a_block_brings_along_the_implied_move_that_it_would_switch_off() {
    let kept = |plan: Wired, name: &str| {
        plan.change(&format!("q.{name}[0]"), "no-op", json!({"name": name}), json!({"name": name}))
            .with(&["previous_address"], json!(format!("q.{name}")))
    };
    let plan = kept(kept(Wired::default(), "a"), "other").destroy("q.b", json!({"name": "b"}));
    assert_eq!(blocks(&plan.create("q.a[1]", json!({"name": "b"})).sandbox()), ["q.b q.a[1]", "q.a q.a[0]"]);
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
    let merged = [("q.a[0]", "q.c[0]"), ("q.b[1]", "q.c[1]")];
    assert_eq!(blocks(&moving(&merged).sandbox()), ["q.a[0] q.c[0]", "q.b[1] q.c[1]"]);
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

#[test]
fn every_object_of_a_real_renamed_module_is_found() {
    let read = |name: &str| std::fs::read(fixture("renamed-modules").join(name)).unwrap();
    let sandbox =
        Sandbox::new().file("plan.json", read("plan.json")).file("schema.json", read("schema.json"));
    for flags in ["", "--schema schema.json"] {
        let renames = report(&sandbox, flags)["renames"].as_array().unwrap().clone();
        assert_eq!(renames.len(), 65, "{flags}");
        for rename in renames {
            assert_eq!(rename["from"].as_str().unwrap().replace("module.old", "module.new"), rename["to"]);
        }
    }
    assert_eq!(blocks(&sandbox), ["module.old module.new", "module.old_untagged module.new_untagged"]);
}

#[test]
fn a_range_that_passes_to_another_tenant_does_not_take_its_key_along() {
    let tenants = |[from, to]: [&str; 2], descriptions: [&str; 2]| {
        let plan = Wired::default()
            .destroy(&format!("{from}.vpc.this"), json!({"id": "vpc-1", "cidr": "10.0.0.0/16"}))
            .create(&format!("{to}.vpc.this"), json!({"cidr": "10.0.0.0/16"}))
            .destroy(&format!("{from}.key.this"), json!({"id": "key-1"}))
            .create(&format!("{to}.key.this"), json!({}))
            .destroy(&format!("{from}.alarm.this"), json!({"id": "alarm-1", "note": descriptions[0]}))
            .create(&format!("{to}.alarm.this"), json!({"note": descriptions[1]}));
        renames(&plan.sandbox()).iter().any(|rename| rename.contains("key.this"))
    };
    assert!(tenants(["module.south", "module.west"], ["full", "full"]));
    assert!(!tenants(["module.south", "module.west"], ["south is full", "west is full"]));
    assert!(!tenants([r#"module.t["south"]"#, r#"module.t["west"]"#], ["full", "full"]));
}

#[test]
fn a_module_without_any_name_is_renamed_only_if_nothing_else_explains_it() {
    let module = |size: u32| {
        Wired::default()
            .destroy("module.a.key.this", json!({"id": "key-1"}))
            .create("module.b.key.this", json!({}))
            .destroy("module.a.disk.this", json!({"id": "disk-1", "size": 1, "net_id": "net-1"}))
            .create("module.b.disk.this", json!({"size": size, "net_id": "net-1"}))
    };
    assert_eq!(blocks(&module(1).sandbox()), ["module.a module.b"]);
    assert_eq!(blocks(&module(2).sandbox()), [""; 0], "a value differs");
    let stays = |plan: Wired, name: &str| {
        plan.change(&format!("module.c.{name}.this"), "no-op", json!({}), json!({}))
    };
    assert_eq!(blocks(&stays(stays(module(1), "key"), "disk").sandbox()), [""; 0], "a third call");

    let disk = json!({"address": "disk.this", "expressions": {"net_id": {"references": ["var.net"]}}});
    let call =
        json!({"expressions": {"net": {"references": ["net.new.id"]}}, "module": {"resources": [disk]}});
    let elsewhere =
        module(1).with(&["change", "after_unknown", "net_id"], json!(true)).create("net.new", json!({}));
    assert_eq!(blocks(&elsewhere.module("b", call).sandbox()), [""; 0], "it is in a new network");
}

#[test]
fn a_shared_prefix_a_last_word_and_the_address_of_another_are_no_evidence() {
    let cases = [
        ("south-1", json!({"name_prefix": "tenant-"}), r#"t.it["south"]"#, r#"t.it["west"]"#),
        ("south-prod", json!({"tier": "prod"}), r#"t.it["south"]"#, r#"t.it["west"]"#),
        ("i-1", json!({"allowed_ip": "192.0.2.1/32", "owner_email": "ops@example.com"}), "t.old", "t.new"),
    ];
    for (id, values, from, to) in cases {
        let mut old = values.clone();
        old["id"] = json!(id);
        let sandbox = Wired::default().destroy(from, old).create(to, values).sandbox();
        assert_eq!(sandbox.exits(0, "moved plan.json"), "", "{id}");
    }
}

#[test]
fn without_a_configuration_an_object_is_renamed_only_with_the_one_whose_id_it_held() {
    for (server, is_renamed) in [("south", true), ("west", false)] {
        let sandbox = Wired::default()
            .destroy("server.old", json!({"id": "srv-1", "name": "south"}))
            .create("server.new", json!({"id": UNKNOWN, "name": server}))
            .destroy("db.old", json!({"id": "srv-1/app", "name": "app", "server_id": "srv-1"}))
            .create("db.new", json!({"id": UNKNOWN, "name": "app", "server_id": UNKNOWN}))
            .sandbox();
        assert_eq!(sandbox.exits(0, "moved plan.json").contains("db.new"), is_renamed, "{server}");
    }
}
