//! One instance of a function in a process of its own, so that the memory and the processor time
//! that are measured are not the database's.

use std::{
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use teahouse_client::output;
use teahouse_local::{Stack, functions};
use teahouse_runtime::{CLOCK_FILE_VARIABLE, Host};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    sync::Mutex,
};

/// Linux reports processor time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

/// What the process has used since it began. Only Linux reports the last two.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct ResourceUse {
    /// The time spent inside invocations.
    pub time: Duration,
    pub processor_time: Option<Duration>,
    /// The peak of resident memory.
    pub peak_kib: Option<u32>,
}

struct Process {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
    footprint: ResourceUse,
}

#[derive(Clone)]
pub struct Worker(Arc<Mutex<Process>>);

impl Worker {
    pub fn start(stack: &Stack, function: &str) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(["bench", "worker", function])
            .env_clear()
            .envs(stack.environment_of(function)?);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        Ok(Self(Arc::new(Mutex::new(Process {
            child,
            answers,
            footprint: ResourceUse::default(),
        }))))
    }

    /// Starts a worker that gets all of the function's invocations, one at a time.
    pub fn in_place_of(stack: &Stack, function: &str) -> Result<Self> {
        let worker = Self::start(stack, function)?;
        let shared = worker.clone();
        stack.replace_function(
            function,
            Box::new(move |payload| {
                let worker = shared.clone();
                async move { worker.invoke(&payload).await }.boxed()
            }),
        );
        Ok(worker)
    }

    pub async fn invoke(&self, payload: &str) -> Result<Value> {
        let line = format!("{}\n", Value::from(payload));
        let process = &mut *self.0.lock().await;
        process.child.stdin.as_mut().context("no pipe")?.write_all(line.as_bytes()).await?;
        let answer = process.answers.next_line().await?.context("the worker has died")?;
        let response;
        (response, process.footprint) = serde_json::from_str(&answer)?;
        Ok(response)
    }

    pub async fn footprint(&self) -> ResourceUse {
        self.0.lock().await.footprint
    }
}

pub fn megabytes(kib: Option<u32>) -> String {
    kib.map_or_else(|| "-".to_owned(), |kib| format!("{:.1}", f64::from(kib) / 1024.0))
}

/// Runs in the worker's process, and answers each line of input with one of output.
pub async fn serve(function: &str) -> Result<()> {
    // Without a local stack's variables the SDK would go looking for a real account.
    ensure!(std::env::var_os(CLOCK_FILE_VARIABLE).is_some(), "only a benchmark can start this");
    let host = Host { metric_sink: Arc::new(drop), ..Host::from_environment().await };
    let handler = functions::start(function, &host)?;
    let mut time = Duration::ZERO;
    let mut payloads = BufReader::new(tokio::io::stdin()).lines();
    while let Some(payload) = payloads.next_line().await? {
        let started = Instant::now();
        let response = handler(serde_json::from_str(&payload)?).await?;
        time += started.elapsed();
        let footprint = ResourceUse {
            time,
            processor_time: processor_time(),
            peak_kib: peak_kib(std::process::id()),
        };
        output::print(serde_json::to_string(&(response, footprint))? + "\n")?;
    }
    Ok(())
}

pub fn peak_kib(process: u32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

fn processor_time() -> Option<Duration> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    user_and_system.map(|ticks| Some(TICK * ticks.parse::<u32>().ok()?)).sum()
}
