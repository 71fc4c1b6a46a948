//! Rewrites the OpenAPI document into the forms that client generators understand. What is valid stays the same.

use serde_json::{Map, Value, json};

const SCHEMAS: &str = "#/components/schemas/";
const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";

pub fn rewrite(document: &mut Value) {
    let mut schemas = document["components"]["schemas"].take();
    schemas["Object"] =
        json!({ "description": "Any keys and values.", "type": "object", "additionalProperties": true });
    for (name, description, values) in shared_tables() {
        schemas[name] = json!({ "description": description, "type": "object", "additionalProperties": values });
    }
    values_of(&mut schemas).for_each(simplify);
    for methods in values_of(&mut document["paths"]) {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            values_of(&mut operation["parameters"]).for_each(|parameter| rewrite_parameter(parameter, &schemas));
            values_of(&mut operation["responses"]).filter_map(|it| it.get_mut("content")).for_each(rewrite_content);
            if let Some(body) = operation.get_mut("requestBody") {
                rewrite_body(body, method == "patch", &mut schemas);
            }
        }
    }
    document["components"]["schemas"] = schemas;
}

/// The tables that variants have, each with its name, its description and the schema of its values.
fn shared_tables() -> [(&'static str, &'static str, Value); 3] {
    let value = json!({ "type": ["number", "string"] });
    [
        ("Numbers", "A number for each name.", json!({ "type": "number" })),
        (
            "VariableLists",
            "For each variable, numbers or the names of states.",
            json!({ "type": "array", "items": value }),
        ),
        ("VariableValues", "For each variable, a number or the name of a state.", value),
    ]
}

fn values_of(value: &mut Value) -> Box<dyn Iterator<Item = &mut Value> + '_> {
    match value {
        Value::Array(items) => Box::new(items.iter_mut()),
        Value::Object(fields) => Box::new(fields.values_mut()),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => Box::new(std::iter::empty()),
    }
}

/// The name of the component that a schema refers to.
fn referent(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix(SCHEMAS)
}

fn resolved<'a>(schema: &'a Value, schemas: &'a Value) -> &'a Value {
    referent(schema).map_or(schema, |name| &schemas[name])
}

/// An object in a query is JSON in one parameter. OpenAPI's default would be a parameter for each of its fields.
fn rewrite_parameter(parameter: &mut Value, schemas: &Value) {
    let schema = &mut parameter["schema"];
    simplify(schema);
    if resolved(schema, schemas)["type"] == "object" {
        *schema = json!({ "type": "string", "contentMediaType": JSON, "contentSchema": schema });
    }
}

fn rewrite_body(body: &mut Value, is_patch: bool, schemas: &mut Value) {
    rewrite_content(&mut body["content"]);
    let schema = resolved(&body["content"][JSON]["schema"], schemas);
    // The server reads a missing body as an empty object.
    let may_be_empty = schema["type"] == "object" && schema["required"].as_array().is_none_or(Vec::is_empty);
    body["required"] = (is_patch || !may_be_empty).into();
    if is_patch && let Some(name) = referent(&body["content"][JSON]["schema"]) {
        drop_defaults(name, schemas);
    }
}

/// What a merge patch leaves out stays as it is, but a generated client would send the defaults.
fn drop_defaults(name: &str, schemas: &mut Value) {
    let mut nested = Vec::new();
    for field in schemas[name].get_mut("properties").into_iter().flat_map(values_of) {
        field.as_object_mut().and_then(|keywords| keywords.shift_remove("default"));
        nested.extend(referent(field).map(String::from));
    }
    nested.iter().for_each(|name| drop_defaults(name, schemas));
}

/// Generators leave out a media type that they do not know, so each such file is also described as plain bytes.
fn rewrite_content(content: &mut Value) {
    let Some(types) = content.as_object_mut() else { return };
    types.values_mut().for_each(|entry| simplify(&mut entry["schema"]));
    if !types.keys().any(|media_type| media_type == JSON || media_type.starts_with("text/")) {
        types.insert(BYTES.into(), json!({ "schema": { "type": "string", "format": "binary" } }));
    }
}

/// Rewrites a schema and all that it holds.
fn simplify(schema: &mut Value) {
    if *schema == true {
        *schema = json!({});
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => *target = target.replace("#/$defs/", SCHEMAS),
            ("properties", fields) => values_of(fields).for_each(simplify_field),
            ("oneOf", variants) => values_of(variants).for_each(simplify_variant),
            ("anyOf" | "allOf" | "prefixItems", parts) => values_of(parts).for_each(simplify),
            ("items", inner) | ("additionalProperties", inner @ Value::Object(_)) => simplify(inner),
            _ => {}
        }
    }
    join_constants(keywords);
}

/// Generators make a class for each object, so those with no fields of their own share one.
fn simplify_field(field: &mut Value) {
    simplify(field);
    if field["type"] == "object" && field["additionalProperties"] == true && field.get("properties").is_none() {
        field["$ref"] = format!("{SCHEMAS}Object").into();
    }
}

/// Gives a variant its tag as a title unless it has one, which generators name its class after.
fn simplify_variant(variant: &mut Value) {
    simplify(variant);
    let tag = variant["properties"].as_object().and_then(|fields| fields.values().find_map(|it| it.get("const")));
    if let Some(tag) = tag.filter(|_| variant.get("title").is_none()).cloned() {
        variant["title"] = tag;
    }
    variant.get_mut("properties").into_iter().flat_map(values_of).for_each(share_table);
}

/// A generator may go through a variant twice, and then fails to make the class of a table in it a second time.
fn share_table(field: &mut Value) {
    let shared =
        shared_tables().into_iter().find(|(.., values)| values["type"] == field["additionalProperties"]["type"]);
    let (Some(keywords), Some((name, ..))) = (field.as_object_mut(), shared) else { return };
    keywords.shift_remove("additionalProperties");
    let null = keywords.shift_remove("type").filter(Value::is_array).map(|_| json!({ "type": "null" }));
    keywords.insert("anyOf".into(), [json!({ "$ref": format!("{SCHEMAS}{name}") })].into_iter().chain(null).collect());
}

/// Turns a choice between constant strings into an `enum`, and keeps what was said of each.
fn join_constants(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(choices)) = keywords.get("oneOf") else { return };
    let Some(names) = choices.iter().map(|it| it["const"].as_str()).collect::<Option<Vec<_>>>() else { return };
    let general = keywords.get("description").and_then(Value::as_str).map(String::from);
    let each =
        names.iter().zip(choices).filter_map(|(name, it)| Some(format!("`{name}`: {}", it["description"].as_str()?)));
    let description = Vec::from_iter(general.into_iter().chain(each)).join(" ");
    keywords.insert("enum".into(), names.into());
    keywords.insert("type".into(), "string".into());
    keywords.insert("description".into(), description.into());
    keywords.shift_remove("oneOf");
}
