//! A prime sieve for the Sharp MZ-700, the NEC PC-8801 and the Apple 1.
//!
//! `build.rs` assembles the images that `asm.toml` lists, and each becomes a module here.

#![no_std]

include!(concat!(env!("OUT_DIR"), "/mz700.rs"));
include!(concat!(env!("OUT_DIR"), "/pc8801.rs"));
include!(concat!(env!("OUT_DIR"), "/apple1.rs"));

/// The tape for the MZ-700.
pub const MZ700_TAPE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/mz700.mzt"));

/// The keystrokes that enter and start the program on an Apple 1, if they fit in `buffer`.
#[allow(unsafe_code)]
pub fn apple1_keystrokes(buffer: &mut [u8]) -> Option<&[u8]> {
    unsafe extern "C" {
        fn apple1_upload(buffer: *mut u8, capacity: usize) -> usize;
    }
    // SAFETY: the function writes to no more than `capacity` bytes, and keeps no pointer.
    let length = unsafe { apple1_upload(buffer.as_mut_ptr(), buffer.len()) };
    buffer.get(..length)
}
