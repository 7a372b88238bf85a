//! Merges the lists that make up one reader's timeline.
//!
//! Down to the inbox's floor, those are the inbox, the reader's own outbox and the outboxes on
//! their pull list. Below it, and during a rebuild, they are the outboxes of everyone whom the
//! reader follows, if those are few enough.

use std::collections::{BTreeMap, HashSet};

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use teahouse_api::{OwnAccount, Services, paging::DEFAULT_LIMIT};
use teahouse_domain::{PostPosition, UserId};
use teahouse_store::{
    Listing, Merge, Position, Result, Slice, people::FirstFollows, timelines::TimelineEntry,
};
use tokio::sync::OnceCell;

use super::{
    RecentPosts,
    newest::NewestEntries,
    poll::{Poll, is_fresh},
};

/// How far to read ahead after finding hidden entries. Entries cost little until they are shown.
const READ_AHEAD: usize = 500;
/// Each query takes a socket, and Lambda allows about a thousand.
const QUERIES_AT_ONCE: usize = 200;

struct Inbox {
    /// The inbox holds every pushed post from here up, unless it is being rebuilt.
    floor: Position,
    is_rebuilding: bool,
    pulled: Vec<UserId>,
}

pub struct Sources<'a> {
    api: &'a Services,
    recent: &'a RecentPosts,
    reader: &'a UserId,
    account: &'a OwnAccount,
    poll: Option<&'a Poll>,
    now: Timestamp,
    inbox: OnceCell<Inbox>,
    followed: OnceCell<FirstFollows>,
    skipped: HashSet<UserId>,
    /// Entries that have been merged but not yet returned.
    ahead: Option<Slice<TimelineEntry>>,
    /// The start of the inbox and the outbox, if this is a first page.
    pub newest: Option<NewestEntries>,
    /// Entries that arrived just now.
    pub fresh: BTreeMap<Position, TimelineEntry>,
    /// Where the list was cut short, if the page got that far.
    pub truncated_at: Option<Position>,
    /// Whether a rebuild may yet add entries to the part that was read.
    pub has_gaps: bool,
}

impl<'a> Sources<'a> {
    pub fn new(
        api: &'a Services,
        recent: &'a RecentPosts,
        account: &'a OwnAccount,
        poll: Option<&'a Poll>,
        now: Timestamp,
    ) -> Self {
        Self {
            api,
            recent,
            reader: account.user(),
            account,
            poll,
            now,
            inbox: OnceCell::new(),
            followed: OnceCell::new(),
            skipped: HashSet::new(),
            ahead: None,
            newest: None,
            fresh: BTreeMap::new(),
            truncated_at: None,
            has_gaps: false,
        }
    }

    pub fn is_rebuilding(&self) -> bool {
        self.inbox.get().is_some_and(|inbox| inbox.is_rebuilding)
    }

    /// Leaves out these authors from now on.
    pub fn skip<'u>(&mut self, authors: impl Iterator<Item = &'u UserId>) {
        self.skipped.extend(authors.cloned());
        if let Some(ahead) = &mut self.ahead {
            ahead.entries.retain(|entry| !self.skipped.contains(&entry.value.author));
        }
    }

    /// Returns up to `wanted` further entries. The first call begins after `start`.
    pub async fn next(
        &mut self,
        start: Option<&Position>,
        wanted: usize,
    ) -> Result<Slice<TimelineEntry>> {
        let mut ahead = match self.ahead.take() {
            None => self.gather(start, wanted, wanted.max(DEFAULT_LIMIT)).await?,
            Some(Slice { mut entries, resume_after: Some(after) }) if entries.len() < wanted => {
                let more = self.gather(Some(&after), wanted - entries.len(), READ_AHEAD).await?;
                entries.extend(more.entries);
                Slice { entries, resume_after: more.resume_after }
            }
            Some(ahead) => ahead,
        };
        let slice = ahead.take_first(wanted);
        self.ahead = Some(ahead);
        Ok(slice)
    }

    async fn gather(
        &mut self,
        after: Option<&Position>,
        wanted: usize,
        depth: usize,
    ) -> Result<Slice<TimelineEntry>> {
        let store = &self.api.store;
        let pushed = Listing::inbox(self.reader);
        let own = Listing::outbox(self.reader);
        let (inbox, pushed, own) = tokio::try_join!(
            self.inbox.get_or_try_init(|| self.read_inbox()),
            store.list(&pushed, after, depth),
            store.list(&own, after, depth),
        )?;
        if after.is_none() {
            self.newest = Some(NewestEntries::of([&pushed, &own]));
        }
        let floor = inbox.floor.clone();
        let pulled = inbox.pulled.clone();
        let mut merge = Merge::new(READ_AHEAD);
        self.admit(&mut merge, pushed);
        self.admit(&mut merge, own);
        self.pull(&mut merge, &pulled, after, wanted).await?;

        let bottom = self.poll.map_or_else(Position::bottom, Poll::floor);
        let floor = floor.max(bottom.clone());
        if !self.is_rebuilding() {
            let mut exact = merge.slice().down_to(&floor);
            if exact.resume_after.is_some() || floor == bottom {
                return Ok(exact);
            }
            if exact.entries.len() >= wanted {
                exact.resume_after = exact.entries.last().map(|entry| entry.position.clone());
                return Ok(exact);
            }
        }

        let followed = self.followed.get_or_try_init(|| self.api.store.first_follows(self.reader));
        let FirstFollows { users: mut others, are_all: are_few } = followed.await?.clone();
        if are_few || self.is_rebuilding() {
            let pulled = HashSet::<&UserId>::from_iter(&pulled);
            others.retain(|author| !pulled.contains(author));
            self.pull(&mut merge, &others, after, wanted).await?;
        }
        if are_few {
            return Ok(merge.slice().down_to(&bottom));
        }
        self.has_gaps = self.is_rebuilding();
        self.truncated_at = (floor > bottom).then(|| floor.clone());
        Ok(merge.slice().down_to(&floor))
    }

    async fn pull(
        &mut self,
        merge: &mut Merge<TimelineEntry>,
        authors: &[UserId],
        after: Option<&Position>,
        wanted: usize,
    ) -> Result<()> {
        let store = &self.api.store;
        let recent = self.recent;
        let now = self.now;
        let depth = wanted.max(DEFAULT_LIMIT);
        let mut reads = Vec::new();
        for author in authors.iter().filter(|author| !self.skipped.contains(author)) {
            reads.push(move || recent.read(store, author, after, depth, now));
        }
        // An SDK call is a large future, so each is created only when it is about to run.
        let mut slices =
            stream::iter(reads).map(|read| read()).buffer_unordered(QUERIES_AT_ONCE).boxed();
        while let Some(slice) = slices.try_next().await? {
            self.admit(merge, slice);
        }
        Ok(())
    }

    fn admit(&mut self, merge: &mut Merge<TimelineEntry>, mut slice: Slice<TimelineEntry>) {
        slice.entries.retain(|entry| !self.skipped.contains(&entry.value.author));
        for entry in slice.entries.iter().filter(|entry| is_fresh(&entry.value, self.now)) {
            self.fresh.insert(entry.position.clone(), entry.value.clone());
        }
        slice.entries.retain(|entry| match self.poll {
            Some(poll) => poll.is_new(&entry.value),
            None => !entry.value.is_echo,
        });
        merge.add(slice);
    }

    async fn read_inbox(&self) -> Result<Inbox> {
        let store = &self.api.store;
        let pull_list = Listing::pulled_by(self.reader);
        let (account, pulled) =
            tokio::try_join!(self.account.read(store), store.list_all(&pull_list),)?;
        let account = account.fact();
        // A return is recorded only after its first request has been answered.
        let is_rebuilding = account.is_some_and(|account| account.rebuilding_since.is_some())
            || self.api.has_missed_posts(self.reader, account, self.now).await?;
        let window = PostPosition::start_of_window(self.now);
        let floor =
            account.and_then(|account| account.complete_since).unwrap_or(window).max(window);
        Ok(Inbox { floor: floor.into(), is_rebuilding, pulled })
    }
}
