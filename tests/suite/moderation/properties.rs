//! Seeded properties of the rules of moderation.

use proptest::{collection::vec, prelude::*, sample::select};
use teahouse_domain::{
    Act, ActOutcome, Cause, Content, Decision, Fingerprint, ReviewState, Status, Verdict,
    moderation::{ListAction, WordList},
};
use teahouse_moderation::WordLists;

use crate::properties::{hour, seeded};

proptest! {
    #![proptest_config(seeded())]

    /// A revision's body is its number.
    #[test]
    fn readers_only_ever_see_a_revision_that_was_let_through(steps in vec((0..8_u8, 0..2_u32), 0..40)) {
        let (mut content, mut latest, mut passed) = (Content::new(Status::Pending, 1), 1_u32, Vec::new());
        for (step, behind) in steps {
            let (revision, before) = (latest - behind, content.clone());
            let decide = |approve| Act::Decide { revision, overrule: true,
                decision: Decision { approve, by: "m".parse().unwrap(), category: None, note: None } };
            let screen = |verdict| Act::Screen { revision, verdict, causes: vec![] };
            let act = match step {
                0 => {
                    latest += 1;
                    content.edit(latest);
                    continue;
                }
                1 => screen(Verdict::Allow),
                2 => screen(Verdict::Hold),
                3 => screen(Verdict::Block),
                4 => decide(true),
                5 => decide(false),
                6 => Act::Appeal("a".into()),
                _ => Act::Report { round: content.review_state().report_round, holds: behind == 0, cause: Cause::Reports { count: 1, categories: vec![] } },
            };
            let effect = content.apply(&act, hour(0));
            prop_assert!(effect == ActOutcome::Applied || content == before);
            prop_assert!(behind == 0 || step > 5 || effect == ActOutcome::Outdated);
            passed.extend((effect == ActOutcome::Applied && (step == 4 || (step == 1 && content.review_state().stage.is_none()))).then_some(revision));
            prop_assert!(content.public_body().is_none_or(|body| passed.last() == Some(body)));
            prop_assert_eq!(content.latest_body(), Some(&latest));
            let again = content.clone();
            content.apply(&act, hour(1));
            prop_assert_eq!(&content, &again);
        }
    }

    #[test]
    fn no_mix_of_disguises_hides_a_word(
        letters in vec((0..4_usize, select(&["", "", "\u{200B}", ".", "*", "🍵", "\u{301}", "_"][..])), 6),
        around in select(&[("", ""), ("a ", " b"), ("去", "玩"), ("(", ")")][..]),
    ) {
        let forms = ["casino", "CASINO", "ｃａｓｉｎｏ", "саѕіոο"];
        let list = WordList { action: ListAction::Block, category: None, homophones: true, count: 1, content: Fingerprint::of(&[]) };
        let lists = WordLists::new(vec![("l".parse().unwrap(), list, vec!["casino".into()])]).unwrap();
        let disguised: String = letters.iter().enumerate().map(|(nth, (form, gap))| format!("{}{gap}", forms[*form].chars().nth(nth).unwrap())).collect();
        prop_assert_eq!(lists.find(&format!("{}{disguised}{}", around.0, around.1)).len(), 1, "{}", disguised);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn only_a_person_takes_a_reported_item_out_of_the_queue(steps in vec(0..8_u8, 0..40)) {
        let (mut content, mut is_reported) = (Content::new(Status::Published, 1_u32), false);
        for step in steps {
            let ReviewState { revision, report_round: round, .. } = content.review_state();
            let screen = |verdict| Act::Screen { revision, verdict, causes: vec![] };
            let report = |holds| Act::Report { round, holds, cause: Cause::Reports { count: 1, categories: vec![] } };
            let decide = |approve| Act::Decide { revision, overrule: false,
                decision: Decision { approve, by: "m".parse().unwrap(), category: None, note: None } };
            let acts = [screen(Verdict::Allow), screen(Verdict::Hold), screen(Verdict::Block), report(false), report(true), decide(true), decide(false)];
            match acts.get(usize::from(step)) {
                None => content.edit(revision + 1),
                Some(act) => {
                    let is_applied = content.apply(act, hour(0)) == ActOutcome::Applied;
                    match act {
                        Act::Report { .. } => is_reported |= is_applied,
                        Act::Decide { .. } => {
                            prop_assert!(is_applied || !is_reported);
                            prop_assert!(!is_applied || !content.review_state().is_in_queue());
                            is_reported = false;
                        }
                        _ => {}
                    }
                    let once = content.clone();
                    content.apply(act, hour(1));
                    prop_assert_eq!(&content, &once);
                }
            }
            prop_assert!(content.review_state().is_in_queue() || !is_reported);
        }
    }
}
