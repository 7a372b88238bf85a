//! Rotating the stack's secret.

use serde_json::json;

use crate::support::{Server, Site, hs256};

fn signed_with(site: &Site, secret: &str) -> crate::support::Caller {
    site.with_token(&hs256(
        secret,
        json!({ "sub": "a", "exp": jiff::Timestamp::now().as_second() + 600 }),
    ))
}

#[tokio::test]
async fn tokens_and_cursors_of_the_previous_secret_work_until_it_is_withdrawn() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::on(data.path(), &["--jwt-secret", "old"]).await;
    let user = signed_with(&server.site, "old");
    for text in ["one", "two"] {
        user.write(text).await;
    }
    server.site.drain().await;
    let cursor = user.get("/v1/timeline?limit=1").await.ok()["next_cursor"].clone();
    let second_page = format!("/v1/timeline?limit=1&cursor={}", cursor.as_str().unwrap());
    server.kill().await;

    let server =
        Server::on(data.path(), &["--jwt-secret", "new", "--previous-jwt-secret", "old"]).await;
    for secret in ["old", "new"] {
        assert_eq!(
            signed_with(&server.site, secret).get(&second_page).await.ok()["items"][0]["text"],
            "one"
        );
    }
    signed_with(&server.site, "other").get("/v1/me").await.refused(401, "invalid_token");
    server.kill().await;

    let server = Server::on(data.path(), &["--jwt-secret", "new"]).await;
    signed_with(&server.site, "old").get("/v1/me").await.refused(401, "invalid_token");
    signed_with(&server.site, "new").get(&second_page).await.refused(400, "invalid_cursor");
}
