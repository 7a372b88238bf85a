//! Undoes API Gateway's decoding of the path.

use axum::extract::Request;
use lambda_http::{RequestExt, request::RequestContext};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// An HTTP API decodes `rawPath`, so the user `a#b` would be read as `a`. The route key and its
/// parameters say what was meant. Under `cargo lambda watch` the key is `$default`, and the
/// path is left as it came.
pub fn restore_path(mut request: Request) -> Request {
    if let Some(uri) = intended_uri(&request).and_then(|uri| uri.parse().ok()) {
        *request.uri_mut() = uri;
    }
    request
}

fn intended_uri(request: &Request) -> Option<String> {
    let RequestContext::ApiGatewayV2(context) = request.request_context_ref()? else { return None };
    let (_method, template) = context.route_key.as_ref()?.split_once(' ')?;
    let parameters = request.path_parameters_ref()?;
    let mut uri = String::new();
    for segment in template.split('/').skip(1) {
        uri.push('/');
        match segment.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            Some(name) => {
                uri.extend(utf8_percent_encode(parameters.first(name)?, NON_ALPHANUMERIC))
            }
            None => uri.push_str(segment),
        }
    }
    if let Some(query) = request.query_string_parameters_ref() {
        uri = format!("{uri}?{}", query.to_query_string());
    }
    Some(uri)
}
