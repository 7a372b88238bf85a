use std::{path::Path, process::Stdio};

use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use super::{Caller, Site};

pub fn teahouse(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_teahouse-under-test"));
    command
        .args(arguments)
        .env_remove("TEAHOUSE_JWT_SECRET")
        .env_remove("RUST_LOG")
        .kill_on_drop(true);
    command
}

/// `teahouse local` as a process of its own.
pub struct Server {
    pub site: Site,
    pub output: Lines<BufReader<ChildStdout>>,
    child: Child,
}

impl Server {
    pub async fn on(data: &Path, flags: &[&str]) -> Self {
        let mut command = teahouse(&["local", "--port", "0", "--manual-schedules"]);
        Self::spawn(command.arg("--data").arg(data).args(flags)).await
    }

    pub async fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        let greeting = output.next_line().await.unwrap().expect("the server exited");
        let url = greeting.strip_prefix("Teahouse is listening on ").unwrap();
        Self { site: Site::at(url), output, child }
    }

    /// `kill -9`.
    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }
}

impl Site {
    /// Runs a command against this site, and drains. What it printed is `Err` if it failed.
    pub async fn command(&self, caller: &Caller, arguments: &[&str]) -> Result<String, String> {
        let remote = ["--url", self.url(), "--token", caller.token.as_ref().unwrap()];
        let output = teahouse(arguments).args(remote).output().await.unwrap();
        self.drain().await;
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(printed) } else { Err(printed) }
    }

    pub async fn import_file(
        &self,
        source: &str,
        path: &Path,
        flags: &[&str],
    ) -> Result<String, String> {
        self.command(
            &self.service(),
            &[&["import", source, path.to_str().unwrap()], flags].concat(),
        )
        .await
    }

    /// Fails unless all that is derived agrees with the facts.
    pub async fn verified(&self) {
        self.drain().await;
        self.command(&self.operator(), &["verify", "--pause", "0s"]).await.unwrap();
    }
}
