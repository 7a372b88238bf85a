//! The rows that a settled site has for its users and follows, made directly. A benchmark loads a
//! million follows this way in seconds.

use teahouse_domain::{
    account::Account, content::Origin, delivery::Delivery, ids::UserId, tie::Tie,
};

use crate::{
    Fact, Record, Result, Slot, Stamp, UserCounts,
    audiences::{FOLLOWER, PULL},
    counts::{FOLLOWERS, FOLLOWING},
    item::{self, Item, number},
    keys,
};

/// It leaves out the follows' markers, so the site cannot count an unfollow.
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
