//! Asks `embed` for a vector when the model is unsure. The item waits for the answer.

use anyhow::Result;
use teahouse_domain::{
    ItemId,
    semantics::{EmbedJob, EmbedTask, EncoderSettings},
};
use teahouse_moderation::Assessment;

use crate::Work;

impl Work<'_> {
    /// Returns whether it has asked.
    pub(crate) async fn ask_for_second_look(
        &self,
        item: &ItemId,
        revision: u32,
        first: &Assessment,
    ) -> Result<bool> {
        let wanted = self.screener.encoder_wanted_for(first);
        let Some((queue, encoder)) = self.screen.second_looks.as_ref().zip(wanted) else {
            return Ok(false);
        };
        if self.store.settings::<EncoderSettings>().await?.id().as_ref() != Some(encoder) {
            return Ok(false);
        }
        let task = EmbedTask::LookAgain { item: item.clone(), revision };
        // Separate tenants keep a spike of comments from holding up posts.
        let tenant = if matches!(item, ItemId::Comment(_)) { "comments" } else { "posts" };
        let jobs = [EmbedJob { trace_id: self.stamp.trace_id.clone(), task }];
        queue.send_fairly(&jobs, |_| Some(tenant)).await.map(|()| true)
    }
}
