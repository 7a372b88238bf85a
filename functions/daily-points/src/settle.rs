//! Brings a page of earners' statements, and so their balances, in line with their counts.
//!
//! Each round takes every user one step: commit the balance, archive its journal, post that on
//! the day's row. A user whose guard fails is read again in the next round.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use teahouse_domain::{
    account::Account,
    controls::Controls,
    ids::UserId,
    points::{
        Balance, Earner, Journal, Notice, PointsDay, Run, RunKind, Statement, Telling, Terms,
        oldest_online_day,
    },
    time::Day,
};
use teahouse_store::{Books, Commit, Read, Stamp};

use crate::{DailyPoints, side_by_side};

/// A round is lost only to another worker, which has then made progress.
const MAX_ROUNDS_PER_DAY: u32 = 50;

pub struct Settled {
    pub earner: Earner,
    pub statement: Statement,
    pub balance: Balance,
}

#[derive(Default)]
struct Task {
    /// Otherwise a day with no statement is left to its own run, which takes days in order.
    may_open: bool,
    rounds: u32,
}

/// Each user's days that are still to do, oldest first.
struct Agenda(BTreeMap<UserId, BTreeMap<Day, Task>>);

impl Agenda {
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

    /// A changed count also changes what later reversals of it were worth.
    fn close(&mut self, Books { earner, row, revised, .. }: &Books) {
        self.0.get_mut(&earner.user).map(|days| days.remove(&earner.day));
        for later in row.iter().chain(revised).flat_map(|row| row.booked_after(earner.day)) {
            self.add(&earner.user, later);
        }
    }
}

/// A committed journal on its way to its row.
struct Posting<'a> {
    books: &'a Books,
    balance: &'a Balance,
    journal: &'a Journal,
    row: &'a PointsDay,
}

impl<'a> Posting<'a> {
    fn of(books: &'a Books, balance: &'a Balance, row: Option<&'a PointsDay>) -> Option<Self> {
        Some(Self { books, balance, journal: balance.journal.as_ref()?, row: row? })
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
        let mut terms = Terms { rulebook, levels: controls.levels() };
        loop {
            let settled = self.settle_under(&terms, run, earners, stamp).await?;
            // A repair may have passed these users meanwhile, and been undone.
            let rulebook = self.store.rulebook().await?;
            if rulebook == terms.rulebook {
                return Ok(settled);
            }
            terms.rulebook = rulebook;
        }
    }

    async fn settle_under(
        &self,
        terms: &Terms,
        run: &Run,
        earners: &[Earner],
        stamp: &Stamp,
    ) -> Result<Vec<Settled>> {
        let (mut agenda, mut settled) = (Agenda(BTreeMap::new()), Vec::new());
        for Earner { user, day } in earners {
            agenda.add(user, *day).may_open =
                matches!(run.id.kind, RunKind::Settlement | RunKind::Late);
        }
        // A first settlement writes every balance, so its guards catch a stale read.
        let is_first = run.id.kind == RunKind::Settlement && run.attempt == 1;
        let mut read = if is_first { Read::Eventual } else { Read::Strong };
        loop {
            let round = agenda.next_round()?;
            if round.is_empty() {
                return Ok(settled);
            }
            let books = self.store.books(round, read).await?;
            let absent = self.accounts_of_absent(&books, run.id.day).await?;
            let (mut restated, mut leftovers) = (Vec::new(), Vec::new());
            for books in &books {
                let Books { earner, balance, row, revised, unposted } = books;
                if unposted.is_some() {
                    leftovers.extend(Posting::of(books, balance, unposted.as_ref()));
                    continue;
                }
                let may_open = agenda.add(&earner.user, earner.day).may_open;
                let row = row.as_ref().filter(|row| may_open || row.statement.is_some());
                let is_active = row.is_some_and(PointsDay::has_visit)
                    || absent.get(&earner.user).is_some_and(|it| Notice::reaches(it, earner.day));
                let is_opened_late =
                    earner.day < run.id.day && row.is_some_and(|it| it.statement.is_none());
                let telling = match earner.day {
                    day if is_active && day == run.id.day => Telling::Report,
                    day if is_opened_late || day < oldest_online_day(run.id.day.next()) => {
                        Telling::Never
                    }
                    _ => Telling::Later,
                };
                match row.and_then(|row| balance.restated(row, revised, terms, telling)) {
                    Some(balance) => restated.push((books, balance)),
                    None if read == Read::Strong => {
                        agenda.close(books);
                        let statement = row.and_then(|row| row.statement.clone());
                        let (earner, balance) = (earner.clone(), balance.clone());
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
            for Posting { books, balance, journal, .. } in self.post(committed, stamp).await? {
                agenda.close(books);
                let (earner, statement) = (books.earner.clone(), journal.statement.clone());
                settled.push(Settled { earner, statement, balance: balance.clone() });
            }
            read = Read::Strong;
        }
    }

    /// A day's own visit shows that its user is active; only the others need looking up.
    async fn accounts_of_absent(
        &self,
        books: &[Books],
        day: Day,
    ) -> Result<HashMap<UserId, Account>> {
        let is_absent =
            |row: &PointsDay| row.day == day && row.statement.is_none() && !row.has_visit();
        let absent = books.iter().filter(|books| books.row.as_ref().is_some_and(is_absent));
        let users = Vec::from_iter(absent.map(|books| books.earner.user.clone()));
        Ok(self.store.get_many(&users, Read::Eventual).await?)
    }

    async fn commit<'a>(&self, restated: &'a [(&'a Books, Balance)]) -> Result<Vec<Posting<'a>>> {
        let saves =
            restated.iter().map(|(books, new)| self.store.save_balance(&books.earner.user, new));
        let saved = done(restated, side_by_side(saves.collect()).await?);
        Ok(saved.filter_map(|(books, new)| Posting::of(books, new, books.row.as_ref())).collect())
    }

    /// Finishes the work of a settlement that committed a balance and did not post its journal.
    pub(crate) async fn post_leftover(&self, books: &Books, stamp: &Stamp) -> Result<()> {
        let leftover = Posting::of(books, &books.balance, books.unposted.as_ref());
        self.post(Vec::from_iter(leftover), stamp).await.map(drop)
    }

    /// Returns those that were posted.
    async fn post<'a>(
        &self,
        postings: Vec<Posting<'a>>,
        stamp: &Stamp,
    ) -> Result<Vec<Posting<'a>>> {
        self.archive
            .store(postings.iter().map(|it| (&it.books.earner.user, it.journal)).collect())
            .await?;
        let posts = postings
            .iter()
            .map(|it| self.store.post_journal(&it.books.earner.user, it.journal, it.row, stamp));
        let commits = side_by_side(posts.collect()).await?;
        Ok(done(postings, commits).collect())
    }
}

fn done<T>(items: impl IntoIterator<Item = T>, commits: Vec<Commit>) -> impl Iterator<Item = T> {
    items
        .into_iter()
        .zip(commits)
        .filter_map(|(item, commit)| (commit == Commit::Done).then_some(item))
}
