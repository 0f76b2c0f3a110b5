//! The engine through its public face, on tiny inline scenes.
#![cfg(test)]

mod checkpoint_files;
mod commands;
mod determinism;
mod door;
mod drags;
mod drives;
mod faces;
mod history;
mod joints;
mod kinematics;
mod laws;
mod overlaps;
mod pinned;
mod rebuilding;
mod rig;
mod sensors;
mod shapes;
mod time_travel;
mod values;
mod workshop;
