//! The viewer with tokens, TLS and a Unix socket.

use tickd_client::Client;
use tickd_tests::{Credentials, Server, eventually, with_token};

use crate::connection::refusal;
use crate::desktop::{Desktop, Display};
use crate::scenes::{GREEN, Patch, SHAPES, check_shapes};
use crate::screenshot::screenshot_with;

#[tokio::test]
async fn over_tls_a_watch_token_shows_the_world_and_the_keys_say_why_they_do_nothing() {
    let credentials = Credentials::make();
    let server = Server::spawn(credentials.serve_tls().arg(credentials.folder.write("shapes.yaml", SHAPES)));
    let [certificate, token] = [&credentials.certificate, &credentials.watch_token_file].map(|it| it.to_str().unwrap());
    let flags = ["--tls-ca", certificate, "--tls-name", "localhost", "--token-file", token];
    let message = refusal(Display::start().viewer().arg(&server.address).args(&flags[..4])).await;
    assert!(message.contains("needs a token"), "{message}");

    let desktop = Desktop::connected(&server.address, &flags).await;
    eventually("the scene shows", async || Patch::find(&desktop.scene_pixels(), GREEN)).await;
    desktop.press("space");
    eventually("it says why not", async || desktop.log().contains("viewer's token may only watch").then_some(())).await;
    let options = with_token(Credentials::TOKEN).tls_ca(certificate.into()).tls_name("localhost".into());
    let client = Client::connect_with(&server.address, &options).await.unwrap();
    assert_eq!(client.world("default").status().await.unwrap().tick, 0);
}

#[test]
fn a_screenshot_comes_through_a_unix_socket() {
    let credentials = Credentials::make();
    let socket = format!("unix:{}", credentials.folder.path("socket").display());
    let scene = credentials.folder.write("shapes.yaml", SHAPES);
    let server = Server::spawn(credentials.serve().arg(scene).args(["--listen", &socket]));
    let (image, _) = screenshot_with(&server, &["--token-file", credentials.watch_token_file.to_str().unwrap()]);
    check_shapes(&image.into_rgb8()).unwrap();
}
