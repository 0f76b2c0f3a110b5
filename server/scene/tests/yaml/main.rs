//! The readers of tickd's YAML and Fx2D's.
#![cfg(test)]

mod files;
mod folder;
mod fx2d;
mod keys;
mod models;
mod syntax;
