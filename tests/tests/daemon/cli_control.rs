use serde_json::json;
use tickd_client::v1::SceneSource;
use tickd_tests::{Folder, Server, cartpole, status_when};

use crate::cli::{fail, json_of, succeed, tickd};

#[tokio::test]
async fn an_operator_sees_and_evicts_the_controller_that_blocks() {
    let server = Server::start(&["cartpole", "--controller", "arm", "--controller", "base"]);
    let remote = |line: &str| tickd(&format!("{line} --address {}", server.address));
    let world = server.default_world().await;
    let mut arm = cartpole::join(&world, cartpole::controller("arm")).await;
    let operator = async {
        status_when(&world, "base is awaited", |status| status.waiting_for == ["base"]).await;
        let text = succeed(&mut remote("status"));
        assert!(text.contains("default: waiting") && text.contains("joined    arm\nwaits for base"), "{text}");
        let status = json_of(&mut remote("status"));
        assert_eq!((&status["controllers"], &status["waiting_for"]), (&json!(["arm"]), &json!(["base"])));
        assert!(fail(&mut remote("evict bass")).contains("bass"));
        succeed(&mut remote("evict base"));
    };
    tokio::join!(cartpole::drive(&mut arm, 2), operator);
    let text = succeed(&mut remote("evict arm"));
    assert!(text.lines().any(|line| line.starts_with("dropped   arm: ") && line.contains("evicted")), "{text}");
    assert!(json_of(&mut remote("status"))["dropped_controllers"]["arm"].is_string());

    let loaded = json_of(&mut remote("load cartpole --world other --controller b --controller a"));
    assert_eq!((&loaded["driver"], &loaded["waiting_for"]), (&json!("client"), &json!(["a", "b"])));
    assert!(fail(&mut remote("load cartpole --controller a --driver server")).contains("client-driven"));
}

#[tokio::test]
async fn batches_are_listed_inspected_and_deleted() {
    let server = Server::start(&["--paused"]);
    let remote = |line: &str| tickd(&format!("{line} --address {}", server.address));
    let options = tickd_client::BatchOptions::default().threads(1);
    let batch = server.client().await.create_batch("poles", SceneSource::builtin("cartpole"), 4, options).await;
    batch.unwrap().step_with(Default::default()).await.unwrap();

    assert_eq!(succeed(&mut remote("batches")), "BATCH  WORLDS  THREADS\npoles  4       1\n");
    let timing = &json_of(&mut remote("status --world poles/0"))["timing"];
    assert_eq!(
        json_of(&mut remote("batches")),
        json!([{"batch": "poles", "count": 4, "threads": 1, "timing": timing}])
    );
    assert_eq!(json_of(&mut remote("worlds")).as_array().unwrap().len(), 1);
    assert_eq!(json_of(&mut remote("status --world poles/3"))["tick"], 1);
    assert!(fail(&mut remote("step --world poles/3")).contains("batch"));
    let folder = Folder::empty();
    succeed(remote("save --world poles/0").arg(folder.path("pole.tickd")));
    assert_eq!(json_of(remote("restore --world poles/3").arg(folder.path("pole.tickd")))["epoch"], 1);
    succeed(&mut remote("delete --batch poles"));
    assert_eq!(json_of(&mut remote("batches")), json!([]));
}

#[tokio::test]
async fn a_restore_keeps_no_history_as_it_was_and_a_load_adds_one_that_fits_the_limit() {
    let server = Server::start(&["--paused", "--history", "0", "--limit", "history-bytes=64MiB"]);
    let (remote, folder) = (|line: &str| tickd(&format!("{line} --address {}", server.address)), Folder::empty());
    let budget = async || server.default_world().await.status().await.unwrap().history.map(|it| it.budget_bytes);
    for verb in ["save", "restore"] {
        succeed(remote(verb).arg(folder.path("demo.tickd")));
    }
    assert_eq!(budget().await, None);
    succeed(&mut remote("load cartpole"));
    assert_eq!(budget().await, Some(16 << 20));
}
