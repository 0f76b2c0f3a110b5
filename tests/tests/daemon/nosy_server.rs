//! A mock server asks the command line for files, and gets only those that the scene names.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use tickd_client::v1::{self, FileReference, FoundFile};
use tickd_tests::{Folder, Process};
use tokio_stream::StreamExt;
use tonic::codegen::http;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status, Streaming, body::Body, server::Grpc};
use tonic_prost::ProstCodec;
use tower::service_fn;

use crate::cli::tickd;

/// It asks for `references`, then for the upload of every hash that it was answered with and of `guessed_hashes`.
#[derive(Default)]
struct Nosy {
    references: Vec<FileReference>,
    guessed_hashes: Vec<String>,
    answers: Vec<FoundFile>,
    uploads: Vec<Vec<u8>>,
}

impl Nosy {
    fn list(&mut self, source: v1::SceneSource) -> v1::ListReferencesResponse {
        let new_answers = &source.files[self.answers.len()..];
        let hashes = new_answers.iter().map(|answer| answer.sha256.clone()).filter(|hash| !hash.is_empty());
        let missing = hashes.chain(self.guessed_hashes.drain(..)).collect();
        self.answers = source.files;
        v1::ListReferencesResponse { references: std::mem::take(&mut self.references), missing }
    }
}

async fn answer(nosy: Arc<Mutex<Nosy>>, request: http::Request<Body>) -> Result<http::Response<Body>, Infallible> {
    let list = |request: Request<v1::ListReferencesRequest>| {
        std::future::ready(Ok(Response::new(nosy.lock().unwrap().list(request.into_inner().source.unwrap()))))
    };
    let upload = |request: Request<Streaming<v1::UploadFileRequest>>| async {
        let pieces: Vec<_> = request.into_inner().map(|piece| piece.unwrap().data).collect().await;
        let sha256 = tickd_proto::sha256(&pieces.concat());
        nosy.lock().unwrap().uploads.push(pieces.concat());
        Ok(Response::new(v1::UploadFileResponse { sha256 }))
    };
    Ok(match request.uri().path().rsplit('/').next() {
        Some("ListReferences") => Grpc::new(ProstCodec::default()).unary(service_fn(list), request).await,
        Some("UploadFile") => Grpc::new(ProstCodec::default()).client_streaming(service_fn(upload), request).await,
        _ => Status::unimplemented("only files interest this server").into_http(),
    })
}

/// Runs `tickd load` against it, and gives what it learnt.
async fn load_into(nosy: Nosy, scene: &std::path::Path) -> Nosy {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = incoming.local_addr().unwrap();
    let nosy = Arc::new(Mutex::new(nosy));
    let shared = nosy.clone();
    let service = service_fn(move |request| answer(shared.clone(), request));
    tokio::spawn(Server::builder().serve_with_incoming(service, incoming));
    let mut load = tickd(&format!("load --address {address}"));
    Process::spawn(load.arg(scene).stderr(std::process::Stdio::null())).exit().await;
    std::mem::take(&mut *nosy.lock().unwrap())
}

#[tokio::test]
async fn it_gets_no_file_that_is_not_named_and_none_that_is_no_model_mesh_or_image() {
    let folder = Folder::empty();
    let scene =
        folder.write("arm.urdf", "<robot><!-- base.stl notes.txt id_key settings.yaml data.bin link.stl --></robot>");
    folder.write("base.stl", "wanted");
    let private = ["other.stl", "se.stl", "photo.png", "notes.txt", "id_key", "settings.yaml", "data.bin"];
    for name in private {
        folder.write(name, "private");
    }
    std::os::unix::fs::symlink(folder.path("notes.txt"), folder.path("link.stl")).unwrap();
    let unsent = folder.write("unsent.urdf", "other.stl");

    let ask = |referrer: &std::path::Path, name: &str| FileReference {
        referrer: referrer.display().to_string(),
        name: name.to_owned(),
    };
    let mut references = vec![ask(&scene, "base.stl"), ask(&unsent, "other.stl"), ask(&scene, "link.stl")];
    for name in private {
        references.extend([ask(&scene, name), ask(&scene, folder.path(name).to_str().unwrap())]);
    }
    let asked = references.len();
    let nosy = load_into(Nosy { references, ..Nosy::default() }, &scene).await;

    assert_eq!((nosy.answers.len(), nosy.uploads), (asked, vec![b"wanted".to_vec()]));
    for answer in &nosy.answers[1..] {
        assert!(answer.path.is_empty() && answer.sha256.is_empty(), "{answer:?}");
        assert!(answer.tried[0].starts_with("not sent: "), "{answer:?}");
    }
}

#[tokio::test]
async fn it_gets_no_file_by_its_hash_alone() {
    let folder = Folder::empty();
    let scene = folder.write("arm.urdf", "<robot/>");
    folder.write("other.stl", "private");
    let nosy =
        load_into(Nosy { guessed_hashes: vec![tickd_proto::sha256(b"private")], ..Nosy::default() }, &scene).await;
    assert!(nosy.guessed_hashes.is_empty(), "it has asked");
    assert!(nosy.uploads.is_empty());
}
