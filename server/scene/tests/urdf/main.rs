//! The readers of URDF and of meshes.
#![cfg(test)]

mod bare;
mod dae;
mod gltf;
mod joints;
mod links;
mod meshes;
mod package;
mod refusals;
mod shapes;
mod spelling;
