//! Whether two values are the same.

use std::collections::HashMap;
use std::marker::PhantomData;

use setwise_model::{Arena, Kind, Node, View};
use smallvec::SmallVec;

use crate::Lens;

/// Compares values, remembering the fingerprints of nested collections for as long as the
/// values are borrowed.
#[derive(Debug, Default)]
pub struct Comparer<'a> {
    /// By arena, position and shape: under a `where`, one value is seen with two shapes.
    pub(crate) fingerprints: HashMap<([usize; 3], Lens), u64, ahash::RandomState>,
    values: PhantomData<fn(View<'a>) -> View<'a>>,
}

impl<'a> Comparer<'a> {
    /// Whether `lens` sees no difference between two values of one shape.
    #[inline]
    pub fn same(&mut self, lens: Lens, a: View<'a>, b: View<'a>) -> bool {
        if !std::ptr::eq(a.shape(), b.shape()) && a.shape().is_same_place(b.shape()) {
            self.same_under_both(lens, a, b)
        } else if (a.shape().flags.compared_by_rule || b.shape().flags.compared_by_rule) && !lens.spelling {
            self.same_by_rule(lens, a, b)
        } else if a.kind() != b.kind() {
            lens.counts_as_null(a) && lens.counts_as_null(b)
        } else if a.is_scalar() {
            a.scalar_bytes() == b.scalar_bytes()
        } else {
            a.count() == b.count() && self.same_children(lens, a, b)
        }
    }

    /// A `where` may give two values different rules. They are then the same only if both sets of rules
    /// say so.
    #[cold]
    #[inline(never)]
    fn same_under_both(&mut self, lens: Lens, a: View<'a>, b: View<'a>) -> bool {
        self.same(lens, a, b.with_shape(a.shape())) && self.same(lens, a.with_shape(b.shape()), b)
    }

    pub(crate) fn same_children(&mut self, lens: Lens, a: View<'a>, b: View<'a>) -> bool {
        match a.kind() {
            Kind::Object => a
                .fields()
                .zip(b.fields())
                .all(|(x, y)| !lens.sees(x.shape()) || identical_scalars(x, y) || self.same(lens, x, y)),
            Kind::Map => {
                (0..a.count()).all(|i| a.name(i) == b.name(i) && self.same(lens, a.child(i), b.child(i)))
            }
            _ if a.count() > 1 && lens.ignores_order_of(a) => self.same_members(lens, a, b),
            _ => a.children().zip(b.children()).all(|(x, y)| self.same(lens, x, y)),
        }
    }

    /// Compares two sets by sorting their members by fingerprint. If two different members had the same
    /// fingerprint, the answer could be a wrong "different", but never a wrong "same".
    fn same_members(&mut self, lens: Lens, a: View<'a>, b: View<'a>) -> bool {
        // Sets mostly arrive in one order, so a common start needs no fingerprints.
        let settled = a.children().zip(b.children()).take_while(|&(x, y)| identical(x, y)).count();
        let mut sorted = |side: View<'a>| {
            let mut members: SmallVec<[(u64, u32); 8]> =
                (settled..side.count()).map(|i| (self.fingerprint(lens, side.child(i)), i as u32)).collect();
            members.sort_unstable_by_key(|member| member.0);
            members
        };
        let (left, right) = (sorted(a), sorted(b));
        if left.iter().zip(&right).any(|(x, y)| x.0 != y.0) {
            return false;
        }
        // Confirming in the order of `a` reads its arena front to back.
        let mut partners: SmallVec<[u32; 8]> = smallvec::smallvec![0; left.len()];
        for (x, y) in left.iter().zip(&right) {
            partners[x.1 as usize - settled] = y.1;
        }
        (0..partners.len()).all(|step| {
            b.read_ahead(step..partners.len(), |step| Some(partners[step] as usize));
            self.same(lens, a.child(settled + step), b.child(partners[step] as usize))
        })
    }
}

/// Whether two values are equal and also written in the same order: a quick way to rule out
/// any difference.
#[inline]
pub fn identical(a: View<'_>, b: View<'_>) -> bool {
    identical_nodes((a.arena(), a.node()), (b.arena(), b.node()))
}

#[inline(always)]
fn identical_scalars(a: View<'_>, b: View<'_>) -> bool {
    a.is_scalar() && identical_nodes((a.arena(), a.node()), (b.arena(), b.node()))
}

#[inline(always)]
fn identical_nodes(a: (&Arena, Node), b: (&Arena, Node)) -> bool {
    let (x, y) = (a.1, b.1);
    if x.kind() != y.kind() || x.len() != y.len() {
        return false;
    }
    match x.kind() {
        _ if x.is_empty() => true,
        Kind::Bool => true,
        Kind::Int | Kind::Decimal | Kind::String => {
            same_start(&a.0.bytes()[x.start()..], &b.0.bytes()[y.start()..], x.len())
        }
        _ => identical_children(a, b),
    }
}

fn identical_children(a: (&Arena, Node), b: (&Arena, Node)) -> bool {
    a.0.children(a.1).iter().zip(b.0.children(b.1)).all(|(&x, &y)| identical_nodes((a.0, x), (b.0, y)))
}

/// Whether the first `len` bytes are equal. Most text is short enough to compare as one integer.
#[inline(always)]
fn same_start(a: &[u8], b: &[u8], len: usize) -> bool {
    match (a.first_chunk(), b.first_chunk()) {
        (Some(&x), Some(&y)) if len <= size_of::<u128>() => {
            (u128::from_le_bytes(x) ^ u128::from_le_bytes(y)).trailing_zeros() as usize >= 8 * len
        }
        _ => a[..len] == b[..len],
    }
}
