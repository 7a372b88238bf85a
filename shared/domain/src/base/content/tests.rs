//! Seeded properties of the life cycle of content.

use crate::{Act, ActOutcome, Cause, Content, Decision, ReviewState, Status, Verdict};
use proptest::{collection::vec, prelude::*};

use crate::tests::{hour, seeded};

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
    fn readers_only_ever_see_an_approved_revision(steps in vec((0..3_u8, 1..6_u32), 0..20)) {
        let (mut content, mut latest, mut approved) = (Content::new(Status::Pending, 1), Some(1), None);
        for (step, revision) in steps {
            match step {
                0 => {
                    latest = latest.map(|body| body + 1);
                    content.edit(latest.unwrap_or(0));
                }
                1 => {
                    content.apply(&Act::Screen { revision, verdict: Verdict::Allow, causes: vec![] }, hour(0));
                    approved = latest.filter(|body| *body == revision).or(approved);
                }
                _ if revision == 1 => {
                    content.delete();
                    (latest, approved) = (None, None);
                }
                _ => {}
            }
            prop_assert_eq!((content.latest_body(), content.public_body()), (latest.as_ref(), approved.as_ref()));
        }
    }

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
