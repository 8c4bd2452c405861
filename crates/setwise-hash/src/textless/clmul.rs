//! Carry-less multiplication, on processors that have it. This module has the crate's only `unsafe`.
//!
//! A little-endian integer is read as a polynomial in `y`, with bit `n` for `y^n`. In these terms each
//! bit of input divides the state of a CRC-32 by `y`, modulo [`POLYNOMIAL`].

#![allow(unsafe_code)]

use setwise_model::Node;

use super::plan::{Block, SetPlan};
use super::scalars::flat_block;
use super::walk::Walk;

const POLYNOMIAL: u64 = 0x1_db71_0641;

/// The inverse of [`POLYNOMIAL`] modulo `y^64`.
const INVERSE: u64 = {
    let (mut inverse, mut rest, mut bit) = (0, 1_u64, 0);
    while bit < 64 {
        if rest >> bit & 1 == 1 {
            (inverse, rest) = (inverse | 1 << bit, rest ^ POLYNOMIAL << bit);
        }
        bit += 1;
    }
    inverse
};

/// A sum is right only if every distance in it is less than this.
pub(super) const REACH: usize = 8192;

/// For each distance `d`: `y^(64 - 8d)`. Reducing a sum takes the `y^64` out again.
static POWERS: [u32; REACH] = {
    let (mut power, mut step) = (1_u64, 0);
    while step < 64 {
        power = (power << 1) ^ (POLYNOMIAL * (power >> 31));
        step += 1;
    }
    let (mut powers, mut step) = ([0; REACH], 0);
    while step < 8 * REACH {
        if step % 8 == 0 {
            powers[step / 8] = power as u32;
        }
        power = (power ^ (POLYNOMIAL * (power & 1))) >> 1;
        step += 1;
    }
    powers
};

/// A sum of products. One exists only if the processor has the features that `arch` names, which is
/// what makes its methods safe.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sum(arch::Wide);

impl Sum {
    /// A sum of zero, if this processor has carry-less multiplication.
    pub(super) fn detect() -> Option<Self> {
        arch::is_supported().then_some(Self(arch::ZERO))
    }

    #[inline(always)]
    pub(super) fn zero(self) -> Self {
        Self(arch::ZERO)
    }

    /// Adds 8 bytes that start `distance` bytes before the end of the text.
    #[inline(always)]
    pub(super) fn add(&mut self, bytes: u64, distance: usize) {
        // SAFETY: `self` shows that the processor has the features.
        self.0 = unsafe { arch::xor(self.0, arch::multiply(bytes, POWERS[distance % REACH])) };
    }

    #[inline(always)]
    pub(super) fn merge(&mut self, other: Self) {
        // SAFETY: as above.
        self.0 = unsafe { arch::xor(self.0, other.0) };
    }

    /// The state of the CRC at the end of the text.
    #[inline(always)]
    pub(super) fn reduce(self) -> u32 {
        // SAFETY: as above.
        unsafe { arch::reduce(self.0) }
    }

    /// Enters the functions that are compiled for those features.
    #[inline(always)]
    pub(super) fn element(self, walk: &mut Walk<'_>, set: &SetPlan, element: &Node) -> (u32, usize) {
        // SAFETY: as above. `Walk` enables the same features as `arch` detects.
        unsafe { walk.element(set, element) }
    }

    #[inline(always)]
    pub(super) fn whole_block(self, walk: &mut Walk<'_>, block: &Block, values: &[Node]) -> (u32, usize) {
        // SAFETY: as above.
        unsafe { walk.whole_block(block, values) }
    }

    #[inline(always)]
    pub(super) fn flat_block(self, block: &Block, values: &[Node], text: &[u8]) -> (u32, usize) {
        // SAFETY: as above.
        unsafe { flat_block(self.zero(), block, values, text) }
    }
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::x86_64::*;

    pub(super) type Wide = __m128i;
    // SAFETY: a vector is any 16 bytes.
    pub(super) const ZERO: Wide = unsafe { std::mem::transmute(0_u128) };

    pub(super) fn is_supported() -> bool {
        is_x86_feature_detected!("pclmulqdq")
            && is_x86_feature_detected!("avx")
            && is_x86_feature_detected!("bmi2")
    }

    #[inline]
    #[target_feature(enable = "pclmulqdq")]
    pub(super) fn multiply(a: u64, b: u32) -> Wide {
        _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(a as i64), _mm_cvtsi32_si128(b as i32))
    }

    #[inline]
    #[target_feature(enable = "sse2")]
    pub(super) fn xor(a: Wide, b: Wide) -> Wide {
        _mm_xor_si128(a, b)
    }

    /// Montgomery's reduction: adds the multiple of the polynomial that clears the low 64 bits.
    #[inline]
    #[target_feature(enable = "pclmulqdq,sse4.1")]
    pub(super) fn reduce(sum: Wide) -> u32 {
        let constants = _mm_set_epi64x(super::POLYNOMIAL as i64, super::INVERSE as i64);
        let multiple = _mm_clmulepi64_si128::<0x10>(_mm_clmulepi64_si128::<0>(sum, constants), constants);
        _mm_extract_epi32::<2>(_mm_xor_si128(sum, multiple)) as u32
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::aarch64::*;

    pub(super) type Wide = uint64x2_t;
    // SAFETY: a vector is any 16 bytes.
    pub(super) const ZERO: Wide = unsafe { std::mem::transmute(0_u128) };

    /// The feature `aes` includes PMULL.
    pub(super) fn is_supported() -> bool {
        std::arch::is_aarch64_feature_detected!("aes")
    }

    #[inline]
    #[target_feature(enable = "aes")]
    pub(super) fn multiply(a: u64, b: u32) -> Wide {
        vreinterpretq_u64_p128(vmull_p64(a, b.into()))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn xor(a: Wide, b: Wide) -> Wide {
        veorq_u64(a, b)
    }

    /// Montgomery's reduction: adds the multiple of the polynomial that clears the low 64 bits.
    #[inline]
    #[target_feature(enable = "aes")]
    pub(super) fn reduce(sum: Wide) -> u32 {
        let factor = vmull_p64(vgetq_lane_u64::<0>(sum), super::INVERSE) as u64;
        let multiple = vreinterpretq_u64_p128(vmull_p64(factor, super::POLYNOMIAL));
        vgetq_lane_u64::<1>(veorq_u64(sum, multiple)) as u32
    }
}
