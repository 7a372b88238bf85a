use serde_json::json;

use super::{assert_says, gzipped, outline};
use crate::support::{Site, id, teahouse};

fn comment(id: u32, parent: Option<u32>, more: &str) -> String {
    let parent = parent.map(|id| format!(r#"<parent dsq:id="{id}"/>"#)).unwrap_or_default();
    format!(
        r#"<post dsq:id="{id}">{more}<id/><message><![CDATA[<p>No. <b>{id}</b></p>]]></message><createdAt>2020-01-01T10:{id:02}:00Z</createdAt>
<author><name>阿毛</name><email>mao@example.org</email><isAnonymous>true</isAnonymous></author>
<ipAddress>192.0.2.7</ipAddress><thread dsq:id="100"/>{parent}</post>
"#
    )
}

fn export() -> String {
    let comments = [
        comment(3, Some(2), "<author><name>Assam</name><username>assam</username></author>"),
        comment(2, Some(1), ""),
        comment(1, None, "<isDeleted>true</isDeleted>"),
        comment(4, Some(99), "<author><name>mao@example.org</name></author>"),
        comment(5, None, "<isSpam>true</isSpam>"),
        comment(6, None, "<isApproved>false</isApproved>"),
        comment(7, None, r#"<thread dsq:id="404"/>"#),
        comment(8, Some(9), "<message>a &lt;i&gt;loop&lt;/i&gt;\nof two</message>"),
        comment(9, Some(8), ""),
    ];
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<category dsq:id="1"><title>General</title></category>
{}<thread dsq:id="100"><id>article-1</id><link>https://example.com/tea/</link><title>Tea &amp;amp; 茶</title><message/>
<createdAt>2020-01-01T09:00:00Z</createdAt><isClosed>true</isClosed></thread>
<thread dsq:id="101"><id/></thread>
</disqus>
"#,
        comments.concat()
    )
}

#[tokio::test]
async fn threads_keep_their_shape_times_and_statuses_and_no_address() {
    let site = Site::start().await;
    let summary = site.import_bytes("disqus", "a.xml", export(), &[]).await.unwrap();
    assert_says(
        &summary,
        &[
            "posts: 2 created",
            "comments: 8 created",
            "skipped: 1 comments whose thread",
            "altered: 1 replies whose parent",
        ],
    );
    let post =
        site.anonymous.get("/v1/threads?url=http://example.com/tea").await.ok()["post"].clone();
    assert_eq!(
        (&post["title"], &post["created_at"], &post["comment_count"]),
        (&json!("Tea & 茶"), &json!("2020-01-01T09:00:00Z"), &json!(5))
    );
    assert_eq!(site.anonymous.get("/v1/threads?external_id=article-1").await.ok()["post"], post);
    assert_eq!(
        outline(&site, &post).await,
        [
            "-: -",
            ">阿毛: No. **2**",
            ">>Assam: No. **3**",
            "-: No. **4**",
            "阿毛: a *loop*  \nof two",
            ">阿毛: No. **9**"
        ]
    );
    assert_eq!(
        site.operator().all("/v1/admin/moderation/queue").await[0]["texts"],
        json!(["No. **6**"])
    );
    let thread = format!("/v1/posts/{}/comments", id(&post));
    site.user("a").post(&thread, json!({ "text": "t" })).await.refused(403, "thread_locked");
    assert!(
        !site.holds("mao@").await && !site.holds("192.0.2.7").await && !site.holds("**1**").await
    );
    site.verified().await;

    let as_windows_saves_it = format!("\u{feff}{}", export().replace('\n', "\r\n"));
    let again = site.metered(async {
        let summary = site
            .import_bytes("disqus", "a.xml.gz", gzipped(&as_windows_saves_it), &[])
            .await
            .unwrap();
        assert_says(&summary, &["comments: 0 created, 8 unchanged"]);
    });
    assert_eq!(again.await["write_units"], 0.0);
}

#[tokio::test]
async fn a_dry_run_needs_no_server_and_a_broken_file_gets_its_line_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let rehearse = async |content: &[u8]| {
        std::fs::write(folder.path().join("a.xml"), content).unwrap();
        let output = teahouse(&["import", "disqus", "a.xml", "--dry-run"])
            .current_dir(folder.path())
            .output()
            .await
            .unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (succeeded, printed) = rehearse(export().as_bytes()).await;
    assert!(succeeded && printed.contains("comments: 8 to import"), "{printed}");

    let latin: Vec<u8> = export()
        .replace("General", "caf~")
        .bytes()
        .map(|it| if it == b'~' { 0xE9 } else { it })
        .collect();
    for (content, causes) in [
        (
            export().replace("2020-01-01T10:02:00Z", "soon").into_bytes(),
            ["a.xml line 7: createdAt", "`soon` is not a time"],
        ),
        (export().replace("</disqus>", "").into(), ["line 36", "cut short"]),
        (export().replace("</category>", "</categories>").into(), ["line 3", "categories"]),
        (export().replace(r#"<post dsq:id="2">"#, "<post>").into(), ["line 7", "no dsq:id"]),
        (latin, ["line 3", "not UTF-8"]),
        (b"<rss/>".into(), ["line 1", "expected <disqus>"]),
        (format!("<disqus>{}", "<a>".repeat(100)).into(), ["line 1", "nested"]),
        (format!("<disqus><thread>{}", "x".repeat(17 << 20)).into(), ["line 1", "larger than"]),
    ] {
        let (succeeded, printed) = rehearse(&content).await;
        assert!(!succeeded);
        assert_says(&printed, &causes);
    }
}

fn thread_at(id: u32, link: &str, more: &str) -> String {
    format!(
        r#"<thread dsq:id="{id}">{more}<link>{link}</link><title>T</title><createdAt>2020-01-01T09:00:00Z</createdAt></thread>"#
    )
}

fn comment_in(thread: u32, id: u32) -> String {
    comment(id, None, &format!(r#"<thread dsq:id="{thread}"/>"#))
}

#[tokio::test]
async fn the_threads_of_one_page_are_merged() {
    let site = Site::start().await;
    let deleted = "<isDeleted>true</isDeleted>";
    let mut parts = vec![
        thread_at(1, "https://tea.example/a", deleted),
        thread_at(2, "http://tea.example/a", "<id>post-a</id>"),
        thread_at(3, "https://tea.example/a", ""),
        thread_at(4, "https://www.tea.example/a/?utm_source=x", ""),
        thread_at(5, "https://tea.example/#!/one", ""),
        thread_at(6, "https://tea.example/#!/two", ""),
        comment_in(3, 1),
        comment_in(4, 2),
        comment_in(1, 3),
        comment_in(6, 4),
    ];
    for page in 10..18 {
        parts.push(thread_at(2 * page, &format!("http://tea.example/{page}"), ""));
        parts.push(thread_at(2 * page + 1, &format!("https://tea.example/{page}"), ""));
        parts.push(comment_in(2 * page + 1, page));
    }
    let import = async |parts: &[String]| {
        site.import_bytes("disqus", "a.xml", format!("<disqus>{}</disqus>", parts.join("\n")), &[])
            .await
            .unwrap()
    };
    let summary = import(&parts).await;
    for page in 10..18 {
        assert_eq!(
            site.thread_at(&format!("https://tea.example/{page}")).await["comment_count"],
            1
        );
    }
    assert_says(
        &summary,
        &["posts: 11 created", "merged: 11 threads", "altered: 1 comments of a deleted duplicate"],
    );
    let post = site.thread_at("https://tea.example/a").await;
    assert_eq!(outline(&site, &post).await, ["阿毛: No. **1**", "阿毛: No. **2**"]);
    assert_eq!(
        site.operator().all("/v1/admin/moderation/queue").await[0]["texts"],
        json!(["No. **3**"])
    );
    for name in ["post-a", "disqus:thread:4"] {
        assert_eq!(
            site.anonymous.get(&format!("/v1/threads?external_id={name}")).await.ok()["post"],
            post
        );
    }

    // By the final export, another of the page's threads has the most comments.
    parts.extend([comment_in(2, 5), comment_in(2, 6)]);
    assert_says(&import(&parts).await, &["comments: 2 created"]);
    assert_eq!(site.thread_at("https://tea.example/a").await["comment_count"], 4);
    site.verified().await;
}

#[tokio::test]
async fn comments_go_to_the_thread_that_their_page_has_here() {
    let site = Site::start().await;
    let bound = json!({ "external_id": "cms-1", "url": "https://tea.example/a" });
    let bound = site.service().put_json("/v1/threads", bound).await.ok();
    let parts = [thread_at(1, "http://tea.example/a/", ""), comment_in(1, 1)].concat();
    let summary = site
        .import_bytes("disqus", "a.xml", format!("<disqus>{parts}</disqus>"), &[])
        .await
        .unwrap();
    assert_eq!(outline(&site, &bound).await, ["阿毛: No. **1**"]);
    assert_says(
        &summary,
        &["merged: 1 posts into the thread that their page has here (a.xml line 1)"],
    );
}

#[tokio::test]
async fn importing_again_mends_a_page_that_an_empty_thread_was_given() {
    let site = Site::start().await;
    // As the first release stored them. A post with an ID of its own is never merged.
    for (number, url) in [(1, "http://tea.example/a"), (2, "https://tea.example/a")] {
        let name = format!("disqus:thread:{number}");
        let id = teahouse_domain::PostId::for_external(&name.parse().unwrap());
        site.import([json!({ "type": "post", "id": id, "external_id": name, "url": url, "title": "T", "author": "a", "created_at": "2020-01-01T09:00:00Z" })]).await;
    }
    site.import([json!({ "type": "comment", "external_id": "c", "on": { "post": "disqus:thread:2" }, "author": "a", "text": "t", "created_at": "2020-01-01T10:00:00Z" })]).await;
    assert_eq!(site.thread_at("https://tea.example/a").await["comment_count"], 0);
    let parts = [
        thread_at(1, "http://tea.example/a", ""),
        thread_at(2, "https://tea.example/a", ""),
        comment_in(2, 1),
    ];
    site.import_bytes("disqus", "a.xml", format!("<disqus>{}</disqus>", parts.concat()), &[])
        .await
        .unwrap();
    assert_eq!(site.thread_at("https://tea.example/a").await["comment_count"], 2);
}

#[tokio::test]
async fn an_odd_comment_costs_only_itself_and_an_undated_thread_is_as_old_as_its_comments() {
    let site = Site::start().await;
    let parts = [
        r#"<thread dsq:id="100"><link>https://tea.example/a</link></thread>"#.to_owned(),
        comment(1, None, "<createdAt>soon</createdAt>"),
        comment(2, None, ""),
    ];
    let summary = site
        .import_bytes("disqus", "a.xml", format!("<disqus>{}</disqus>", parts.join("\n")), &[])
        .await
        .unwrap_err();
    assert_says(
        &summary,
        &["comments: 1 created, 0 unchanged, 1 refused", "refused: a.xml line 2: createdAt"],
    );
    assert_eq!(site.thread_at("https://tea.example/a").await["created_at"], "2020-01-01T10:02:00Z");
}
