//! The route for the palettes.

use flockd_protocol::api::DrawingStyle;
use flockd_render::Style;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::extract::Params;
use super::openapi::Api;
use super::reply::{Json, Result};

pub fn routes(api: &mut Api) {
    api.tag = "Server";
    api.add("GET /style", "get_style", "The colors that the choices of `flockd render` come to", style);
}

#[derive(Deserialize, JsonSchema)]
struct StyleQuery {
    /// As `--palette` takes it.
    #[schemars(length(max = 500))]
    palette: Option<String>,
    /// As `--background` takes it.
    #[schemars(length(max = 20))]
    background: Option<String>,
    /// As `--hide` takes it. It is only checked.
    #[schemars(length(max = 200))]
    hide: Option<String>,
}

async fn style(Params(StyleQuery { palette, background, hide }): Params<StyleQuery>) -> Result<Json<DrawingStyle>> {
    let hide = Vec::from_iter(hide.iter().flat_map(|names| names.split(',')));
    Ok(Style::from_value(json!({ "palette": palette, "background": background, "hide": hide }))?.for_a_page().into())
}
