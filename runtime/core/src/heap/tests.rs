//! Blocks keep their contents across sweeps, and the heap does not grow for each new size.

use super::{allocate, chunks, free, trim};

/// Bytes to allocate in each size.
const PHASE: usize = 4 << 20;

/// The heap has one thread, so the test of arrays calls this.
pub(crate) fn freed_blocks_serve_other_sizes() {
    let mut kept = Vec::new();
    for (size, pattern) in (24..1024).step_by(50).zip(1..) {
        let blocks: Vec<_> = (0..PHASE / size).map(|_| allocate(size)).collect();
        for (index, block) in blocks.into_iter().enumerate() {
            // SAFETY: the block has that size, and is freed once.
            unsafe {
                block.write_bytes(pattern, size);
                if index % 101 == 0 { kept.push((block, size, pattern)) } else { free(block, size) }
            }
        }
    }
    assert!(chunks::footprint() < 2 * PHASE);
    for (block, size, pattern) in kept {
        // SAFETY: as above.
        unsafe {
            assert!(std::slice::from_raw_parts(block, size).iter().all(|&byte| byte == pattern));
            free(block, size);
        }
    }
    assert!(trim() >= PHASE);
}
