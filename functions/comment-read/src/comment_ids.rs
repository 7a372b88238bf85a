//! The query parameter with which a client names the comments that it is showing.

use serde::Deserialize;
use teahouse_api::{Problem, Result, extract::check_count};
use teahouse_domain::{CommentId, Invalid};
use utoipa::IntoParams;

const MAX_IDS: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CommentIds {
    /// Up to 200 comment IDs, with commas between them.
    #[serde(default)]
    comments: String,
}

impl CommentIds {
    pub fn parse(&self) -> Result<Vec<CommentId>> {
        let ids = self.comments.split(',').map(str::trim).filter(|id| !id.is_empty());
        let ids: Vec<CommentId> = (ids.map(str::parse).collect::<Result<_, Invalid>>())
            .map_err(|cause| Problem::invalid_query(format!("comments: {cause}")))?;
        check_count("comments", ids.len().max(1), MAX_IDS)?;
        Ok(ids)
    }
}
