//! `teahouse import stackexchange`, on a small dump written here.

use std::{io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{Site, id, ids};

const POSTS: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<posts>
  <row Id="2" PostTypeId="2" ParentId="3" CreationDate="2030-06-08T11:00:00.000" Body="&lt;p&gt;Cooler water.&lt;/p&gt;" OwnerUserId="8" />
  <row Id="3" PostTypeId="1" CreationDate="2030-06-08T10:00:00.500" Title="Why is 绿茶 &quot;bitter&quot;?" Body="&lt;p&gt;It is &lt;strong&gt;very&lt;/strong&gt; bitter.&lt;/p&gt;&#xA;&lt;pre&gt;&lt;code&gt;t &amp;lt; 80&#xA;&lt;/code&gt;&lt;/pre&gt;" OwnerUserId="7" />
  <row Id="4" PostTypeId="5" CreationDate="2030-06-08T12:00:00.000" Body="a tag wiki" OwnerUserId="7" />
  <row Id="5" PostTypeId="2" ParentId="99" CreationDate="2030-06-08T12:00:00.000" Body="an orphan" OwnerUserId="7" />
  <row Id="6" PostTypeId="1" CreationDate="2030-06-08T13:00:00.000" DeletionDate="2030-06-09T00:00:00.000" Title="Gone" Body="gone" />
</posts>
"#;
const COMMENTS: &str = r#"<comments>
  <row Id="2" PostId="3" Text="Which tea?" CreationDate="2030-06-08T10:30:00.000" UserDisplayName="user41" />
  <row Id="3" PostId="2" Text="*Thanks*" CreationDate="2030-06-09T09:00:00.000" UserId="7" />
</comments>"#;
const VOTES: &str = r#"<votes>
  <row Id="1" PostId="3" VoteTypeId="2" CreationDate="2030-06-08T00:00:00.000" />
  <row Id="2" PostId="3" VoteTypeId="2" CreationDate="2030-06-09T00:00:00.000" />
  <row Id="3" PostId="3" VoteTypeId="3" CreationDate="2030-06-09T00:00:00.000" />
  <row Id="4" PostId="2" VoteTypeId="2" CreationDate="2030-06-09T00:00:00.000" />
  <row Id="5" PostId="99" VoteTypeId="2" CreationDate="2030-06-09T00:00:00.000" />
</votes>"#;
const USERS: &str = r#"<users>
  <row Id="7" DisplayName="Asker" ProfileImageUrl="//example.com/no-scheme.png" />
  <row Id="8" DisplayName="Answerer" />
</users>"#;

fn dump_with(posts: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Posts.xml"), posts).unwrap();
    std::fs::write(
        folder.path().join("Comments.xml"),
        format!("\u{feff}{}", COMMENTS.replace('\n', "\r\n")),
    )
    .unwrap();
    std::fs::write(folder.path().join("Users.xml"), USERS).unwrap();
    let mut votes = GzEncoder::new(Vec::new(), Compression::fast());
    votes.write_all(VOTES.as_bytes()).unwrap();
    std::fs::write(folder.path().join("Votes.xml.gz"), votes.finish().unwrap()).unwrap();
    folder
}

async fn import(site: &Site, folder: &Path, flags: &[&str]) -> Result<String, String> {
    site.import_file("stackexchange", folder, flags).await
}

async fn points(site: &Site, user: &str) -> serde_json::Value {
    site.settle().await;
    site.anonymous.get(&format!("/v1/users/stackexchange:{user}")).await.ok()["points"].clone()
}

#[tokio::test]
async fn a_dump_keeps_its_shape_times_and_authors() {
    let (site, dump) = (Site::start().await, dump_with(POSTS));
    let summary = import(&site, dump.path(), &["--with-points"]).await.unwrap();
    for line in
        ["posts: 2 created", "comments: 3 created", "likes: 3 created", "1 answers whose question"]
    {
        assert!(summary.contains(line), "{summary}");
    }
    let reader = site.user("reader");
    let [question] = &reader.all("/v1/sections/imported/posts?sort=new").await[..] else {
        panic!("not one post")
    };
    assert_eq!(question["title"], "Why is 绿茶 \"bitter\"?");
    assert_eq!(question["text"], "It is **very** bitter.\n\n```\nt < 80\n```");
    assert_eq!(question["created_at"], "2030-06-08T10:00:00.5Z");
    assert_eq!((&question["like_count"], &question["comment_count"]), (&json!(2), &json!(3)));
    assert_eq!(question["author"]["name"], "Asker");

    let thread = reader.all(&format!("/v1/posts/{}/comments?sort=old", id(question))).await;
    assert_eq!(
        thread.iter().map(|it| &it["author"]["name"]).collect::<Vec<_>>(),
        ["user41", "Answerer"]
    );
    assert_eq!(thread[1]["like_count"], 1);
    assert_eq!(
        reader.all(&format!("/v1/comments/{}/replies", id(&thread[1]))).await[0]["text"],
        "*Thanks*"
    );

    // A post, a comment, two likes and two comments received; a comment, a like and a reply.
    assert_eq!((points(&site, "7").await, points(&site, "8").await), (json!(11), json!(4)));
    reader.get("/v1/users/stackexchange:voter:1").await.refused(404, "user_not_found");
    reader.follow("stackexchange:7").await;
    site.drain().await;
    assert_eq!(ids(&reader.all("/v1/timeline").await), [id(question)]);
}

#[tokio::test]
async fn a_second_run_writes_nothing_and_points_need_asking_for() {
    let (site, dump) = (Site::start().await, dump_with(POSTS));
    import(&site, dump.path(), &["--screen", "--section", "问答"]).await.unwrap();
    let question = id(&site.anonymous.all("/v1/sections/问答/posts?sort=new").await[0]);
    site.operator().delete(&format!("/v1/posts/{question}")).await.ok();

    let again = site.metered(async {
        let summary =
            import(&site, dump.path(), &["--with-points", "--section", "问答"]).await.unwrap();
        assert!(summary.contains("posts: 0 created, 1 unchanged, 0 refused, 1 kept"), "{summary}");
    });
    assert_eq!(again.await["write_units"], 0.0);
    assert_eq!(points(&site, "7").await, 0);
}

#[tokio::test]
async fn a_broken_file_gets_its_line_and_cause_before_anything_is_stored() {
    let site = Site::start().await;
    let utf16: Vec<u8> =
        format!("\u{feff}{POSTS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Vec<u8>, &str); 5] = [
        (POSTS.replace("</posts>", "").into(), "cut short"),
        (POSTS.replace("an orphan", "a & b").into(), "line 6"),
        (USERS.into(), "expected <posts>"),
        (Vec::new(), "has no <posts>"),
        (utf16, "UTF-8"),
    ];
    let meter = site.metered(async {
        for (posts, cause) in cases {
            let message = import(&site, dump_with(posts).path(), &[]).await.unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
        let empty = tempfile::tempdir().unwrap();
        assert!(
            import(&site, empty.path(), &[]).await.unwrap_err().contains("no readable Posts.xml")
        );
    });
    assert_eq!(meter.await["http_requests"], 0);
}

#[tokio::test]
async fn an_odd_row_costs_only_itself() {
    for (posts, cause, stored) in [
        (
            POSTS.replace("2030-06-08T13:00:00.000", "yesterday"),
            "Posts.xml line 7: CreationDate",
            "posts: 1 created",
        ),
        (POSTS.replace("<row Id=\"2\" ", "<row "), "the row has no Id", "posts: 2 created"),
    ] {
        let message = import(&Site::start().await, dump_with(posts).path(), &[]).await.unwrap_err();
        super::assert_says(&message, &[cause, stored]);
    }
}

#[tokio::test]
async fn a_row_past_a_limit_is_reported_and_the_rest_is_stored() {
    let site = Site::start().await;
    let bodies = [
        ("x".repeat(50_001), "50001 graphemes"),
        ("&lt;div&gt;".repeat(9_000), "nested"),
        ("&lt;b&gt;".repeat(200_000), "tags"),
    ];
    for (body, cause) in bodies {
        let dump = dump_with(POSTS.replace("Body=\"gone\"", &format!("Body=\"{body}\"")));
        let message = import(&site, dump.path(), &[]).await.unwrap_err();
        assert!(
            message.contains("refused: Posts.xml line 7") && message.contains(cause),
            "{message}"
        );
    }
    assert_eq!(site.anonymous.all("/v1/feed?sort=new").await[0]["comment_count"], 3);
}

#[tokio::test]
async fn a_second_site_needs_its_own_name() {
    let site = Site::start().await;
    import(&site, dump_with(POSTS).path(), &[]).await.unwrap();
    let other = dump_with(POSTS.replace("2030-06-08", "2029-01-01"));
    assert!(import(&site, other.path(), &[]).await.unwrap_err().contains("--site"));
    import(&site, other.path(), &["--site", "other"]).await.unwrap();
    assert_eq!(site.anonymous.all("/v1/feed?sort=new").await.len(), 2);
}
