//! The four files of a dump, as typed rows.

use std::path::Path;

use anyhow::Result;
use jiff::{Timestamp, civil::DateTime, tz::Offset};

use crate::import::xml::{Row, Rows};

pub trait Table: Sized {
    const FILE: &'static str;
    const ROOT: &'static str;

    fn read(row: &Row) -> Result<Self>;

    /// Each row, with its file and line.
    fn rows(folder: &Path) -> Result<impl Iterator<Item = Result<(String, Self)>>> {
        let rows = Rows::open(folder, Self::FILE, Self::ROOT)?;
        Ok(rows.map(|row| row.and_then(|row| Self::read(&row).map(|typed| (row.place, typed)))))
    }
}

pub enum Author {
    Member(i64),
    /// Someone with no account left: only a name, if that.
    Guest(Option<String>),
}

impl Author {
    fn read(row: &Row, id: &str, name: &str) -> Result<Self> {
        Ok(row.optional(id)?.map_or(Self::Guest(row.optional(name)?), Self::Member))
    }
}

/// A dump's times are in UTC, and do not say so.
fn created_at(row: &Row) -> Result<Timestamp> {
    Ok(Offset::UTC.to_timestamp(row.required::<DateTime>("CreationDate")?)?)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Question,
    Answer {
        question: u64,
    },
    /// A tag wiki, an election speech or the like.
    Other,
}

pub struct Post {
    pub id: u64,
    pub kind: Kind,
    pub author: Author,
    pub title: Option<String>,
    pub html: String,
    pub deleted: bool,
    pub created_at: Timestamp,
}

impl Table for Post {
    const FILE: &'static str = "Posts.xml";
    const ROOT: &'static str = "posts";

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.required("Id")?,
            kind: match row.required::<u8>("PostTypeId")? {
                1 => Kind::Question,
                2 => Kind::Answer { question: row.required("ParentId")? },
                _ => Kind::Other,
            },
            author: Author::read(row, "OwnerUserId", "OwnerDisplayName")?,
            title: row.optional("Title")?,
            html: row.optional("Body")?.unwrap_or_default(),
            deleted: row.optional::<String>("DeletionDate")?.is_some(),
            created_at: created_at(row)?,
        })
    }
}

pub struct Comment {
    pub id: u64,
    pub post: u64,
    pub author: Author,
    pub markdown: String,
    pub created_at: Timestamp,
}

impl Table for Comment {
    const FILE: &'static str = "Comments.xml";
    const ROOT: &'static str = "comments";

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.required("Id")?,
            post: row.required("PostId")?,
            author: Author::read(row, "UserId", "UserDisplayName")?,
            markdown: row.optional("Text")?.unwrap_or_default(),
            created_at: created_at(row)?,
        })
    }
}

pub struct Vote {
    pub id: u64,
    pub post: u64,
    pub is_up: bool,
    pub created_at: Timestamp,
}

impl Table for Vote {
    const FILE: &'static str = "Votes.xml";
    const ROOT: &'static str = "votes";

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.required("Id")?,
            post: row.required("PostId")?,
            is_up: row.required::<u8>("VoteTypeId")? == 2,
            created_at: created_at(row)?,
        })
    }
}

pub struct User {
    pub id: i64,
    pub name: Option<String>,
    pub avatar_url: Option<String>,
}

impl Table for User {
    const FILE: &'static str = "Users.xml";
    const ROOT: &'static str = "users";

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.required("Id")?,
            name: row.optional("DisplayName")?,
            avatar_url: row.optional("ProfileImageUrl")?,
        })
    }
}
