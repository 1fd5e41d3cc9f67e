//! The threads that check files.

use std::fs;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Long call chains and long chains of inferred types recurse deeply. Untouched pages cost nothing.
const STACK_BYTES: usize = 1 << 30;
/// The part of a limited address space that goes to stacks. The allocator reserves its own in large pieces.
const STACK_SHARE: usize = 4;

pub(super) static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = match memory_limit().map(|limit| limit / STACK_SHARE) {
        None => ThreadPoolBuilder::new().stack_size(STACK_BYTES),
        Some(budget) => (ThreadPoolBuilder::new().stack_size(budget.min(STACK_BYTES)))
            .num_threads((budget / STACK_BYTES).clamp(1, rayon::current_num_threads())),
    };
    builder.build().expect("cannot reserve 1 GiB of address space for each thread; lower RAYON_NUM_THREADS")
});

/// The lower of `ulimit -v` and `ulimit -d`. Only Linux counts a thread's stack against them.
fn memory_limit() -> Option<usize> {
    let limits = fs::read_to_string("/proc/self/limits").ok()?;
    let soft = |name| limits.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok();
    ["Max address space", "Max data size"].into_iter().filter_map(soft).min()
}
