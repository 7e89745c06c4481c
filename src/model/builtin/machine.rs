//! What this machine, or this process's share of it, can do.

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Whether the processor has vector instructions. This decides which model `builtin` means, so it must not
/// follow changes in the engine's own choice of kernel.
#[cfg(target_arch = "x86_64")]
pub fn has_vector_kernels() -> bool {
    std::is_x86_feature_detected!("avx2")
}

#[cfg(not(target_arch = "x86_64"))]
pub fn has_vector_kernels() -> bool {
    cfg!(target_arch = "aarch64")
}

/// The machine's memory or its container's share, where Linux tells them.
pub fn memory_bytes() -> Option<u64> {
    let machine = read_number("/proc/meminfo", 1)?.saturating_mul(1024);
    let share = read_number("/sys/fs/cgroup/memory.max", 0).unwrap_or(u64::MAX);
    Some(machine.min(share))
}

fn read_number(path: &str, word_index: usize) -> Option<u64> {
    std::fs::read_to_string(path).ok()?.split_whitespace().nth(word_index)?.parse().ok()
}
