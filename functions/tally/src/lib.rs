//! Keeps counts, lists, points and the figures of hot lists exact.
//!
//! A batch is folded into a few transactions, each conditional on its facts' markers. Repeats
//! and reordering therefore change nothing, and a spike on one post writes its counter once
//! per transaction rather than once per event.

mod cards;
mod pools;
mod readings;

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, anyhow};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use jiff::tz::TimeZone;
use teahouse_domain::{
    delivery::Recounted,
    erasure::Erased,
    event::{Change, Event},
    ids::{CommentId, UserId},
    notification::take_singles,
    tally::{Claim, Step, Subject, SubjectId},
    tie::FollowHead,
    time::Day,
};
use teahouse_runtime::{
    Clock, Host, JobQueue, Metrics, Worker,
    batch::{FromBus, Message, Report},
};
use teahouse_store::{Commit, Moment, Store, StoreError, Transaction};

/// A marker goes stale only when another instance counts the same fact.
const MAX_ROUNDS: usize = 8;

type Failures = HashMap<SubjectId, StoreError>;

pub struct Tally {
    store: Store,
    fan_out: JobQueue,
    metrics: Metrics,
    clock: Clock,
    zone: TimeZone,
}

impl Worker for Tally {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        let (store, fan_out) = (host.store()?, host.queue("FAN_OUT_QUEUE_URL")?);
        let (metrics, clock) = (host.metrics()?, host.clock.clone());
        Ok(Self { store, fan_out, metrics, clock, zone: host.time_zone()? })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        let (mut report, messages) = Report::open::<FromBus>("tally", batch);
        let now = self.clock.now();
        let users = concerned(messages.iter().map(|message| &message.job.detail));
        let grounds = tokio::try_join!(
            self.store.moment(now, Day::of(now, &self.zone)),
            self.store.erased_among(&users)
        );
        let outcomes = match grounds {
            Ok((moment, erased)) => {
                Batch { tally: self, store: &self.store, moment, erased }.tally(&messages).await
            }
            Err(error) => messages.iter().map(|_| Err(error.clone().into())).collect(),
        };
        for (message, outcome) in messages.iter().zip(outcomes) {
            report.record(message, outcome);
        }
        report.close()
    }
}

/// The newest claim of each fact. It stands for the older ones.
fn latest_claims<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<Claim> {
    let mut claims: Vec<Claim> = events.filter_map(Claim::of).collect();
    claims.sort_by_key(|claim| claim.version);
    let by_subject: HashMap<_, _> =
        claims.into_iter().map(|claim| (claim.subject.id(), claim)).collect();
    by_subject.into_values().collect()
}

fn concerned<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<UserId> {
    let users = events.flat_map(|event| match (&event.change, Claim::of(event)) {
        (Change::UserVisited(visit), _) => vec![visit.user.clone()],
        (Change::ReadingReported(totals), _) => vec![totals.id.user.clone()],
        (_, claim) => claim.iter().flat_map(|it| it.subject.concerns()).cloned().collect(),
    });
    users.collect()
}

fn all_fail<'a>(claims: impl IntoIterator<Item = &'a Claim>, error: &StoreError) -> Failures {
    claims.into_iter().map(|claim| (claim.subject.id(), error.clone())).collect()
}

struct Batch<'a> {
    tally: &'a Tally,
    store: &'a Store,
    moment: Moment,
    erased: Erased,
}

impl Batch<'_> {
    async fn tally(&self, messages: &[Message<FromBus>]) -> Vec<Result<()>> {
        let events: Vec<_> = messages.iter().map(|message| &message.job.detail).collect();
        let uncounted = readings::count(self.store, &events, &self.erased, self.moment.now).await;
        let mut failures = cards::refresh(self.store, &events).await;
        let mut claims = latest_claims(events.iter().copied());
        // A post is listed only once its card is there to be read.
        claims.retain(|claim| !failures.contains_key(&claim.subject.id()));
        failures.extend(self.count(claims.iter().collect()).await);
        failures.extend(pools::correct(self.store, &claims, &self.erased, self.moment).await);
        failures.extend(self.mend_threads(&claims).await);
        failures.extend(self.report_follower_counts(messages).await);
        let mut finishing = Vec::new();
        for event in events {
            finishing.push(self.finish(event, &failures, &uncounted));
        }
        join_all(finishing).await
    }

    async fn count(&self, claims: Vec<&Claim>) -> Failures {
        let error = match self.commit(&claims).await {
            Ok(()) => return Failures::new(),
            Err(error) if error.is_transient() || claims.len() == 1 => {
                return all_fail(claims, &error);
            }
            Err(error) => error,
        };
        // One bad fact must not take its batch to the dead-letter queue.
        tracing::warn!(worker = "tally", %error, "counting the batch one fact at a time");
        let mut failures = Failures::new();
        for claim in claims {
            if let Err(error) = self.commit(&[claim]).await {
                failures.insert(claim.subject.id(), error);
            }
        }
        failures
    }

    async fn commit(&self, claims: &[&Claim]) -> Result<(), StoreError> {
        let mut open: HashMap<SubjectId, &Claim> =
            claims.iter().map(|&claim| (claim.subject.id(), claim)).collect();
        for _ in 0..MAX_ROUNDS {
            let markers = self.store.markers(&open.keys().cloned().collect::<Vec<_>>()).await?;
            let steps = open
                .iter()
                .filter_map(|(id, claim)| claim.step(markers.get(id).copied(), &self.tally.zone));
            let (mut steps, mut stale) = (Vec::from_iter(steps), Vec::new());
            steps.iter_mut().for_each(|step| step.pass_over(&self.erased));
            let rush = self.store.rush_in(&steps).await?;
            let moment = Moment { now: self.tally.clock.now(), ..self.moment };
            // Before the markers move, so that a worker which dies in between loses none.
            let singles = take_singles(&mut steps, |list| rush.includes(list));
            let ((), faces) = tokio::try_join!(
                self.store.notify(&singles, moment.now),
                self.store.faces_in(&steps)
            )?;
            let oldest_new_comment = steps.iter().filter_map(Step::new_comment_written_at).min();
            // In turn, because they share rows and would cancel each other.
            for transaction in Transaction::pack(steps, &rush, &faces, moment) {
                let subjects = transaction.subjects().to_vec();
                if self.store.commit(transaction).await? == Commit::Stale {
                    stale.extend(subjects);
                }
            }
            if let Some(written_at) = oldest_new_comment {
                let waited = self.tally.clock.now().duration_since(written_at);
                self.tally.metrics.put("CommentVisibleAfter", waited.as_secs_f64(), "Seconds");
            }
            open.retain(|id, _| stale.contains(id));
            if open.is_empty() {
                return Ok(());
            }
        }
        Err(StoreError::Unavailable("markers kept changing".to_owned()))
    }

    /// Runs for repeats too: the first delivery may have died between counting and this.
    async fn mend_threads(&self, claims: &[Claim]) -> Failures {
        let touched = |claim: &Claim| -> Option<CommentId> {
            let Subject::Comment(comment) = &claim.subject else { return None };
            if claim.active { comment.parent_id } else { Some(comment.id) }
        };
        match self.store.mend_tombstones(claims.iter().filter_map(touched).collect()).await {
            Ok(()) => Failures::new(),
            Err(error) => all_fail(claims.iter().filter(|claim| touched(claim).is_some()), &error),
        }
    }

    /// Only now can `fan-out` tell whether these authors have crossed the push threshold.
    async fn report_follower_counts(&self, messages: &[Message<FromBus>]) -> Failures {
        let follows: Vec<(&Event, &FollowHead)> = (messages.iter().map(|it| &it.job.detail))
            .filter_map(|event| match &event.change {
                Change::FollowAdded(follow) | Change::FollowRemoved(follow) => {
                    Some((event, follow))
                }
                _ => None,
            })
            .collect();
        let Some((first, _)) = follows.first() else { return Failures::new() };
        let authors = BTreeSet::from_iter(follows.iter().map(|(_, it)| it.followed.clone()));
        let counts =
            Recounted { trace_id: first.trace_id.clone(), recounted: Vec::from_iter(authors) };
        let Err(error) = self.tally.fan_out.send(&[counts]).await else { return Failures::new() };
        let claims: Vec<_> = follows.iter().filter_map(|(event, _)| Claim::of(event)).collect();
        all_fail(&claims, &StoreError::Unavailable(format!("{error:#}")))
    }

    async fn finish(
        &self,
        event: &Event,
        failures: &Failures,
        uncounted: &readings::Failures,
    ) -> Result<()> {
        let outcome = |subject: SubjectId| {
            failures.get(&subject).map_or(Ok(()), |error| Err(error.clone().into()))
        };
        match (&event.change, Claim::of(event)) {
            (Change::UserVisited(visit), _) if self.erased.covers(&visit.user, event.at) => Ok(()),
            (Change::UserVisited(visit), _) => {
                Ok(self.store.credit_visit(visit, self.moment).await?)
            }
            (Change::ReadingReported(totals), _) => {
                let error = totals.by_membership().find_map(|(id, _)| uncounted.get(&id));
                error.map_or(Ok(()), |error| Err(error.clone().into()))
            }
            (_, Some(claim)) => outcome(claim.subject.id()),
            (other, None) => Err(anyhow!("`{}` is not an event to count", other.name())),
        }
    }
}
