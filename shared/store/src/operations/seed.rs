//! Builds the rows of users, follows, feeds and points directly, without events. A benchmark loads
//! a million follows this way in seconds.

use teahouse_domain::{
    Content, Fingerprint, Origin, SectionId, Status, UserId,
    people::{Account, Byline, Tie},
    points::{Action, Earner},
    posts::{Post, PostBody, PostCard, PostHead},
    ranking::Candidate,
    timelines::Delivery,
};

use crate::{
    AUTHOR, COMMENTS, FOLLOWERS, FOLLOWING, Fact, Item, LIKES, Position, PostCounts, Record,
    Result, Slot, Stamp, UserCounts, item,
    keys::{self, LIST_PK, LIST_SK, SECTION_PK},
    number,
    points::{CREATED, DAY_ROW, WRITES, days},
    posts::{PostRow, cards::CARD},
    string,
    timelines::{FOLLOWER, PULL},
};

/// Markers are left out, so a seeded site cannot count an unfollow or an unlike.
#[derive(Default)]
pub struct Seed {
    pub facts: Vec<serde_dynamo::Item>,
    pub views: Vec<serde_dynamo::Item>,
}

fn first_version<T: Fact>(id: &T::Id, fact: &T, stamp: &Stamp) -> Result<serde_dynamo::Item> {
    Slot::vacant(id).successor(fact, stamp).map(Item::into)
}

impl Seed {
    pub fn account(&mut self, account: &Account, stamp: &Stamp) -> Result<()> {
        self.facts.push(first_version(&account.id, account, stamp)?);
        Ok(())
    }

    pub fn user(
        &mut self,
        delivery: &Delivery,
        followers: usize,
        following: usize,
        stamp: &Stamp,
    ) -> Result<()> {
        let mut counts = item::tagged(&UserCounts::key(&delivery.author), UserCounts::TYPE);
        counts.insert(FOLLOWERS.to_owned(), number(followers));
        counts.insert(FOLLOWING.to_owned(), number(following));
        self.views.extend([counts.into(), first_version(&delivery.author, delivery, stamp)?]);
        Ok(())
    }

    /// Adds the rows that rankings and feeds read for a post, but not the post itself.
    pub fn candidate(&mut self, section: &SectionId, post: &Candidate, text: &str) -> Result<()> {
        let Candidate { id, author, created_at, likes, comments } = post.clone();
        let mut counts = item::tagged(&PostCounts::key(&id), PostCounts::TYPE);
        let attributes = [
            (AUTHOR, string(&author)),
            (LIKES, number(likes)),
            (COMMENTS, number(comments)),
            (SECTION_PK, string(keys::section_posts(section).pk)),
            (LIST_PK, string(keys::site_posts().pk)),
            (LIST_SK, string(Position::timed(created_at, id))),
        ];
        counts.extend(attributes.map(|(name, value)| (name.to_owned(), value)));
        let section = Some(section.clone());
        let origin = Origin::Import;
        let body = PostBody { text: Some(text.to_owned()), ..PostBody::default() };
        let head = PostHead::new(id, author, section, created_at, origin);
        let content = Content::new(Status::Published, body);
        let post = Post::new(head, content, Fingerprint::of(&[text]));
        let mut row = item::tagged(&PostRow::key(&id), PostRow::TYPE);
        row.insert(CARD.to_owned(), item::attribute(CARD, &PostCard::of(&post, Byline::of(None)))?);
        row.extend(
            [(LIKES, likes), (COMMENTS, comments)].map(|(name, n)| (name.to_owned(), number(n))),
        );
        self.views.extend([counts.into(), row.into()]);
        Ok(())
    }

    /// Adds a day's counts, before it is settled.
    pub fn points_day(&mut self, earner: &Earner, counts: &[(Action, i64)]) {
        let mut row = item::tagged(&days::row_key(earner), DAY_ROW);
        let attributes =
            days::list_keys(earner).into_iter().chain([(CREATED, number(1)), (WRITES, number(1))]);
        row.extend(attributes.map(|(name, value)| (name.to_owned(), value)));
        row.extend(
            counts
                .iter()
                .map(|(action, count)| (days::count_name(action, earner.day), number(count))),
        );
        self.views.push(row.into());
    }

    pub fn follow(
        &mut self,
        reader: &UserId,
        author: &UserId,
        pulled: bool,
        stamp: &Stamp,
    ) -> Result<()> {
        let mut tie = Tie::none(reader.clone(), author.clone());
        tie.follow(stamp.changed_at, Origin::Import);
        self.facts.push(first_version(&(reader.clone(), author.clone()), &tie, stamp)?);
        self.views.push(item::tagged(&keys::followers(author).key(reader), FOLLOWER).into());
        if pulled {
            self.views.push(item::tagged(&keys::pull_list(reader).key(author), PULL).into());
        }
        Ok(())
    }
}
