//! The limits, on a server whose memory is capped.

mod bombs;
mod budgets;
mod each;
mod flags;
mod stored;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use tickd_client::v1::{self, SceneSource, shape};
use tickd_client::{Client, Error, FaultKind, MeshData, World, WorldOptions, scene_source};
use tickd_tests::scenes::BALL;
use tickd_tests::{Folder, Server, binary};

use crate::refusal;

const MEMORY_CAP_BYTES: u64 = 512 << 20;

/// A server that dies if it takes more than the cap. Its world `default` is a bystander.
struct Capped {
    server: Server,
    client: Client,
    folder: Folder,
}

impl Capped {
    /// `limits` is as `--limit` takes it, or empty.
    async fn start(limits: &str) -> Self {
        let folder = Folder::empty();
        let scene = folder.write("bystander.yaml", BALL);
        let mut arguments = vec![scene.to_str().unwrap(), "--paused", "--history", "0"];
        arguments.extend(["--limit", limits].into_iter().filter(|_| !limits.is_empty()));
        let mut command = binary("tickd");
        // The cap counts address space, and the allocator would set aside a gigabyte that it never touches.
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(arguments).env("MIMALLOC_ARENA_RESERVE", "32MiB");
        let server = Server::spawn(&mut command);
        for (resource, bytes) in [(Resource::Data, MEMORY_CAP_BYTES), (Resource::Core, 0)] {
            let cap = Rlimit { current: Some(bytes), maximum: Some(bytes) };
            prlimit(Some(Pid::from_child(&server.process.0)), resource, cap).unwrap();
        }
        Self { client: server.client().await, server, folder }
    }

    async fn create(&self, source: impl Into<SceneSource>) -> Result<World, Error> {
        Ok(self.client.create_world("", source.into(), WorldOptions::default()).await?.world)
    }

    /// A scene that can name the folder's files. XML is told by its content, whatever the file is called.
    fn file(&self, text: &str) -> SceneSource {
        scene_source(self.folder.write("scene.yaml", text)).unwrap()
    }

    /// The bystander's hash after ten more ticks.
    async fn bystander(&self) -> String {
        let stepped = self.client.world("default").step(10).await;
        stepped.unwrap_or_else(|error| panic!("{error}: {}", self.server.log())).hash
    }
}

#[track_caller]
fn assert_passes_limit<T: std::fmt::Debug>(name: &str, result: Result<T, Error>) {
    assert!(matches!(result, Err(Error::Refused(_))), "{name}: {result:?}");
    let fault = refusal(result);
    assert_eq!(fault.kind(), FaultKind::ResourceExhausted, "{name}: {fault}");
    assert_names_limit(name, &fault.to_string());
}

#[track_caller]
fn assert_names_limit(name: &str, message: &str) {
    assert!(message.contains(&format!("the limit {name}=")), "{name}: {message}");
    assert!(message.contains(&format!("--limit {name}=N")), "{name}: {message}");
}

/// What `item` gives for 0, 1 and so on, joined.
fn many(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn row_of_balls(count: usize) -> String {
    format!("{{name: ball, shape: {{sphere: 0.1}}, repeat: {{count: [{count}, 1, 1], spacing: [1, 1, 1]}}}}")
}

fn boxes_at_one_point(count: usize) -> String {
    format!("bodies:\n{}", many(count, |index| format!("- {{name: box{index}, shape: {{box: [1, 1, 1]}}}}\n")))
}

/// A fixed body whose mesh, which it only shows, has about this many bytes. `id` is what the scene calls that.
fn statue(id: &str, bytes: usize, height: f32) -> v1::Scene {
    let mut positions = vec![[0.0, 0.0, height]; bytes / 12];
    positions[..3].copy_from_slice(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let triangles = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let asset = v1::Asset::from_mesh(&MeshData { positions, triangles, ..Default::default() });
    let shape = shape::Kind::Mesh(v1::MeshShape { asset: id.to_owned(), ..Default::default() });
    let body = v1::Body {
        name: "statue".into(),
        kind: v1::BodyKind::Fixed.into(),
        mass: Some(0.0),
        visuals: vec![v1::Visual { shape: Some(shape.into()), ..Default::default() }],
        ..Default::default()
    };
    v1::Scene { bodies: vec![body], assets: vec![v1::Asset { id: id.to_owned(), ..asset }], ..Default::default() }
}

/// The header of a PNG of this size, and next to none of its pixels.
fn hollow_png(side: u32) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(1, 1).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut png = png.into_inner();
    png[16..24].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
    let shift = |sum: u32, _| (sum >> 1) ^ (0xedb8_8320 * (sum & 1));
    let checksum = !png[12..29].iter().fold(u32::MAX, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), shift));
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    png
}

const TEXTURED: &str = "bodies: [{name: crate, shape: {box: [1, 1, 1]}, texture: image.png}]";
const TERRAIN: &str = "bodies: [{name: hill, shape: {heightfield: {size: [1, 1], image: image.png, height: 1}}}]";
