//! The three things that are moderated, as one.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Act, Effect, Standing};
use crate::{
    Invalid,
    account::Account,
    comment::Comment,
    content::Status,
    event::Change,
    ids::{CommentId, PostId, UserId, serde_as_string},
    post::{Post, PostBody},
};

const NAME_PREFIX: &str = "name:";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemId {
    Post(PostId),
    Comment(CommentId),
    Name(UserId),
}

impl FromStr for ItemId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if let Some(user) = text.strip_prefix(NAME_PREFIX) {
            return user.parse().map(Self::Name);
        }
        let id = text.parse().map(Self::Post).or_else(|_| text.parse().map(Self::Comment));
        id.map_err(|_| {
            Invalid::new("invalid_id", "must be a post's ID, a comment's, or `name:` and a user's")
        })
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Post(id) => id.fmt(f),
            Self::Comment(id) => id.fmt(f),
            Self::Name(user) => write!(f, "{NAME_PREFIX}{user}"),
        }
    }
}

serde_as_string!(ItemId);

/// What there is to screen.
#[derive(Debug, Clone, Default)]
pub struct Writing {
    /// For the word lists and the model.
    pub prose: Vec<String>,
    /// URLs and custom fields, for the word lists alone.
    pub labels: Vec<String>,
    /// The circle of a top-level comment. The model reads it apart, or a long text would drown it.
    pub circle: Option<String>,
}

impl Writing {
    pub fn of(text: &str) -> Self {
        Self { prose: vec![text.to_owned()], ..Self::default() }
    }

    /// What a model reads.
    pub fn text(&self) -> String {
        self.prose.join("\n")
    }

    fn of_post(post: &Post, body: &PostBody) -> Self {
        let transcript = post.media_verdict_on(body).and_then(|it| it.transcript.as_ref());
        let mut labels = Vec::from_iter(body.attachments.iter().map(|it| it.url.clone()));
        body.custom
            .iter()
            .for_each(|custom| strings_in(Value::Object(custom.fields()), &mut labels));
        Self {
            prose: body.title.iter().chain(&body.text).chain(transcript).cloned().collect(),
            labels,
            circle: None,
        }
    }
}

fn strings_in(value: Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.into_iter().for_each(|item| strings_in(item, found)),
        Value::Object(fields) => fields.into_iter().for_each(|(_, item)| strings_in(item, found)),
        _ => {}
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    Post(Box<Post>),
    Comment(Box<Comment>),
    Name(Box<Account>),
}

impl Item {
    pub fn id(&self) -> ItemId {
        match self {
            Self::Post(post) => ItemId::Post(post.head.id),
            Self::Comment(comment) => ItemId::Comment(comment.head.id),
            Self::Name(account) => ItemId::Name(account.id.clone()),
        }
    }

    pub fn author(&self) -> &UserId {
        match self {
            Self::Post(post) => &post.head.author,
            Self::Comment(comment) => &comment.head.author,
            Self::Name(account) => &account.id,
        }
    }

    pub fn standing(&self) -> Standing<'_> {
        match self {
            Self::Post(post) => post.content.standing(),
            Self::Comment(comment) => comment.content.standing(),
            Self::Name(account) => account.name.standing(),
        }
    }

    pub fn is_article(&self) -> bool {
        matches!(self, Self::Post(post) if post.is_article())
    }

    /// Whether it is the site's own word, which neither a model nor reports may hide.
    pub fn is_official(&self) -> bool {
        self.is_article() || self.standing().by_staff
    }

    pub fn awaits_screening_of(&self, revision: u32) -> bool {
        self.standing().awaits_screening && self.standing().revision == revision
    }

    /// The event that has it screened, if it awaits that.
    pub fn submission(&self) -> Option<Change> {
        let Standing { revision, awaits_screening, .. } = self.standing();
        awaits_screening.then(|| match self.id() {
            ItemId::Post(id) => Change::PostSubmitted { id, revision },
            ItemId::Comment(id) => Change::CommentSubmitted { id, revision },
            ItemId::Name(user) => Change::NameSubmitted { user, revision },
        })
    }

    pub fn undergo(&mut self, act: &Act, now: Timestamp) -> Effect {
        match self {
            Self::Post(post) => post.content.undergo(act, now),
            Self::Comment(comment) => comment.content.undergo(act, now),
            Self::Name(account) => account.name.undergo(act, now),
        }
    }

    /// The latest revision; `None` once deleted.
    pub fn writing(&self) -> Option<Writing> {
        self.writings().pop()
    }

    pub fn public_writing(&self) -> Option<Writing> {
        self.writings().into_iter().next().filter(|_| self.standing().status == Status::Published)
    }

    fn writings(&self) -> Vec<Writing> {
        match self {
            Self::Post(post) => {
                post.content.bodies().map(|body| Writing::of_post(post, body)).collect()
            }
            Self::Comment(comment) => {
                let circle = comment.head.as_top().and_then(|top| top.circle);
                let circle = circle.map(|circle| circle.to_string());
                let writing = |text| Writing { circle: circle.clone(), ..Writing::of(text) };
                comment.content.bodies().map(|body| writing(&body.text)).collect()
            }
            Self::Name(account) => account.name.bodies().map(|name| Writing::of(name)).collect(),
        }
    }
}
