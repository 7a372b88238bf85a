//! The manual's links must lead somewhere, and its opening examples must work.

use std::{collections::BTreeMap, fs::read_to_string, path::PathBuf};

use crate::support::{Server, repository};

fn pages() -> BTreeMap<PathBuf, String> {
    let folders = [repository().to_owned(), repository().join("docs")];
    let files =
        folders.into_iter().flat_map(|it| it.read_dir().unwrap()).map(|it| it.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), read_to_string(path).unwrap())).collect()
}

fn has_heading(text: &str, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    text.lines().any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut checked = 0;
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http") && *link != "…") {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?}: {link}");
            assert!(
                anchor.is_empty() || has_heading(&read_to_string(target).unwrap(), anchor),
                "{page:?}: {link}"
            );
            checked += 1;
        }
    }
    assert!(checked > 100);
}

/// The first shell example of a page, if it needs no other program than `curl`.
fn opening_example(text: &str) -> Option<&str> {
    let (example, _) = text.split_once("```sh\n")?.1.split_once("```")?;
    (example.contains("$URL/") && !example.contains("teahouse ")).then_some(example)
}

#[tokio::test]
#[ignore = "needs bash and curl"]
async fn the_example_that_opens_each_page_works_on_the_demo() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::on(data.path(), &["--demo"]).await;
    let site = &server.site;
    let callers = [
        ("READER", site.user("assam")),
        ("MODERATOR", site.with_roles("keeper", &["moderator"])),
        ("OPERATOR", site.with_roles("keeper", &["operator"])),
        ("SERVICE", site.service()),
    ];
    let mut examples = Vec::from_iter(
        pages()
            .into_iter()
            .filter_map(|(page, text)| Some((page, opening_example(&text)?.to_owned()))),
    );
    // The other pages' examples name the user whom this one erases.
    examples.sort_by_key(|(page, _)| page.ends_with("erasure.md"));
    assert!(examples.len() > 10);
    for (page, example) in examples {
        let strict =
            r#"set -eo pipefail; curl() { command curl -sS --noproxy '*' --fail-with-body "$@"; }"#;
        let mut bash = tokio::process::Command::new("bash");
        bash.args(["-c", &format!("{strict}\n{example}")]).env("URL", site.url());
        bash.envs(callers.iter().map(|(name, caller)| (name, caller.token.as_ref().unwrap())));
        let output = bash.output().await.unwrap();
        assert!(output.status.success(), "{page:?}: {}", String::from_utf8_lossy(&output.stdout));
    }
}
