//! Carry-less multiplication, on processors that have it. This module has the crate's only `unsafe`.
//!
//! A little-endian integer is read as a polynomial in `y`, with bit `n` for `y^n`. In these terms each
//! bit of input divides the state of a CRC-32 by `y`, modulo [`POLYNOMIAL`].

#![allow(unsafe_code)]

use std::ops::{BitAnd, BitXor};

use setwise_model::Node;

use super::plan::{Block, SetPlan};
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

/// How far past the end of the text a word may start. Such a word holds part of a state, or zeros.
const OVERHANG: usize = 24;

/// For each distance `d`, from `-OVERHANG` on: `y^(64 - 8d)`. Reducing a sum takes the `y^64` out again.
static POWERS: [u64; OVERHANG + REACH] = {
    let (mut power, mut step) = (1_u64, 0);
    while step < 64 + 8 * OVERHANG {
        power = (power << 1) ^ (POLYNOMIAL * (power >> 31));
        step += 1;
    }
    let (mut powers, mut step) = ([0; OVERHANG + REACH], 0);
    while step < 8 * powers.len() {
        if step % 8 == 0 {
            powers[step / 8] = power;
        }
        power = (power ^ (POLYNOMIAL * (power & 1))) >> 1;
        step += 1;
    }
    powers
};

/// The power for the word that lies `words` words, of 3 at most, after `distance`.
#[inline(always)]
pub(super) fn power(distance: usize, words: usize) -> u64 {
    POWERS[distance % REACH + (OVERHANG - 8 * words)]
}

/// 16 bytes in a vector register: two words of 8.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk(arch::Wide);

impl Chunk {
    /// The first 16 bytes, which must exist.
    #[inline(always)]
    pub(super) fn load(bytes: &[u8]) -> Self {
        let mut chunk = [0; 16];
        chunk.copy_from_slice(&bytes[..16]);
        // SAFETY: a vector is any 16 bytes.
        Self(unsafe { std::mem::transmute::<[u8; 16], arch::Wide>(chunk) })
    }
}

impl From<u64> for Chunk {
    #[inline(always)]
    fn from(word: u64) -> Self {
        Self::load(&u128::from(word).to_le_bytes())
    }
}

impl BitAnd for Chunk {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        // SAFETY: every x86-64 processor has SSE2, and every aarch64 one NEON.
        Self(unsafe { arch::and(self.0, other.0) })
    }
}

impl BitXor for Chunk {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: as above.
        Self(unsafe { arch::xor(self.0, other.0) })
    }
}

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
        self.add_word::<0>(bytes.into(), distance);
    }

    /// Adds word `N` of up to 32 bytes that start at `distance`. `chunk` is the half that holds the word.
    #[inline(always)]
    pub(super) fn add_word<const N: usize>(&mut self, chunk: Chunk, distance: usize) {
        // SAFETY: `self` shows that the processor has the features.
        self.0 = unsafe { arch::xor(self.0, arch::multiply(chunk.0, N % 2 == 1, power(distance, N))) };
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
}

#[cfg(target_arch = "x86_64")]
pub(super) mod arch {
    use std::arch::x86_64::*;

    use super::{Block, Node};

    pub(super) type Wide = __m128i;
    // SAFETY: a vector is any 16 bytes.
    pub(super) const ZERO: Wide = unsafe { std::mem::transmute(0_u128) };

    pub(super) fn is_supported() -> bool {
        is_x86_feature_detected!("pclmulqdq") && is_x86_feature_detected!("avx")
    }

    /// One exists only if the processor has the features that `flat_block` enables.
    #[derive(Clone, Copy, Debug)]
    pub(in crate::textless) struct Avx512(());

    impl Avx512 {
        pub(in crate::textless) fn detect() -> Option<Self> {
            let has_all = is_supported()
                && is_x86_feature_detected!("vpclmulqdq")
                && is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512vl");
            has_all.then_some(Self(()))
        }

        #[inline(always)]
        pub(in crate::textless) fn flat_block(
            self,
            block: &Block,
            values: &[Node],
            text: &[u8],
        ) -> (u32, usize) {
            // SAFETY: `self` shows that the processor has the features.
            unsafe { crate::textless::flat::flat_block(block, values, text) }
        }
    }

    #[inline]
    #[target_feature(enable = "pclmulqdq")]
    pub(super) fn multiply(words: Wide, second: bool, power: u64) -> Wide {
        let power = _mm_cvtsi64_si128(power as i64);
        if second { _mm_clmulepi64_si128::<1>(words, power) } else { _mm_clmulepi64_si128::<0>(words, power) }
    }

    #[inline]
    #[target_feature(enable = "sse2")]
    pub(super) fn and(a: Wide, b: Wide) -> Wide {
        _mm_and_si128(a, b)
    }

    #[inline]
    #[target_feature(enable = "sse2")]
    pub(super) fn xor(a: Wide, b: Wide) -> Wide {
        _mm_xor_si128(a, b)
    }

    /// Montgomery's reduction: adds the multiple of the polynomial that clears the low 64 bits.
    #[inline]
    #[target_feature(enable = "pclmulqdq,sse4.1")]
    pub(in crate::textless) fn reduce(sum: Wide) -> u32 {
        let constants = _mm_set_epi64x(super::POLYNOMIAL as i64, super::INVERSE as i64);
        let multiple = _mm_clmulepi64_si128::<0x10>(_mm_clmulepi64_si128::<0>(sum, constants), constants);
        _mm_extract_epi32::<2>(_mm_xor_si128(sum, multiple)) as u32
    }
}

#[cfg(target_arch = "aarch64")]
pub(super) mod arch {
    use std::arch::aarch64::*;

    use super::{Block, Node};

    pub(super) type Wide = uint64x2_t;
    // SAFETY: a vector is any 16 bytes.
    pub(super) const ZERO: Wide = unsafe { std::mem::transmute(0_u128) };

    /// The feature `aes` includes PMULL.
    pub(super) fn is_supported() -> bool {
        std::arch::is_aarch64_feature_detected!("aes")
    }

    /// No processor of this kind has it.
    #[derive(Clone, Copy, Debug)]
    pub(in crate::textless) enum Avx512 {}

    impl Avx512 {
        pub(in crate::textless) fn detect() -> Option<Self> {
            None
        }

        pub(in crate::textless) fn flat_block(self, _: &Block, _: &[Node], _: &[u8]) -> (u32, usize) {
            match self {}
        }
    }

    #[inline]
    #[target_feature(enable = "aes")]
    pub(super) fn multiply(words: Wide, second: bool, power: u64) -> Wide {
        let word = if second { vgetq_lane_u64::<1>(words) } else { vgetq_lane_u64::<0>(words) };
        vreinterpretq_u64_p128(vmull_p64(word, power))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn and(a: Wide, b: Wide) -> Wide {
        vandq_u64(a, b)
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
