//! The HTTP API: turns a request into the payload that API Gateway would send, and back.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{RawPathParams, Request, State, rejection::RawPathParamsRejection},
    http::{HeaderName, Method, request::Parts},
    response::Response,
    routing::on,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};
use teahouse_api::Problem;
use tower_http::cors::{Any, CorsLayer};

use super::{
    ACCOUNT, Cloud,
    wiring::{Cors, Route, Trigger, Wiring},
};

/// Lambda's limit on a payload.
const MAX_UPLOAD_BYTES: usize = 6 * 1024 * 1024;

pub fn routes(wiring: &Wiring) -> Result<Router<Arc<Cloud>>> {
    let mut router = Router::new();
    for (function, trigger) in wiring.triggers() {
        let Trigger::Route(Route { method, path }) = trigger else { continue };
        let function = function.to_owned();
        let route_key = format!("{method} {path}");
        let handler = async move |State(cloud): State<Arc<Cloud>>,
                                  parameters: Result<RawPathParams, RawPathParamsRejection>,
                                  request: Request| {
            let invalid = |_| Problem::not_found("invalid_id", "path: is not UTF-8 once decoded");
            forward(&cloud, &function, &route_key, &parameters.map_err(invalid)?, request).await
        };
        router = router.route(path, on(method.parse::<Method>()?.try_into()?, handler));
    }
    let no_route = async || Problem::no_route();
    Ok(router.fallback(no_route).method_not_allowed_fallback(no_route).layer(cors(&wiring.cors)?))
}

fn cors(settings: &Cors) -> Result<CorsLayer> {
    let headers = |names: &[String]| {
        names.iter().map(|name| name.parse()).collect::<Result<Vec<HeaderName>, _>>()
    };
    let methods = settings.allow_methods.iter().map(|method| method.parse());
    Ok(CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(methods.collect::<Result<Vec<Method>, _>>()?)
        .allow_headers(headers(&settings.allow_headers)?)
        .expose_headers(headers(&settings.expose_headers)?))
}

async fn forward(
    cloud: &Cloud,
    function: &str,
    route_key: &str,
    parameters: &RawPathParams,
    request: Request,
) -> Result<Response, Problem> {
    if route_key == "GET /healthz" && !cloud.is_ready() {
        return Err(Problem::unavailable("still starting"));
    }
    let (parts, body) = request.into_parts();
    let body =
        to_bytes(body, MAX_UPLOAD_BYTES).await.map_err(|_| Problem::too_large(MAX_UPLOAD_BYTES))?;
    let _guard = cloud.activity.begin();
    cloud.meter.record(|usage| usage.http_requests += 1);
    let invocation =
        cloud.invoke(function, payload(route_key, parameters, &parts, &body).to_string());
    let answer = cloud.faults.unless_killed(function, invocation).await;
    let answer =
        answer.ok_or_else(|| Problem::unavailable("an injected fault killed the function"))?;
    answer.and_then(response).map_err(|error| {
        tracing::error!(function, error = format!("{error:#}"), "invocation failed");
        Problem::internal(error)
    })
}

/// Builds an event in payload format 2.0.
fn payload(route_key: &str, parameters: &RawPathParams, request: &Parts, body: &[u8]) -> Value {
    let mut headers = BTreeMap::<&str, String>::new();
    for (name, value) in &request.headers {
        let value = String::from_utf8_lossy(value.as_bytes());
        headers
            .entry(name.as_str())
            .and_modify(|all| *all += &format!(",{value}"))
            .or_insert(value.into());
    }
    // `lambda_http` builds a URL from these, and panics if it cannot.
    headers.insert("host", "localhost".to_owned());
    headers.insert("x-forwarded-proto", "http".to_owned());
    // API Gateway decodes the path, and the functions must cope with that.
    let path = percent_decode_str(request.uri.path()).decode_utf8_lossy();
    json!({
        "version": "2.0",
        "routeKey": route_key,
        "rawPath": path,
        "rawQueryString": request.uri.query().unwrap_or_default(),
        "headers": headers,
        "pathParameters": BTreeMap::from_iter(parameters),
        "requestContext": {
            "accountId": ACCOUNT,
            "requestId": uuid::Uuid::new_v4().to_string(),
            "routeKey": route_key,
            "stage": "$default",
            "timeEpoch": Timestamp::now().as_millisecond(),
            "http": { "method": request.method.as_str(), "path": path, "sourceIp": "127.0.0.1" },
        },
        "body": STANDARD.encode(body),
        "isBase64Encoded": true,
    })
}

fn response(answer: Value) -> Result<Response> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Answer {
        status_code: u16,
        headers: BTreeMap<String, String>,
        body: Option<String>,
        is_base64_encoded: bool,
    }
    let answer = Answer::deserialize(answer)?;
    let mut response = Response::builder().status(answer.status_code);
    for (name, value) in answer.headers {
        response = response.header(name, value);
    }
    let text = answer.body.unwrap_or_default();
    let bytes = if answer.is_base64_encoded { STANDARD.decode(text)? } else { text.into_bytes() };
    Ok(response.body(Body::from(bytes))?)
}
