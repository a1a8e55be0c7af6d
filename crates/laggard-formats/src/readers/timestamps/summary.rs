//! Phases as timers, and the statistics of their single occurrences.

use itertools::Itertools;
use laggard_model::{Gap, Kind, Name, Part, Sample, Structure, Table, Timer, TimerId, Unit};
use rayon::prelude::*;

use super::log::{Nanos, seconds};
use super::records::{Plan, Records};
use super::tree::{Label, Nested, ROOT, Tree};

/// Sixteen for each power of two.
const BUCKETS: usize = 4096;

/// A timer for each node of `tree`, at the same position, with its samples and no statistics yet.
pub fn part(plan: &Plan<'_>, tree: &Tree, ranks: &[Nested], records: &[Records], flat: bool) -> Part {
    let mut part = Part::new("run", if flat { Structure::Flat } else { Structure::Tree });
    let mut is_broken = vec![false; plan.phases.len()];
    records.iter().flat_map(|records| &records.broken).for_each(|&phase| is_broken[phase] = true);
    let name_uses = plan.phases.iter().counts_by(|phase| &*phase.name);
    for &(parent, label) in &tree.nodes {
        let (name, kind, gap) = match label {
            Label::Whole => {
                (if name_uses.contains_key("total") { "whole log" } else { "total" }.into(), Kind::Unknown, None)
            }
            Label::Gap(from, to) => {
                (format!("{} → {}", plan.logs.name(from), plan.logs.name(to)).into(), Kind::Unknown, None)
            }
            Label::Phase(at) => {
                let phase = &plan.phases[at as usize];
                let table = &plan.recipe.tables[phase.table].name;
                let name = if name_uses[&*phase.name] > 1 {
                    format!("{table}.{}", phase.name).into()
                } else {
                    phase.name.clone()
                };
                (name, phase.kind, is_broken[at as usize].then_some(Gap::SomeCalls))
            }
        };
        part.push(Timer { name, kind, gap, parent: (label != Label::Whole).then_some(parent), ..Timer::default() });
    }
    let sum = |lengths: &[Nanos]| lengths.iter().fold(0, |sum: Nanos, &nanos| sum.saturating_add(nanos));
    let sums: Vec<Vec<Nanos>> =
        ranks.par_iter().map(|rank| rank.occurrences.iter().map(|(_, lengths)| sum(lengths)).collect()).collect();
    for ((log, rank), sums) in plan.logs.ranks.iter().zip(ranks).zip(sums) {
        for ((&node, (row, lengths)), nanos) in rank.merged.iter().zip(&rank.occurrences).zip(sums) {
            let timer = &mut part.timers[node];
            if timer.samples.is_empty() {
                timer.origin = log.origin(*row);
            }
            let earlier = timer.samples.pop_if(|sample| sample.rank == log.rank);
            let calls = lengths.len() as u64 + earlier.and_then(|sample| sample.calls).map_or(0, u64::from);
            if calls > 0 {
                timer.samples.push(Sample::new(
                    log.rank,
                    calls,
                    seconds(nanos) + earlier.map_or(0.0, |sample| sample.time),
                ));
            }
        }
    }
    part.whole = Some(ROOT);
    part
}

/// Of the single occurrences of a phase on all ranks.
struct Lengths {
    count: usize,
    median: f64,
    p99: f64,
    max: f64,
}

impl Lengths {
    /// Exact, with no copy of all the lengths: a histogram says which few need ordering.
    fn of(pieces: &[&[Nanos]]) -> Option<Self> {
        let bucket = |nanos: Nanos| ((nanos as f32).to_bits() >> 19) as usize % BUCKETS;
        let (mut sizes, mut count) = ([0; BUCKETS], 0_usize);
        for piece in pieces {
            piece.iter().for_each(|&nanos| sizes[bucket(nanos)] += 1);
            count += piece.len();
        }
        let last = count.checked_sub(1)? as f64;
        let places = [0.5, 0.99, 1.0].map(|fraction| fraction * last);
        let mut wanted = places.map(|place| [place.floor() as usize, place.ceil() as usize]);
        let (mut is_kept, mut kept_so_far) = ([false; BUCKETS], 0);
        // Positions among all lengths become positions among the kept ones.
        for (size, is_kept) in sizes.into_iter().zip(&mut is_kept).filter(|(size, _)| *size > 0) {
            *is_kept = wanted.as_flattened().iter().any(|at| (kept_so_far..kept_so_far + size).contains(at));
            if *is_kept {
                kept_so_far += size;
            } else {
                wanted.as_flattened_mut().iter_mut().filter(|at| **at >= kept_so_far).for_each(|at| *at -= size);
            }
        }
        let mut kept = Vec::with_capacity(kept_so_far);
        pieces.iter().for_each(|piece| kept.extend(piece.iter().copied().filter(|&nanos| is_kept[bucket(nanos)])));
        // Between the two nearest values, as R and NumPy do.
        let [median, p99, max] = std::array::from_fn(|quantile| {
            let [low, high] = wanted[quantile].map(|at| *kept.select_nth_unstable(at).1);
            seconds(low + (places[quantile].fract() * (high - low) as f64).round() as Nanos)
        });
        Some(Self { count, median, p99, max })
    }
}

/// Each timer with its depth, after its parent, in order of first appearance.
fn outline(part: &Part) -> Vec<(TimerId, usize)> {
    let (children, mut pending, mut outline) = (part.children(), vec![(ROOT, 0)], Vec::new());
    while let Some((id, depth)) = pending.pop() {
        outline.push((id, depth));
        pending.extend(children[id].iter().rev().map(|&child| (child, depth + 1)));
    }
    outline
}

/// The table `phases`, of a part whose timers have their statistics.
pub fn table(part: &Part, tree: &Tree, ranks: &[Nested]) -> Table {
    let mut pieces = vec![Vec::new(); part.timers.len()];
    for rank in ranks {
        rank.merged.iter().zip(&rank.occurrences).for_each(|(&node, (_, lengths))| pieces[node].push(&lengths[..]));
    }
    let lengths: Vec<_> = pieces.par_iter().with_max_len(1).map(|pieces| Lengths::of(pieces)).collect();
    let rows =
        outline(part).into_iter().filter_map(|(id, depth)| Some((id, depth, &part.timers[id], lengths[id].as_ref()?)));
    let total = |timer: &Timer| timer.samples.iter().map(|sample| sample.time).sum::<f64>();
    let whole = total(&part.timers[ROOT]);
    Table::of("phases", &rows.collect_vec())
        .text("phase", |(_, _, timer, _)| Name::clone(&timer.name))
        .text("path", |(id, ..)| part.path(*id))
        .integer("depth", |(_, depth, ..)| Some(*depth))
        .flag("gap", |(id, ..)| matches!(tree.nodes[*id].1, Label::Gap(..)))
        .maybe_text("kind", |(_, _, timer, _)| timer.kind.name())
        .integer("count", |(.., lengths)| Some(lengths.count))
        .seconds("total", |(_, _, timer, _)| total(timer))
        .real("share", Unit::Share, |(_, _, timer, _)| total(timer) / whole)
        .seconds("mean", |(_, _, timer, lengths)| total(timer) / lengths.count as f64)
        .seconds("median", |(.., lengths)| lengths.median)
        .seconds("p99", |(.., lengths)| lengths.p99)
        .seconds("max", |(.., lengths)| lengths.max)
        .integer("ranks", |(_, _, timer, _)| timer.ranks)
        .seconds("rank_min", |(_, _, timer, _)| timer.min)
        .seconds("rank_mean", |(_, _, timer, _)| timer.mean)
        .seconds("rank_max", |(_, _, timer, _)| timer.max)
        .real("imbalance", Unit::Ratio, |(_, _, timer, _)| timer.imbalance())
        .integer("slowest_rank", |(_, _, timer, _)| timer.max_rank)
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        let lengths = Lengths::of(&[&[4000, 1000], &[], &[3000, 2000]]).unwrap();
        assert_eq!((lengths.median, lengths.p99, lengths.max), (2.5e-6, 3.97e-6, 4e-6));
    }

    #[test]
    fn quantiles_are_those_of_the_sorted_lengths() {
        for modulus in [1, 7, 1009, 1 << 40] {
            let mut all = (0..1001_i64).map(|n| n.pow(5) % modulus).collect_vec();
            let lengths = Lengths::of(&all.chunks(100).collect_vec()).unwrap();
            all.sort();
            assert_eq!([lengths.median, lengths.p99, lengths.max], [500, 990, 1000].map(|at| seconds(all[at])));
        }
    }
}
