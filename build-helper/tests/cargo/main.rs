//! Drives the real Cargo on scratch packages.

mod ca65;
mod failures;
mod generated;
mod libraries;
mod manual;
mod package;
mod rebuilds;
