//! Settles a page of earners: their statements and balances are made to match their counts.
//!
//! Each round takes every user one step: commit the balance, archive its journal, and copy that to
//! the day's row. A user whose guard fails is read again in the next round.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use teahouse_domain::{
    Day, UserId,
    operations::Controls,
    people::Account,
    points::{
        Balance, Earner, Journal, PointsDay, PointsNotice, ReportMode, Run, RunKind,
        SettlementRules, Statement, oldest_online_day,
    },
};
use teahouse_store::{Commit, Read, Stamp, points::SettlementInput};

use crate::{DailyPoints, concurrently};

/// A round fails only when another worker has made progress.
const MAX_ROUNDS_PER_DAY: u32 = 50;

pub struct Settled {
    pub earner: Earner,
    pub statement: Statement,
    pub balance: Balance,
}

#[derive(Default)]
struct Task {
    /// Whether a day with no statement may get one. If not, it waits for its own run.
    may_open: bool,
    rounds: u32,
}

/// The days that remain to be settled for each user, oldest first.
struct PendingDays(BTreeMap<UserId, BTreeMap<Day, Task>>);

impl PendingDays {
    fn add(&mut self, user: &UserId, day: Day) -> &mut Task {
        self.0.entry(user.clone()).or_default().entry(day).or_default()
    }

    fn next_round(&mut self) -> Result<Vec<Earner>> {
        self.0.retain(|_, days| !days.is_empty());
        let firsts =
            self.0.iter_mut().filter_map(|(user, days)| Some((user, days.iter_mut().next()?)));
        let round = firsts.map(|(user, (&day, task))| {
            task.rounds += 1;
            ensure!(task.rounds <= MAX_ROUNDS_PER_DAY, "a balance kept changing");
            Ok(Earner { user: user.clone(), day })
        });
        round.collect()
    }

    /// Finishes a day, and queues the later days that reversed its awards, as their worth changes.
    fn close(&mut self, SettlementInput { earner, row, revised, .. }: &SettlementInput) {
        self.0.get_mut(&earner.user).map(|days| days.remove(&earner.day));
        for later in row.iter().chain(revised).flat_map(|row| row.booked_after(earner.day)) {
            self.add(&earner.user, later);
        }
    }
}

/// A committed journal that is about to be copied to its row.
struct Posting<'a> {
    input: &'a SettlementInput,
    balance: &'a Balance,
    journal: &'a Journal,
    row: &'a PointsDay,
}

impl<'a> Posting<'a> {
    fn of(
        input: &'a SettlementInput,
        balance: &'a Balance,
        row: Option<&'a PointsDay>,
    ) -> Option<Self> {
        Some(Self { input, balance, journal: balance.journal.as_ref()?, row: row? })
    }
}

impl DailyPoints {
    pub(crate) async fn settle(
        &self,
        run: &Run,
        earners: &[Earner],
        stamp: &Stamp,
    ) -> Result<Vec<Settled>> {
        let (rulebook, controls) =
            tokio::try_join!(self.store.rulebook(), self.store.settings::<Controls>())?;
        let mut terms = SettlementRules { rulebook, levels: controls.levels() };
        loop {
            let settled = self.settle_under(&terms, run, earners, stamp).await?;
            // If a repair changed the rules meanwhile, this page may have undone it.
            let rulebook = self.store.rulebook().await?;
            if rulebook == terms.rulebook {
                return Ok(settled);
            }
            terms.rulebook = rulebook;
        }
    }

    async fn settle_under(
        &self,
        terms: &SettlementRules,
        run: &Run,
        earners: &[Earner],
        stamp: &Stamp,
    ) -> Result<Vec<Settled>> {
        let mut pending = PendingDays(BTreeMap::new());
        let mut settled = Vec::new();
        for Earner { user, day } in earners {
            pending.add(user, *day).may_open =
                matches!(run.id.kind, RunKind::Settlement | RunKind::Late);
        }
        // A first settlement writes every balance, so its guards would catch a stale read.
        let is_first = run.id.kind == RunKind::Settlement && run.attempt == 1;
        let mut read = if is_first { Read::Eventual } else { Read::Strong };
        loop {
            let round = pending.next_round()?;
            if round.is_empty() {
                return Ok(settled);
            }
            let inputs = self.store.settlement_inputs(round, read).await?;
            let absent = self.accounts_of_absent(&inputs, run.id.day).await?;
            let mut restated = Vec::new();
            let mut leftovers = Vec::new();
            for input in &inputs {
                let SettlementInput { earner, balance, row, revised, unposted } = input;
                if unposted.is_some() {
                    leftovers.extend(Posting::of(input, balance, unposted.as_ref()));
                    continue;
                }
                let may_open = pending.add(&earner.user, earner.day).may_open;
                let row = row.as_ref().filter(|row| may_open || row.statement.is_some());
                let is_active = row.is_some_and(PointsDay::has_visit)
                    || absent
                        .get(&earner.user)
                        .is_some_and(|it| PointsNotice::reaches(it, earner.day));
                let is_opened_late =
                    earner.day < run.id.day && row.is_some_and(|it| it.statement.is_none());
                let report_mode = match earner.day {
                    day if is_active && day == run.id.day => ReportMode::Report,
                    day if is_opened_late || day < oldest_online_day(run.id.day.next()) => {
                        ReportMode::Never
                    }
                    _ => ReportMode::Later,
                };
                match row.and_then(|row| balance.restated(row, revised, terms, report_mode)) {
                    Some(balance) => restated.push((input, balance)),
                    None if read == Read::Strong => {
                        pending.close(input);
                        let statement = row.and_then(|row| row.statement.clone());
                        let earner = earner.clone();
                        let balance = balance.clone();
                        settled.extend(statement.map(|statement| Settled {
                            earner,
                            statement,
                            balance,
                        }));
                    }
                    None => {}
                }
            }
            let committed = self.commit(&restated).await?;
            self.post(leftovers, stamp).await?;
            for Posting { input, balance, journal, .. } in self.post(committed, stamp).await? {
                pending.close(input);
                settled.push(Settled {
                    earner: input.earner.clone(),
                    statement: journal.statement.clone(),
                    balance: balance.clone(),
                });
            }
            read = Read::Strong;
        }
    }

    /// Reads the accounts of earners with no visit that day. A visit already shows a user is
    /// active.
    async fn accounts_of_absent(
        &self,
        inputs: &[SettlementInput],
        day: Day,
    ) -> Result<HashMap<UserId, Account>> {
        let is_absent =
            |row: &PointsDay| row.day == day && row.statement.is_none() && !row.has_visit();
        let absent = inputs.iter().filter(|input| input.row.as_ref().is_some_and(is_absent));
        let users = Vec::from_iter(absent.map(|input| input.earner.user.clone()));
        Ok(self.store.get_many(&users, Read::Eventual).await?)
    }

    async fn commit<'a>(
        &self,
        restated: &'a [(&'a SettlementInput, Balance)],
    ) -> Result<Vec<Posting<'a>>> {
        let saves =
            restated.iter().map(|(input, new)| self.store.save_balance(&input.earner.user, new));
        let saved = done(restated, concurrently(saves.collect()).await?);
        Ok(saved.filter_map(|(input, new)| Posting::of(input, new, input.row.as_ref())).collect())
    }

    /// Finishes a settlement that committed a balance but did not copy its journal to the row.
    pub(crate) async fn post_leftover(&self, input: &SettlementInput, stamp: &Stamp) -> Result<()> {
        let leftover = Posting::of(input, &input.balance, input.unposted.as_ref());
        self.post(Vec::from_iter(leftover), stamp).await.map(drop)
    }

    /// Archives journals and copies them to their rows. Returns those that succeeded.
    async fn post<'a>(
        &self,
        postings: Vec<Posting<'a>>,
        stamp: &Stamp,
    ) -> Result<Vec<Posting<'a>>> {
        self.archive
            .store(postings.iter().map(|it| (&it.input.earner.user, it.journal)).collect())
            .await?;
        let posts = postings
            .iter()
            .map(|it| self.store.post_journal(&it.input.earner.user, it.journal, it.row, stamp));
        let commits = concurrently(posts.collect()).await?;
        Ok(done(postings, commits).collect())
    }
}

fn done<T>(items: impl IntoIterator<Item = T>, commits: Vec<Commit>) -> impl Iterator<Item = T> {
    items
        .into_iter()
        .zip(commits)
        .filter_map(|(item, commit)| (commit == Commit::Done).then_some(item))
}
