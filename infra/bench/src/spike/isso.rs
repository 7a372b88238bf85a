//! Isso, a comment server on SQLite, timed by the same client on a thread of the same size.

use std::{
    net::{Ipv4Addr, TcpListener},
    path::Path,
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use backon::{ConstantBuilder, Retryable};
use reqwest::Method;
use serde_json::json;
use url::Url;

use crate::calls::{Server, Stopwatch, comment_text, list_at};

/// Repeats the thread's first comment, a second apart.
const FILL: &str = "
    WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < ?1)
    INSERT INTO comments (tid, created, mode, remote_addr, text, author, voters)
    SELECT tid, created - n, mode, remote_addr, text, author || n, voters
    FROM copies, (SELECT * FROM comments LIMIT 1)";

/// Isso's median times, in milliseconds.
pub struct Isso {
    pub accepting: f64,
    pub first_page: f64,
}

impl Isso {
    /// Isso calls `website` once as it starts, so that must be a server of ours.
    pub async fn time(program: &Path, website: &Url, size: u32, samples: usize) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let database = folder.path().join("comments.db");
        let settings = folder.path().join("isso.cfg");
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        // Isso's guard limits each address, and every request here has the same one.
        let text = format!(
            "[general]\ndbpath = {}\nhost = {website}\n[server]\nlisten = http://{address}\n\
             [guard]\nenabled = false\n",
            database.display()
        );
        std::fs::write(&settings, text)?;
        let mut command = tokio::process::Command::new(program);
        command.arg("-c").arg(&settings).arg("run").stdout(Stdio::null()).stderr(Stdio::null());
        let _isso = (command.kill_on_drop(true).spawn())
            .with_context(|| format!("--isso: cannot run {}", program.display()))?;

        // On a reused connection, each of Isso's answers waits 40 ms for a delayed ACK.
        let server = Server::reconnecting(&format!("http://{address}").parse()?)?;
        // Without a title, Isso would fetch the page for one.
        let comment = |nth: usize| {
            let comment =
                json!({ "text": comment_text(nth), "author": "reader", "title": "Story" });
            server.call(Method::POST, "/new?uri=/story", None, Some(comment))
        };
        let pauses =
            ConstantBuilder::new().with_delay(Duration::from_millis(200)).with_max_times(100);
        (|| comment(0)).retry(pauses).await.context("Isso did not start")?;
        rusqlite::Connection::open(&database)?.execute(FILL, [size])?;

        let mut accepting = Stopwatch::default();
        let mut first_page = Stopwatch::default();
        for _ in 0..samples {
            let page = first_page
                .time(server.get("/?uri=/story&sort=newest&limit=20&nested_limit=0"))
                .await?;
            ensure!(list_at(&page, "/replies")?.len() == 20, "Isso's first page is short");
        }
        for nth in 0..samples {
            accepting.time(comment(nth)).await?;
        }
        Ok(Self { accepting: accepting.median_ms(), first_page: first_page.median_ms() })
    }
}
