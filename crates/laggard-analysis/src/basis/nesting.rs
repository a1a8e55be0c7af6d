//! What is nested in what: as the files state it, and where they do not, as the rows suggest.
//!
//! A timer is first used while its parent runs, so in a list in order of first use a row's
//! descendants come straight after it. They are no larger than it in any run, and the large ones are
//! called at least as often. A row goes inside the nearest earlier one that can so hold it and has
//! room left, unless it is needed to fill an outer one:
//!
//! ```text
//! step      100 s
//! dynamics   60 s   in step
//! physics    40 s   would fit in dynamics, but 60 + 40 fills step, so the two are siblings
//! ```

use std::ops::RangeInclusive;

use itertools::Itertools;
use laggard_model::{Kind, Part, Stat, Structure, Timer, TimerId};
use rustc_hash::FxHashMap;

use super::Aligned;

/// Allows for the rounding of printed times.
const SLACK: f64 = 1.005;
/// A row of this share of the outer one's time is called whenever that is, and needs room in it.
/// A smaller one may have other callers, whose time it holds too.
const LARGE: f64 = 0.1;
/// Rows fill their parent if they leave no more than this share of it.
const GAP: f64 = 0.02;
/// A fit that chance would give more often than this shows nothing.
const BY_CHANCE: f64 = 0.03;
/// Many small rows can fill any gap by chance, so only a few large ones are moved up to do so.
const LEAST_MOVED: f64 = 0.05;
const MOST_MOVED: usize = 4;
/// A row whose change is outside these shares of another's is too little to matter, or is its neighbour.
const INNER_CHANGE: RangeInclusive<f64> = 0.001..=1.2;
/// Keeps the work in step with the number of rows.
const MOST_FOLLOWING: usize = 1000;

/// How far a link can be trusted, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The row fits there, in a list whose order need not mean anything.
    Guessed,
    /// The row fits there, in a list in order of first use. It may yet be a neighbour.
    Likely,
    /// As `Likely`, and the parent's children add up to it.
    Filled,
    /// Its program is known to call it there.
    Known,
    Stated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub parent: usize,
    pub confidence: Confidence,
}

impl Link {
    pub fn is_sure(self) -> bool {
        self.confidence >= Confidence::Known
    }
}

#[derive(Clone)]
pub struct Nesting {
    /// By row.
    pub links: Vec<Option<Link>>,
    /// Every row after its parent. Chains can be as long as the list, so walk this and not each row's ancestors.
    pub outermost_first: Vec<usize>,
}

/// Rank-seconds in each of up to two runs; NaN where the row is absent, which makes every comparison false.
type Sizes = [f64; 2];

/// A row as the inference sees it.
struct Listed<'a> {
    timers: [Option<&'a Timer>; 2],
    sizes: Sizes,
    stated_parent: Option<usize>,
    structure: Structure,
}

fn exceeds(sizes: Sizes, share: f64, of: Sizes) -> bool {
    (0..2).any(|run| sizes[run] > share * of[run])
}

/// What is left of `sizes` without `taken`.
fn less(sizes: Sizes, taken: Sizes) -> Sizes {
    std::array::from_fn(|run| sizes[run] - if taken[run].is_nan() { 0.0 } else { taken[run] })
}

impl<'a> Listed<'a> {
    fn new(timers: [Option<&'a Timer>; 2], stated_parent: Option<usize>, structure: Structure) -> Self {
        let size = |timer: &Timer| timer.time(Stat::Mean).unwrap_or(0.0) * f64::from(timer.ranks().unwrap_or(1));
        Self { timers, sizes: timers.map(|timer| timer.map_or(f64::NAN, size)), stated_parent, structure }
    }

    fn of_aligned(aligned: &Aligned<'a>) -> Vec<Self> {
        let listed = aligned.rows.iter().enumerate().map(|(at, row)| {
            Self::new([0, aligned.run_count() - 1].map(|run| aligned.timer(at, run)), row.parent, row.part.structure)
        });
        listed.collect()
    }

    /// An umbrella's time is that of rows elsewhere, so it has no place in the order.
    fn is_inferred(&self) -> bool {
        let has_place = self.timers.iter().flatten().next().is_some_and(|timer| timer.kind != Kind::Umbrella);
        has_place && !self.structure.is_tree() && self.stated_parent.is_none()
    }

    fn may_hold(&self, inner: &Self) -> bool {
        let mut pairs = (0..2).filter_map(|run| Some((run, self.timers[run]?, inner.timers[run]?))).peekable();
        pairs.peek().is_some()
            && pairs.all(|(run, outer_timer, inner_timer)| {
                let is_rarer =
                    inner_timer.calls().zip(outer_timer.calls()).is_some_and(|(inner, outer)| inner < 0.9 * outer);
                let is_apart = inner_timer.phase.zip(outer_timer.phase).is_some_and(|(inner, outer)| inner != outer);
                let (size, outer) = (inner.sizes[run], self.sizes[run]);
                size <= SLACK * outer && !(size > LARGE * outer && (is_rarer || is_apart))
            })
    }

    fn is_overfull(&self, room: Sizes) -> bool {
        exceeds(room.map(|left| -left), SLACK - 1.0, self.sizes)
    }

    fn is_filled(&self, room: Sizes) -> bool {
        !self.is_overfull(room) && !exceeds(room, GAP, self.sizes)
    }
}

/// The share of `of` by which `room` is not 0, in the run in which that is larger.
fn misfit(room: Sizes, of: Sizes) -> f64 {
    (room[0] / of[0]).abs().max((room[1] / of[1]).abs())
}

/// The rows that are children of `outer` and add up to it, if there are such. `following` may all be inside it.
fn filling(
    rows: &[Listed<'_>],
    outer: &Listed<'_>,
    following: impl Iterator<Item = usize> + Clone,
) -> Option<Vec<usize>> {
    // Where rows go on past the end of `outer`, that end falls anywhere in one of them, and by chance near its start.
    let is_no_chance = |room, past: Option<usize>| past.is_none_or(|past| misfit(room, rows[past].sizes) <= BY_CHANCE);
    let (mut leaves, mut room, mut past) = (Vec::new(), outer.sizes, None);
    for row in following.clone() {
        if outer.is_overfull(less(room, rows[row].sizes)) {
            past = Some(row);
            break;
        }
        // Once it is filled, a far smaller row is as likely to be inside the last one.
        let is_small = |&last: &usize| !exceeds(rows[row].sizes, LARGE, rows[last].sizes);
        if outer.is_filled(room) && leaves.last().is_some_and(is_small) {
            continue;
        }
        room = less(room, rows[row].sizes);
        leaves.push(row);
    }
    if outer.is_filled(room) && is_no_chance(room, past) {
        return Some(leaves);
    }
    let (mut children, mut inner, mut room) = (Vec::<usize>::new(), Vec::new(), outer.sizes);
    for row in following.take(MOST_FOLLOWING) {
        if children.last().is_some_and(|&child| rows[child].may_hold(&rows[row])) {
            inner.extend(exceeds(rows[row].sizes, LEAST_MOVED, outer.sizes).then_some(row));
        } else if outer.is_overfull(less(room, rows[row].sizes)) {
            break;
        } else {
            room = less(room, rows[row].sizes);
            children.push(row);
        }
        if outer.is_filled(room) {
            return Some(children);
        }
    }
    let largest = |row: &usize| rows[*row].sizes[0].max(rows[*row].sizes[1]);
    let (choices, mut moved) = (inner.len() as f64, 0);
    for row in inner.into_iter().sorted_by(|a, b| largest(b).total_cmp(&largest(a))) {
        if moved < MOST_MOVED && !outer.is_filled(room) && !outer.is_overfull(less(room, rows[row].sizes)) {
            (room, moved) = (less(room, rows[row].sizes), moved + 1);
            children.push(row);
        }
    }
    // The more ways there were to choose them, the better they must fit.
    let ways: f64 = (0..moved).map(|taken| (choices - taken as f64) / (taken + 1) as f64).product();
    (outer.is_filled(room) && misfit(room, outer.sizes) * ways <= GAP).then_some(children)
}

fn infer(rows: &[Listed<'_>]) -> Vec<Option<Link>> {
    let stated = |row: &Listed<'_>| Some(Link { parent: row.stated_parent?, confidence: Confidence::Stated });
    let mut links = rows.iter().map(stated).collect_vec();
    let listed = (0..rows.len()).filter(|&row| rows[row].is_inferred()).collect_vec();
    // The rows that later ones may be inside, innermost last, each with the room that it has left.
    let mut open: Vec<(usize, Sizes)> = Vec::new();
    for (position, &row) in listed.iter().enumerate() {
        let (own, filled_parent) = (&rows[row], links[row].map(|link| link.parent));
        let holds = |outer: usize, room: Sizes| match filled_parent {
            Some(parent) => outer <= parent,
            None => {
                let needs_room = exceeds(own.sizes, LARGE, rows[outer].sizes);
                rows[outer].may_hold(own) && !(needs_room && rows[outer].is_overfull(less(room, own.sizes)))
            }
        };
        while open.pop_if(|(outer, room)| !holds(*outer, *room)).is_some() {}
        let is_ordered = own.structure == Structure::FirstUse;
        if let Some((parent, room)) = open.last_mut() {
            *room = less(*room, own.sizes);
            let confidence = if is_ordered { Confidence::Likely } else { Confidence::Guessed };
            links[row].get_or_insert(Link { parent: *parent, confidence });
        }
        open.push((row, own.sizes));
        let following = listed[position + 1..].iter().copied();
        let following = following.take_while(|&next| links[next].is_none() && own.may_hold(&rows[next]));
        let confidence = if is_ordered { Confidence::Filled } else { Confidence::Guessed };
        for child in
            exceeds(own.sizes, 0.0, own.sizes).then(|| filling(rows, own, following)).flatten().unwrap_or_default()
        {
            links[child] = Some(Link { parent: row, confidence });
        }
    }
    links
}

/// Where that would close a circle, an inferred link in it gives way.
fn add_known(links: &mut [Option<Link>], inner: usize, outer: usize) {
    let line = std::iter::successors(Some(outer), |&row| Some(links[row]?.parent)).take(MOST_FOLLOWING).collect_vec();
    if line.len() == MOST_FOLLOWING {
        return;
    }
    if let Some(at) = line.iter().position(|&row| row == inner) {
        let Some(&weak) = line[..at].iter().find(|&&row| links[row].is_some_and(|link| !link.is_sure())) else {
            return;
        };
        links[weak] = links[inner].filter(|link| !link.is_sure());
    }
    links[inner] = Some(Link { parent: outer, confidence: Confidence::Known });
}

impl Nesting {
    /// Of one report's timers.
    pub fn of(part: &Part) -> Self {
        let listed = part.timers.iter().map(|timer| Listed::new([Some(timer), None], timer.parent(), part.structure));
        Self::new(&listed.collect_vec(), part.known_nesting.iter().copied())
    }

    /// Of several runs' timers. What is inferred holds in both the first run and the last.
    pub fn of_aligned(aligned: &Aligned<'_>) -> Self {
        let first = aligned.rows.first().map(|row| row.part);
        let of_first =
            aligned.rows.iter().enumerate().filter(|(_, row)| first.is_some_and(|it| std::ptr::eq(it, row.part)));
        let rows: FxHashMap<TimerId, usize> = of_first.map(|(at, row)| (row.id, at)).collect();
        let known = first.into_iter().flat_map(|part| &part.known_nesting);
        Self::new(
            &Listed::of_aligned(aligned),
            known.filter_map(|(inner, outer)| Some((*rows.get(inner)?, *rows.get(outer)?))),
        )
    }

    fn new(rows: &[Listed<'_>], known: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut links = infer(rows);
        known.for_each(|(inner, outer)| add_known(&mut links, inner, outer));
        let mut children = vec![Vec::new(); links.len()];
        links
            .iter()
            .enumerate()
            .filter_map(|(row, link)| Some((row, (*link)?)))
            .for_each(|(row, link)| children[link.parent].push(row));
        let (mut outermost_first, mut done) = (links.iter().positions(Option::is_none).collect_vec(), 0);
        while let Some(&row) = outermost_first.get(done) {
            outermost_first.append(&mut children[row]);
            done += 1;
        }
        Self { links, outermost_first }
    }

    /// The row around `row`, if that is at least so sure.
    pub fn parent(&self, row: usize, least: Confidence) -> Option<usize> {
        self.links[row].filter(|link| link.confidence >= least).map(|link| link.parent)
    }

    /// By row, the nearest row around it that is `chosen`, through links that are at least so sure.
    pub fn nearest(&self, least: Confidence, chosen: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut nearest = vec![None; self.links.len()];
        for &row in &self.outermost_first {
            nearest[row] =
                self.parent(row, least).and_then(|parent| if chosen(parent) { Some(parent) } else { nearest[parent] });
        }
        nearest
    }

    /// The rows of a list in order of first use, each with the share of its `change` that rows which
    /// may be inside it have, of those that `can_share` it.
    ///
    /// A likely link is one choice among several, and a timer with several callers fits no tree, so this
    /// considers every row that is not known to be a neighbour.
    pub(super) fn explained(
        &self,
        aligned: &Aligned<'_>,
        change: impl Fn(usize) -> Option<f64>,
        can_share: impl Fn(usize, usize) -> bool,
    ) -> Vec<(usize, f64)> {
        let rows = Listed::of_aligned(aligned);
        let is_ordered = |&row: &usize| rows[row].is_inferred() && rows[row].structure == Structure::FirstUse;
        let is_in_both = |&row: &usize| aligned.timers(row).nth(1).is_some();
        let listed = (0..rows.len()).filter(is_ordered).filter(is_in_both);
        let changed = listed.map(|row| (row, change(row).unwrap_or(0.0))).collect_vec();
        let explain = |(position, &(outer, all)): (usize, &(usize, f64))| {
            let size = |row: usize| rows[row].sizes[usize::from(all > 0.0)];
            let is_neighbour = |row| self.parent(row, Confidence::Filled).is_some_and(|parent| parent < outer);
            let mut inside = (changed[position + 1..].iter().take(MOST_FOLLOWING))
                .take_while(|(row, _)| !is_neighbour(*row) && rows[outer].may_hold(&rows[*row]))
                .filter(|(row, _)| can_share(outer, *row))
                .map(|&(row, change)| (size(row), change / all))
                .filter(|(_, share)| INNER_CHANGE.contains(share))
                .collect_vec();
            let packed = |inside: &[(f64, f64)]| {
                let take = |(room, sum): (f64, f64), &(size, share): &(f64, f64)| {
                    if size <= room { (room - size, sum + share) } else { (room, sum) }
                };
                inside.iter().fold((SLACK * size(outer), 0.0), take).1
            };
            // Not all have room: try them as they come, and with those first that change most for their size.
            let in_order = packed(&inside);
            inside.sort_by(|a, b| (b.1 / b.0).total_cmp(&(a.1 / a.0)));
            (outer, in_order.max(packed(&inside)))
        };
        changed.iter().enumerate().filter(|(_, (_, change))| *change != 0.0).map(explain).collect()
    }

    /// Whether any link is inferred from the order of first use.
    pub fn goes_by_order(&self) -> bool {
        self.links.iter().flatten().any(|link| matches!(link.confidence, Confidence::Likely | Confidence::Filled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The parents of rows that are given as time and calls.
    fn parents(rows: &[(f64, f64)]) -> Vec<Option<usize>> {
        let timer = |&(mean, calls): &(f64, f64)| Timer { mean: mean.into(), calls: calls.into(), ..Timer::default() };
        let part = Part { timers: rows.iter().map(timer).collect(), ..Part::new("run", Structure::FirstUse) };
        let nesting = Nesting::of(&part);
        (0..rows.len()).map(|row| nesting.parent(row, Confidence::Likely)).collect()
    }

    #[test]
    fn rows_that_fill_their_parent_are_siblings() {
        assert_eq!(parents(&[(100.0, 1.0), (50.0, 9.0), (30.0, 9.0), (20.0, 9.0)]), [None, Some(0), Some(0), Some(0)]);
        let with_children = parents(&[(100.0, 1.0), (60.0, 9.0), (35.0, 9.0), (40.0, 9.0), (22.0, 9.0)]);
        assert_eq!(with_children, [None, Some(0), Some(1), Some(0), Some(3)]);
        let many = parents(&[[(100.0, 1.0)].as_slice(), &[(0.05, 9.0); 2000]].concat());
        assert!(many[1..].iter().all(|&parent| parent == Some(0)));
    }

    #[test]
    fn rows_that_leave_a_gap_go_in_the_nearest_that_can_hold_them() {
        assert_eq!(parents(&[(100.0, 1.0), (60.0, 9.0), (25.0, 9.0)]), [None, Some(0), Some(1)]);
    }

    #[test]
    fn rows_of_several_levels_that_add_up_by_chance_are_not_siblings() {
        let rows = [(100.0, 1.0), (50.0, 9.0), (30.0, 90.0), (18.5, 90.0), (30.0, 9.0), (10.0, 9.0)];
        assert_eq!(parents(&rows)[..5], [None, Some(0), Some(1), Some(2), Some(0)]);
    }

    #[test]
    fn a_small_row_after_an_only_child_does_not_end_it() {
        assert_eq!(parents(&[(100.0, 1.0), (99.9, 9.0), (0.05, 9.0), (90.0, 9.0)]), [None, Some(0), Some(1), Some(1)]);
    }

    #[test]
    fn a_larger_or_rarer_row_is_not_inside() {
        assert_eq!(parents(&[(100.0, 5.0), (200.0, 5.0), (30.0, 1.0)]), [None; 3]);
    }
}
