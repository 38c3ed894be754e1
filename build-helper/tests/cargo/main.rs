//! Drives the real Cargo on scratch packages.

mod failures;
mod generated;
mod libraries;
mod manual;
mod package;
mod rebuilds;
