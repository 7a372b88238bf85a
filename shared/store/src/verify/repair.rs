//! Mends what has been found. Each repair goes by the facts as they now are, or is conditional on
//! what was seen, so one that comes late or twice does no harm.

use std::collections::BTreeMap;

use jiff::Timestamp;
use teahouse_domain::{
    account::Account,
    card::Card,
    event::Change,
    ids::UserId,
    points::{Action, Balance, Booking, Earner, Pool, PoolId},
    post::Post,
    tally::SubjectId,
    time::Day,
};

use super::{Check, Evidence, Examiner, Figure, Flaw};
use crate::{
    Arrival, Moment, Read, Record, Result, Row, Stamp, Store,
    counts::{COUNTED, Cell},
    edit::{Edit, gather},
    item::number,
    keys::{Key, Table},
    points::{balances::REVISION, days, pools},
    tally::{APPLIED_VERSION, fact_key, marker_row},
};

/// An event that its worker is to be given again.
pub struct Replay {
    pub version: u64,
    pub at: Timestamp,
    pub change: Change,
}

impl Store {
    pub async fn repair(
        &self,
        evidence: &Evidence,
        moment: Moment,
        today: Day,
    ) -> Result<Option<Replay>> {
        let examiner = Examiner { store: self, now: moment.now, today };
        match &evidence.check {
            Check::Figure(figure) => {
                examiner.correct(figure, evidence, moment).await.map(|()| None)
            }
            Check::Flaw(flaw) => examiner.mend(flaw).await,
        }
    }
}

impl Examiner<'_> {
    async fn apply(&self, edits: Vec<(Key, Edit)>) -> Result<()> {
        let mut rows = BTreeMap::new();
        gather(&mut rows, edits);
        self.store.apply_together(rows).await.map(drop)
    }

    async fn correct(&self, figure: &Figure, evidence: &Evidence, moment: Moment) -> Result<()> {
        let count = evidence.wanted.saturating_sub(evidence.found);
        let booking = |user: &UserId, action, day| Booking {
            user: user.clone(),
            action,
            earned_on: day,
            booked_on: day,
            count,
        };
        match figure {
            Figure::Count(counter) => {
                let (key, edit) = Cell::of(counter).add(count);
                self.apply(vec![(key, edit.if_still(COUNTED, evidence.version.map(number)))]).await
            }
            Figure::Awards(user, action, day) => {
                let earner = Earner { user: user.clone(), day: *day };
                let row = self
                    .store
                    .points_days(std::slice::from_ref(&earner), Read::Strong)
                    .await?
                    .remove(&earner);
                let counts = row
                    .iter()
                    .flat_map(|row| &row.counts)
                    .filter(|((counted, _), _)| counted == action);
                if counts.map(|(_, count)| count).sum::<i64>() != evidence.found {
                    return Ok(());
                }
                let guard = Edit::of(days::DAY_ROW)
                    .if_still(days::WRITES, row.map(|row| number(row.writes)));
                self.apply(
                    [
                        days::edits_of(&booking(user, action.clone(), *day), moment),
                        vec![(days::row_key(&earner), guard)],
                    ]
                    .concat(),
                )
                .await
            }
            Figure::Shares(user, post) => {
                let id = PoolId::Shares(user.clone(), *post);
                let stored = self.store.get::<Pool>(&id, Read::Strong).await?;
                let (key, edit) = pools::deposit(&id, &booking(user, Action::SHARE, self.today));
                let seen =
                    (stored.is_some() || evidence.found != 0).then(|| number(evidence.found));
                self.apply(vec![(key, edit.if_still(pools::COUNT, seen))]).await?;
                self.store.correct_shares(user, *post, moment).await
            }
        }
    }

    async fn mend(&self, flaw: &Flaw) -> Result<Option<Replay>> {
        let (store, now) = (self.store, self.now);
        match flaw {
            Flaw::Unscreened(id) => {
                let change = store.load_item(id).await?.item().and_then(|item| item.submission());
                return Ok(change.map(|change| Replay { version: 0, at: now, change }));
            }
            Flaw::Miscounted(subject) => return self.recount(subject).await,
            Flaw::Card(id) => {
                // A card gives way only to a later version of its post.
                store.write_items(Table::Views, Vec::new(), vec![Card::key(id)]).await?;
                store.refresh_card(*id).await?;
            }
            Flaw::Outbox(id) => {
                let Some(post) = &store.get::<Post>(id, Read::Strong).await? else {
                    return Ok(None);
                };
                store.sync_outbox(&post.head, || Arrival { at: now, is_late: false }).await?;
            }
            Flaw::FollowerEdge(pair) => drop(store.sync_follower(pair).await?),
            Flaw::Timeline(pair) => {
                store.sync_pull_lists(vec![pair.clone()], now).await?;
                let Some(reader) = store.get::<Account>(&pair.0, Read::Strong).await? else {
                    return Ok(None);
                };
                store.restore(&reader.id, &self.pushed_posts(&reader, pair).await?, now).await?;
            }
            Flaw::Statement(user, day) => {
                self.apply(vec![days::late_mark(&Earner { user: user.clone(), day: *day }, now)])
                    .await?
            }
            Flaw::Interests(user) => {
                store
                    .move_sketches_out(user, &Stamp { changed_at: now, trace_id: 0.into() })
                    .await?;
            }
            Flaw::Balance(user) => {
                let standing = self.standing(user, &self.terms().await?).await?;
                let (Some(points), revision) = (standing.correction, standing.balance.revision)
                else {
                    return Ok(None);
                };
                let edit = Edit::of(Balance::TYPE)
                    .if_still(REVISION, (revision > 0).then(|| number(revision)));
                self.apply(vec![(
                    Balance::key(user),
                    edit.set("points", number(points)).add(REVISION, 1),
                )])
                .await?;
            }
        }
        Ok(None)
    }

    async fn recount(&self, subject: &SubjectId) -> Result<Option<Replay>> {
        // The marker first: the fact that is read after it is no older than what it stands for.
        let marker = self.store.markers(std::slice::from_ref(subject)).await?.remove(subject);
        let key = fact_key(subject);
        let row = self.store.get_item(&key, Read::Strong).await?.map(|item| Row { key, item });
        let Some(claim) = row.map(|row| row.claim()).transpose()?.flatten() else {
            return Ok(None);
        };
        if let Some(marker) = marker.filter(|marker| marker.version >= claim.version) {
            // Otherwise `tally` would take the event for a repeat.
            let (key, kind) = marker_row(subject);
            let edit = Edit::of(kind).if_still(APPLIED_VERSION, Some(number(marker.version)));
            self.apply(vec![(key, edit.set(APPLIED_VERSION, number(claim.version - 1)))]).await?;
        }
        if let SubjectId::Comment(id) = subject {
            self.store.mend_tombstones(vec![*id]).await?;
        }
        Ok(Some(Replay { version: claim.version, at: claim.at, change: claim.change() }))
    }
}
