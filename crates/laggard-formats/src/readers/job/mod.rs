//! Joins what a climate model's job leaves: statistics over all ranks, trees of single ranks,
//! checkpoints of both, and CIME's profile.

mod checkpoints;
mod components;
mod exact;
mod file_name;
mod trees;

use itertools::Itertools;
use laggard_model::{Diagnostic, Part, Run, Table};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::components::locate;
pub use self::exact::{Exact, add_exact_summary, add_exact_tree};
use self::file_name::FileName;
pub use self::file_name::{date_of, rank_in_name};
pub use self::trees::RankTree;
use super::cime::Profile;
use crate::sink::{Piece, Sink};

/// Says what a format's timer names mean, once a run's files have been joined.
pub type Conventions = fn(&mut Part, &mut Run);

enum Content {
    /// A run with one part.
    Summary(Box<Run>, Conventions),
    Tree(RankTree, Conventions),
    Profile(Profile),
    /// More of the report before it: the same times by call path, and a table.
    Paths(Box<Content>, Table),
}

struct Report {
    name: FileName,
    content: Content,
    exact: Option<Box<Exact<Content>>>,
}

/// Copies of one job's files can be in different directories, so all reports meet in one join.
fn add(name: FileName, content: Content, sink: &mut Sink) {
    sink.piece(String::new(), Report { name, content, exact: None });
}

pub fn add_summary(run: Run, conventions: Conventions, sink: &mut Sink) {
    add(FileName::of(sink, None), Content::Summary(run.into(), conventions), sink);
}

/// Statistics over all ranks that every rank prints in its own log.
pub fn add_summary_of_rank(run: Run, rank: u32, conventions: Conventions, sink: &mut Sink) {
    add(FileName::of(sink, Some(rank)), Content::Summary(run.into(), conventions), sink);
}

pub fn add_tree(tree: RankTree, conventions: Conventions, sink: &mut Sink) {
    add(FileName::of(sink, Some(tree.rank)), Content::Tree(tree, conventions), sink);
}

pub fn add_profile(profile: Profile, sink: &mut Sink) {
    add(FileName::of_profile(sink, &profile.lid), Content::Profile(profile), sink);
}

/// What was written at one time: at a checkpoint, or at the end.
#[derive(Default)]
struct Snapshot {
    summary: Option<Run>,
    trees: Vec<RankTree>,
    conventions: Option<Conventions>,
    paths: Option<Box<Snapshot>>,
    tables: Vec<Table>,
}

impl Snapshot {
    /// Takes the content, or hands it back if it is of another run.
    fn take(&mut self, content: Content) -> Option<Content> {
        match content {
            Content::Summary(run, conventions) => match &mut self.summary {
                None => (self.summary, self.conventions) = (Some(*run), Some(conventions)),
                Some(known) if known.source() != run.source() && have_same_times(known, &run) => {
                    known.add_source(run.source());
                }
                Some(_) => return Some(Content::Summary(run, conventions)),
            },
            // Files come in natural order, so a rank that does not rise starts another run.
            Content::Tree(tree, conventions) if self.trees.last().is_none_or(|last| last.rank < tree.rank) => {
                self.trees.push(tree);
                self.conventions = Some(conventions);
            }
            Content::Paths(content, table) => {
                self.paths.get_or_insert_default().take(*content);
                match self.tables.iter_mut().find(|known| known.name == table.name) {
                    Some(known) => known.append(table),
                    None => self.tables.push(table),
                }
            }
            other => return Some(other),
        }
        None
    }

    fn into_run(self, diagnostics: &mut Vec<Diagnostic>) -> Option<Run> {
        let mut run = trees::combine(self.summary, self.trees, diagnostics)?;
        if let Some(mut part) = run.parts.pop() {
            self.conventions?(&mut part, &mut run);
            components::fill_gap(&mut run.coupling.components, run.ranks);
            run.parts.push(part);
        }
        let by_path = self.paths.and_then(|paths| paths.into_run(&mut Vec::new()));
        run.parts
            .extend(by_path.into_iter().flat_map(|run| run.parts).map(|part| Part { name: "paths".into(), ..part }));
        self.tables.into_iter().for_each(|table| run.add_table(table));
        Some(run)
    }
}

fn have_same_times(a: &Run, b: &Run) -> bool {
    let timers = |run| Run::main(run).into_iter().flat_map(|part| &part.timers);
    // One may be the text of the other's exact values.
    let times = |run| timers(run).map(|timer| (&timer.name, timer.max.map(|max| format!("{max:.3}"))));
    times(a).eq(times(b))
}

#[derive(Default)]
struct Job {
    date: Option<String>,
    profile: Option<Profile>,
    last: Snapshot,
    checkpoints: std::collections::BTreeMap<checkpoints::Stamp, Snapshot>,
}

impl Job {
    fn take(&mut self, name: &FileName, content: Content) -> Option<Content> {
        self.date = self.date.take().or(name.date.clone());
        match (content, name.checkpoint) {
            (Content::Profile(profile), _) if self.profile.is_none() => {
                self.profile = Some(profile);
                None
            }
            (content, Some(stamp)) => self.checkpoints.entry(stamp).or_default().take(content),
            (content, None) => self.last.take(content),
        }
    }

    fn finish(self) -> Finished {
        let mut diagnostics = Vec::new();
        let earlier =
            self.checkpoints.into_iter().filter_map(|(at, taken)| Some((at, taken.into_run(&mut diagnostics)?)));
        let earlier = earlier.collect_vec();
        let mut run = checkpoints::combine(self.last.into_run(&mut diagnostics), earlier, &mut diagnostics);
        run.iter_mut().for_each(|run| run.date = run.date.take().or(self.date.clone()));
        Finished { run, profile: self.profile, diagnostics }
    }
}

struct Finished {
    run: Option<Run>,
    profile: Option<Profile>,
    diagnostics: Vec<Diagnostic>,
}

impl Piece for Report {
    fn links(&self, _: &str) -> Vec<String> {
        let init_time = match &self.content {
            Content::Summary(run, conventions) => {
                let mut run = run.clone();
                run.parts.pop().into_iter().for_each(|mut part| conventions(&mut part, &mut run));
                run.coupling.init_time
            }
            Content::Profile(profile) => profile.coupling.init_time,
            Content::Tree(..) | Content::Paths(..) => None,
        };
        std::iter::once(self.name.job.clone()).chain(start_up_key(init_time)).collect()
    }

    fn join(reports: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        let mut jobs: Vec<Job> = Vec::new();
        let mut latest: FxHashMap<String, usize> = FxHashMap::default();
        for (name, content) in exact::prefer(reports, diagnostics) {
            let left = match latest.get(&name.job) {
                Some(&at) => jobs[at].take(&name, content),
                None => Some(content),
            };
            if let Some(content) = left {
                let mut job = Job::default();
                job.take(&name, content);
                latest.insert(name.job, jobs.len());
                jobs.push(job);
            }
        }
        let mut jobs: Vec<Finished> = jobs.into_par_iter().map(Job::finish).collect();
        join_originals(&mut jobs);
        let run = |mut job: Finished| {
            diagnostics.append(&mut job.diagnostics);
            match job.profile {
                Some(profile) => Some(profile.describe(job.run, diagnostics)),
                None => job.run,
            }
        };
        jobs.into_iter().filter_map(run).collect()
    }
}

fn start_up_key(seconds: Option<f64>) -> Option<String> {
    seconds.filter(|&seconds| seconds > 0.0).map(|seconds| format!("{seconds:.3}"))
}

/// CIME copies the statistics from the run directory to the profile's side, and users rename them.
/// The start-up time, which has six digits or so, shows which belong to a profile.
fn join_originals(jobs: &mut [Finished]) {
    let key_of = |job: &Finished| match (&job.run, &job.profile) {
        (Some(run), _) => start_up_key(run.coupling.init_time),
        (None, profile) => start_up_key(profile.as_ref()?.coupling.init_time),
    };
    let alike = jobs.iter().enumerate().filter_map(|(at, job)| Some((key_of(job)?, at))).into_group_map();
    for pair in alike.values() {
        let &[a, b] = &pair[..] else { continue };
        let Ok([a, b]) = jobs.get_disjoint_mut([a, b]) else { continue };
        let (described, original) = if a.profile.is_some() { (a, b) } else { (b, a) };
        let is_same = |run: &mut Run| described.run.as_ref().is_none_or(|copy| have_same_times(copy, run));
        if described.profile.is_some()
            && original.profile.is_none()
            && let Some(mut run) = original.run.take_if(is_same)
        {
            described.run.iter().flat_map(|copy| &copy.sources).for_each(|source| run.add_source(source));
            described.run = Some(run);
        }
    }
}
