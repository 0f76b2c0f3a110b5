//! The engine through its public face, on tiny inline scenes.
#![cfg(test)]

mod commands;
mod determinism;
mod door;
mod laws;
mod rig;
