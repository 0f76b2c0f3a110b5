//! Random, extreme and damaged input against a real server. See docs/testing.md.
#![cfg(test)]

mod extremes;
mod files;
mod generator;
mod mutation;
#[cfg(target_os = "linux")]
mod paths;
mod requests;
mod rpc;
mod stage;
mod trial;
