//! What the released OpenAPI document promised is still promised. The released program itself wrote the fixtures.

use std::collections::BTreeMap;

use flockd_protocol::Scenario;
use serde_json::{Value, json};

use super::Server;
use crate::released::{assert_begins_with_columns, fixture};

/// What a document says, as lines such as `get /rooms 200 application/json .rooms [] .name`. A line about a limit has a
/// number with it, which is higher the more it allows.
struct Facts<'a> {
    document: &'a Value,
    lines: BTreeMap<String, Option<f64>>,
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl<'a> Facts<'a> {
    fn of_routes(document: &'a Value) -> Self {
        let mut facts = Self { document, lines: BTreeMap::new() };
        for (path, methods) in entries(&document["paths"]) {
            entries(methods).for_each(|(method, operation)| facts.operation(&format!("{method} {path}"), operation));
        }
        facts
    }

    fn of_schema(document: &'a Value, schema: &'a Value) -> Self {
        let mut facts = Self { document, lines: BTreeMap::new() };
        facts.schema("scenario", schema);
        facts
    }

    fn resolved(&self, part: &'a Value) -> &'a Value {
        part["$ref"].as_str().map_or(part, |reference| self.document.pointer(&reference[1..]).unwrap())
    }

    fn note(&mut self, line: String) {
        self.lines.insert(line, None);
    }

    fn operation(&mut self, route: &str, operation: &'a Value) {
        self.note(format!("{route} is called {}", operation["operationId"]));
        for parameter in items(&operation["parameters"]) {
            let parameter = self.resolved(parameter);
            let place = format!("{route} {} {}", parameter["in"], parameter["name"]);
            // A parameter that holds JSON is a string, with a schema of its content.
            self.schema(&place, parameter["schema"].get("contentSchema").unwrap_or(&parameter["schema"]));
        }
        self.content(&format!("{route} takes"), &operation["requestBody"]);
        entries(&operation["responses"]).for_each(|(status, reply)| self.content(&format!("{route} {status}"), reply));
    }

    fn content(&mut self, place: &str, body: &'a Value) {
        if !body.is_null() {
            self.note(place.into());
        }
        for (media_type, content) in entries(&self.resolved(body)["content"]) {
            self.schema(&format!("{place} {media_type}"), &content["schema"]);
        }
    }

    fn schema(&mut self, place: &str, schema: &'a Value) {
        let schema = self.resolved(schema);
        let tag = ["type", "kind"].iter().find_map(|tag| schema["properties"][tag]["const"].as_str());
        let place = &tag.map_or(place.into(), |variant| format!("{place} as {variant}"));
        self.note(place.clone());
        let kinds = items(&schema["type"]).chain(schema.get("type").filter(|kind| kind.is_string()));
        for choice in kinds.chain(items(&schema["enum"])).chain(schema.get("const")) {
            self.note(format!("{place} may be {choice}"));
        }
        let limits =
            [("maximum", 1.0), ("maxItems", 1.0), ("maxProperties", 1.0), ("minimum", -1.0), ("minItems", -1.0)];
        for (keyword, sign) in limits {
            let leeway = schema[keyword].as_f64().map_or(f64::INFINITY, |limit| limit * sign);
            let known = self.lines.entry(format!("{place} {keyword}")).or_default();
            *known = Some(known.map_or(leeway, |known| known.min(leeway)));
        }
        entries(&schema["properties"]).for_each(|(key, inner)| self.schema(&format!("{place} .{key}"), inner));
        for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if schema[keyword].is_object() {
                self.schema(&format!("{place} {step}"), &schema[keyword]);
            }
        }
        for choice in ["oneOf", "anyOf", "allOf"].iter().flat_map(|keyword| items(&schema[keyword])) {
            self.schema(place, choice);
        }
    }

    /// The lines that `today` lacks, or whose limits it has narrowed.
    fn lost_in(&self, today: &Facts) -> Vec<&str> {
        let is_lost = |line: &String, leeway| today.lines.get(line).is_none_or(|now| now < leeway);
        self.lines.iter().filter(|(line, leeway)| is_lost(line, leeway)).map(|(line, _)| line.as_str()).collect()
    }
}

fn released() -> Value {
    serde_json::from_slice(&fixture("openapi.json")).unwrap()
}

#[tokio::test]
async fn every_route_parameter_property_and_status_is_still_there() {
    let server = Server::start("worksheet");
    let today = server.as_guest("GET /openapi.json", "").await.ok();
    let released = released();
    let promised = Facts::of_routes(&released);
    let lost = promised.lost_in(&Facts::of_routes(&today));
    assert!(lost.is_empty(), "{} are gone or narrower: {:#?}", lost.len(), &lost[..lost.len().min(30)]);

    let columns = String::from_utf8(fixture("metrics.csv")).unwrap();
    assert_begins_with_columns(&server.as_guest("GET metrics.csv", "").await.text, &columns);
}

/// Stored scenarios are held to these ranges, so one that narrowed would lock people out of their data.
#[test]
fn no_key_of_a_scenario_is_gone_and_no_range_has_narrowed() {
    let released = released();
    let promised = Facts::of_schema(&released, &released["components"]["schemas"]["Scenario"]);
    let mut today = Scenario::schema();
    assert_eq!(promised.lost_in(&Facts::of_schema(&today, &today)), [""; 0]);

    // The comparison does notice.
    today["properties"]["world"]["properties"]["width"]["maximum"] = json!(9);
    today["properties"].as_object_mut().unwrap().remove("food");
    let lost = promised.lost_in(&Facts::of_schema(&today, &today));
    assert!(
        lost.contains(&"scenario .world .width maximum") && lost.contains(&"scenario .food [] .amount"),
        "{lost:?}"
    );
}
