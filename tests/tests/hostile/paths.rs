//! No request makes the server read or write a path of the client's choosing.

use std::fs;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use fastrand::Rng;
use prost_reflect::{DynamicMessage, Kind, ReflectMessage, Value};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::process::Signal;
use tickd_client::v1::simulation_service_client::SimulationServiceClient;
use tickd_client::v1::{self, SceneSource, scene_source::Source};
use tickd_tests::robots::pyramid_stl;
use tickd_tests::{Folder, Server, binary};

use crate::generator::Generator;
use crate::requests::send;
use crate::rpc;
use crate::stage::{self, Names};
use crate::trial::Trial;

const OWN_FOLDERS: [&str; 3] = ["state", "recordings", "tmp"];
/// With each extension that the server might add, or look for.
const CANARIES: [&str; 8] =
    ["canary", "canary.mcap", "canary.yaml", "canary.urdf", "canary.xml", "canary.stl", "canary.png", "canary.mtl"];

/// A server's working folder. It holds the server's own folders and the canaries, and the kernel tells of every file
/// there that is opened, made, changed or deleted.
struct Home {
    folder: Folder,
    events: OwnedFd,
}

impl Home {
    async fn with_server() -> (Self, Trial) {
        let folder = Folder::empty();
        CANARIES.iter().for_each(|name| drop(folder.write(name, pyramid_stl(4))));
        fs::create_dir(folder.path("tmp")).unwrap();
        let mut command = binary("tickd");
        command.args(["serve", "--listen", "127.0.0.1:0", "--paused"]);
        command.args(["--state-dir", "state", "--record-dir", "recordings"]);
        let server = Server::spawn(command.current_dir(folder.path("")).env("TMPDIR", folder.path("tmp")));
        let events = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
        inotify::add_watch(&events, folder.path(""), WatchFlags::ALL_EVENTS).unwrap();
        (Self { folder, events }, Trial::new(server).await)
    }

    /// Ways to name a file here, from here and from each depth of the server's own folders.
    fn spellings(&self, name: &str) -> Vec<String> {
        let whole = self.folder.path(name).display().to_string();
        let climbing = ["./", "../", "../../", "x/../../../", "../../../"].map(|up| format!("{up}{name}"));
        [format!("file://{whole}"), format!("package://{whole}"), whole].into_iter().chain(climbing).collect()
    }

    /// Since the last call, apart from the server's own folders.
    fn touched(&self) -> Vec<String> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let (mut reader, mut names) = (inotify::Reader::new(&self.events, &mut buffer), Vec::new());
        while let Ok(event) = reader.next() {
            assert!(!event.events().contains(inotify::ReadFlags::QUEUE_OVERFLOW));
            names.extend(event.file_name().map(|name| name.to_string_lossy().into_owned()));
        }
        names.retain(|name| !OWN_FOLDERS.contains(&name.as_str()));
        names.dedup();
        names
    }

    /// A server writes its last checkpoints as it stops.
    async fn assert_untouched_to_the_end(&self, mut trial: Trial) {
        trial.server.process.signal(Signal::TERM);
        assert!(trial.server.process.exit().await.success());
        assert_eq!(self.touched(), [""; 0]);
        fs::read(self.folder.path("canary")).unwrap();
        self.folder.write("new", "");
        assert_eq!(self.touched(), ["canary", "new"], "the watch sees a read and a write");
    }
}

/// A copy of a message for each string in it, set or not, with `text` in that one place.
fn variants(message: &DynamicMessage, text: &str) -> Vec<DynamicMessage> {
    let mut all = Vec::new();
    for field in message.descriptor().fields().filter(|field| !field.is_map()) {
        let present = message.get_field(&field);
        let first = present.as_list().map_or(Some(&*present), <[Value]>::first).and_then(Value::as_message);
        let values = match first.filter(|_| message.has_field(&field)) {
            _ if field.kind() == Kind::String => vec![Value::String(text.to_owned())],
            Some(inner) => variants(inner, text).into_iter().map(Value::Message).collect(),
            None => Vec::new(),
        };
        all.extend(values.into_iter().map(|value| {
            let mut variant = message.clone();
            variant.set_field(&field, if field.is_list() { Value::List(vec![value]) } else { value });
            variant
        }));
    }
    all
}

#[tokio::test]
async fn no_string_of_any_request_is_used_as_a_path() {
    let (home, mut trial) = Home::with_server().await;
    let (mut rng, mut sent) = (Rng::with_seed(0), 0);
    for method in rpc::methods() {
        stage::set(&trial.client, &trial.channel, "flat.yml", Default::default()).await;
        let names = Names::of(&trial.client.world("default")).await.unwrap();
        // Past `file://` and `package://`, which only a scene's text gives a meaning.
        for path in &home.spellings("canary")[2..] {
            let request = Generator::new(&mut rng, &names, 0.0).requests(&method).remove(0);
            for variant in variants(&request, path) {
                trial.begin(0);
                let _ = send(&mut trial, &method, &[variant]).await;
                assert_eq!(home.touched(), [""; 0]);
                sent += 1;
            }
        }
    }
    assert!(sent > 500, "only {sent} requests were sent");
    home.assert_untouched_to_the_end(trial).await;
}

/// Each kind of reference, with the canary that it names as `@`.
const REFERENCES: [(&str, &str); 19] = [
    ("png", "background: '@'"),
    ("png", "bodies: [{name: a, shape: {sphere: 1}, texture: '@'}]"),
    ("png", "bodies: [{name: a, kind: fixed, shape: {heightfield: {size: [1, 1], height: 1, image: '@'}}}]"),
    ("stl", "bodies: [{name: a, shape: {mesh: '@'}}]"),
    ("yaml", "models: [{name: a, file: '@'}]"),
    ("urdf", "models: [{name: a, file: '@'}]"),
    ("png", "scene: {size: [1, 1], background: '@'}"),
    ("png", "{scene: {size: [1, 1]}, entities: {a: {visual: {geometry: {circle: 1}, texture: '@'}}}}"),
    ("stl", "<robot><link name='a'><collision><geometry><mesh filename='@'/></geometry></collision></link></robot>"),
    ("stl", "<robot><link name='a'><visual><geometry><mesh filename='@'/></geometry></visual></link></robot>"),
    (
        "png",
        "<robot><link name='a'><visual><geometry><sphere radius='1'/></geometry>
         <material name='m'><texture filename='@'/></material></visual></link></robot>",
    ),
    ("xml", "<!DOCTYPE robot [<!ENTITY e SYSTEM '@'>]><robot><link name='a'/>&e;</robot>"),
    ("xml", "<robot xmlns:xacro='x'><xacro:include filename='@'/><link name='a'/></robot>"),
    ("xml", "<mujoco><include file='@'/></mujoco>"),
    (
        "xml",
        "<mujoco><asset><model name='m' file='@'/></asset>
         <worldbody><attach model='m' body='a' prefix='p'/></worldbody></mujoco>",
    ),
    (
        "stl",
        "<mujoco><asset><mesh name='m' file='@'/></asset><worldbody><geom type='mesh' mesh='m'/></worldbody></mujoco>",
    ),
    (
        "stl",
        "<mujoco><compiler meshdir='@/..'/><asset><mesh name='m' file='canary.stl'/></asset>
         <worldbody><geom type='mesh' mesh='m'/></worldbody></mujoco>",
    ),
    (
        "png",
        "<mujoco><asset><hfield name='h' size='1 1 1 1' file='@'/></asset>
         <worldbody><geom type='hfield' hfield='h'/></worldbody></mujoco>",
    ),
    (
        "png",
        "<mujoco><asset><texture name='t' type='2d' file='@'/><material name='m' texture='t'/></asset>
         <worldbody><geom size='1' material='m'/></worldbody></mujoco>",
    ),
];

/// What the specimens' meshes name in turn.
const NESTED_REFERENCES: [(&str, &str); 4] =
    [("wedge.obj", "wedge.mtl"), ("wedge.dae", "tile.png"), ("wedge.gltf", "wedge.bin"), ("wedge.gltf", "tile.png")];

#[tokio::test]
async fn no_file_that_a_scene_names_is_read_from_the_servers_disk() {
    let (home, trial) = Home::with_server().await;
    let mut stub = SimulationServiceClient::new(trial.channel.clone());
    let mut sources = Vec::new();
    for (extension, scene) in REFERENCES {
        let spellings = home.spellings(&format!("canary.{extension}"));
        sources.extend(spellings.iter().map(|path| SceneSource::text(scene.replace('@', path))));
    }
    for (mesh, named) in NESTED_REFERENCES {
        for path in home.spellings("canary.png") {
            let text = fs::read_to_string(stage::specimens().join(mesh)).unwrap().replace(named, &path);
            let buffer = fs::read(stage::specimens().join("wedge.bin")).unwrap();
            let mut files = Vec::new();
            for (referrer, name, data) in [("", mesh, text.into_bytes()), (mesh, "wedge.bin", buffer)] {
                let uploaded = stub.upload_file(tokio_stream::once(v1::UploadFileRequest { data })).await.unwrap();
                let reference = Some(v1::FileReference { referrer: referrer.into(), name: name.into() });
                files.push(v1::FoundFile {
                    reference,
                    path: name.into(),
                    sha256: uploaded.into_inner().sha256,
                    tried: vec![],
                });
            }
            let text = format!("bodies: [{{name: a, shape: {{sphere: 1}}, visuals: [{{shape: {{mesh: {mesh}}}}}]}}]");
            sources.push(SceneSource { files, ..SceneSource::text(text) });
        }
    }
    for path in home.spellings("canary.stl") {
        sources.push(SceneSource::builtin(&path));
        let reference = Some(v1::FileReference { referrer: path.clone(), name: "canary.stl".into() });
        let source = Some(Source::Text("bodies: [{name: a, shape: {mesh: canary.stl}}]".into()));
        // An answer that says where a file is, without its hash and with a path for one.
        for sha256 in [String::new(), path.clone()] {
            let files = vec![v1::FoundFile { reference: reference.clone(), path: path.clone(), sha256, tried: vec![] }];
            sources.push(SceneSource { source: source.clone(), file_name: path.clone(), files, ..Default::default() });
        }
    }
    for source in sources {
        let listing = v1::ListReferencesRequest { source: Some(source.clone()) };
        stub.list_references(listing).await.unwrap();
        let loading = v1::LoadSceneRequest { source: Some(source.clone()), ..Default::default() };
        let said = match stub.load_scene(loading).await {
            Ok(loaded) => loaded.into_inner().warnings.concat(),
            Err(status) => status.message().to_owned(),
        };
        // So the reader got as far as the reference.
        let names_it = ["canary", "entit", "xacro"].iter().any(|word| said.contains(word));
        assert!(names_it, "{source:?} gave: {said}");
        assert_eq!(home.touched(), [""; 0], "{source:?}");
    }
    home.assert_untouched_to_the_end(trial).await;
}

#[tokio::test]
async fn the_id_of_a_stored_asset_is_not_its_path() {
    let (home, trial) = Home::with_server().await;
    let positions = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let mesh = tickd_client::MeshData { positions, triangles: vec![[0, 1, 2], [1, 2, 3]], ..Default::default() };
    for id in home.spellings("canary") {
        let shape = v1::shape::Kind::Mesh(v1::MeshShape { asset: id.clone(), ..Default::default() });
        let bodies = vec![v1::Body { name: id.clone(), shape: Some(shape.into()), ..Default::default() }];
        let scene =
            v1::Scene { bodies, assets: vec![v1::Asset { id, ..v1::Asset::from_mesh(&mesh) }], ..Default::default() };
        trial.client.create_world("", scene.into(), Default::default()).await.unwrap().world.step(1).await.unwrap();
    }
    home.assert_untouched_to_the_end(trial).await;
}
