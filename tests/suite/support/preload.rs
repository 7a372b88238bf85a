use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use teahouse_domain::{
    Day, UserId,
    people::Account,
    timelines::{Delivery, DeliveryMode},
};
use teahouse_store::{Stamp, operations::Seed};

use super::Site;

impl Site {
    /// Stores more follows than the API would take in a test's time, between users who are all
    /// active. Authors with more than `push_max_followers` followers are pulled.
    pub async fn preload_follows(
        &self,
        push_max_followers: usize,
        pairs: impl IntoIterator<Item = (String, String)>,
    ) {
        self.set_timeline(serde_json::json!({ "push_max_followers": push_max_followers })).await;
        self.drain().await;
        let parse =
            |(reader, author): (String, String)| (reader.parse().unwrap(), author.parse().unwrap());
        let pairs: Vec<(UserId, UserId)> = pairs.into_iter().map(parse).collect();
        let mut counts = BTreeMap::<&UserId, (usize, usize)>::new();
        for (reader, author) in &pairs {
            counts.entry(author).or_default().0 += 1;
            counts.entry(reader).or_default().1 += 1;
        }

        let (now, mut seed) = (self.now().await, Seed::default());
        let stamp = Stamp { changed_at: now, trace_id: 0.into() };
        let is_pulled = |author: &UserId| counts[author].0 > push_max_followers;
        for (&user, &(followers, following)) in &counts {
            let mode = if is_pulled(user) { DeliveryMode::Pulled } else { DeliveryMode::Pushed };
            seed.user(
                &Delivery { mode, ..Delivery::new(user.clone()) },
                followers,
                following,
                &stamp,
            )
            .unwrap();
            let (seen_on, seen_at) = (Some(Day::of(now, &TimeZone::UTC)), Some(now));
            seed.account(&Account { seen_on, seen_at, ..Account::blank(user.clone()) }, &stamp)
                .unwrap();
        }
        for (reader, author) in &pairs {
            seed.follow(reader, author, is_pulled(author), &stamp).unwrap();
        }
        self.stack.as_ref().unwrap().preload(seed).await.unwrap();
    }
}

/// `size` followers of `author`. Every audience begins with the same users.
pub fn audience(author: &str, size: usize) -> impl Iterator<Item = (String, String)> {
    (0..size).map(move |n| (format!("fan{n}"), author.to_owned()))
}
