use serde_json::json;

use crate::support::{Site, teahouse};

#[tokio::test]
async fn a_list_loads_as_notepad_and_excel_save_it_or_the_cause_is_named() {
    let (site, folder) = (Site::start().await, tempfile::tempdir().unwrap());
    let token = site.moderator().token.unwrap();
    let load = async |name: &str, content: &[u8], flags: &[&str]| {
        std::fs::write(folder.path().join(name), content).unwrap();
        let mut command = teahouse(&[
            "wordlist",
            "l",
            name,
            "--action",
            "block",
            "--url",
            site.url(),
            "--token",
            &token,
        ]);
        let output = command.current_dir(folder.path()).args(flags).output().await.unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    for (name, content, flags) in [
        ("a.txt", "赌博\nfree, money\n", &["--literal"][..]),
        ("a.txt", "\u{FEFF}赌博 \r\n\r\n free, money", &["--literal"]),
        ("a.txt", "赌博\rfree, money\r", &["--literal"]),
        ("a.CSV", "\u{FEFF}赌博,,\r\n,,\r\n\"free, money\",,\r\n", &[]),
        ("a.csv", "Our list\n\nnote,Word\nx,赌博\ny,\"free, money\"\n", &["--column", "word"]),
        ("a.csv", "赌博;x\nfree, money;y\n", &["--delimiter", ";", "--column", "1"]),
        ("a.csv", "sep=;\n敏感词\n赌博\nfree, money\n", &["--header", "true"]),
        ("a.txt", "1\t赌博\n2\tfree, money\n", &["--column", "2"]),
    ] {
        site.moderator().delete("/v1/admin/wordlists/l").await.ok();
        assert_eq!(load(name, content.as_bytes(), flags).await, (true, String::new()), "{content}");
        assert_eq!(
            site.moderator().get("/v1/admin/wordlists/l").await.ok()["words"],
            json!(["赌博", "free, money"]),
            "{content}"
        );
    }
    for (name, content, cause) in [
        ("gbk.txt", &b"\xB6\xC4\xB2\xA9\r\n"[..], "not UTF-8"),
        ("utf16.txt", b"\xFF\xFEa\0", "not UTF-8"),
        ("bare16.txt", b"a\0b\0", "not UTF-8"),
        ("a.txt", b"\r\n", "no entries"),
        ("a.txt", b"a\tb\n", "--column"),
        ("a.csv", b"a,b\n", "2 columns"),
        ("a.csv", b"a;b\n", "--delimiter"),
        ("a.csv", b"Word\na\n", "may be a heading"),
        ("a.csv", b"a\n\"b\nc\n", "line 2"),
    ] {
        let (succeeded, message) = load(name, content, &[]).await;
        assert!(!succeeded && message.contains(cause), "{name}: {message}");
    }
}

/// The entries, or the refusal.
async fn rehearse(name: &str, content: &[u8], flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    let mut command = teahouse(&["wordlist", "l", name, "--action", "block", "--dry-run"]);
    let output = command.current_dir(folder.path()).args(flags).output().await.unwrap();
    let [entries, refusal] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok(entries) } else { Err(refusal) }
}

#[tokio::test]
async fn a_dry_run_needs_no_server() {
    assert_eq!(
        rehearse("a.txt", b"casino\narea 51\npoker", &[]).await.unwrap(),
        "casino\narea 51\npoker\n"
    );
}

#[tokio::test]
async fn a_line_that_is_not_one_entry_is_read_rightly_or_refused_with_its_number() {
    for (name, content, flags) in [
        ("a.txt", "casino,\n赌博，\n", &[][..]),
        ("a.txt", "```text\ncasino\n赌博\n```\n", &[]),
        ("a.txt", "# Gambling\n##\ncasino\n赌博", &[]),
        ("a.txt", "\u{FEFF}casino\n\u{FEFF}赌博\n", &[]),
        ("a.txt", "[\n  \"casino\",\n  \"赌博\"\n]", &[]),
        ("a.json", r#"["casino","赌博"]"#, &[]),
        ("a.txt", "casino、 赌博|\n", &["--split"]),
        ("a.csv", "casino,赌博\n", &["--split"]),
        ("a.txt", "敏感词列表\ncasino\n赌博", &["--header", "true"]),
        ("a.txt", "casino，12\n赌博，7", &["--delimiter", "，", "--column", "1"]),
    ] {
        assert_eq!(
            rehearse(name, content.as_bytes(), flags).await,
            Ok("casino\n赌博\n".to_owned()),
            "{content}"
        );
    }
    for (name, content, causes) in [
        ("a.txt", "poker\ncasino,赌博", ["line 2", "--split"]),
        ("a.txt", "casino，赌博", ["line 1", "`，`"]),
        ("a.txt", "casino、赌博", ["line 1", "`、`"]),
        ("a.csv", "poker\ncasino|赌博", ["line 2", "`|`"]),
        ("a.txt", "casino 12\n赌博 7", ["line 1", "a count"]),
        ("a.txt", "poker\ncasino,12", ["line 2", "--column 1"]),
        ("a.txt", "poker\n#赌博类", ["line 2", "begins with #"]),
        ("a.txt", "Blocked words\ncasino", ["line 1", "--header true"]),
        ("a.txt", "Gambling, 2030\n\ncasino\npoker", ["line 1", "--header true"]),
        ("a.txt", "[\"casino\",\n\"赌博\",]", ["line 2", "JSON"]),
        ("a.xlsx", "PK\u{3}\u{4}\u{14}\0", ["zip archive", "CSV UTF-8"]),
    ] {
        let refusal = rehearse(name, content.as_bytes(), &[]).await.unwrap_err();
        assert!(causes.iter().all(|cause| refusal.contains(cause)), "{content}: {refusal}");
    }
}
