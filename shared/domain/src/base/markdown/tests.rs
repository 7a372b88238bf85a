use proptest::{collection::vec, prelude::*};

use crate::{markdown, tests::seeded};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_markdown_renders_a_script(parts in vec(prop::sample::select(&[
        "<script>", "</script>", "[a](", "![a](", "javascript:x", ")", "<", ">", "\n\n", "`", "\"", " onload=x ", "**", "<svg",
    ][..]), 0..14)) {
        let html = markdown::render(&parts.concat(), &Default::default());
        for dangerous in ["<script", "<svg", "=\"javascript:", "\" onload"] {
            let in_tag = html.split('<').skip(1).any(|rest| format!("<{}", rest.split('>').next().unwrap()).contains(dangerous));
            prop_assert!(!in_tag, "{html}");
        }
    }

    /// The parser marks where a link ends, and a reader must never meet that mark.
    #[test]
    fn text_around_links_is_shown_as_typed(parts in prop::collection::vec(
        prop::sample::select(vec!["https://tea.example/a", "，", "。", "（", "茶", "3~5", " b", "`", "](", "[", "<", "\n\n    "]), 1..12)) {
        let typed = parts.concat();
        let html = markdown::render(&typed, &Default::default());
        prop_assert!(!html.contains('\u{FDD0}') && !html.contains("%EF%B7%90") && !html.contains("<sub>"), "{}", html);
        if !typed.contains(['`', '[', '<', '\n']) {
            prop_assert_eq!(markdown::shown(&typed), typed.trim());
        }
    }
}
