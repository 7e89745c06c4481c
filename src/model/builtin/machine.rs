//! What this machine, or this process's share of it, can do.

/// Only the machine's make, and never its load, since results are stored under the model that is chosen for it.
pub struct Machine {
    pub threads: usize,
    /// Whether the processor has the vector instructions that the engine's speed rests on.
    pub has_vectors: bool,
    /// The machine's memory or its container's share in bytes, where Linux tells them.
    pub memory: Option<u64>,
}

impl Machine {
    pub fn this() -> Self {
        #[cfg(target_arch = "x86_64")]
        let has_vectors = std::is_x86_feature_detected!("avx2");
        #[cfg(not(target_arch = "x86_64"))]
        let has_vectors = cfg!(target_arch = "aarch64");
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, has_vectors, memory: memory_bytes() }
    }

    /// A guess at how fast the engine gets through weights. A few threads use up what a laptop's memory can give.
    pub fn bytes_a_second(&self) -> u64 {
        let of_a_thread = if self.has_vectors { 7_000_000_000 } else { 500_000_000 };
        (self.threads as u64 * of_a_thread).min(35_000_000_000)
    }
}

fn memory_bytes() -> Option<u64> {
    let machine = read_number("/proc/meminfo", 1)?.saturating_mul(1024);
    let share = read_number("/sys/fs/cgroup/memory.max", 0).unwrap_or(u64::MAX);
    Some(machine.min(share))
}

fn read_number(path: &str, word_index: usize) -> Option<u64> {
    std::fs::read_to_string(path).ok()?.split_whitespace().nth(word_index)?.parse().ok()
}
