//! Asks for the heap in huge pages. With small ones, their faults take a fifth of the time of a
//! large assembly: 1.4 µs for each 4 KiB, against about 50 µs for 2 MiB.

/// Where the system has no such pages, or refuses, nothing changes.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn use_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Address space, which costs nothing until it is touched.
    const RESERVE: usize = 192 << 20;
    /// More than the heap has to spare at the start.
    const BLOCK: usize = 256 << 10;
    // SAFETY: `mallopt` only tunes the allocator, and no other thread runs yet. `madvise` with this
    // advice changes no contents, whatever the range. The blocks are never read or written, and the
    // one that is freed came from `malloc`.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * HUGE_PAGE as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        // This block makes the heap grow by the reserve. The page after it has then been touched.
        let block = libc::malloc(BLOCK);
        libc::mallopt(libc::M_TOP_PAD, 128 << 10);
        let aligned = block.map_addr(|at| (at + BLOCK + 4096).next_multiple_of(HUGE_PAGE));
        libc::madvise(aligned, RESERVE, libc::MADV_HUGEPAGE);
        libc::free(std::hint::black_box(block));
        // The heap goes on from that block's start, so this steps up to the first huge page.
        std::hint::black_box(libc::malloc(aligned.addr() - block.addr()));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn use_huge_pages() {}
