use rustix::process::Signal;
use tickd_client::v1::{RunPolicy, SceneSource};
use tickd_client::{Error, WorldListWatcher};
use tickd_tests::{PATIENCE, Server};

async fn next_names(watcher: &mut WorldListWatcher) -> String {
    let list = tokio::time::timeout(PATIENCE, watcher.next()).await.unwrap().unwrap();
    let batches = list.batches.iter().map(|batch| format!("{}x{}", batch.batch, batch.count));
    list.worlds.iter().cloned().chain(batches).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn the_list_of_worlds_comes_at_once_and_at_each_change() {
    let mut server = Server::start(&["cartpole"]);
    let (client, world) = (server.client().await, server.default_world().await);
    let mut watcher = client.watch_worlds().await.unwrap();
    assert_eq!(next_names(&mut watcher).await, "default");

    let twin = world.fork("a-twin", RunPolicy::default()).await.unwrap().world;
    assert_eq!(next_names(&mut watcher).await, "a-twin default");
    client.world("restored").restore(&twin.checkpoint("").await.unwrap()).await.unwrap();
    assert_eq!(next_names(&mut watcher).await, "a-twin default restored");
    let batch = client.create_batch("poles", SceneSource::builtin("cartpole"), 2, Default::default()).await.unwrap();
    assert_eq!(next_names(&mut watcher).await, "a-twin default restored polesx2");
    twin.delete().await.unwrap();
    assert_eq!(next_names(&mut watcher).await, "default restored polesx2");
    batch.delete().await.unwrap();
    assert_eq!(next_names(&mut watcher).await, "default restored");

    server.process.signal(Signal::TERM);
    assert!(matches!(watcher.next().await, Err(Error::Unreachable { .. })));
    assert!(server.process.exit().await.success());
}
