//! The innermost loop, and the choice of its form for this processor. All forms give the same bits.

use super::tile::{Block, LANES, Tile};

/// A form of the loop that this processor can run. Only [`Kernel::available`] makes a kernel that needs an
/// extension, which the `unsafe` calls rely on.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Kernel {
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// The kernels that this processor can run, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512Vnni, is_x86_feature_detected!("avx512vnni")),
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Avx2,
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("fma")
                    && is_x86_feature_detected!("f16c"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Instructions::Neon, std::arch::is_aarch64_feature_detected!("dotprod")),
            (Instructions::Portable, true),
        ];
        all.into_iter().filter(|(_, is_there)| *is_there).map(|(instructions, _)| Self(instructions))
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::PORTABLE)
    }

    /// Adds to `totals` the product of one strip of `tiles` with each input. `inputs` has the first block of every
    /// input, then the second block of every input, and so on.
    #[allow(unsafe_code, reason = "calling a function that needs a processor's extension is unsafe")]
    pub fn multiply<const BITS: usize>(
        self,
        tiles: &[Tile<BITS>],
        inputs: &[Block],
        totals: &mut [[f32; LANES]],
    ) {
        // SAFETY: `available` has found the extension that each of these needs.
        match self.0 {
            Instructions::Portable => portable(tiles, inputs, totals),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { super::x86::avx2(tiles, inputs, totals) },
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512Vnni => unsafe { super::x86::avx512_vnni(tiles, inputs, totals) },
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => unsafe { super::arm::neon(tiles, inputs, totals) },
        }
    }

    /// Runs plain code compiled for this processor's widest vectors. Only what is inlined into `work` gains, so
    /// it and what it calls are marked `#[inline(always)]`.
    #[allow(unsafe_code, reason = "calling a function that needs a processor's extension is unsafe")]
    pub fn vectorised<T>(self, work: impl FnOnce(MultiplyAdd) -> T) -> T {
        // SAFETY: `available` has found the extension that each of these needs.
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512Vnni => unsafe { with_avx512(work) },
            _ => work(MultiplyAdd { is_fused: cfg!(target_arch = "aarch64") }),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,f16c")]
fn with_avx2<T>(work: impl FnOnce(MultiplyAdd) -> T) -> T {
    work(MultiplyAdd { is_fused: true })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512vnni")]
fn with_avx512<T>(work: impl FnOnce(MultiplyAdd) -> T) -> T {
    work(MultiplyAdd { is_fused: true })
}

/// The quicker way to work out `a * b + c`. `mul_add` is very slow on a processor that has no instruction for it.
#[derive(Clone, Copy)]
pub struct MultiplyAdd {
    is_fused: bool,
}

impl MultiplyAdd {
    #[inline(always)]
    pub fn of(self, a: f32, b: f32, c: f32) -> f32 {
        if self.is_fused { a.mul_add(b, c) } else { a * b + c }
    }
}

fn portable<const BITS: usize>(tiles: &[Tile<BITS>], inputs: &[Block], totals: &mut [[f32; LANES]]) {
    for (tile, blocks) in tiles.iter().zip(inputs.chunks_exact(totals.len())) {
        let scales = tile.scales.map(f32::from);
        for (block, total) in blocks.iter().zip(&mut *totals) {
            let mut sums = [block.correction; LANES];
            for (step, bytes) in block.steps.iter().enumerate() {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    let pairs = tile.weights(step, lane).into_iter().zip(*bytes);
                    *sum += pairs.map(|(a, b)| i32::from(a) * i32::from(b)).sum::<i32>();
                }
            }
            for lane in 0..LANES {
                total[lane] = (sums[lane] as f32).mul_add(scales[lane] * block.scale, total[lane]);
            }
        }
    }
}
