//! Talks to the server as an editor does.

mod client;
mod names;
mod projects;
mod requests;
mod samples;
mod typing;
