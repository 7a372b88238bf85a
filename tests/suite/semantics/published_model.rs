//! The default encoder itself. `.ci/run` fetches it; the ordinary test run downloads nothing.

use std::path::PathBuf;

use serde_json::{Value, json};
use teahouse_domain::semantics::UnitVector;
use teahouse_encoder::Encoder;

use super::{Forum, named};

fn file() -> PathBuf {
    std::env::var_os("TEAHOUSE_ENCODER").expect("TEAHOUSE_ENCODER is not set").into()
}

#[test]
#[ignore = "needs TEAHOUSE_ENCODER, a file from `teahouse model fetch`"]
fn its_stored_vectors_match_the_reference_implementation() {
    let rows =
        include_str!("reference.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let rows: Vec<Value> = rows.collect();
    let texts = Vec::from_iter(rows.iter().map(|row| row["text"].as_str().unwrap()));
    let encoded = Encoder::load(&std::fs::read(file()).unwrap()).unwrap().encode(&texts).unwrap();
    assert_eq!(encoded.len(), 9);
    for (row, encoded) in rows.iter().zip(encoded) {
        let reference = UnitVector::of(serde_json::from_value(row["vector"].clone()).unwrap());
        let cosine = encoded.vector.direction().likeness(&reference);
        println!("{cosine:.5}");
        assert!(cosine >= 0.99, "{cosine}: {}", row["text"]);
    }
}

#[tokio::test]
#[ignore = "needs TEAHOUSE_ENCODER, a file from `teahouse model fetch`"]
async fn it_labels_and_orders_across_languages_and_the_built_in_model_screens_with_it() {
    let forum = Forum::without_encoder(|_| {}).await;
    assert!(forum.install(&file()).await.contains("Screening now gives second scores"));
    forum.set_topics(json!({
        "technical": ["The compiler gives an error on this line of code", "Add an index to speed up the database query"],
        "personal": ["My mother and I used to do this when I was a child", "I have been feeling lonely since I moved away"],
        "gossip": ["That actress is secretly dating her co-star", "The singer was seen leaving a hotel with his ex-wife"],
    })).await;
    let comments = [
        ("这个函数有内存泄漏，程序跑久了就会崩溃", json!(["technical"])),
        ("听说那个男明星出轨了，和女演员被拍到约会", json!(["gossip"])),
        ("小时候奶奶总陪着我，现在特别想念她", json!(["personal"])),
        ("明天有雨，气温十二度", json!(null)),
    ];
    forum.fill(comments.iter().map(|it| (it.0, 0))).await;
    for (text, topics) in &comments {
        assert_eq!(forum.topics_of(&named(text)).await, *topics, "{text}");
    }
    let reader = forum
        .reader_who_likes("reader", "Rain and cold weather are forecast for the weekend")
        .await;
    assert_eq!(forum.order(&reader, "for_you").await[0], named(comments[3].0));
}
