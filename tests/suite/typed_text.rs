//! What people really type, and what readers then see.

use serde_json::json;

use crate::support::Site;

fn link(url: &str) -> String {
    format!(r#"<a href="{url}" rel="nofollow noopener noreferrer ugc">{url}</a>"#)
}

async fn assert_shown(cases: &[(&str, String)]) {
    let site = Site::start().await;
    for (typed, shown) in cases {
        let post = site.user("a").post("/v1/posts", json!({ "text": typed })).await.ok();
        assert_eq!(post["html"], format!("<p>{shown}</p>\n"), "{typed}");
    }
}

#[tokio::test]
async fn only_two_tildes_strike() {
    assert_shown(&[
        ("泡3~5分钟，水温80~90度", "泡3~5分钟，水温80~90度".into()),
        ("~so **very** good~ 好~", "~so <strong>very</strong> good~ 好~".into()),
        ("~~80~90度~~，3~5分钟", "<del>80~90度</del>，3~5分钟".into()),
        ("不是~~红茶~~绿茶", "不是<del>红茶</del>绿茶".into()),
    ])
    .await;
}

#[tokio::test]
async fn a_bare_link_ends_before_cjk_punctuation() {
    let [a, b] = ["https://tea.example/a", "https://tea.example/b?c=d"].map(link);
    assert_shown(&[
        ("见 https://tea.example/a，很好。", format!("见 {a}，很好。")),
        ("（https://tea.example/a）和https://tea.example/b?c=d。", format!("（{a}）和{b}。")),
        (
            "“https://tea.example/a”……https://tea.example/a　**好**",
            format!("“{a}”……{a}　<strong>好</strong>"),
        ),
        ("**见 https://tea.example/a，很好**。", format!("<strong>见 {a}，很好</strong>。")),
        ("`https://tea.example/a，很好`", "<code>https://tea.example/a，很好</code>".into()),
        (
            "[茶](https://tea.example/（）)",
            link("https://tea.example/%EF%BC%88%EF%BC%89")
                .replace(">https://tea.example/%EF%BC%88%EF%BC%89", ">茶"),
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_line_break_is_kept() {
    assert_shown(&[("one\ntwo", "one<br>\ntwo".into()), ("一\r\n二", "一<br>\n二".into())]).await;
}

#[tokio::test]
async fn what_nobody_can_see_is_empty() {
    let site = Site::start().await;
    let (user, post) = (site.user("a"), site.user("a").write("t").await);
    site.drain().await;
    let comments = format!("/v1/posts/{post}/comments");
    for text in
        ["\u{200B}", "\u{2060}", "\u{3164}", "\u{2800}", "\u{FEFF} \u{AD}\u{115F}\u{FE0F}\u{7}"]
    {
        user.post(&comments, json!({ "text": text })).await.refused(422, "empty_text");
        user.post("/v1/posts", json!({ "text": text })).await.refused(422, "empty_text");
        user.patch("/v1/me", json!({ "name": text })).await.refused(422, "empty_text");
    }
    user.post(&comments, json!({ "text": "&nbsp;&#8203;" })).await.refused(422, "empty_text");
    user.post(&comments, json!({ "text": "t", "circle": "\u{3164}" }))
        .await
        .refused(422, "empty_text");
    for text in ["👩\u{200D}🌾", "⠞⠑⠁", "&amp;"] {
        assert_eq!(user.post(&comments, json!({ "text": text })).await.ok()["text"], text);
    }
}
