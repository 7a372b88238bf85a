//! Charges requests to their users' rate limits.

use axum::http::StatusCode;
use jiff::SignedDuration;
use teahouse_domain::{
    account::Account,
    controls::Controls,
    levels::Privileges,
    rate::{Bucket, Charge, Limit, LimitedAction, Rate},
    roles::Role,
};
use teahouse_store::{BucketId, Read};

use crate::{Caller, Problem, Result, Services};

/// A limit that applies to a request.
pub struct Toll {
    bucket: BucketId,
    rate: Rate,
    code: &'static str,
    cause: String,
}

impl Toll {
    /// `None` if the action has no limit, or the caller is the host app.
    pub fn on(
        action: LimitedAction,
        caller: &Caller,
        controls: &Controls,
        account: Option<&Account>,
    ) -> Option<Self> {
        let limit = controls
            .limit(action)
            .filter(|_| !caller.roles.include(Role::Service))?
            .times(caller.privileges(controls, account).rate_multiplier);
        let (Limit { burst, per_minute }, name) = (limit, action.name());
        let cause = format!("the limit on `{name}` is {burst} at once, then {per_minute} a minute");
        let bucket = BucketId::of(&caller.user, action);
        Some(Self { bucket, rate: limit.rate(), code: "rate_limited", cause })
    }

    pub fn slow_mode(bucket: BucketId, rate: Rate) -> Self {
        let cause = format!("this thread takes one comment every {} s", rate.interval.as_secs());
        Self { bucket, rate, code: "slow_mode", cause }
    }

    /// Refuses if `bucket`, as it was read, has no token for `purchase`.
    pub fn check(&self, api: &Services, bucket: &Bucket, purchase: &str) -> Result<()> {
        match bucket.charge(self.rate, purchase, api.clock.now()) {
            Charge::Wait(wait) => Err(self.refusal(wait)),
            _ => Ok(()),
        }
    }

    fn refusal(&self, wait: SignedDuration) -> Problem {
        Problem::new(StatusCode::TOO_MANY_REQUESTS, self.code, format!("user: {}", self.cause))
            .retry_after(wait)
    }

    /// One `purchase` is charged once, however often it is tried.
    pub async fn pay(&self, api: &Services, bucket: Bucket, purchase: &str) -> Result<()> {
        let taking =
            api.store.take_token(&self.bucket, bucket, self.rate, purchase, api.clock.now());
        taking.await?.map_or(Ok(()), |wait| Err(self.refusal(wait)))
    }
}

/// What a caller may do, and the limit that doing it is charged to.
pub struct Permit {
    pub privileges: Privileges,
    charge: Option<(Toll, Bucket)>,
}

impl Permit {
    /// One round trip. Without a `purchase`, each try pays.
    pub async fn pay(self, api: &Services, purchase: Option<String>) -> Result<()> {
        let Some((toll, bucket)) = self.charge else { return Ok(()) };
        let purchase = purchase.unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string());
        toll.pay(api, bucket, &purchase).await
    }
}

impl Services {
    /// One round trip, to run beside a request's first reads. It refuses a caller who is banned,
    /// unless they only want to mute or block.
    pub async fn permit(&self, action: LimitedAction, caller: &Caller) -> Result<Permit> {
        let bucket = async {
            if caller.roles.include(Role::Service) {
                return Ok(Bucket::default());
            }
            Ok(self.store.bucket(&BucketId::of(&caller.user, action)).await?)
        };
        let account = async { Ok(self.store.get::<Account>(&caller.user, Read::Eventual).await?) };
        let (controls, account, bucket) = tokio::try_join!(self.controls(), account, bucket)?;
        if !matches!(action, LimitedAction::Mute | LimitedAction::Block) {
            caller.check_unbanned(account.as_ref())?;
        }
        let toll = Toll::on(action, caller, &controls, account.as_ref());
        let privileges = caller.privileges(&controls, account.as_ref());
        Ok(Permit { privileges, charge: toll.map(|toll| (toll, bucket)) })
    }
}
