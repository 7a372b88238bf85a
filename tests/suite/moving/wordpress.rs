use serde_json::json;

use super::{assert_says, outline};
use crate::support::Site;

fn comment(id: u32, more: &str) -> String {
    format!(
        "<wp:comment>{more}<wp:comment_id>{id}</wp:comment_id><wp:comment_author><![CDATA[Tom &amp; Jerry]]></wp:comment_author>
<wp:comment_author_email>tom@example.org</wp:comment_author_email><wp:comment_author_IP>192.0.2.7</wp:comment_author_IP>
<wp:comment_date_gmt>2020-01-01 10:{id:02}:00</wp:comment_date_gmt><wp:comment_content>No. {id}</wp:comment_content>
<wp:comment_approved>1</wp:comment_approved><wp:comment_type></wp:comment_type><wp:comment_parent>0</wp:comment_parent></wp:comment>\n"
    )
}

fn item(id: u32, more: &str) -> String {
    format!(
        "<item>{more}<title>Item <![CDATA[<em>{id}</em>]]></title><link>https://example.com/?p={id}</link><dc:creator>editor</dc:creator>
<wp:post_id>{id}</wp:post_id><wp:post_date_gmt>2020-01-0{id} 09:00:00</wp:post_date_gmt>
<wp:status>publish</wp:status><wp:post_type>post</wp:post_type></item>\n"
    )
}

fn export(namespace: &str) -> String {
    let field = |name: &str, value: &str| format!("<wp:{name}>{value}</wp:{name}>");
    let first = [
        "<excerpt:encoded>short</excerpt:encoded><content:encoded><![CDATA[One\ntwo\n\n<pre>a\n\nb</pre>]]></content:encoded>".to_owned(),
        comment(2, &(field("comment_parent", "3") + &field("comment_user_id", "7"))),
        comment(3, ""),
        comment(4, &field("comment_type", "pingback")),
        comment(5, &field("comment_parent", "4")),
        comment(6, &field("comment_approved", "spam")),
        comment(7, &field("comment_approved", "trash")),
        comment(8, &field("comment_approved", "0")),
        comment(9, &(field("comment_date_gmt", "0000-00-00 00:00:00") + &field("comment_date", "2019-12-31 08:00:00"))),
    ];
    let items = [
        item(1, &first.concat()),
        item(2, &(field("post_type", "page") + &field("comment_status", "closed"))),
        item(3, &(field("status", "draft") + &comment(10, ""))),
        item(4, &field("post_type", "attachment")),
        item(
            5,
            &format!(
                "<content:encoded>a secret</content:encoded>{}{}",
                field("post_password", "p"),
                comment(3, "")
            ),
        ),
        item(
            6,
            &format!("<content:encoded>{}</content:encoded>{}", "x".repeat(50_001), comment(3, "")),
        ),
    ];
    let author = field("author_id", "7")
        + &field("author_login", "editor")
        + &field("author_email", "ed@example.org")
        + &field("author_display_name", "编辑");
    format!(
        r#"<rss version="2.0" xmlns:wp="{namespace}"><channel><title>A blog</title>{}{}</channel></rss>"#,
        field("author", &author),
        items.concat()
    )
}

#[tokio::test]
async fn published_posts_and_pages_come_with_their_comments() {
    let site = Site::start().await;
    // The host has bound one article before its history comes.
    site.service().put_json("/v1/threads", json!({ "external_id": "wordpress:post:6" })).await.ok();
    let summary = site
        .import_bytes("wordpress", "a.xml", export("https://wordpress.org/export/1.2/"), &[])
        .await
        .unwrap();
    assert_says(
        &summary,
        &[
            "posts: 3 created, 1 unchanged",
            "comments: 9 created",
            "skipped: 1 pingbacks",
            "skipped: 1 posts and pages that are not published",
            "skipped: 1 comments on items",
            "skipped: 1 attachments",
            "altered: 1 posts behind a password",
            "altered: 1 posts without their text",
        ],
    );
    let posts = site.anonymous.all("/v1/sections/imported/posts?sort=new").await;
    assert_eq!(Vec::from_iter(posts.iter().map(|it| &it["title"])), ["Item 5", "Item 2", "Item 1"]);
    assert_eq!(
        (&posts[2]["text"], &posts[2]["author"]["name"]),
        (&json!("One  \ntwo\n\n```\na\n\nb\n```"), &json!("编辑"))
    );
    assert_eq!(
        outline(&site, &posts[2]).await,
        ["Tom & Jerry: No. 9", "Tom & Jerry: No. 3", ">编辑: No. 2", "Tom & Jerry: No. 5"]
    );
    assert_eq!(site.operator().all("/v1/admin/moderation/queue").await.len(), 2);
    assert_eq!(
        site.anonymous.get("/v1/threads?url=https://example.com/?p=6").await.ok()["post"]["comment_count"],
        1
    );
    for private in ["@example.org", "192.0.2.7", "a secret"] {
        assert!(!site.holds(private).await, "{private}");
    }

    let older = site
        .import_bytes("wordpress", "a.xml", export("http://wordpress.org/export/1.0/"), &[])
        .await
        .unwrap();
    assert_says(&older, &["posts: 0 created, 4 unchanged", "comments: 0 created, 9 unchanged"]);
}

fn blog(items: &str) -> String {
    format!("<rss><channel><link>https://example.com/blog/</link>\n{items}</channel></rss>")
}

fn bare_item(fields: &[(&str, &str)]) -> String {
    let fields = fields.iter().map(|(name, value)| format!("<{name}><![CDATA[{value}]]></{name}>"));
    format!("<item>{}</item>\n", String::from_iter(fields))
}

#[tokio::test]
async fn a_post_is_found_by_its_short_links() {
    let site = Site::start().await;
    let items = bare_item(&[
        ("link", "https://example.com/blog/%e8%8c%b6/"),
        ("guid", "http://old.example/?p=7"),
        ("wp:post_id", "7"),
        ("wp:post_type", "page"),
        ("wp:post_date_gmt", "2020-01-01 09:00:00"),
    ]);
    site.import_bytes("wordpress", "a.xml", blog(&items), &[]).await.unwrap();
    let post = site.thread_at("https://example.com/blog/茶").await;
    for url in [
        "https://example.com/blog/?p=7",
        "https://example.com/blog/index.php?page_id=7",
        "https://old.example/?p=7",
    ] {
        assert_eq!(site.thread_at(url).await, post);
    }
}

#[tokio::test]
async fn members_cannot_post_in_the_section_that_an_import_creates() {
    let site = Site::start().await;
    site.import_bytes("wordpress", "a.xml", blog(&item(1, "")), &[]).await.unwrap();
    let post = json!({ "section": "imported", "text": "t" });
    site.user("a").post("/v1/posts", post.clone()).await.refused(403, "section_restricted");
    site.operator().post("/v1/posts", post).await.ok();
}

#[tokio::test]
async fn html_reads_as_it_did_at_its_source() {
    let site = Site::start().await;
    let link =
        |url: &str| format!(r#"<a href="{url}" rel="nofollow noopener noreferrer ugc">{url}</a>"#);
    let cases = [
        ("https://tea.example/a_b", link("https://tea.example/a_b")),
        (
            "见 https://tea.example/~a/b_c?d=1&amp;e_f=2，a_b_",
            format!("见 {}，a_b_", link("https://tea.example/~a/b_c?d=1&amp;e_f=2")),
        ),
        (
            r"<code>https://tea.example/x\_y</code>",
            r"<code>https://tea.example/x\_y</code>".to_owned(),
        ),
        (
            "10<sup>3</sup> 10<sup>-2</sup> H<sub>2</sub>O x<sup>n+k</sup> a<sub>i</sub>",
            "10³ 10⁻² H₂O x^(n+k) a_(i)".to_owned(),
        ),
        (
            "<del>red </del>green，<s>红茶，</s>绿茶 3~5 ~~a~~",
            "<del>red</del> green，<del>红茶，</del>绿茶 3~5 ~~a~~".to_owned(),
        ),
    ];
    let comments = cases.iter().zip(1..).map(|((html, _), id)| {
        comment(id, &format!("<wp:comment_content><![CDATA[{html}]]></wp:comment_content>"))
    });
    site.import_bytes("wordpress", "a.xml", blog(&item(1, &String::from_iter(comments))), &[])
        .await
        .unwrap();
    let shown =
        super::tree(&site.anonymous, &site.thread_at("https://example.com/?p=1").await).await;
    let shown = Vec::from_iter(shown.iter().map(|(_, comment)| comment["html"].as_str().unwrap()));
    assert_eq!(shown, cases.map(|(_, html)| format!("<p>{html}</p>\n")));
}

#[tokio::test]
async fn a_name_in_cdata_has_its_entities_decoded() {
    let site = Site::start().await;
    let author = "<wp:author><wp:author_login>editor</wp:author_login><wp:author_display_name><![CDATA[Tea &amp; Co]]></wp:author_display_name></wp:author>";
    site.import_bytes("wordpress", "a.xml", blog(&(author.to_owned() + &item(1, ""))), &[])
        .await
        .unwrap();
    assert_eq!(site.thread_at("https://example.com/?p=1").await["author"]["name"], "Tea & Co");
}

#[tokio::test]
async fn an_odd_item_is_imported_if_it_can_be_and_is_named() {
    let site = Site::start().await;
    let odd = [
        ("wp:post_id", ""),
        ("link", ""),
        ("guid", ""),
        ("title", "Odd"),
        ("wp:post_name", "odd"),
        ("wp:post_date_gmt", "2020-02-02 09:00:00"),
    ];
    let items =
        [item(1, "<title>Tea & Co</title>"), bare_item(&odd), bare_item(&[("wp:post_id", "")])]
            .concat();
    let summary = site.import_bytes("wordpress", "a.xml", blog(&items), &[]).await.unwrap_err();
    assert_says(
        &summary,
        &[
            "posts: 2 created, 0 unchanged, 1 refused",
            "no address finds (a.xml line 5)",
            "refused: a.xml line 6: the item has no post_id",
        ],
    );
    let posts = site.anonymous.all("/v1/feed?sort=new").await;
    assert_eq!([&posts[0]["title"], &posts[1]["title"]], ["Odd", "Tea & Co"]);
}

#[tokio::test]
async fn each_item_gets_the_best_time_that_the_file_has() {
    let site = Site::start().await;
    let zeros = ("wp:post_date_gmt", "0000-00-00 00:00:00");
    let dated = |id: &str, dates: &[(&str, &str)]| {
        bare_item(&[&[("wp:post_id", id), ("title", id)], dates].concat())
    };
    let local = dated(
        "1",
        &[
            zeros,
            ("wp:post_date", "2020-03-01 08:00:00"),
            ("pubDate", "Mon, 30 Nov -0001 00:00:00 +0000"),
        ],
    );
    let items = [
        local.clone(),
        dated(
            "2",
            &[("wp:post_date_gmt", "2020-01-01 00:00:00"), ("wp:post_date", "2020-01-01 08:00:00")],
        ),
        dated("3", &[("pubDate", "Sat, 01 Feb 2020 08:00:00 +0800")]),
        dated("4", &[zeros]),
        dated("5", &[("wp:post_date_gmt", "2099-01-01 00:00:00")]),
    ];
    let summary =
        site.import_bytes("wordpress", "a.xml", blog(&items.concat()), &[]).await.unwrap();
    let time = async |name: &str| {
        let thread = site.anonymous.get(&format!("/v1/threads?external_id={name}")).await.ok();
        thread["post"]["created_at"].as_str().unwrap()[..13].to_owned()
    };
    for (id, wanted) in (1..).zip([
        "2020-03-01T00",
        "2020-01-01T00",
        "2020-02-01T00",
        "2020-01-01T00",
        "2030-06-10T12",
    ]) {
        assert_eq!(time(&format!("wordpress:post:{id}")).await, wanted, "{id}");
    }
    assert_says(
        &summary,
        &["altered: 1 items with no date", "altered: 1 items dated in the future"],
    );
    let again = site.import_bytes("wordpress", "a.xml", blog(&items.concat()), &[]).await.unwrap();
    assert_says(&again, &["posts: 0 created, 5 unchanged"]);
    site.add_section("tea").await;
    let newest = site.user("a").write_in("tea", "t").await;
    site.drain().await;
    assert_eq!(site.anonymous.all("/v1/feed?sort=new").await[0]["id"], newest);

    // With no other item to show the offset, it says that it has guessed, or takes the zone.
    let guessed =
        site.import_bytes("wordpress", "a.xml", blog(&local), &["--site", "b"]).await.unwrap();
    assert_says(&guessed, &["altered: 1 local times that are read as UTC"]);
    site.import_bytes(
        "wordpress",
        "a.xml",
        blog(&local),
        &["--site", "c", "--timezone", "Asia/Tokyo"],
    )
    .await
    .unwrap();
    assert_eq!(time("c:post:1").await, "2020-02-29T23");
}

#[tokio::test]
async fn another_encoding_or_a_zip_is_refused_by_name_and_gzip_needs_no_suffix() {
    let site = Site::start().await;
    let declared = |title: &[u8]| {
        let file = format!(
            r#"<?xml version="1.0" encoding="GBK"?>{}"#,
            blog(&item(1, "<title>|</title>"))
        );
        let (before, after) = file.split_once('|').unwrap();
        [before.as_bytes(), title, after.as_bytes()].concat()
    };
    // The first is 茅台 in GBK, and happens to be valid UTF-8 too.
    for (content, cause) in [
        (declared(b"\xC3\xA9\xCC\xA8"), "declares the encoding GBK"),
        (declared(b"\xB2\xE8"), "declares the encoding GBK"),
        (b"PK\x03\x04\x14\0\xFF".to_vec(), "zip archive"),
    ] {
        assert_says(
            &site.import_bytes("wordpress", "a.xml", content, &[]).await.unwrap_err(),
            &[cause],
        );
    }
    for (name, content) in [
        ("a.xml", declared(b"Tea")),
        ("a.xml", super::gzipped(&blog(&item(2, "")))),
        ("a.xml.gz", blog(&item(3, "")).into()),
    ] {
        assert_says(
            &site.import_bytes("wordpress", name, content, &[]).await.unwrap(),
            &["posts: 1 created"],
        );
    }
}
