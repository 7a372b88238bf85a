//! Keeps a comment's vector and topics up to date with its published text.

use anyhow::{Result, bail};
use futures::future::try_join_all;
use teahouse_domain::{
    CommentId, TopicName,
    comments::Comment,
    semantics::{Embedding, Labeller, Topics, UnitVector},
};
use teahouse_store::{BatchRequest, CommentCounts, Read};

use crate::{Batch, vectors::Vectors};

const MAX_ROUNDS: usize = 5;

impl Batch<'_> {
    /// A slower worker may overwrite a newer one's work. So each reads the comment again after
    /// writing, and repeats until what it wrote matches the comment.
    pub(crate) async fn refresh(&self, id: CommentId) -> Result<()> {
        let mut written = None;
        for _ in 0..MAX_ROUNDS {
            let wanted = BatchRequest::default().and::<Comment>(&id).and::<CommentCounts>(&id);
            let mut found = self.store.fetch(wanted, Read::Strong).await?;
            let Some(Comment { head, content, .. }) = found.take(&id)? else { return Ok(()) };
            let text = content.public_body().map(|body| body.text.clone());
            if written.as_ref() == Some(&text) {
                return Ok(());
            }
            let (embedding, topics) = self.meaning_of(text.as_deref()).await?;
            self.store.set_vector(&head, embedding).await?;
            if found.take::<CommentCounts>(&id)?.unwrap_or_default().topics != topics {
                self.store.set_topics(&head, &topics).await?;
            }
            written = Some(text);
        }
        bail!("the comment kept changing")
    }

    async fn meaning_of(&self, text: Option<&str>) -> Result<(Option<Embedding>, Vec<TopicName>)> {
        let Some((vectors, text)) = self.vectors.as_ref().zip(text) else {
            return Ok((None, Vec::new()));
        };
        let labeller = self.labeller.get_or_try_init(|| self.labeller(vectors)).await?;
        let vector = vectors.of(text).await?.vector;
        let topics = labeller.labels(&vector.direction());
        Ok((Some(Embedding { encoder: vectors.encoder.clone(), vector }), topics))
    }

    async fn labeller(&self, vectors: &Vectors) -> Result<Labeller> {
        let Topics { topics, min_likeness } = self.store.settings().await?;
        let mut centres = Vec::new();
        for (name, examples) in topics {
            let encoding = examples.iter().map(|example| vectors.of(example));
            let examples = try_join_all(encoding).await?.into_iter();
            let centre = UnitVector::mean(examples.map(|it| (it.vector.direction(), 1.0)));
            centres.extend(centre.map(|centre| (name, centre)));
        }
        Ok(Labeller { centres, min_likeness })
    }
}
