//! Which runs are of one program: by the case that they state, else by their timers.

use itertools::Itertools;
use laggard_model::{Kind, Run, Timer};
use rustc_hash::{FxHashMap, FxHashSet};

/// Runs of one program share at least this fraction of the smaller one's timer names.
const SHARED_NAMES: f64 = 0.6;
/// A name that more programs than this have, such as `total`, leads to the first of them only.
/// That keeps the work in step with the number of runs.
const MOST_PROGRAMS_A_NAME: usize = 16;

struct Program<'a> {
    /// Of its first run. Empty if no run needs to be compared by them.
    names: FxHashSet<&'a str>,
    runs: Vec<&'a Run>,
}

/// Runs of different formats, or that tell start-up from the run phase differently, are never one program.
type Family<'a> = (&'a str, bool);

fn family(run: &Run) -> Family<'_> {
    (&run.format, run.main().is_some_and(|part| part.run_phase.is_some()))
}

fn timers(run: &Run) -> &[Timer] {
    run.main().map_or(&[], |part| &part.timers)
}

fn names(run: &Run) -> impl Iterator<Item = &str> {
    timers(run).iter().map(|timer| &*timer.name)
}

/// A timer of half the run that another run lacks is another model, unless it is communication.
fn has_all_work_of(names: &FxHashSet<&str>, run: &Run) -> bool {
    let Some(time) = run.run_time() else { return true };
    let is_large_work =
        |timer: &&Timer| timer.mean() > Some(0.5 * time) && !timer.kind.may_wait() && timer.kind != Kind::Umbrella;
    timers(run).iter().filter(is_large_work).all(|timer| names.contains(&*timer.name))
}

impl Program<'_> {
    fn is_like(&self, run: &Run, names: &FxHashSet<&str>) -> bool {
        let (first, fewer) = (self.runs[0], names.len().min(self.names.len()));
        (run.case.is_none() || first.case.is_none())
            && names.intersection(&self.names).count() as f64 >= SHARED_NAMES * fewer as f64
            && has_all_work_of(&self.names, run)
            && has_all_work_of(names, first)
    }
}

#[derive(Default)]
struct Programs<'a> {
    all: Vec<Program<'a>>,
    by_case: FxHashMap<(Family<'a>, &'a str), usize>,
    by_name: FxHashMap<(Family<'a>, &'a str), Vec<usize>>,
    /// The program of the latest run that states no case, which the next is most likely of.
    latest: Option<usize>,
}

impl<'a> Programs<'a> {
    fn find_by_timers(&self, run: &'a Run) -> Option<usize> {
        let is_twin = |&at: &usize| {
            let first = self.all[at].runs[0];
            run.case.is_none() && family(first) == family(run) && names(first).eq(names(run))
        };
        self.latest.filter(is_twin).or_else(|| {
            let own: FxHashSet<&str> = names(run).collect();
            let candidates = own.iter().filter_map(|&name| self.by_name.get(&(family(run), name))).flatten();
            candidates.copied().sorted_unstable().dedup().find(|&at| self.all[at].is_like(run, &own))
        })
    }

    fn add(&mut self, run: &'a Run, goes_by_timers: bool) {
        let case = run.case.as_deref().map(|case| (family(run), case));
        let known = case.and_then(|case| self.by_case.get(&case).copied());
        let at = known.or_else(|| goes_by_timers.then(|| self.find_by_timers(run)).flatten()).unwrap_or_else(|| {
            let names: FxHashSet<&str> = names(run).filter(|_| goes_by_timers).collect();
            for &name in &names {
                let programs = self.by_name.entry((family(run), name)).or_default();
                programs.extend((programs.len() < MOST_PROGRAMS_A_NAME).then_some(self.all.len()));
            }
            self.all.push(Program { names, runs: Vec::new() });
            self.all.len() - 1
        });
        match case {
            Some(case) => _ = self.by_case.insert(case, at),
            None => self.latest = Some(at),
        }
        self.all[at].runs.push(run);
    }
}

pub fn split(runs: Vec<&Run>) -> Vec<Vec<&Run>> {
    let without_case: FxHashSet<Family<'_>> =
        runs.iter().filter(|run| run.case.is_none()).map(|run| family(run)).collect();
    let mut programs = Programs::default();
    runs.into_iter().for_each(|run| programs.add(run, without_case.contains(&family(run))));
    programs.all.into_iter().map(|program| program.runs).collect()
}
