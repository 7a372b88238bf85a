//! Joins the HTTP functions' routes into one OpenAPI document.

use anyhow::Result;
use teahouse_api::ProblemBody;
use teahouse_local::functions::HTTP_FUNCTIONS;
use utoipa::{
    OpenApi,
    openapi::{
        Components, ContentBuilder, Ref, RefOr, ResponseBuilder, Schema,
        security::{HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme},
    },
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Teahouse",
        description = "A community back end: timelines, hot feeds, comments, moderation and points.",
        license(name = "MIT OR Apache-2.0", identifier = "MIT OR Apache-2.0")
    ),
    components(schemas(ProblemBody))
)]
struct Frame;

/// The text that `GET /openapi.json` serves.
pub fn document() -> Result<String> {
    let mut document = Frame::openapi();
    for (_, routes) in HTTP_FUNCTIONS {
        document.merge(routes().into_openapi());
    }
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).bearer_format("JWT").build();
    let components = document.components.get_or_insert_default();
    open_tagged_objects(components);
    components.add_security_scheme("token", SecurityScheme::Http(bearer));
    // A route that states nothing else takes a token and needs none.
    let token = SecurityRequirement::new("token", Vec::<String>::new());
    document.security = Some(vec![SecurityRequirement::default(), token]);

    let body = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
    let problem = ResponseBuilder::new().description("An error");
    let problem = problem.content("application/problem+json", body).build();
    for path in document.paths.paths.values_mut() {
        let methods =
            [&mut path.get, &mut path.put, &mut path.post, &mut path.patch, &mut path.delete];
        for operation in methods.into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    Ok(document.to_pretty_json()? + "\n")
}

/// An enum's tag is a field beside those of its variant, which a closed object would refuse.
fn open_tagged_objects(components: &mut Components) {
    let mut tagged = Vec::new();
    for schema in components.schemas.values() {
        let RefOr::T(Schema::OneOf(variants)) = schema else { continue };
        for variant in &variants.items {
            let RefOr::T(Schema::AllOf(parts)) = variant else { continue };
            tagged.extend(parts.items.iter().filter_map(|part| match part {
                RefOr::Ref(it) => it.ref_location.rsplit('/').next().map(str::to_owned),
                RefOr::T(_) => None,
            }));
        }
    }
    for name in tagged {
        if let Some(RefOr::T(Schema::Object(object))) = components.schemas.get_mut(&name) {
            object.additional_properties = None;
        }
    }
}
