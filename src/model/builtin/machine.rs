//! What this machine, or this process's share of it, can do.

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Not the engine's own choice of kernel: this decides which model `builtin` means, and that must not change.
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
    let number = |path: &str, word: usize| {
        std::fs::read_to_string(path).ok()?.split_whitespace().nth(word)?.parse::<u64>().ok()
    };
    let machine = number("/proc/meminfo", 1)?.saturating_mul(1024);
    Some(number("/sys/fs/cgroup/memory.max", 0).map_or(machine, |share| share.min(machine)))
}
