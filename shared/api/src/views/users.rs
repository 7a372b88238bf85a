//! Users, alone and as authors.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use teahouse_domain::{account::Account, ids::UserId, levels::level_for, relation::Follow};
use teahouse_store::{Read, UserCounts};
use utoipa::ToSchema;

use super::Views;
use crate::{Problem, Result};

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Author)]
pub struct AuthorView {
    pub id: UserId,
    /// Null until the user sets one.
    #[schema(required)]
    name: Option<String>,
    #[schema(required)]
    avatar_url: Option<String>,
    level: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = User)]
pub struct UserView {
    #[serde(flatten)]
    profile: AuthorView,
    follower_count: i64,
    following_count: i64,
    /// Of settled days.
    points: i64,
    /// Whether the viewer follows this user.
    following: bool,
}

pub fn user_not_found() -> Problem {
    Problem::not_found("user_not_found", "id: no such user")
}

pub(super) struct Profiles {
    accounts: HashMap<UserId, Account>,
    counts: HashMap<UserId, UserCounts>,
}

impl Profiles {
    fn counts(&self, id: &UserId) -> UserCounts {
        self.counts.get(id).copied().unwrap_or_default()
    }

    pub fn author(&self, id: &UserId) -> AuthorView {
        let account = self.accounts.get(id);
        AuthorView {
            id: id.clone(),
            name: account.and_then(|account| account.name.clone()),
            avatar_url: account.and_then(|account| account.avatar_url.clone()),
            level: level_for(self.counts(id).points),
        }
    }

    fn user(&self, id: &UserId, following: bool) -> UserView {
        let counts = self.counts(id);
        UserView {
            profile: self.author(id),
            follower_count: counts.followers,
            following_count: counts.following,
            points: counts.points,
            following,
        }
    }
}

impl Views<'_> {
    pub(super) async fn profiles(self, ids: &[UserId], read: Read) -> Result<Profiles> {
        let (accounts, counts) =
            tokio::try_join!(self.store.get_many(ids, read), self.store.get_many(ids, read))?;
        Ok(Profiles { accounts, counts })
    }

    /// Those of `users` whom the viewer follows, as of now.
    pub async fn followed(self, users: &[UserId]) -> Result<HashSet<UserId>> {
        let Some(viewer) = self.viewer.user() else { return Ok(HashSet::new()) };
        let others = users.iter().filter(|user| *user != viewer);
        let ids: Vec<_> = others.map(|user| (viewer.clone(), user.clone())).collect();
        let follows = self.store.get_many::<Follow>(&ids, Read::Strong).await?.into_values();
        Ok(follows.filter(|follow| follow.active).map(|follow| follow.head.followed).collect())
    }

    /// Views of users who are known to exist.
    pub async fn users(self, ids: Vec<UserId>) -> Result<HashMap<UserId, UserView>> {
        let (profiles, followed) =
            tokio::try_join!(self.profiles(&ids, Read::Eventual), self.followed(&ids))?;
        Ok(ids.iter().map(|id| (id.clone(), profiles.user(id, followed.contains(id)))).collect())
    }

    /// A user exists from their first signed-in request, or from being followed.
    pub async fn user(self, id: &UserId) -> Result<UserView> {
        let ids = std::slice::from_ref(id);
        let (profiles, followed) =
            tokio::try_join!(self.profiles(ids, Read::Strong), self.followed(ids))?;
        let stored = profiles.accounts.contains_key(id) || profiles.counts.contains_key(id);
        let following = followed.contains(id);
        let exists = stored || following || self.viewer.is(id);
        exists.then(|| profiles.user(id, following)).ok_or_else(user_not_found)
    }
}
