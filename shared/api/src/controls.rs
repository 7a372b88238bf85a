//! Operators' settings, privileges and bans, as requests meet them.

use std::sync::Arc;

use axum::{
    Extension,
    extract::Request,
    http::{HeaderValue, StatusCode},
    middleware::Next,
    response::Response,
};
use jiff::{SignedDuration, Timestamp};
use teahouse_domain::{
    account::Account,
    attachment::AttachmentSettings,
    controls::{Controls, Degrade},
    levels::Privileges,
    roles::Role,
};
use teahouse_runtime::ShortCache;
use teahouse_store::{Read, Record};

use crate::{Api, Caller, Problem, Result, Services, erasure::check_unerased};

const RETRY_WHEN_UNAVAILABLE: SignedDuration = SignedDuration::from_secs(30);

impl Caller {
    /// Also refuses a caller who is being erased.
    pub fn check_unbanned(&self, account: Option<&Account>) -> Result<()> {
        check_unerased(account)?;
        let Some(ban) = account.and_then(|it| it.ban_at(self.stamp.changed_at)) else {
            return Ok(());
        };
        let until = ban.until.map_or("for good".to_owned(), |until| format!("until {until}"));
        Err(Problem::forbidden("banned", format!("user: you are banned {until}: {}", ban.reason)))
    }

    pub fn privileges(&self, controls: &Controls, account: Option<&Account>) -> Privileges {
        if self.roles.include(Role::Service) {
            return Privileges::UNGATED;
        }
        controls.levels().privileges(account.map_or(1, |account| account.level))
    }
}

impl Services {
    /// Up to three seconds old. Run it beside a request's first reads, so that it adds no wait.
    pub async fn controls(&self) -> Result<Arc<Controls>> {
        self.recent_settings(&self.controls).await
    }

    /// The level that a request which began at `began` has gone by, if it has asked.
    pub fn known_level(&self, began: Timestamp) -> Option<Degrade> {
        self.controls.get(&(), began).map(|controls| controls.degrade)
    }

    /// Runs a comment route's first `reads`, unless comments are known to be switched off.
    pub async fn beside_controls<T>(
        &self,
        reads: impl Future<Output = Result<T>>,
    ) -> Result<(Arc<Controls>, T)> {
        let reads = async { Ok(reads.await) };
        let (controls, read) = tokio::try_join!(biased; self.comment_controls(), reads)?;
        Ok((controls, read?))
    }

    async fn comment_controls(&self) -> Result<Arc<Controls>> {
        let controls = self.controls().await?;
        if controls.degrade < Degrade::NO_COMMENTS {
            return Ok(controls);
        }
        let detail = "comments are switched off for now; posts and feeds still work";
        let problem = Problem::new(StatusCode::SERVICE_UNAVAILABLE, "comments_unavailable", detail);
        Err(problem.retry_after(RETRY_WHEN_UNAVAILABLE))
    }

    pub async fn check_unbanned(&self, caller: &Caller) -> Result<()> {
        caller.check_unbanned(self.store.get(&caller.user, Read::Eventual).await?.as_ref())
    }

    /// The hosts whose pictures are shown, up to three seconds old.
    pub async fn image_hosts(&self) -> Result<Arc<AttachmentSettings>> {
        self.recent_settings(&self.image_hosts).await
    }

    async fn recent_settings<T: Record<Id = ()> + Default>(
        &self,
        cache: &ShortCache<(), Arc<T>>,
    ) -> Result<Arc<T>> {
        let load =
            async { Ok(Arc::new(self.store.get(&(), Read::Eventual).await?.unwrap_or_default())) };
        cache.get_or_load(&(), self.clock.now(), load).await
    }
}

/// Says in `x-degrade-level` which level a comment route went by.
pub async fn tell_level(Extension(api): Extension<Api>, request: Request, next: Next) -> Response {
    let began = api.clock.now();
    let mut response = next.run(request).await;
    if let Some(level) = api.known_level(began) {
        let level = HeaderValue::from(u16::from(u8::from(level)));
        response.headers_mut().insert("x-degrade-level", level);
    }
    response
}
