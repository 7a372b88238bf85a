//! The records that an import takes and an export gives: one for each line of a JSON Lines file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{
    Invalid,
    article::ArticleName,
    attachment::Attachment,
    comment::CommentBody,
    content::Status,
    ids::{CircleId, CommentId, ExternalId, Fingerprint, PostId, SectionId, Target, UserId},
    moderation::{Ban, Policy, SectionPolicy},
    notification::check_mentions,
    post::{Custom, PostBody},
    ranking::{Cadence, MAX_PINS},
    section::{Section, WhoMayPost},
    text,
    thread::ThreadSettings,
    tie::Bond,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ImportRecord {
    Section(ImportedSection),
    User(ImportedUser),
    Alias(ImportedAlias),
    Post(Box<ImportedPost>),
    Comment(ImportedComment),
    Like(ImportedLike),
    Follow(ImportedFollow),
    Tie(ImportedTie),
    Balance(ImportedBalance),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedSection {
    pub id: SectionId,
    pub name: String,
    pub description: Option<String>,
    pub who_may_post: Option<WhoMayPost>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub publishers: Vec<UserId>,
    #[schema(value_type = Option<u8>)]
    pub cadence_minutes: Option<Cadence>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: Vec<PostId>,
    pub policy: Option<SectionPolicy>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedUser {
    pub id: UserId,
    pub name: Option<String>,
    pub avatar_url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ban: Option<Ban>,
}

/// Another name under which an article's thread is found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedAlias {
    /// Of a URL or an external ID, as an export gives it.
    #[schema(value_type = String)]
    pub hash: Fingerprint,
    pub post: PostId,
}

/// Needs `id`, `external_id` or both.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedPost {
    /// The one that it had in the site that was exported.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<PostId>,
    #[serde(skip_serializing_if = "is_default")]
    pub external_id: Option<ExternalId>,
    pub author: UserId,
    pub section: Option<SectionId>,
    pub title: Option<String>,
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "is_default")]
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub custom: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mentions: Vec<UserId>,
    #[serde(skip_serializing_if = "is_default")]
    pub share_of: Option<ExternalId>,
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// `published` if absent.
    pub status: Option<Status>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub locked: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub slow_mode_seconds: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: Vec<CommentId>,
    #[serde(skip_serializing_if = "is_default")]
    pub review: Option<Policy>,
    /// Whether it is an article. One with a `url` always is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub article: bool,
    /// Whether staff wrote it, so that reports cannot hide it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_staff: bool,
    /// Of a deleted article: whether its comments can still be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_thread: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedComment {
    pub external_id: ExternalId,
    /// The post that it comments on, or the comment that it replies to.
    pub on: ExternalTarget,
    /// For a reply: where it goes, at the top level, if its parent is missing.
    #[serde(skip_serializing_if = "is_default")]
    pub post: Option<ExternalId>,
    pub author: UserId,
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub circle: Option<CircleId>,
    /// Whether staff wrote it, so that reports cannot hide it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_staff: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mentions: Vec<UserId>,
    /// `published` if absent.
    pub status: Option<Status>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedLike {
    pub user: UserId,
    pub on: ExternalTarget,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedFollow {
    pub follower: UserId,
    pub followed: UserId,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

/// Whether `user` mutes or blocks `other`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedTie {
    pub user: UserId,
    pub other: UserId,
    #[serde(default)]
    pub mute: bool,
    #[serde(default)]
    pub block: bool,
}

/// The points that a user begins with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedBalance {
    pub user: UserId,
    pub points: i64,
}

/// A post or a comment, by its `external_id` or by its own ID.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExternalTarget {
    Post(ExternalId),
    Comment(ExternalId),
}

impl ExternalTarget {
    pub fn id(&self) -> Target {
        match self {
            Self::Post(name) => Target::Post(PostId::imported_as(name)),
            Self::Comment(name) => Target::Comment(CommentId::imported_as(name)),
        }
    }
}

impl ImportedSection {
    pub fn section(self) -> Section {
        let Self {
            id,
            name,
            description,
            who_may_post,
            publishers,
            cadence_minutes: cadence,
            pinned,
            policy,
        } = self;
        let (who_may_post, policy) =
            (who_may_post.unwrap_or(WhoMayPost::Everyone), policy.unwrap_or_default());
        Section { id, name, description, who_may_post, publishers, cadence, pinned, policy }
    }
}

impl ImportedUser {
    pub fn named(id: UserId, name: Option<String>) -> Self {
        Self { id, name, avatar_url: None, ban: None }
    }
}

impl ImportedPost {
    pub fn new(external_id: Option<ExternalId>, author: UserId, created_at: Timestamp) -> Self {
        let (id, section, title, text, attachments, custom, mentions, share_of, url, status) =
            Default::default();
        let (locked, slow_mode_seconds, pinned, review, keeps_thread) = Default::default();
        Self {
            id,
            external_id,
            author,
            section,
            title,
            text,
            attachments,
            custom,
            mentions,
            share_of,
            url,
            status,
            created_at,
            locked,
            slow_mode_seconds,
            pinned,
            review,
            article: false,
            by_staff: false,
            keeps_thread,
        }
    }

    pub fn post_id(&self) -> Result<PostId, Invalid> {
        let id = self.id.or(self.external_id.as_ref().map(PostId::imported_as));
        id.ok_or_else(|| Invalid::new("invalid_field", "external_id: a post needs one"))
    }

    pub fn body(&self) -> Result<PostBody, Invalid> {
        let (title, text, attachments) =
            (self.title.clone(), self.text.clone(), self.attachments.clone());
        Ok(PostBody {
            title,
            text,
            attachments,
            custom: self.custom.clone().map(Custom::new).transpose()?,
        })
    }

    pub fn thread(&self) -> ThreadSettings {
        let &Self { locked, slow_mode_seconds, review, .. } = self;
        ThreadSettings { locked, slow_mode_seconds, pinned: self.pinned.clone(), review }
    }
}

impl ImportedComment {
    pub fn new(
        external_id: ExternalId,
        on: ExternalTarget,
        author: UserId,
        text: String,
        created_at: Timestamp,
    ) -> Self {
        let (post, circle, mentions, status) = Default::default();
        Self {
            external_id,
            on,
            post,
            author,
            text,
            circle,
            by_staff: false,
            mentions,
            status,
            created_at,
        }
    }
}

impl From<ImportedPost> for ImportRecord {
    fn from(post: ImportedPost) -> Self {
        Self::Post(post.into())
    }
}

impl ImportRecord {
    /// Whose doing it is, and when. What has no time of its own is as old as can be.
    pub fn owners(&self) -> (Vec<&UserId>, Timestamp) {
        match self {
            Self::Section(_) | Self::Alias(_) => (Vec::new(), Timestamp::UNIX_EPOCH),
            Self::User(it) => (vec![&it.id], Timestamp::UNIX_EPOCH),
            Self::Post(it) => (vec![&it.author], it.created_at),
            Self::Comment(it) => (vec![&it.author], it.created_at),
            Self::Like(it) => (vec![&it.user], it.created_at),
            Self::Follow(it) => (vec![&it.follower, &it.followed], it.created_at),
            Self::Tie(it) => (vec![&it.user], Timestamp::UNIX_EPOCH),
            Self::Balance(it) => (vec![&it.user], Timestamp::UNIX_EPOCH),
        }
    }

    /// All that can be judged without the site.
    pub fn check(&self) -> Result<(), Invalid> {
        let (owners, created_at) = self.owners();
        if created_at < Timestamp::UNIX_EPOCH {
            return Err(Invalid::new("invalid_time", "created_at: must not be before 1970"));
        }
        if owners.into_iter().any(UserId::is_probe) {
            return Err(Invalid::new("invalid_id", "user: is a reserved ID"));
        }
        match self {
            Self::Section(it) if it.pinned.len() > MAX_PINS => {
                Err(Invalid::new("invalid_pins", format!("pinned: the limit is {MAX_PINS}")))
            }
            Self::Section(it) => it.clone().section().check(),
            Self::User(it) => {
                it.name.iter().try_for_each(|name| text::NAME.require("name", name))?;
                it.ban.iter().try_for_each(|ban| text::NOTE.require("ban.reason", &ban.reason))?;
                it.avatar_url.iter().try_for_each(|url| text::check_web_url("avatar_url", url))
            }
            Self::Alias(it) if !it.hash.is_well_formed() => {
                Err(Invalid::new("invalid_field", "hash: must be as an export gives it"))
            }
            Self::Post(it) => {
                it.post_id()?;
                it.url.as_deref().map(ArticleName::url).transpose()?;
                it.thread().check()?;
                check_mentions(Some(it.mentions.clone()))?;
                it.body()?.check_limits()
            }
            Self::Comment(it) => {
                check_mentions(Some(it.mentions.clone()))?;
                CommentBody { text: it.text.clone() }.check_limits()
            }
            Self::Follow(it) => Bond::Follow.check(&it.follower, &it.followed),
            Self::Tie(it) => Bond::Block.check(&it.user, &it.other),
            Self::Alias(_) | Self::Like(_) | Self::Balance(_) => Ok(()),
        }
    }
}
