//! Tokens in the shapes that identity providers give them.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use axum::http::StatusCode;
use jiff::SignedDuration;
use serde_json::{Value, json};
use teahouse_client::DEVELOPMENT_SECRET;

use crate::{
    identity::{base64, jwt, now},
    support::{Caller, Site, hs256},
};

struct Provider {
    site: Site,
    key: EcdsaKeyPair,
    is_down: Arc<AtomicBool>,
    has_withdrawn_key: Arc<AtomicBool>,
}

impl Provider {
    async fn start(audience: &str, roles_claim: &str) -> Self {
        let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        let point = key.public_key().as_ref();
        let public = json!({ "kty": "EC", "kid": "k", "crv": "P-256", "x": base64(&point[1..33]), "y": base64(&point[33..]) });
        let is_down = Arc::new(AtomicBool::new(false));
        let has_withdrawn_key = Arc::new(AtomicBool::new(false));
        let (down, withdrawn) = (is_down.clone(), has_withdrawn_key.clone());
        let routes = axum::Router::new().fallback(async move || {
            if down.load(Ordering::SeqCst) {
                return Err(StatusCode::BAD_GATEWAY);
            }
            let keys = if withdrawn.load(Ordering::SeqCst) { json!([]) } else { json!([public]) };
            Ok(axum::Json(json!({ "keys": keys })))
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let jwks_url = format!("http://{}/keys", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, routes).await });
        let site = Site::with(|options| {
            options.jwks_url = Some(jwks_url);
            options.jwt_issuer = Some("idp".into());
            options.jwt_audience = Some(audience.into());
            options.jwt_roles_claim = roles_claim.into();
        });
        Self { site: site.await, key, is_down, has_withdrawn_key }
    }

    fn caller(&self, mut claims: Value) -> Caller {
        (claims["sub"], claims["exp"], claims["iss"]) =
            (json!("a"), json!(now() + 600), json!("idp"));
        let random = aws_lc_rs::rand::SystemRandom::new();
        let sign = |text: &[u8]| self.key.sign(&random, text).unwrap().as_ref().to_vec();
        self.site.with_token(&jwt(json!({ "alg": "ES256", "kid": "k" }), &claims, sign))
    }
}

#[tokio::test]
async fn any_of_several_audiences_is_accepted_and_azp_stands_in_for_a_missing_aud() {
    let provider = Provider::start("web-app, https://news.example", "roles").await;
    for claims in [json!({ "aud": "web-app" }), json!({ "azp": "https://news.example" })] {
        provider.caller(claims).get("/v1/me").await.ok();
    }
    for claims in
        [json!({ "azp": "https://other.example" }), json!({ "aud": "other", "azp": "web-app" })]
    {
        assert!(
            provider
                .caller(claims)
                .get("/v1/me")
                .await
                .refused(401, "invalid_token")
                .contains("audience")
        );
    }
}

#[tokio::test]
async fn the_roles_claim_may_be_nested_or_have_dots_in_its_name() {
    for (claim, mut claims) in [
        ("app_metadata.roles", json!({ "app_metadata": { "roles": ["operator"] } })),
        ("metadata.role", json!({ "metadata": { "role": "operator" } })),
        ("https://example.com/roles", json!({ "https://example.com/roles": ["operator"] })),
    ] {
        let provider = Provider::start("app", claim).await;
        claims["aud"] = json!("app");
        provider.caller(claims).get("/v1/admin/degrade").await.ok();
        let member = provider.caller(json!({ "aud": "app", "roles": ["operator"] }));
        member.get("/v1/admin/degrade").await.refused(403, "role_required");
    }
}

#[tokio::test]
async fn an_anonymous_session_reads_as_if_signed_out() {
    let provider = Provider::start("authenticated", "roles").await;
    let shared_secret =
        hs256(DEVELOPMENT_SECRET, json!({ "sub": "a", "exp": now() + 600, "is_anonymous": true }));
    for visitor in [
        provider.caller(json!({ "aud": "authenticated", "is_anonymous": true })),
        provider.caller(
            json!({ "aud": "authenticated", "firebase": { "sign_in_provider": "anonymous" } }),
        ),
        provider.site.with_token(&shared_secret),
    ] {
        visitor.get("/v1/feed").await.ok();
        visitor.post("/v1/posts", json!({ "text": "t" })).await.refused(401, "token_required");
    }
    provider.site.anonymous.get("/v1/users/a").await.refused(404, "user_not_found");
    provider.caller(json!({ "aud": "authenticated", "is_anonymous": false })).write("t").await;
}

#[tokio::test]
async fn the_last_keys_serve_while_the_provider_is_down() {
    let provider = Provider::start("app", "roles").await;
    let user = provider.caller(json!({ "aud": "app" }));
    user.get("/v1/me").await.ok();

    provider.is_down.store(true, Ordering::SeqCst);
    provider.site.skip(SignedDuration::from_hours(2)).await;
    user.get("/v1/me").await.ok();
    // This function has never had the keys.
    user.get("/v1/timeline").await.refused(503, "unavailable");

    provider.is_down.store(false, Ordering::SeqCst);
    provider.has_withdrawn_key.store(true, Ordering::SeqCst);
    provider.site.skip(SignedDuration::from_mins(2)).await;
    user.get("/v1/me").await.refused(401, "invalid_token");
}
