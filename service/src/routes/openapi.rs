//! The table of routes. Adding a handler both routes it and, from its signature, describes it in OpenAPI 3.1.

use axum::Router;
use axum::handler::Handler;
use axum::http::{Method, header};
use axum::routing::{MethodFilter, MethodRouter, get, on};
use bytes::Bytes;
use flockd_protocol::Problem;
use flockd_scenario::Scenario;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::app::App;
use super::portable;

/// A browser serves no document, and so is spared the schemas that only it needs.
const IS_WRITTEN: bool = cfg!(not(target_family = "wasm"));
const PREFIX: &str = "/api/v1";
const ABOUT: &str = "A flocking world that many people share live. Guests need no key to read, move food, spawn \
    predators and set steering values; everything else takes the host's key. A change applies whole or not at all.";

/// The refusals that any route may give.
const REFUSALS: [(&str, &str); 8] = [
    ("400", "Bad JSON, an unknown name or key, or a value out of range."),
    ("401", "The key or token is not known."),
    ("403", "The sender may not do this, or not now."),
    ("404", "There is no such room, boid, food or run."),
    ("409", "The request does not fit the present state."),
    ("429", "Too soon. `Retry-After` says how long to wait."),
    ("503", "The server is at a limit, or cannot save."),
    ("default", "Another refusal."),
];

/// An extractor or a reply that can say what it takes or gives.
pub trait Describe {
    fn describe(_: &mut Operation) {}
}

/// A handler whose arguments and reply describe themselves.
pub trait Signature<Arguments> {
    fn describe(operation: &mut Operation);
}

macro_rules! signatures {
    ($(($($argument:ident),*))*) => {$(
        impl<F, R, $($argument: Describe),*> Signature<($($argument,)*)> for F
        where
            F: FnOnce($($argument),*) -> R,
            R: Future<Output: Describe>,
        {
            fn describe(operation: &mut Operation) {
                $($argument::describe(operation);)*
                R::Output::describe(operation);
            }
        }
    )*};
}
signatures!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, G));

pub struct Api {
    router: Router<App>,
    paths: Value,
    generator: SchemaGenerator,
    /// The heading of the routes being added.
    pub tag: &'static str,
}

/// One route's entry in the document.
pub struct Operation<'a> {
    entry: &'a mut Value,
    generator: &'a mut SchemaGenerator,
}

impl Api {
    pub(super) fn new() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
        Self { router: Router::new(), paths: json!({}), generator: settings.into_generator(), tag: "" }
    }

    /// Adds a route, given as in `GET /rooms/{room}`.
    pub fn add<H, T: 'static, A>(&mut self, route: &str, id: &str, summary: &str, handler: H) -> Operation<'_>
    where
        H: Handler<T, App> + Signature<A>,
    {
        let describe: fn(&mut Operation) = if IS_WRITTEN { H::describe } else { |_| {} };
        self.add_route(route, id, summary, Box::new(|filter| on(filter, handler)), describe)
    }

    /// Apart from `add`, so that it is compiled once for all handlers.
    fn add_route(
        &mut self,
        route: &str,
        id: &str,
        summary: &str,
        handler: Box<dyn FnOnce(MethodFilter) -> MethodRouter<App>>,
        describe: fn(&mut Operation),
    ) -> Operation<'_> {
        let (method, path) = route.split_once(' ').expect("a route has a method and a path");
        let method: Method = method.parse().expect("a known method");
        let path = format!("{PREFIX}{path}");
        let filter = MethodFilter::try_from(method.clone()).expect("a known method");
        self.router = std::mem::take(&mut self.router).route(&path, handler(filter));

        let known =
            [("room", "string", json!("main")), ("name", "string", json!("predator")), ("id", "integer", json!(0))];
        let in_path = known.into_iter().filter(|(name, ..)| path.contains(&format!("{{{name}}}")));
        let parameter = |(name, kind, example): (&str, &str, Value)| json!({ "name": name, "in": "path", "required": true, "schema": { "type": kind }, "example": example });
        let mut parameters: Vec<_> = in_path.map(parameter).collect();
        if !method.is_safe() {
            let help = "Makes a retry safe: the same key gets the first answer again.";
            let schema = json!({ "type": "string" });
            parameters
                .push(json!({ "name": "Idempotency-Key", "in": "header", "description": help, "schema": schema }));
        }
        let refusal =
            |(status, _): &(&'static str, _)| (*status, json!({ "$ref": format!("#/components/responses/{status}") }));
        let entry = &mut self.paths[path][method.as_str().to_lowercase()];
        *entry = json!({ "operationId": id, "tags": [self.tag], "summary": summary, "parameters": parameters });
        entry["responses"] = REFUSALS.iter().map(refusal).collect();
        let mut operation = Operation { entry, generator: &mut self.generator };
        describe(&mut operation);
        operation
    }

    pub fn router(self) -> Router<App> {
        self.router
    }

    /// The routes, with `/openapi.json` among them.
    pub fn finish(mut self) -> Router<App> {
        let problem = self.generator.subschema_for::<Problem>();
        let example = Problem::invalid(crate::messages::not_an_id("two"));
        let content = json!({ "application/problem+json": { "schema": problem, "example": example } });
        let refusals: Value = REFUSALS
            .iter()
            .map(|(status, help)| (*status, json!({ "description": help, "content": content })))
            .collect();
        let mut schemas = self.generator.take_definitions(true);
        // People may leave out more than the type does, and the published schema says so.
        let mut scenario = Scenario::schema();
        if let Some(table) = scenario.as_object_mut() {
            table.remove("$schema");
            schemas.extend(table.remove("$defs").and_then(|defs| defs.as_object().cloned()).unwrap_or_default());
        }
        schemas.insert("Scenario".into(), scenario);
        let bearer =
            json!({ "type": "http", "scheme": "bearer", "description": "The host's key, or a participant's token." });
        let mut document = json!({
            "openapi": "3.1.0",
            "info": { "title": "flockd", "version": env!("CARGO_PKG_VERSION"), "description": ABOUT },
            "servers": [{ "url": "." }],
            "security": [{}, { "bearer": [] }],
            "paths": self.paths,
            "components": { "schemas": schemas, "responses": refusals, "securitySchemes": { "bearer": bearer } },
        });
        portable::rewrite(&mut document);
        let document = Bytes::from(document.to_string());
        self.router.route("/openapi.json", get(async move || ([(header::CONTENT_TYPE, "application/json")], document)))
    }
}

impl Operation<'_> {
    pub fn schema<T: JsonSchema>(&mut self) -> Value {
        self.generator.subschema_for::<T>().to_value()
    }

    /// The schema of a scenario file.
    pub fn scenario() -> Value {
        json!({ "$ref": "#/components/schemas/Scenario" })
    }

    pub fn answers<T: JsonSchema>(&mut self, status: u16, description: &str) {
        let content = json!({ "application/json": { "schema": self.schema::<T>() } });
        self.entry["responses"][status.to_string()] = json!({ "description": description, "content": content });
    }

    /// Adds a media type to the reply.
    pub fn gives(&mut self, media_type: &str, schema: Value) -> &mut Self {
        self.entry["responses"]["200"]["description"] = "Done.".into();
        self.entry["responses"]["200"]["content"][media_type] = json!({ "schema": schema });
        self
    }

    pub fn upgrades(&mut self, description: &str) {
        self.entry["responses"]["101"] = json!({ "description": description });
    }

    pub fn takes(&mut self, media_type: &str, schema: Value) -> &mut Self {
        self.entry["requestBody"]["content"][media_type] = json!({ "schema": schema });
        self
    }

    /// Adds each field of `T` as a parameter of the query.
    pub fn asks<T: JsonSchema>(&mut self) {
        let schema = T::json_schema(self.generator);
        if let (Some(Value::Object(fields)), Value::Array(parameters)) =
            (schema.get("properties"), &mut self.entry["parameters"])
        {
            parameters.extend(fields.iter().map(|(name, schema)| {
                let help = schema["description"].as_str().unwrap_or_default();
                json!({ "name": name, "in": "query", "description": help, "schema": schema })
            }));
        }
    }

    pub fn needs_key(&mut self) -> &mut Self {
        self.entry["security"] = json!([{ "bearer": [] }]);
        self
    }

    /// A body that works on a fresh `meadow`. The tests send it.
    pub fn example(&mut self, body: Value) -> &mut Self {
        self.entry["requestBody"]["content"]["application/json"]["example"] = body;
        self
    }
}
