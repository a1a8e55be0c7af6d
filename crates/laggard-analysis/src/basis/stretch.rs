//! Brings each timer of a run to the first run's length.
//!
//! A timer whose calls differ grows with the length, and one whose calls do not is left alone. What
//! remains are timers called once that hold the time loop. Of those, only the share that is in the
//! loop is scaled. For a run ten times as long as the first:
//!
//! ```text
//! total     1 call      1050 s  →  150 s
//! step      1000 calls  1000 s  →  100 s
//! restart   1 call        50 s  →   50 s
//! ```

use laggard_model::{Kind, Phase, Role, Run, Stat, Timer};

use super::{Aligned, Confidence, Nesting};

#[derive(Clone, Copy, PartialEq)]
enum Rhythm {
    Repeats,
    Once,
    /// Called as often in both runs, or not counted: it may hold timers that repeat.
    MayHold,
}

fn time(timer: Option<&Timer>) -> f64 {
    timer.and_then(|timer| timer.time(Stat::Mean)).unwrap_or(0.0)
}

struct Stretch<'s, 'a> {
    aligned: &'s Aligned<'a>,
    nesting: &'s Nesting,
    run: usize,
    /// By row, the time loop that it is known to be in.
    loops: Vec<Option<usize>>,
}

fn is_loop(aligned: &Aligned<'_>, row: usize) -> bool {
    let row = &aligned.rows[row];
    row.part.run_phase == Some(row.id) || row.first().role == Some(Role::TimeLoop)
}

/// By row, the factor for the times of `run`, which is `ratio` times as long as the first run.
pub(super) fn factors(runs: &[&Run], aligned: &Aligned<'_>, nesting: &Nesting, run: usize, ratio: f64) -> Vec<f64> {
    let loops = nesting.nearest(Confidence::Guessed, |row| is_loop(aligned, row));
    let stretch = Stretch { aligned, nesting, run, loops };
    let mut factors = stretch.by_calls(ratio, runs[run].cores() == runs[0].cores());
    stretch.spare_once_only(runs[run].ranks, &mut factors);
    factors
}

impl Stretch<'_, '_> {
    fn rhythm(&self, row: usize, own: &Timer) -> Rhythm {
        match (self.aligned.timer(row, 0).and_then(|first| first.calls()), own.calls()) {
            _ if matches!(own.phase, Some(Phase::Init | Phase::Final)) => Rhythm::Once,
            (Some(old), Some(new)) if old != new => Rhythm::Repeats,
            (None, Some(new)) if new > 1.0 => Rhythm::Repeats,
            (_, None) if self.loops[row].is_some() || own.phase == Some(Phase::Run) => Rhythm::Repeats,
            _ => Rhythm::MayHold,
        }
    }

    fn by_calls(&self, ratio: f64, is_same_size: bool) -> Vec<f64> {
        let mut factors = vec![1.0; self.aligned.rows.len()];
        // For each row, its children's time in the first run, in this one, and in this one when scaled.
        let mut inside = vec![[0.0; 3]; factors.len()];
        for &row in self.nesting.outermost_first.iter().rev() {
            let Some(own) = self.aligned.timer(row, self.run) else { continue };
            let [first_inside, own_inside, scaled_inside] = inside[row];
            let (first_time, own_time) = (time(self.aligned.timer(row, 0)), time(Some(own)));
            factors[row] = match self.rhythm(row, own) {
                Rhythm::Once => 1.0,
                Rhythm::Repeats => 1.0 / ratio,
                Rhythm::MayHold if own_time <= 0.0 => 1.0,
                Rhythm::MayHold => {
                    let (first_rest, own_rest) =
                        ((first_time - first_inside).max(0.0), (own_time - own_inside).max(0.0));
                    // Nothing says whether the time outside its children is spent in the loop. At one size, its growth does.
                    let distance = |rest: f64| (rest - first_rest).abs();
                    let grew = !is_same_size || distance(own_rest / ratio) < distance(own_rest);
                    let holds_loop = own.calls().is_none() || scaled_inside != own_inside;
                    let rest_repeats = is_loop(self.aligned, row) || holds_loop && grew;
                    (scaled_inside + own_rest / if rest_repeats { ratio } else { 1.0 }) / (own_inside + own_rest)
                }
            };
            if let Some(parent) = self.nesting.parent(row, Confidence::Guessed) {
                let times = [first_time, own_time, own_time * factors[row]];
                inside[parent] = std::array::from_fn(|which| inside[parent][which] + times[which]);
            }
        }
        factors
    }

    /// A timer that is started at every step can hold one that runs once, such as writing a restart
    /// file. That time is not scaled in the outer timer either.
    fn spare_once_only(&self, ranks: Option<u32>, factors: &mut [f64]) {
        let (aligned, rows) = (self.aligned, &self.aligned.rows);
        let timer = |row: usize| aligned.timer(row, self.run);
        let is_once = |row: usize| {
            let is_work = |own: &Timer| matches!(own.kind, Kind::Unknown | Kind::Io | Kind::Computation);
            factors[row] == 1.0
                && timer(row).is_some_and(|own| own.phase == Some(Phase::Run) && is_work(own) && own.calls().is_some())
        };
        let run_phase = rows.iter().position(|row| row.part.run_phase == Some(row.id));
        let (mut spared, around) = (vec![0.0; rows.len()], self.nesting.nearest(Confidence::Guessed, is_once));
        for row in (0..rows.len()).filter(|&row| is_once(row) && around[row].is_none()) {
            // In a flat list, all that is sure is that it is in the run phase.
            let is_tree = rows[row].part.structure.is_tree();
            for holder in if is_tree { aligned.ancestors(row).collect() } else { Vec::from_iter(run_phase) } {
                let holder_ranks = timer(holder).and_then(|outer| outer.ranks()).or(ranks);
                spared[holder] += time(timer(row)) * timer(row).map_or(0.0, |own| own.share_of(holder_ranks));
            }
        }
        for (row, &spared) in spared.iter().enumerate().filter(|(_, spared)| **spared > 0.0) {
            if timer(row).is_some_and(|own| self.rhythm(row, own) == Rhythm::Repeats && time(Some(own)) > spared) {
                let once = spared / time(timer(row));
                factors[row] = once + (1.0 - once) * factors[row];
            }
        }
    }
}
