//! The demo's page at `/`. It hands out tokens, so only the local stack has it.

use anyhow::Result;
use askama::Template;
use axum::{Router, extract::Path, routing::get};
use rust_embed::Embed;
use teahouse_console::{file, page};
use teahouse_domain::Role;

use super::{script::MEMBERS, token};

/// There are two, because a large change needs a second operator's approval.
const OPERATORS: [&str; 2] = ["keeper", "brewer"];

#[derive(Embed)]
#[folder = "web"]
struct Assets;

#[derive(Template)]
#[template(path = "demo.html")]
struct Demo {
    members: Vec<Person>,
    operators: Vec<Person>,
}

struct Person {
    id: &'static str,
    name: &'static str,
    token: String,
}

pub fn routes(secret: &str) -> Result<Router> {
    let person = |id, name, roles| Ok(Person { id, name, token: token(secret, id, roles)? });
    let demo = Demo {
        members: MEMBERS.iter().map(|(id, name)| person(id, name, &[])).collect::<Result<_>>()?,
        operators: OPERATORS
            .iter()
            .map(|id| person(id, id, &[Role::Operator]))
            .collect::<Result<_>>()?,
    };
    let page = page(demo.render()?, "img-src 'self' https:; connect-src 'self'");
    let asset = async |Path(name): Path<String>| file::<Assets>(&name);
    Ok(Router::new().route("/", get(async || page)).route("/assets/demo/{name}", get(asset)))
}
