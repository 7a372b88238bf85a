#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    teahouse_runtime::serve_task::<teahouse_health::Health>().await
}
