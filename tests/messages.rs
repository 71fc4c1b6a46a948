//! The catalogs of messages, all together.

use std::collections::BTreeSet;

use flockd_scenario::message::Syntax;

const CATALOGS: [&[(&str, &[&str], &str)]; 7] = [
    flockd_scenario::messages::CATALOG,
    flockd_sim::messages::CATALOG,
    flockd_render::messages::CATALOG,
    flockd_lab::messages::CATALOG,
    flockd_room::messages::CATALOG,
    flockd_service::messages::CATALOG,
    flockd_server::messages::CATALOG,
];

#[test]
fn no_two_messages_share_a_code() {
    let mut seen = BTreeSet::new();
    let repeated =
        Vec::from_iter(CATALOGS.concat().into_iter().map(|(code, ..)| code).filter(|code| !seen.insert(*code)));
    assert_eq!(repeated, [""; 0]);
}

#[test]
fn each_template_uses_its_arguments_and_no_others() {
    for (code, arguments, template) in CATALOGS.concat() {
        let template = template.replace("{{", "");
        let holes = template.split('{').skip(1).map(|rest| rest.split(['}', ':']).next().unwrap());
        let used = BTreeSet::from_iter(holes.filter(|hole| !hole.starts_with("--")));
        assert_eq!(used, BTreeSet::from_iter(arguments.iter().copied()), "{code}");
    }
}

#[test]
fn each_front_end_spells_options_its_way_and_users_text_stays_as_it_is() {
    let message = flockd_lab::messages::vary_given_twice("--vary {path} {--skip}");
    assert!(message.words(Syntax::CommandLine).starts_with("--vary --vary {path} {--skip} is given twice"));
    assert!(message.words(Syntax::Python).starts_with("vary --vary {path} {--skip} is given twice"));
    assert_eq!(serde_json::json!(message.coded())["args"]["path"], "--vary {path} {--skip}");
}
