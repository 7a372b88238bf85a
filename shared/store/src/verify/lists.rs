//! Cards, outboxes, followers and timelines against the facts.

use jiff::Timestamp;
use teahouse_domain::{
    account::Account,
    card::Card,
    comment::Comment,
    delivery::{Delivery, Mode},
    moderation::Item,
    post::Post,
    tie::Tie,
    timeline::{BACKFILL_POSTS, Place, TimelineSettings},
};

use super::{Evidence, Examiner, Flaw, side_by_side};
use crate::{
    Listing, Pair, Placed, Position, Read, Result, Row,
    audiences::{FOLLOWER, pull_key},
    keys,
};

pub fn unscreened(row: &Row) -> Result<Option<Flaw>> {
    let item = (row.read::<Post>()?.map(|it| Item::Post(it.into())))
        .or(row.read::<Comment>()?.map(|it| Item::Comment(it.into())))
        .or(row.read::<Account>()?.map(|it| Item::Name(it.into())));
    Ok(item.filter(|item| item.standing().awaits_screening).map(|item| Flaw::Unscreened(item.id())))
}

impl Examiner<'_> {
    pub async fn posts(&self, rows: &[Row]) -> Result<Vec<Evidence>> {
        let posts = Row::all::<Post>(rows)?;
        let entry_of =
            |post: &Post| keys::outbox(&post.head.author).key(Position::from(post.head.place()));
        let sectioned = Vec::from_iter(
            posts.iter().filter(|it| it.head.section.is_some()).map(|it| it.head.id),
        );
        let (entries, cards) = tokio::try_join!(
            self.store.get_items(posts.iter().map(entry_of).collect(), Read::Strong),
            self.store.get_many::<Card>(&sectioned, Read::Strong),
        )?;
        let mut flaws = Vec::new();
        for post in &posts {
            let (id, card) =
                (post.head.id, cards.get(&post.head.id).and_then(|card| card.post.as_ref()));
            flaws.extend(
                (entries.contains_key(&entry_of(post)) != post.is_in_outbox_of(&post.head.author))
                    .then_some(Flaw::Outbox(id)),
            );
            flaws.extend(
                (post.head.section.is_some() && card != Card::of(post).post.as_ref())
                    .then_some(Flaw::Card(id)),
            );
        }
        Ok(flaws.into_iter().map(Evidence::from).collect())
    }

    /// From both sides, because either can be there without the other.
    pub async fn edges(&self, rows: &[Row]) -> Result<Vec<Evidence>> {
        let edges = rows
            .iter()
            .filter(|row| row.is(FOLLOWER))
            .filter_map(|row| row.key.sk.parse().ok().zip(row.owner()));
        let pairs = Vec::from_iter(
            edges.chain(Row::all::<Tie>(rows)?.into_iter().map(|tie| (tie.user, tie.other))),
        );
        let edge_of = |(reader, author): &Pair| keys::followers(author).key(reader);
        let (ties, edges) = tokio::try_join!(
            self.store.get_many::<Tie>(&pairs, Read::Strong),
            self.store.get_items(pairs.iter().map(edge_of).collect(), Read::Strong),
        )?;
        let wrong = pairs.into_iter().filter(|it| {
            ties.get(it).is_some_and(|tie| tie.following) != edges.contains_key(&edge_of(it))
        });
        Ok(wrong.map(|pair| Flaw::FollowerEdge(pair).into()).collect())
    }

    /// Those of absent readers are rebuilt when they come.
    pub async fn timelines(&self, rows: &[Row]) -> Result<Vec<Evidence>> {
        let follows = Row::all::<Tie>(rows)?.into_iter().filter(|tie| tie.following);
        let (readers, authors): (Vec<_>, Vec<_>) = follows.map(|tie| (tie.user, tie.other)).unzip();
        if readers.is_empty() {
            return Ok(Vec::new());
        }
        let (settings, accounts, deliveries) = tokio::try_join!(
            self.store.settings::<TimelineSettings>(),
            self.store.get_many::<Account>(&readers, Read::Strong),
            self.store.get_many::<Delivery>(&authors, Read::Strong),
        )?;
        let mut judging = Vec::new();
        for pair in readers.into_iter().zip(authors) {
            let is_kept = |it: &&Account| {
                it.rebuilding_since.is_none() && !settings.was_absent(it.seen_at, self.now)
            };
            if let Some(reader) = accounts.get(&pair.0).filter(is_kept) {
                judging.push(self.timeline(reader, deliveries.get(&pair.1), pair));
            }
        }
        side_by_side(judging).await
    }

    async fn timeline(
        &self,
        reader: &Account,
        delivery: Option<&Delivery>,
        pair: Pair,
    ) -> Result<Vec<Flaw>> {
        let wanted = match delivery {
            Some(Delivery { mode: Mode::Listing { .. }, .. }) => Vec::new(),
            Some(delivery) if delivery.is_listed(self.now) => vec![pull_key(&pair)],
            _ => {
                let posts = self.pushed_posts(reader, &pair).await?.into_iter();
                posts.map(|it| keys::inbox(&reader.id).key(Position::from(it.place))).collect()
            }
        };
        let is_whole = wanted.len() == self.store.get_items(wanted, Read::Strong).await?.len();
        Ok(Vec::from_iter((!is_whole).then_some(Flaw::Timeline(pair))))
    }

    /// The author's newest that the reader's inbox is to hold.
    pub async fn pushed_posts(&self, reader: &Account, (_, author): &Pair) -> Result<Vec<Placed>> {
        let window = Place::start_of_window(self.now);
        let floor = reader.complete_since.unwrap_or(window).max(window);
        let outbox =
            Listing::posts_of(author).between(floor.into(), Position::timed(Timestamp::MAX, ""));
        self.store.list_first(&outbox, BACKFILL_POSTS).await
    }
}
