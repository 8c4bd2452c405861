//! Sums a *flat* element, a block of strings, ints and bools, with AVX-512's multiplications.
//!
//! A short value in its frame is four words. One instruction multiplies them all, each in a *lane*
//! of 128 bits, so no branch depends on a short value's length. All four get the power of the first
//! word, and the lanes are moved to their true distances once, at the end.

use std::arch::x86_64::*;
use std::hint::cold_path;

use setwise_model::Node;

use super::clmul::{arch, power};
use super::frame::{Frame, LONG, SHORT, SPAN, mask};
use super::plan::{Block, Content};
use super::walk::GIVE_UP;

/// As [`Walk::whole_block`](super::walk::Walk::whole_block), but it also gives up on a block that
/// is absent, has no fields or has a [`LONG`] value.
#[target_feature(enable = "pclmulqdq,vpclmulqdq,avx512f,avx512vl")]
#[inline(never)]
pub(super) fn flat_block(block: &Block, values: &[Node], text: &[u8]) -> (u32, usize) {
    if values.len() != block.fields.len() {
        return (0, GIVE_UP);
    }
    fields::<true>(block, values, text, _mm512_setzero_si512(), 0)
}

/// Goes on from the first value that is not short. Without that case, the usual loop fits the registers.
#[target_feature(enable = "pclmulqdq,vpclmulqdq,avx512f,avx512vl")]
#[inline(never)]
fn rest_of_block(block: &Block, values: &[Node], text: &[u8], lanes: __m512i, shift: usize) -> (u32, usize) {
    fields::<false>(block, values, text, lanes, shift)
}

/// Adds the block's first fields, which have these values, to those after them, which are in `lanes`.
/// `shift` and the form of the loop are as in the walk's `fields!`.
#[target_feature(enable = "pclmulqdq,vpclmulqdq,avx512f,avx512vl")]
#[inline]
fn fields<const ONLY_SHORT: bool>(
    block: &Block,
    values: &[Node],
    text: &[u8],
    mut lanes: __m512i,
    mut shift: usize,
) -> (u32, usize) {
    let fields = &block.fields[..values.len()];
    let Some(mut slot) = values.len().checked_sub(1) else { return (0, GIVE_UP) };
    loop {
        let (field, value) = (&fields[slot], &values[slot]);
        if value.is_empty() {
            // The constant text has it.
        } else if value.kind() != field.copied_kind {
            cold_path();
            shift += if matches!(field.content, Content::NotHashed) { 0 } else { GIVE_UP };
        } else if ONLY_SHORT && value.len() > SHORT {
            cold_path();
            return rest_of_block(block, &values[..slot + 1], text, lanes, shift);
        } else {
            let start = shift + field.distances[1] + value.len();
            if value.len() <= SHORT {
                let Some(span) = text.get(value.start()..value.start() + SPAN) else { return (0, GIVE_UP) };
                lanes = add(lanes, framed(span, value.len(), field.frame.before(), &field.frame), start);
            } else {
                let text = text.get(value.start()..value.start() + value.len() + SPAN);
                let Some(text) = text.filter(|_| value.len() < LONG) else { return (0, GIVE_UP) };
                lanes = add_longer(lanes, text, &field.frame, start);
            }
            shift = start - field.distances[0];
        }
        if slot == 0 {
            break;
        }
        slot -= 1;
    }
    if shift == 0 && block.is_absent(values) {
        return (0, GIVE_UP);
    }
    (arch::reduce(join(lanes)) ^ block.last_state, shift + block.len)
}

/// Adds a value in pieces that are short. `text` is the value and one span more.
#[target_feature(enable = "vpclmulqdq,avx512f")]
#[inline]
fn add_longer(mut lanes: __m512i, mut text: &[u8], frame: &Frame, mut start: usize) -> __m512i {
    let mut before = frame.before();
    while text.len() > SHORT + SPAN {
        lanes = add(lanes, framed(text, SHORT, before, &Frame::NONE), start);
        (text, start, before) = (&text[SHORT..], start - SHORT, 0);
    }
    add(lanes, framed(text, text.len() - SPAN, before, frame), start)
}

/// The first `len` bytes of `text`, between the state `before` and the second state of `frame`.
#[target_feature(enable = "avx2")]
#[inline]
fn framed(text: &[u8], len: usize, before: u32, frame: &Frame) -> __m256i {
    let before = _mm256_setr_epi32(before as i32, 0, 0, 0, 0, 0, 0, 0);
    let value = _mm256_and_si256(load(text), load(mask(len)));
    _mm256_xor_si256(value, _mm256_xor_si256(before, load(frame.after_len(len))))
}

/// Adds four words, one to each lane, as if each of them started at `distance`.
#[target_feature(enable = "vpclmulqdq,avx512f")]
#[inline]
fn add(lanes: __m512i, words: __m256i, distance: usize) -> __m512i {
    let one_in_each_lane = _mm512_setr_epi64(0, 0, 1, 1, 2, 2, 3, 3);
    let words = _mm512_permutexvar_epi64(one_in_each_lane, _mm512_castsi256_si512(words));
    let power = _mm512_set1_epi64(power(distance, 0) as i64);
    _mm512_xor_si512(lanes, _mm512_clmulepi64_epi128::<0>(words, power))
}

/// The sum of the lanes, with lane `n` moved on by `n` words. Its upper half lies one word further still.
#[target_feature(enable = "vpclmulqdq,avx512f")]
#[inline]
fn join(lanes: __m512i) -> __m128i {
    let [one, two, three, four] = [0, 1, 2, 3].map(|words| power(0, words) as i64);
    let moves = _mm512_setr_epi64(1, one, one, two, two, three, three, four);
    let lanes = _mm512_xor_si512(
        _mm512_clmulepi64_epi128::<0x00>(lanes, moves),
        _mm512_clmulepi64_epi128::<0x11>(lanes, moves),
    );
    let half = _mm256_xor_si256(_mm512_castsi512_si256(lanes), _mm512_extracti64x4_epi64::<1>(lanes));
    _mm_xor_si128(_mm256_castsi256_si128(half), _mm256_extracti128_si256::<1>(half))
}

/// The first [`SPAN`] bytes. It compiles to one load.
#[target_feature(enable = "avx")]
#[inline]
fn load(bytes: &[u8]) -> __m256i {
    let word = |at: usize| i64::from_le_bytes(bytes[..SPAN].as_chunks().0[at]);
    _mm256_setr_epi64x(word(0), word(1), word(2), word(3))
}
