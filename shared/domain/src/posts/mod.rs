//! Posts, the sections that hold them, and the articles of a host site.

mod article;
mod cadence;
mod card;
mod media;
mod page_url;
mod post;
mod section;
mod share;
mod thread_settings;

pub use self::{
    article::*, cadence::*, card::*, media::*, page_url::*, post::*, section::*, share::*,
    thread_settings::*,
};
