use std::sync::Arc;

use tickd_client::v1::{Marker, MarkerKind, SceneSource};
use tickd_client::{FaultKind, View, WatchOptions, Watcher, World};
use tickd_tests::{Server, eventually};

use crate::refusal;

fn dot(name: &str, x: f64) -> Marker {
    let points = vec![[x, 0.0, 0.0].into()];
    Marker { name: name.to_owned(), kind: MarkerKind::Points.into(), points, ..Default::default() }
}

async fn watch(world: &World, markers: bool) -> Watcher {
    world.watch(WatchOptions::default().markers(markers)).await.unwrap()
}

async fn view_when(watcher: &mut Watcher, holds: impl Fn(&View) -> bool) -> Arc<View> {
    eventually("the view comes", async || Some(watcher.next().await.unwrap()).filter(|view| holds(view))).await
}

fn dots(view: &View) -> Vec<(&str, f64)> {
    view.markers.iter().map(|marker| (marker.name.as_str(), marker.points[0].x)).collect()
}

#[tokio::test]
async fn markers_reach_the_watchers_that_ask_and_are_no_part_of_the_state() {
    let server = Server::start(&["cartpole", "--paused"]);
    let world = server.default_world().await;
    let (mut early, mut plain) = (watch(&world, true).await, watch(&world, false).await);
    let before = world.state().await.unwrap();
    world.set_markers(vec![dot("path/b", 1.0), dot("path/a", 2.0), dot("goal", 3.0)]).await.unwrap();
    let first = view_when(&mut early, |view| !view.markers.is_empty()).await;
    assert_eq!(dots(&first), [("goal", 3.0), ("path/a", 2.0), ("path/b", 1.0)]);
    assert!(first.markers[0].size == Some(6.0) && first.markers[0].color.is_some());
    assert_eq!(watch(&world, true).await.next().await.unwrap().markers, first.markers);
    assert_eq!(world.state().await.unwrap(), before);

    world.step(3).await.unwrap();
    world.rewind(1).await.unwrap();
    world.reset().await.unwrap();
    assert!(Arc::ptr_eq(&view_when(&mut early, |view| view.status.epoch == 2).await.markers, &first.markers));
    assert!(view_when(&mut plain, |view| view.status.epoch == 2).await.markers.is_empty());

    world.replace_markers(&["path/*"], vec![dot("goal", 4.0), dot("path/c", 5.0)]).await.unwrap();
    let second = view_when(&mut early, |view| view.markers != first.markers).await;
    assert_eq!(dots(&second), [("goal", 4.0), ("path/c", 5.0)]);

    world.client().load_keeping_policy("default", SceneSource::builtin("arm"), Default::default()).await.unwrap();
    view_when(&mut early, |view| view.status.epoch == 3 && view.markers.is_empty()).await;
}

#[tokio::test]
async fn one_wrong_marker_refuses_the_whole_call() {
    let server = Server::start(&["cartpole", "--paused"]);
    let world = server.default_world().await;
    world.set_markers(vec![dot("kept", 1.0)]).await.unwrap();
    for (field, wrong) in [
        ("name", dot("", 0.0)),
        ("points", dot("far", f64::NAN)),
        ("kind", Marker { kind: 0, ..dot("plain", 0.0) }),
        ("points", Marker { kind: MarkerKind::Arrows.into(), ..dot("half", 0.0) }),
        ("text", Marker { text: "unseen".into(), ..dot("mute", 0.0) }),
        ("size", Marker { size: Some(-1.0), ..dot("small", 0.0) }),
    ] {
        let fault = refusal(world.replace_markers(&["*"], vec![dot("good", 2.0), wrong]).await);
        assert_eq!(fault.kind(), FaultKind::InvalidArgument, "{fault}");
        assert!(fault.field().starts_with(&format!("markers[1].{field}")), "{field}: {fault}");
    }
    assert_eq!(dots(&watch(&world, true).await.next().await.unwrap()), [("kept", 1.0)]);
}
