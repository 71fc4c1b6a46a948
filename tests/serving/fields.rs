//! Fields and their pictures over the network.

use std::sync::Arc;

use flockd_client::Command;
use flockd_protocol::frame::Decoder;
use flockd_protocol::message::WINDOW;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use super::durability::start;
use super::{Server, eventually, frame_where};
use crate::fields::flag;
use crate::folder::Folder;

#[tokio::test]
async fn what_is_painted_can_be_read_and_reaches_a_viewer_of_a_paused_room() {
    let server = Server::start("ants --paused");
    let mut viewer = server.guest().stream().await.unwrap();
    frame_where(&mut viewer, |frame| frame.fields["sugar"].shades[71 + 2] == 0).await;
    let dab = json!({ "x": 25, "y": 15, "radius": 0, "amount": 2 });
    server.as_guest("POST fields/sugar", &dab).await.assert_refused(403, "paint");
    server.as_host("PATCH policy", json!({ "paint": true })).await.ok();
    server.as_guest("POST fields/sugar", &dab).await.ok();
    frame_where(&mut viewer, |frame| frame.fields["sugar"].shades[71 + 2] == 63).await;

    let field = server.as_guest("GET fields/sugar", "").await.ok();
    assert_eq!(
        json!([field["cell"], field["columns"], field["rows"], field["values"][71 + 2]]),
        json!([10.0, 71, 71, 2.0])
    );
    assert_eq!(server.as_guest("GET state", "").await.ok()["fields"]["sugar"], field);
    server.as_guest("GET fields/suger", "").await.assert_refused(404, "Did you mean `sugar`?");
}

#[tokio::test]
async fn a_scenario_from_the_network_never_makes_the_server_read_a_file() {
    let server = Server::start("portrait --paused");
    server.folder.write("secret.png", flag());
    let path = server.folder.path("secret.png");
    for name in ["secret.png", path.to_str().unwrap()] {
        let fields = json!({ "image": { "cell": 10, "picture": name } });
        let scenario = json!({ "world": { "width": 90, "height": 90 }, "fields": fields });
        let set = json!({ "type": "set", "path": "fields.image.picture", "value": name });
        let vary = json!([{ "path": "fields.image.picture", "values": [name] }]);
        let requests = [
            ("PUT scenario", scenario.clone()),
            ("PATCH scenario", json!({ "fields": fields })),
            ("POST commands", json!({ "commands": [set] })),
            ("POST /api/v1/rooms", json!({ "name": "other", "scenario": scenario })),
            ("PUT /api/v1/library/mine", scenario.clone()),
            ("POST /api/v1/experiments", json!({ "room": "main", "vary": vary, "seeds": 1, "ticks": 1 })),
        ];
        for (request, body) in requests {
            let reply = server.as_host(request, body).await;
            assert!(reply.status >= 400 && reply.text.contains("only the command line opens"), "{request}: {reply:?}");
        }
    }
}

#[tokio::test]
async fn a_picture_that_is_sent_starts_a_field_and_comes_back_after_a_kill() {
    let folder = Arc::new(Folder::new());
    let server = start(&folder, "portrait --paused");
    let room = server.host();
    room.step(5).await.unwrap();
    let before = room.state().await.unwrap();
    server
        .as_host("PUT fields/image/picture?name=notes.txt", "dear diary")
        .await
        .assert_refused(400, "`notes.txt` is not");
    server.as_guest("PUT fields/image/picture", "").await.assert_refused(403, "host");
    assert_eq!(room.state().await.unwrap(), before);

    room.set_picture("image", "flag.png", flag()).await.unwrap();
    room.send(Command::Paint { field: "ink".into(), x: 9.0, y: 9.0, radius: 50.0, amount: 1.0 }).await.unwrap();
    room.step(5).await.unwrap();
    let (state, image) = (room.state().await.unwrap(), room.field("image").await.unwrap());
    let middle = (image.rows / 2 * image.columns) as usize;
    assert_eq!([image.values[0], image.values[middle + 9], image.values[middle + 500]], [0.0, 0.2126, 1.0]);
    drop(server);
    assert_eq!(start(&folder, "").host().state().await.unwrap(), state);
}

#[tokio::test]
async fn an_experiment_measures_a_field_and_names_a_new_word_once() {
    let server = Server::start("portrait --paused");
    server.host().send(Command::set("fields.image.text", "hi")).await.unwrap();
    let new = json!({ "room": "main", "seeds": 1, "ticks": 10, "metric": "fields.ink" });
    let request =
        format!("GET /api/v1/experiments/{}", server.as_host("POST /api/v1/experiments", new).await.ok()["id"]);
    eventually("it is done", async || server.as_host(&request, "").await.ok()["state"] == "done").await;
    let report = server.as_host(&request, "").await.ok();
    assert!(report["outcomes"][0]["points"][0]["value"].as_f64() > Some(0.0), "{report}");
    let notes = report["notes"].to_string();
    assert!(notes.contains("image text") && !notes.contains("pixels"), "{notes}");
}

#[tokio::test]
async fn a_link_that_cannot_keep_up_gets_a_coarser_field() {
    let server = Server::start("slime --set species.specks.count=500");
    let mut socket = server.socket("?view=%7B%22area%22:[0,0,400,400],%22pixels%22:1000%7D").await;
    let (mut decoder, mut sides) = (Decoder::default(), Vec::new());
    while sides.len() < 5 * WINDOW as usize {
        if let Message::Binary(frame) = socket.next().await {
            decoder.read(&frame).unwrap();
            sides.push(decoder.fields()["trail"].cell);
            socket.send(json!({ "type": "ack", "frames": sides.len().saturating_sub(WINDOW as usize - 1) })).await;
        }
    }
    assert!(sides[0] <= 2.0 && sides[sides.len() - 1] >= 8.0, "{sides:?}");
}

#[tokio::test]
async fn a_style_gives_the_colors_of_a_palette_or_names_the_mistake() {
    let server = Server::start("");
    let style = server.as_guest("GET /api/v1/style?palette=%23ff0000,%230000ff&background=%23ffffff", "").await.ok();
    assert_eq!(style, json!({ "colors": ["#ff0000", "#0000ff"], "background": "#ffffff", "dark": false }));
    server.as_guest("GET /api/v1/style?hide=feilds", "").await.assert_refused(400, "fields");
}
