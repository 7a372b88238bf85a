//! A Stack Exchange dump: a question is a post, an answer a top-level comment, a comment a
//! top-level comment or a reply to its answer, and an up-vote a like.

mod rows;
mod site;

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use teahouse_domain::{
    content::Status,
    ids::{SectionId, UserId},
    import::{
        ExternalTarget, ImportRecord, ImportedComment, ImportedLike, ImportedPost, ImportedUser,
    },
    text,
};

use self::rows::{Author, Comment, Kind, Post, Table, User, Vote};
pub use self::site::Site;
use super::{Upload, html};

pub struct Dump {
    folder: PathBuf,
    site: Site,
    kinds: HashMap<u64, Kind>,
    /// The names of authors who are not in `Users.xml`.
    guests: BTreeMap<UserId, String>,
    rows: u64,
}

impl Dump {
    /// Reads every file through, so that a broken one stops the import before it stores anything.
    pub fn check(folder: &Path, site: Site, progress: &ProgressBar) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "{} is not a folder; give the one that holds Posts.xml",
            folder.display()
        );
        let mut dump = Self {
            folder: folder.to_owned(),
            site,
            kinds: HashMap::new(),
            guests: BTreeMap::new(),
            rows: 0,
        };
        for row in Post::rows(folder)? {
            let (_, post) = row?;
            dump.kinds.insert(post.id, post.kind);
            dump.note_guest(post.author)?;
            progress.inc(1);
        }
        for row in Comment::rows(folder)? {
            dump.note_guest(row?.1.author)?;
            progress.inc(1);
        }
        Vote::rows(folder)?.try_for_each(|row| row.map(|_| progress.inc(1)))?;
        User::rows(folder)?.try_for_each(|row| row.map(|_| progress.inc(1)))?;
        dump.rows = progress.position();
        Ok(dump)
    }

    fn note_guest(&mut self, author: Author) -> Result<()> {
        let id = self.site.user(&author)?;
        if let Author::Guest(Some(name)) = author {
            self.guests.insert(id, name);
        }
        Ok(())
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Each step refers only to what the steps before it stored.
    pub async fn send(
        &self,
        section: &SectionId,
        upload: &mut Upload,
        progress: &ProgressBar,
    ) -> Result<()> {
        let mut steps = Steps { folder: &self.folder, upload, progress };
        steps.run("Questions", |post: Post| self.question(post, section)).await?;
        steps.run("Answers", |post: Post| self.answer(post)).await?;
        steps.run("Comments", |comment: Comment| self.comment(comment)).await?;
        steps.run("Votes", |vote: Vote| self.like(&vote)).await?;
        steps.run("Users", |user: User| self.user(user)).await?;
        for (id, name) in self.guests.clone() {
            let place = format!("the author {id}");
            upload.add(place, profile(id, Some(name), None)).await?;
        }
        upload.flush().await
    }

    /// What the question or answer `id` has become, if it was imported.
    fn target(&self, id: u64) -> Result<Option<ExternalTarget>> {
        Ok(match self.kinds.get(&id) {
            Some(Kind::Question) => Some(ExternalTarget::Post(self.site.post(id)?)),
            Some(Kind::Answer { question })
                if self.kinds.get(question) == Some(&Kind::Question) =>
            {
                Some(ExternalTarget::Comment(self.site.post(id)?))
            }
            _ => None,
        })
    }

    fn question(&self, post: Post, section: &SectionId) -> Result<Fate> {
        match post.kind {
            Kind::Question => {}
            Kind::Answer { .. } => return Ok(Fate::OtherStep),
            Kind::Other => return Ok(Fate::Skipped("posts that are neither question nor answer")),
        }
        let text = match html::to_markdown(&post.html) {
            Ok(text) => text,
            Err(cause) => return Ok(Fate::Refused("posts", cause)),
        };
        Ok(Fate::Sent(ImportRecord::Post(ImportedPost {
            external_id: self.site.post(post.id)?,
            author: self.site.user(&post.author)?,
            section: Some(section.clone()),
            title: post.title,
            text: Some(text),
            url: None,
            status: post.deleted.then_some(Status::Deleted),
            created_at: post.created_at,
        })))
    }

    fn answer(&self, post: Post) -> Result<Fate> {
        let Kind::Answer { question } = post.kind else { return Ok(Fate::OtherStep) };
        let Some(on @ ExternalTarget::Post(_)) = self.target(question)? else {
            return Ok(Fate::Skipped("answers whose question is not in the dump"));
        };
        let text = match html::to_markdown(&post.html) {
            Ok(text) => text,
            Err(cause) => return Ok(Fate::Refused("comments", cause)),
        };
        Ok(Fate::Sent(ImportRecord::Comment(ImportedComment {
            external_id: self.site.post(post.id)?,
            on,
            author: self.site.user(&post.author)?,
            text,
            status: post.deleted.then_some(Status::Deleted),
            created_at: post.created_at,
        })))
    }

    fn comment(&self, comment: Comment) -> Result<Fate> {
        let Some(on) = self.target(comment.post)? else {
            return Ok(Fate::Skipped("comments whose question or answer is not in the dump"));
        };
        Ok(Fate::Sent(ImportRecord::Comment(ImportedComment {
            external_id: self.site.comment(comment.id)?,
            on,
            author: self.site.user(&comment.author)?,
            text: comment.markdown,
            status: None,
            created_at: comment.created_at,
        })))
    }

    fn like(&self, vote: &Vote) -> Result<Fate> {
        if !vote.is_up {
            return Ok(Fate::Skipped("votes that are not up-votes"));
        }
        let Some(on) = self.target(vote.post)? else {
            return Ok(Fate::Skipped("up-votes whose question or answer is not in the dump"));
        };
        let user = self.site.voter(vote.id)?;
        Ok(Fate::Sent(ImportRecord::Like(ImportedLike { user, on, created_at: vote.created_at })))
    }

    fn user(&self, user: User) -> Result<Fate> {
        Ok(Fate::Sent(profile(
            self.site.user(&Author::Member(user.id))?,
            user.name,
            user.avatar_url,
        )))
    }
}

/// Dumps hold blank names and avatar URLs without a scheme. Neither is worth losing the user for.
fn profile(id: UserId, name: Option<String>, avatar_url: Option<String>) -> ImportRecord {
    ImportRecord::User(ImportedUser {
        id,
        name: name.filter(|name| !text::is_blank(name)),
        avatar_url: avatar_url.filter(|url| text::check_web_url("avatar_url", url).is_ok()),
    })
}

/// What becomes of a row.
enum Fate {
    Sent(ImportRecord),
    Skipped(&'static str),
    Refused(&'static str, anyhow::Error),
    OtherStep,
}

struct Steps<'a> {
    folder: &'a Path,
    upload: &'a mut Upload,
    progress: &'a ProgressBar,
}

impl Steps<'_> {
    async fn run<T: Table>(
        &mut self,
        title: &'static str,
        fate_of: impl Fn(T) -> Result<Fate>,
    ) -> Result<()> {
        self.progress.set_message(title);
        for row in T::rows(self.folder)? {
            let (place, row) = row?;
            match fate_of(row)? {
                Fate::Sent(record) => self.upload.add(place, record).await?,
                Fate::Skipped(reason) => self.upload.skip(reason),
                Fate::Refused(kind, cause) => self.upload.refuse(kind, place, &cause.to_string()),
                Fate::OtherStep => continue,
            }
            self.progress.inc(1);
        }
        self.upload.flush().await
    }
}
