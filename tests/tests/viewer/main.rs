//! The real viewer against a real server, under Xvfb with real input.

mod connection;
mod desktop;
mod keys;
mod picture;
mod scenes;
mod screenshot;
