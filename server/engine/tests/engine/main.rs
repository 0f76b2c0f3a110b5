//! The engine through its public face, on tiny inline scenes.
#![cfg(test)]

mod commands;
mod determinism;
mod door;
mod drives;
mod joints;
mod kinematics;
mod laws;
mod rebuilding;
mod rig;
mod sensors;
mod shapes;
mod values;
