//! Cuts a request with a large set into several with small ones, under `independent`.
//!
//! The plugin framework takes time quadratic in a set's size, so 125 calls with 8 elements each cost
//! far less than one with 1,000. `rows` lines up each element's versions, this module cuts the request,
//! `join` makes one plan of the answers, and `ask` makes the calls.
//!
//! # Guarantees
//!
//! - Every element is in a batch, with its prior, its proposed and its configured version.
//! - A provider marks computed values unknown if anything at all has changed. So if the set has, one
//!   changed element is in every batch.
//! - Answers are joined only if they agree on all that the batches had in common.

mod ask;
mod join;
mod read;
mod rows;

use setwise_model::{Arena, Builder, Kind, Node, Result, Shape, View};

pub(crate) use ask::{apply_to, ask};
use rows::{Row, rows};

/// Elements in one batch. The framework's time for each element is least at 4 to 8, and a quarter more
/// at 16.
const BATCH: usize = 8;
/// A set of no more elements than this is sent whole.
const MOST_SENT_WHOLE: usize = 32;

/// The values of a request, or an element's positions in them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sides<T> {
    /// Missing in Validate and in a create.
    pub(crate) prior: Option<T>,
    /// Missing in Validate.
    pub(crate) proposed: Option<T>,
    /// Missing only for an element that is removed.
    pub(crate) config: Option<T>,
}

/// The positions of the children that lead from a resource to a set.
type Route = Vec<usize>;

/// A request, cut into batches. The first batch holds only the elements that every batch shares.
#[derive(Debug)]
pub(crate) struct Batches<'a> {
    request: Sides<View<'a>>,
    sets: Vec<Cut<'a>>,
    /// The number of batches besides the first.
    slices: usize,
}

/// One set that is cut. The `shared` elements go in every batch, and each of the `others` in one.
#[derive(Debug)]
struct Cut<'a> {
    shape: &'a Shape,
    route: Route,
    shared: Vec<Row>,
    others: Vec<Row>,
}

impl<'a> Batches<'a> {
    /// `None` if no set with the rule is worth cutting, or safe to.
    pub(crate) fn of(request: Sides<View<'a>>) -> Option<Self> {
        let config = request.config?;
        let routes = routes(config, &|shape| shape.flags.independent);
        let sets: Vec<Cut<'a>> = routes.into_iter().filter_map(|route| Cut::at(request, route)).collect();
        let longest = sets.iter().map(|set| set.others.len()).max()?;
        // The rest of the resource is sent with each batch, and must not outweigh what is saved.
        let values = || [request.prior, request.proposed, request.config].into_iter().flatten();
        let in_sets: usize = values()
            .flat_map(|value| sets.iter().filter_map(move |set| at(value, &set.route)))
            .map(size)
            .sum();
        let rest = values().map(size).sum::<usize>() - in_sets;
        let slices = longest.div_ceil(BATCH).min(in_sets / rest);
        (slices > 1).then_some(Self { request, sets, slices })
    }

    /// The number of batches.
    pub(crate) fn count(&self) -> usize {
        1 + self.slices
    }

    /// The shapes of the sets that are cut.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = &'a Shape> {
        self.sets.iter().map(|set| set.shape)
    }

    /// The request with only one batch of each set.
    pub(crate) fn request(&self, batch: usize) -> Result<Sides<Arena>> {
        Ok(Sides {
            prior: self.side(batch, self.request.prior, |row| row.prior)?,
            proposed: self.side(batch, self.request.proposed, |row| row.proposed)?,
            config: self.side(batch, self.request.config, |row| row.config)?,
        })
    }

    fn side(
        &self,
        batch: usize,
        value: Option<View<'a>>,
        position: fn(Row) -> Option<usize>,
    ) -> Result<Option<Arena>> {
        let Some(value) = value else { return Ok(None) };
        let elements = |cut: &'_ Cut<'a>| {
            let set = at(value, &cut.route)?;
            Some(
                self.rows(cut, batch)
                    .into_iter()
                    .filter_map(position)
                    .map(|index| set.child(index))
                    .collect(),
            )
        };
        let sets: Vec<_> =
            self.sets.iter().filter_map(|cut| Some((&cut.route[..], elements(cut)?))).collect();
        with_elements(value, &sets).map(Some)
    }

    /// The elements of one batch. Those in both the prior state and the configuration come first, because
    /// the framework looks up an element's other versions by position.
    fn rows(&self, cut: &Cut<'a>, batch: usize) -> Vec<Row> {
        let end = |batch: usize| cut.others.len() * batch / self.slices;
        let mut rows = [&cut.shared, &cut.others[end(batch.saturating_sub(1))..end(batch)]].concat();
        rows.sort_by_key(|row| row.prior.is_none() || row.config.is_none());
        rows
    }
}

impl<'a> Cut<'a> {
    fn at(request: Sides<View<'a>>, route: Route) -> Option<Self> {
        let config = at(request.config?, &route)?;
        let flags = &config.shape().flags;
        // A set outside its size limits is sent whole, so that the provider refuses it as it normally
        // would.
        let (fewest, most) = (flags.min_items as usize, flags.max_items as usize);
        if config.count() <= MOST_SENT_WHOLE || config.count() < fewest || (most > 0 && config.count() > most)
        {
            return None;
        }
        let proposed = match request.proposed {
            Some(proposed) => Some(at(proposed, &route)?),
            None => None,
        };
        let prior = match request.prior {
            Some(prior) => Some(at(prior, &route)?),
            None => None,
        };
        let mut shared = rows(prior, proposed, config)?;
        // Enough configured elements for any batch to be a valid set.
        let mut configured = shared.iter().enumerate().filter(|(_, row)| row.config.is_some());
        let others = shared.split_off(configured.nth(fewest.max(1) - 1)?.0 + 1);
        Some(Self { shape: config.shape(), route, shared, others })
    }
}

/// The routes to the known sets that have the rule, and are reached only through lists of one element.
fn routes(value: View<'_>, has_rule: &impl Fn(&Shape) -> bool) -> Vec<Route> {
    if value.kind() == Kind::Set {
        return has_rule(value.shape()).then(Route::new).into_iter().collect();
    }
    let children =
        value.children().enumerate().filter(|(_, child)| is_passable(value) && child.shape().any(has_rule));
    let below = children
        .flat_map(|(index, child)| routes(child, has_rule).into_iter().map(move |rest| (index, rest)));
    below.map(|(index, rest)| [vec![index], rest].concat()).collect()
}

fn is_passable(value: View<'_>) -> bool {
    value.kind() == Kind::Object || (value.kind() == Kind::List && value.count() == 1)
}

fn at<'a>(value: View<'a>, route: &[usize]) -> Option<View<'a>> {
    route.iter().try_fold(value, |value, &index| is_passable(value).then(|| value.child(index)))
}

fn size(value: View<'_>) -> usize {
    1 + value.children().map(size).sum::<usize>()
}

/// A copy in which each of these sets holds the given elements. One that is null stays so.
fn with_elements(value: View<'_>, sets: &[(&[usize], Vec<View<'_>>)]) -> Result<Arena> {
    fn copy(out: &mut Builder, value: View<'_>, sets: &[(&[usize], &[View<'_>])]) -> Result<Node> {
        match sets {
            [([], elements)] if value.kind() == Kind::Set => {
                let nodes = elements.iter().map(|&element| out.copy(element)).collect::<Result<Vec<_>>>()?;
                out.container(Kind::Set, &nodes)
            }
            [] | [([], _)] => out.copy(value),
            _ => out.rebuild(value, |out, index, child| {
                let below = sets
                    .iter()
                    .filter_map(|&(route, elements)| Some((route.strip_prefix(&[index])?, elements)));
                copy(out, child, &below.collect::<Vec<_>>())
            }),
        }
    }
    let sets: Vec<_> = sets.iter().map(|(route, elements)| (*route, &elements[..])).collect();
    let mut out = Builder::default();
    let root = copy(&mut out, value, &sets)?;
    Ok(out.finish(root))
}

/// A copy in which these sets are empty.
fn without_elements<'r>(value: View<'_>, routes: impl Iterator<Item = &'r Route>) -> Result<Arena> {
    with_elements(value, &routes.map(|route| (&route[..], Vec::new())).collect::<Vec<_>>())
}
