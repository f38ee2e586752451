//! The threads that the compiler works on.

use std::sync::LazyLock;

/// Passes recurse over trees as deep as the source's longest chain of operators.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const STACK_SIZE: usize = 256 << 20;
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
