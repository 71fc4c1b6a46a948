use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flockd_client::Command;
use flockd_protocol::RoomCommand;
use flockd_protocol::api::{NewBookmark, NewTournament};
use flockd_scenario::Entry;
use serde_json::{Value, json};

use super::{KEY, Reply, Server, batch};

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
    let server = Server::start("--paused --public-url http://class.test --max-rooms 200");
    let document = server.as_guest("GET /openapi.json", "").await.ok();
    assert_eq!(document["openapi"], "3.1.0");
    let host = server.host();
    for (number, (route, operation)) in operations(&document).enumerate() {
        // A fresh room for each, in which the id 1 names one of everything. On some seeds that boid is soon caught.
        let name = format!("room-{number}");
        let room = host
            .client()
            .create_room(&serde_json::from_value(json!({ "name": name, "seed": 1, "paused": true })).unwrap())
            .await
            .unwrap();
        let joined = server.as_guest(&format!("POST /api/v1/rooms/{name}/join"), "").await.ok();
        let takes_rules = ["/entries", "/practice", "/tournaments"].iter().any(|part| route.contains(part));
        room.send(Command::set("play", json!({ "species": "prey", "rules": takes_rules }))).await.unwrap();
        if takes_rules {
            room.send(Command::enter(Some(9), Entry::default())).await.unwrap();
        }
        room.send(Command::set("fields.scent", json!({ "cell": 50 }))).await.unwrap();
        room.send(RoomCommand::SetPolicy { policy: serde_json::from_str(r#"{ "paint": true }"#).unwrap() })
            .await
            .unwrap();
        if route.ends_with("/rounds") {
            room.start_round(None).await.unwrap();
        }
        room.step(20).await.unwrap();
        room.send(Command::set("species.prey.sight", 70)).await.unwrap();
        let wall = Command::AddWall { points: vec![[0.0, 0.0], [9.0, 9.0]] };
        room.send(batch([wall.clone(), wall], None)).await.unwrap();
        room.add_bookmark(&NewBookmark { name: "mark".into(), ..NewBookmark::default() }).await.unwrap();
        room.send(batch([RoomCommand::Pause {}], Some(999))).await.unwrap();
        if route.ends_with("/redo") {
            server.as_host(&format!("POST /api/v1/rooms/{name}/undo"), "").await.ok();
        }
        server.as_host("PUT /api/v1/library/predator", "world = { width = 90, height = 90 }").await.ok();
        let mut id = 1;
        if route.ends_with("{id}/entries.csv") {
            id = room.create_tournament(&NewTournament { seeds: 1, ticks: Some(1) }).await.unwrap().summary.id.into();
        } else if route.contains("/experiments/{id}") {
            let vary = json!([{ "path": "species.prey.max_speed", "values": [2, 3] }]);
            let new = json!({ "room": name, "vary": vary, "seeds": 1, "ticks": 1, "predict": true });
            id = server.as_host("POST /api/v1/experiments", new).await.ok()["id"].as_u64().unwrap();
        }
        let request = route.replace("{room}", &name).replace("fields/{name}", "fields/scent");
        let request = request.replace("{name}", "predator").replace("{id}", &id.to_string());
        let body = &operation["requestBody"]["content"]["application/json"];
        let example = body.get("example").inspect(|example| assert_fits(&document, &body["schema"], example, &route));
        if route == "PUT /api/v1/rooms/{room}/recording" {
            // Its body is a file, which the document can hold no example of.
            room.open_recording(room.recording().await.unwrap()).await.unwrap();
            assert_documented(&document, operation, &server.as_host(&request, "").await);
            continue;
        }
        if route.ends_with("/picture") {
            room.set_picture("scent", "flag.png", crate::fields::flag()).await.unwrap();
            assert_documented(&document, operation, &server.as_host(&request, "").await);
            continue;
        }
        if route == "POST /api/v1/tracks" {
            let table = "id;x;y\na;0;0\nb;1.500;0";
            let options = [("decimal", "point"), ("sight", "2"), ("column", "id=id,time=")];
            let report = host.client().measure_tracks(table.into(), &options).await.unwrap();
            let animals = &report.samples[0].species["animals"];
            assert_eq!((animals.get("nearest"), animals.get("flocks")), (Some(1.5), Some(1.0)));
            let [unsure, clear] = [server.as_host(&request, table).await, server.as_host(&request, "x,y\n1,2").await];
            assert_eq!([unsure.status, clear.status, server.as_guest(&request, table).await.status], [400, 200, 403]);
            let asked = server.as_host(&format!("{request}?ask=true"), table).await;
            [unsure, clear, asked].iter().for_each(|reply| assert_documented(&document, operation, reply));
            continue;
        }
        assert_eq!(example.is_some(), operation.get("requestBody").is_some(), "{route} has no example");
        let example = example.map(Value::to_string).unwrap_or_default();

        let as_guest = server.as_guest(&request, &example).await;
        assert_eq!(as_guest.status == 403, operation.get("security").is_some(), "{route} as a guest: {as_guest:?}");
        let is_of_player = route.ends_with("/play") || route.ends_with("/practice");
        let secret = if is_of_player { joined["token"].as_str().unwrap() } else { super::KEY };
        let as_host = server.ask(&request, &[("authorization", &format!("Bearer {secret}"))], &example).await;
        // A socket needs an upgrade, and a server behind a proxy neither switches its sharing nor quits.
        let is_refused = route.ends_with("/stream") || route.contains("/server/");
        assert_eq!(as_host.status < 300, !is_refused, "{route}: {as_host:?}");
        let lost = server.as_host(&request.replace(&name, "nowhere"), "{").await;
        [as_guest, as_host, lost].iter().for_each(|reply| assert_documented(&document, operation, reply));
    }
}

#[tokio::test]
async fn sharing_and_quitting_answer_as_the_document_says() {
    let server = Server::start("worksheet --paused");
    let document = server.as_guest("GET /openapi.json", "").await.ok();
    let switches: Vec<_> = operations(&document).filter(|(route, _)| route.contains("/server/")).collect();
    assert_eq!(switches.len(), 2);
    for (route, operation) in switches {
        let reply = server.as_host(&route, &operation["requestBody"]["content"]["application/json"]["example"]).await;
        assert_documented(&document, operation, &reply);
        reply.ok();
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

/// The folder of programs in which `scripts/test` installs the generator.
fn generator_folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("openapi-client").join("bin");
    assert!(folder.exists(), "{} is missing. Run scripts/test, which installs it.", folder.display());
    folder
}

#[tokio::test]
async fn a_generated_python_client_works() {
    let server = Server::start("--paused --public-url http://class.test");
    let folder = &server.folder;
    folder.write("openapi.json", server.as_guest("GET /openapi.json", "").await.text);
    folder.write("client.py", include_str!("generated_client.py"));
    // Its hooks only tidy the code that it has made.
    folder.write("settings.yml", "post_hooks: []");
    let run = |program: &str, arguments: &str| {
        let mut command = std::process::Command::new(generator_folder().join(program));
        let output = command.args(arguments.split(' ')).current_dir(folder.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{said}");
        said
    };
    let said = run(
        "openapi-python-client",
        "generate --path openapi.json --config settings.yml --meta none --output-path generated",
    );
    // It may pass over one of a body's media types, but nothing else.
    assert_eq!(said.matches("WARNING").count(), said.matches("\nUnsupported content type").count(), "{said}");
    assert!(!said.contains("Unable to"), "{said}");
    assert_eq!(run("python", &format!("client.py {} {KEY}", server.url)), "ok\n");
}
