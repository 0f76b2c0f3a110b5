//! The MJCF reader. tests/oracles compares it with MuJoCo itself.
#![cfg(test)]

mod actuators;
mod contacts;
mod files;
mod mass;
mod model;
mod report;
mod shapes;
mod tree;
