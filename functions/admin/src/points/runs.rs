//! Runs: their progress, and stopping, resuming and repeating them.

use axum::Json;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Caller, Problem, Result,
    extract::Path,
    paging::{Page, PageQuery, Pager},
};
use teahouse_domain::{
    Day, Role, UserId,
    points::{Outcome, RuleChanges, Run, RunId, RunKind, RunState},
    shifted,
};
use teahouse_store::{Entry, Listing, Read, Slice, Store};
use utoipa::{IntoParams, ToSchema};

/// Like the schedule, this leaves time for a day's last events to be counted before it is due.
const MARGIN: SignedDuration = SignedDuration::from_mins(5);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct RunPath {
    #[param(inline)]
    kind: RunKind,
    #[param(value_type = String, format = Date)]
    day: Day,
}

impl RunPath {
    fn open(self, caller: &Caller) -> Result<RunId> {
        caller.require(Role::Operator).map(|()| RunId { kind: self.kind, day: self.day })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Run)]
pub struct RunView {
    kind: RunKind,
    day: Day,
    state: RunState,
    /// How often it has been started.
    attempt: u32,
    /// From 0 to 1.
    progress: f64,
    /// The shares of the users that are walked side by side.
    #[serde(rename = "legs")]
    shards: u16,
    #[schema(required)]
    started_at: Option<Timestamp>,
    #[schema(required)]
    finished_at: Option<Timestamp>,
    /// The operator who last started, stopped or resumed it.
    #[schema(required)]
    changed_by: Option<UserId>,
    /// The corrected rules of a repair or a dry run.
    #[schema(required)]
    actions: Option<RuleChanges>,
    /// So far.
    outcome: Outcome,
}

async fn view(api: &Api, run: Run) -> Result<RunView> {
    let (progress, outcome) = if run.is_finished() {
        (1.0, run.outcome.clone())
    } else {
        let shards = api.store.shards(&run).await?;
        (Store::progress(&run, &shards), Outcome::of(&shards))
    };
    Ok(RunView {
        kind: run.id.kind,
        day: run.id.day,
        state: run.state,
        attempt: run.attempt,
        progress,
        shards: run.shards,
        started_at: run.started_at,
        finished_at: run.finished_at,
        changed_by: run.changed_by,
        actions: run.correction.map(|correction| correction.actions),
        outcome,
    })
}

fn run_not_found() -> Problem {
    Problem::not_found("run_not_found", "path: that day has no such run")
}

pub async fn view_of(api: &Api, id: RunId) -> Result<RunView> {
    view(api, api.store.get(&id, Read::Strong).await?.ok_or_else(run_not_found)?).await
}

pub fn run_by(caller: &Caller, id: RunId) -> Run {
    let as_of = shifted(caller.stamp.changed_at, -MARGIN);
    Run { changed_by: Some(caller.user.clone()), ..Run::waiting(id, as_of) }
}

/// List the runs of one kind, the latest day first. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/points/runs/{kind}", tag = "points", security(("token" = [])),
    params(("kind" = inline(RunKind), Path), PageQuery),
    responses((status = 200, description = "A page of runs", body = Page<RunView>)))]
pub async fn list_runs(
    api: Api,
    caller: Caller,
    Path(kind): Path<RunKind>,
    query: PageQuery,
) -> Result<Json<Page<RunView>>> {
    caller.require(Role::Operator)?;
    let listing = Listing::runs(kind);
    let mut pager = Pager::new(&api, listing.name(), &query)?;
    while let Some(wanted) = pager.wanted() {
        let runs = api.store.list(&listing, pager.after(), wanted).await?;
        let mut entries = Vec::new();
        for Entry { position, value: run } in runs.entries {
            entries.push(Entry { position, value: view(&api, run).await? });
        }
        pager.take(Slice { entries, resume_after: runs.resume_after }, Some)?;
    }
    pager.finish().map(Json)
}

/// Get a run's progress and outcome. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/points/runs/{kind}/{day}", tag = "points", security(("token" = [])),
    params(RunPath), responses((status = 200, description = "The run", body = RunView)))]
pub async fn get_run(api: Api, caller: Caller, Path(path): Path<RunPath>) -> Result<Json<RunView>> {
    view_of(&api, path.open(&caller)?).await.map(Json)
}

async fn settled_through(api: &Api) -> Result<Option<Day>> {
    Ok(api.store.latest_run(RunKind::Settlement, None).await?.map(|run| run.id.day))
}

/// Stop a run after the pages in hand. A settlement or a push can be stopped before it is due.
/// Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/points/runs/{kind}/{day}/stop", tag = "points", security(("token" = [])),
    params(RunPath), responses((status = 200, description = "The run, stopped", body = RunView)))]
pub async fn stop_run(
    api: Api,
    caller: Caller,
    Path(path): Path<RunPath>,
) -> Result<Json<RunView>> {
    let id = path.open(&caller)?;
    let is_to_come = match id.kind {
        RunKind::Settlement => settled_through(&api).await? < Some(id.day),
        kind => kind == RunKind::Push,
    };
    let stopping = api.store.revise(api.store.load(&id).await?, &caller.stamp, |run| {
        let mut run = run.or(is_to_come.then(|| run_by(&caller, id))).ok_or_else(run_not_found)?;
        if run.is_finished() {
            return Err(Problem::conflict("run_finished", "path: this run has already finished"));
        }
        run.stop(&caller.user);
        Ok(Some(run))
    });
    view(&api, stopping.await?.ok_or_else(run_not_found)?).await.map(Json)
}

/// Let a stopped run go on from its checkpoints. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/points/runs/{kind}/{day}/resume", tag = "points", security(("token" = [])),
    params(RunPath), responses((status = 200, description = "The run", body = RunView)))]
pub async fn resume_run(
    api: Api,
    caller: Caller,
    Path(path): Path<RunPath>,
) -> Result<Json<RunView>> {
    let id = path.open(&caller)?;
    let as_of = run_by(&caller, id).as_of;
    let resuming =
        api.store.amend(&id, &caller.stamp, |run: &mut Run| run.resume(&caller.user, as_of));
    view(&api, resuming.await?.ok_or_else(run_not_found)?).await.map(Json)
}

/// Start a run again from its beginning. A push goes out now, whatever the hour. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/points/runs/{kind}/{day}/rerun", tag = "points", security(("token" = [])),
    params(RunPath), responses((status = 200, description = "The run, started", body = RunView)))]
pub async fn rerun(api: Api, caller: Caller, Path(path): Path<RunPath>) -> Result<Json<RunView>> {
    let id = path.open(&caller)?;
    let fresh = run_by(&caller, id);
    let settlement = RunId { kind: RunKind::Settlement, ..id };
    let not_settled = || {
        Problem::conflict(
            "day_not_settled",
            "path: days are settled in turn, and this one is still to come",
        )
    };
    let run = match id.kind {
        RunKind::Settlement if settled_through(&api).await? < Some(id.day) => {
            return Err(not_settled());
        }
        RunKind::Settlement => fresh,
        RunKind::Push => {
            let settlement = api.store.get::<Run>(&settlement, Read::Strong).await?;
            settlement.filter(Run::is_finished).map(|_| fresh).ok_or_else(not_settled)?
        }
        _ => {
            let last = api.store.get::<Run>(&id, Read::Strong).await?.ok_or_else(run_not_found)?;
            Run { correction: last.correction, recounts: last.recounts, ..fresh }
        }
    };
    view(&api, api.store.start_run(run, &caller.stamp, |_| true).await?).await.map(Json)
}
