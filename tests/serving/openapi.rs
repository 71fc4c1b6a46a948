use std::collections::BTreeSet;

use flockd_client::Command;
use flockd_protocol::api::{Batch, NewBookmark};
use serde_json::{Value, json};

use super::{KEY, Reply, Server};

#[track_caller]
fn assert_fits(document: &Value, schema: &Value, value: &Value, what: &str) {
    let whole = json!({ "allOf": [schema], "components": document["components"] });
    let errors: Vec<_> =
        jsonschema::draft202012::new(&whole).unwrap().iter_errors(value).map(|it| it.to_string()).take(3).collect();
    assert!(errors.is_empty(), "{what}: {errors:?}");
}

#[track_caller]
fn assert_documented(document: &Value, operation: &Value, reply: &Reply) {
    let what = format!("{} gave {}", operation["operationId"], reply.status);
    let mut response = &operation["responses"][reply.status.to_string()];
    if let Some(reference) = response["$ref"].as_str() {
        response = document.pointer(&reference[1..]).unwrap();
    }
    let media_type = reply.headers["content-type"].to_str().unwrap().split(';').next().unwrap();
    let schema = &response["content"][media_type]["schema"];
    assert!(!schema.is_null(), "{what} as {media_type}, which is not in the document");
    assert_fits(document, schema, &reply.json, &what);
}

fn operations(document: &Value) -> impl Iterator<Item = (String, &Value)> {
    let paths = document["paths"].as_object().unwrap().iter();
    paths.flat_map(|(path, item)| {
        item.as_object().unwrap().iter().map(move |(method, it)| (format!("{} {path}", method.to_uppercase()), it))
    })
}

#[tokio::test]
async fn every_example_works_and_every_reply_agrees_with_the_document() {
    let server = Server::start("--paused --public-url http://class.test");
    let document = server.as_guest("GET /openapi.json", "").await.ok();
    assert_eq!(document["openapi"], "3.1.0");
    let host = server.host();
    for (number, (route, operation)) in operations(&document).enumerate() {
        // A fresh room for each, in which the id 1 names one of everything.
        let name = format!("room-{number}");
        let room = host
            .client()
            .create_room(&serde_json::from_value(json!({ "name": name, "paused": true })).unwrap())
            .await
            .unwrap();
        room.join().await.unwrap();
        room.step(20).await.unwrap();
        room.send(Command::set("species.prey.sight", 70)).await.unwrap();
        room.add_bookmark(&NewBookmark { name: "mark".into(), ..NewBookmark::default() }).await.unwrap();
        room.send(Batch { commands: vec![Command::Pause {}], at_tick: Some(999) }).await.unwrap();
        let request = route.replace("{room}", &name).replace("{name}", "predator").replace("{id}", "1");
        let body = &operation["requestBody"]["content"]["application/json"];
        let example = body.get("example").inspect(|example| assert_fits(&document, &body["schema"], example, &route));
        assert_eq!(example.is_some(), operation.get("requestBody").is_some(), "{route} has no example");
        let example = example.map(Value::to_string).unwrap_or_default();

        let as_guest = server.as_guest(&request, &example).await;
        assert_eq!(as_guest.status == 403, operation.get("security").is_some(), "{route} as a guest: {as_guest:?}");
        let as_host = server.as_host(&request, &example).await;
        assert_eq!(as_host.status < 300, !route.ends_with("/stream"), "{route}: {as_host:?}");
        let lost = server.as_host(&request.replace(&name, "nowhere"), "{").await;
        [as_guest, as_host, lost].iter().for_each(|reply| assert_documented(&document, operation, reply));
    }
}

#[tokio::test]
async fn the_manual_and_the_document_list_the_same_routes() {
    let server = Server::start("");
    let document = server.as_guest("GET /openapi.json", "").await.ok();
    let documented = BTreeSet::from_iter(operations(&document).map(|(route, _)| route));
    let mut in_manual = BTreeSet::new();
    for row in include_str!("../../docs/api.md").lines().filter_map(|line| line.strip_prefix("| `")?.split(" |").next())
    {
        let mut method = "";
        for code in row.split('`').step_by(2).filter(|code| code.contains(['/', '…'])) {
            let path;
            (method, path) = code.split_once(' ').unwrap_or((method, code));
            let path = path.replace('…', "/rooms/{room}");
            in_manual.extend(
                (path.starts_with("/rooms") || path.starts_with("/api"))
                    .then(|| format!("{method} /api/v1{}", path.trim_start_matches("/api/v1"))),
            );
        }
    }
    assert_eq!(in_manual, documented);
}

#[tokio::test]
async fn the_explorer_needs_nothing_from_outside() {
    let server = Server::start("");
    assert_eq!(server.as_guest("GET /docs", "").await.headers["location"], "docs/");
    let page = server.as_guest("GET /docs/", "").await.text;
    let files = Vec::from_iter(page.split('"').filter(|part| part.ends_with(".js") || part.ends_with(".css")));
    assert!(files.len() >= 3 && !page.contains("http"), "{page}");
    for file in files {
        assert_eq!(
            server.as_guest(&format!("GET /docs/{}", file.trim_start_matches("./")), "").await.status,
            200,
            "{file}"
        );
    }
    let settings = server.as_guest("GET /docs/swagger-initializer.js", "").await.text;
    assert!(
        settings.contains("../openapi.json")
            && settings.contains(r#""validatorUrl": "none""#)
            && !settings.contains(KEY),
        "{settings}"
    );
}
