//! The real viewer against a real server, under Xvfb with real input.
#![cfg(test)]

mod access;
mod connection;
mod control;
mod desktop;
mod film;
mod flags;
mod keys;
mod mouse;
mod picture;
mod references;
mod scenes;
mod screenshot;
mod shapes;
mod textures;
mod timeline;
mod window;
