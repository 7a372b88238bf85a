//! A function that makes the SDK clients named in its arguments and does nothing else.
//! `teahouse bench startup` compares the real ones with it.

use lambda_runtime::{LambdaEvent, service_fn};
use serde_json::Value;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_runtime::Error> {
    let mut clients: Vec<Box<dyn Send>> = Vec::new();
    if std::env::args().len() > 1 {
        let sdk = aws_config::load_defaults(aws_config::BehaviorVersion::latest()).await;
        for service in std::env::args().skip(1) {
            clients.push(match service.as_str() {
                "dynamodb" => Box::new(aws_sdk_dynamodb::Client::new(&sdk)),
                "eventbridge" => Box::new(aws_sdk_eventbridge::Client::new(&sdk)),
                "s3" => Box::new(aws_sdk_s3::Client::new(&sdk)),
                "secretsmanager" => Box::new(aws_sdk_secretsmanager::Client::new(&sdk)),
                "sqs" => Box::new(aws_sdk_sqs::Client::new(&sdk)),
                other => return Err(format!("no client for `{other}`").into()),
            });
        }
    }
    let answer = async |_: LambdaEvent<Value>| Ok::<_, lambda_runtime::Error>(Value::Null);
    lambda_runtime::run(service_fn(answer)).await
}
