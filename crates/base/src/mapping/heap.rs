//! Huge pages for the heap.

/// Has this thread's next allocations come from huge pages, which take one fault where small ones take 512. From
/// then on the process keeps the memory that it frees.
pub fn use_huge_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        /// Two blocks fit in a thread's arena, and each is small enough to be served from it.
        const BLOCK: usize = 30 << 20;
        const PAGE: usize = 64 << 10;
        // SAFETY: these calls change how memory is supplied and never what it holds. The blocks are not used.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
            let blocks = [(); 2].map(|()| std::hint::black_box(libc::malloc(BLOCK)));
            for block in blocks.into_iter().filter(|block| !block.is_null()) {
                libc::madvise(
                    block.map_addr(|it| it.next_multiple_of(PAGE)),
                    BLOCK - PAGE,
                    libc::MADV_HUGEPAGE,
                );
                libc::free(block);
            }
        }
    }
}
