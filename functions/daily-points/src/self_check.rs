//! The self-check: a hidden account earns a point each hour, by the same path as everyone else.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use teahouse_domain::{
    Day, Fingerprint, GrantId, TraceId, UserId,
    counting::CountedFactId,
    points::{Action, Grant, GrantHead, Statement},
    shifted,
};
use teahouse_store::{Listing, Slot, operations::Signal};

use crate::{DailyPoints, message::Check};

const TIME_TO_ACCRUE: SignedDuration = SignedDuration::from_mins(5);
/// The time allowed after a day ends. It leaves room for a second tick.
const TIME_TO_SETTLE: SignedDuration = SignedDuration::from_hours(2);
const DAYS_CHECKED: i64 = 7;

fn grant_at(time: Timestamp) -> GrantId {
    GrantId::for_request(&UserId::probe(), &time.to_string())
}

impl DailyPoints {
    pub(crate) async fn probe(&self, time: Timestamp, trace_id: &TraceId) -> Result<()> {
        let id = grant_at(time);
        let stamp = self.stamp(trace_id);
        let grant = Grant {
            head: GrantHead {
                id,
                user: UserId::probe(),
                action: Action::SELF_CHECK,
                amount: 1,
                occurred_at: time,
            },
            active: true,
            reason: None,
            created_by: UserId::probe(),
            created_at: stamp.changed_at,
            request: Fingerprint::of(&[]),
        };
        self.store.create(Slot::vacant(&id), &stamp, grant).await?;
        self.queue
            .send_after(&[Check { trace_id: trace_id.clone(), probed_at: time }], TIME_TO_ACCRUE)
            .await
    }

    pub(crate) async fn check(&self, &Check { probed_at, .. }: &Check) -> Result<()> {
        let day = Day::of(probed_at, &self.zone);
        let subjects = [CountedFactId::Grant(grant_at(probed_at))];
        let overdue = Day::of(shifted(probed_at, -TIME_TO_SETTLE), &self.zone).previous();
        let listing = Listing::points_days(&UserId::probe(), day.plus(-DAYS_CHECKED), overdue);
        let (counted, rows) =
            tokio::try_join!(self.store.markers(&subjects), self.store.list_all(&listing))?;

        let mut failures = Vec::new();
        if counted.is_empty() {
            failures.push(format!("the probe's action of {probed_at} has not been counted"));
        }
        for row in rows {
            let earned = row.counts.values().sum::<i64>();
            let settled = row.statement.as_ref().map_or(0, Statement::points);
            if settled != earned {
                failures.push(format!(
                    "the probe earned {earned} points on {}, and {settled} are settled",
                    row.day
                ));
            }
        }
        self.store.signal(Signal::SelfChecked).await?;
        self.metrics.put_detailed("SelfCheckPassed", u8::from(failures.is_empty()).into(), "None");
        self.topics.self_checked(&failures).await
    }
}
