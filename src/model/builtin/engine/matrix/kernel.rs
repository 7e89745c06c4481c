//! The innermost loop, and the choice of its form for this processor. All forms give the same bits.

use super::{Block, LANES, Tile};

/// How many inputs are multiplied at once, so that each load of weights serves them all.
const TOGETHER: usize = 4;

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
            (Instructions::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "aarch64")]
            (Instructions::Neon, std::arch::is_aarch64_feature_detected!("dotprod")),
            (Instructions::Portable, true),
        ];
        all.into_iter().filter(|(_, is_there)| *is_there).map(|(instructions, _)| Self(instructions))
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::PORTABLE)
    }

    /// Multiplies one strip of `tiles` by each row of `inputs`, and puts the results in `products`.
    pub fn multiply(self, tiles: &[Tile], inputs: &[Block], products: &mut [[f32; LANES]]) {
        let mut rows = inputs.chunks_exact(tiles.len());
        let mut next = || rows.next().expect("there is an input for each product");
        let (groups, rest) = products.as_chunks_mut::<TOGETHER>();
        for group in groups {
            *group = self.products(tiles, std::array::from_fn(|_| next()));
        }
        for product in rest {
            [*product] = self.products(tiles, [next()]);
        }
    }

    #[allow(unsafe_code, reason = "calling a function that needs a processor's extension is unsafe")]
    fn products<const N: usize>(self, tiles: &[Tile], inputs: [&[Block]; N]) -> [[f32; LANES]; N] {
        // SAFETY: `available` has found the extension that each of these needs.
        match self.0 {
            Instructions::Portable => inputs.map(|input| portable(tiles, input)),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { super::x86::avx2(tiles, inputs) },
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512Vnni => unsafe { super::x86::avx512_vnni(tiles, inputs) },
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => unsafe { super::arm::neon(tiles, inputs) },
        }
    }
}

fn portable(tiles: &[Tile], input: &[Block]) -> [f32; LANES] {
    let mut totals = [0.0; LANES];
    for (tile, block) in tiles.iter().zip(input) {
        let mut sums = [0; LANES];
        for (lanes, bytes) in tile.steps.iter().zip(block.steps) {
            for (sum, weights) in sums.iter_mut().zip(lanes) {
                *sum += weights.iter().zip(bytes).map(|(&a, b)| i32::from(a) * i32::from(b)).sum::<i32>();
            }
        }
        for lane in 0..LANES {
            totals[lane] += sums[lane] as f32 * (tile.scales[lane] * block.scale);
        }
    }
    totals
}
