//! In `domain` and `store`, a feature's folder may use only the folders before it. That also rules
//! out cycles.

use std::collections::BTreeMap;

use crate::support::sources;

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn first_name(text: &str) -> &str {
    text.trim_start().split(|c| !is_name(c)).next().unwrap()
}

/// The folders, in the order that the documentation of `domain` gives.
fn layers() -> Vec<String> {
    let files = sources("shared/domain/src");
    let list = files["lib.rs"].split("```").nth(1).unwrap().trim_start_matches("text");
    list.split(|c| !is_name(c)).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// The first segments of the paths that a file begins at the crate's root.
fn used_from_root(path: &str, text: &str) -> Vec<String> {
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let text = text.replace(&"super::".repeat(depth), "crate::");
    let mut names = Vec::new();
    for rest in text.split("crate::").skip(1) {
        names.push(first_name(rest).to_owned());
        let mut nesting = 0;
        for (at, c) in rest.char_indices() {
            nesting += i32::from(c == '{') - i32::from(c == '}');
            match (nesting, c) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_name(&rest[at + 1..]).to_owned()),
                _ => {}
            }
        }
    }
    names
}

/// Each use of a later folder: by a path or, since methods need no import, by a method of `Store`.
fn upward_uses(layers: &[String], files: &BTreeMap<String, String>) -> Vec<String> {
    let rank = |name: &str| layers.iter().position(|layer| layer == name);
    let in_folders = files.iter().filter(|(path, _)| path.contains('/'));
    let ranked = Vec::from_iter(in_folders.map(|(path, text)| {
        (
            rank(first_name(path)).unwrap_or_else(|| panic!("{path} is in no listed folder")),
            path,
            text,
        )
    }));
    let mut methods = BTreeMap::new();
    for (own, _, text) in &ranked {
        for block in text.split("impl Store {").skip(1) {
            let functions = block.split("\n}").next().unwrap().split(" fn ").skip(1);
            methods.extend(functions.map(|rest| (first_name(rest), *own)));
        }
    }
    let mut found = Vec::new();
    for (own, path, text) in ranked {
        let later = used_from_root(path, text).into_iter().filter(|name| rank(name) > Some(own));
        found.extend(later.map(|name| format!("{path} imports {name}")));
        let joined = String::from_iter(text.lines().map(str::trim));
        for receiver in ["self.", "store."] {
            for rest in joined.split(receiver).skip(1) {
                let name = first_name(rest);
                if methods.get(name) > Some(&own) && rest[name.len()..].starts_with(['(', ':']) {
                    found.push(format!("{path} calls {name}"));
                }
            }
        }
    }
    found
}

#[test]
fn no_folder_uses_a_later_one() {
    for root in ["shared/domain/src", "shared/store/src"] {
        assert_eq!(upward_uses(&layers(), &sources(root)), Vec::<String>::new(), "in {root}");
    }
}

#[test]
fn each_way_of_using_a_later_folder_is_found() {
    let files = [
        ("base/a.rs", "use crate::{Day, keys::{self, likes}, posts::Post};"),
        ("people/mod.rs", "use super::posts; fn f() { self\n.count(crate::likes::Like) }"),
        ("likes/mod.rs", "use crate::posts::Post;\nimpl Store {\n    pub fn count() {}\n}"),
    ];
    let files = BTreeMap::from(files.map(|(path, text)| (path.to_owned(), text.to_owned())));
    assert_eq!(
        upward_uses(&layers(), &files),
        [
            "base/a.rs imports posts",
            "people/mod.rs imports posts",
            "people/mod.rs imports likes",
            "people/mod.rs calls count"
        ]
    );
}
