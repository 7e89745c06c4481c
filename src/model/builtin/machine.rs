//! What this machine, or this process's share of it, can do.

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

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

/// For the first line of `main`. Where a container or a batch system grants fewer cores than the
/// machine has, it starts the program afresh with `RAYON_NUM_THREADS` set; elsewhere it returns.
///
/// candle starts a spinning thread for each core of the machine, granted or not, which makes the
/// engine many times slower. Only that variable stops it, and a running program cannot safely set one.
pub fn restart_within_core_limit() {
    #[cfg(all(feature = "builtin", target_os = "linux"))]
    {
        use std::os::unix::process::CommandExt;

        const LIMIT: &str = "RAYON_NUM_THREADS";
        if std::env::var_os(LIMIT).is_none()
            && candle_core::utils::get_num_threads() > threads()
            && let Ok(program) = std::env::current_exe()
        {
            let mut command = std::process::Command::new(program);
            // It returns only on failure, and then a slow engine is better than none.
            let _ = command.args(std::env::args_os().skip(1)).env(LIMIT, threads().to_string()).exec();
        }
    }
}
