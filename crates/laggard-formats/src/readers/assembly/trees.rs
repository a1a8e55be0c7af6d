//! Folds the trees of single ranks into the statistics over all.

use laggard_model::{Diagnostic, Name, Origin, Part, Run, Structure, Timer, TimerId};
use rustc_hash::FxHashMap;

/// What one rank wrote of itself.
pub struct RankTree {
    pub format: &'static str,
    pub origin: Origin,
    pub rank: u32,
    /// The job's size, if the file says.
    pub job_ranks: Option<u32>,
    /// Its timers have samples and no statistics, and parents come before their children.
    pub part: Part,
    pub complete: bool,
}

/// Finds the timers of one part that those of another stand for.
struct Index {
    by_path: bool,
    /// Names that were cut short can be alike.
    timers: FxHashMap<(Option<TimerId>, Name), Vec<TimerId>>,
}

/// In a tree, a blank that starts a bare name is lost in the indent.
fn key(timer: &Timer) -> Name {
    timer.name.trim_start().into()
}

impl Index {
    fn of(part: &Part, by_path: bool) -> Self {
        let mut index = Self { by_path, timers: FxHashMap::default() };
        for (id, timer) in part.timers.iter().enumerate() {
            index.timers.entry((timer.parent().filter(|_| by_path), key(timer))).or_default().push(id);
        }
        index
    }

    /// Whether the tree's longest root took clearly longer than any rank did by the summary, or less.
    fn contradicts(&self, tree: &RankTree, summary: &Part) -> bool {
        let roots = tree.part.timers.iter().filter(|timer| timer.parent().is_none() && timer.gap.is_none());
        let known = roots.filter_map(|root| {
            Some((root.samples.first()?.time, &summary.timers[*self.timers.get(&(None, key(root)))?.first()?]))
        });
        // The files are written one after the other, so the timers of writing them may differ.
        let (time, timer) = match known.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(longest) if longest.1.gap.is_none() => longest,
            _ => return false,
        };
        timer.max().is_some_and(|max| time > 1.02 * max + 0.01)
            || timer.min().is_some_and(|min| time < 0.98 * min - 0.01)
    }

    fn add(&mut self, tree: RankTree, part: &mut Part) {
        let mut ids: Vec<TimerId> = Vec::with_capacity(tree.part.timers.len());
        for mut timer in tree.part.timers {
            let (parent, samples) = (timer.parent().map(|parent| ids[parent]), std::mem::take(&mut timer.samples));
            let alike = self.timers.entry((parent.filter(|_| self.by_path), key(&timer))).or_default();
            let is_taken = |id: TimerId| {
                part.timers[id]
                    .samples
                    .last()
                    .zip(samples.first())
                    .is_some_and(|(known, new)| (known.rank, known.thread) >= (new.rank, new.thread))
            };
            let id = alike.iter().copied().find(|&id| !is_taken(id)).unwrap_or_else(|| {
                alike.push(part.push(Timer { parent: None.into(), ..timer.clone() }));
                part.timers.len() - 1
            });
            let known = &mut part.timers[id];
            // A tree's own exclusive time holds only while it is the only one.
            if known.max().is_none() && !known.samples.is_empty() {
                known.exclusive = None.into();
            }
            known.samples.extend(&samples);
            known.shared |= timer.shared || known.parent().zip(parent).is_some_and(|(known, new)| known != new);
            if known.max().is_none() {
                known.gap = known.gap.or(timer.gap);
            }
            if let (None, Some(parent)) = (known.parent(), parent) {
                part.nest(id, parent);
            }
            ids.push(id);
        }
    }
}

/// Trees come in the order of their ranks.
pub fn combine(summary: Option<Run>, mut trees: Vec<RankTree>, diagnostics: &mut Vec<Diagnostic>) -> Option<Run> {
    let Some(first) = trees.first() else { return summary };
    let (structure, has_summary) = (first.part.structure, summary.is_some());
    let mut run =
        summary.unwrap_or_else(|| Run { ranks: first.job_ranks, ..Run::new(first.format, &first.origin.file) });
    let mut part = run.parts.pop().unwrap_or_else(|| Part::new("run", structure));
    let mut index = Index::of(&part, structure == Structure::Tree);
    for stale in
        trees.extract_if(.., |tree| run.ranks.is_some_and(|ranks| tree.rank >= ranks) || index.contradicts(tree, &part))
    {
        let text =
            format!("left out: its rank or its times do not fit the run in {}, so it is of another job", run.source());
        diagnostics.push(Diagnostic::warning(text).in_file(&stale.origin.file));
    }
    if structure.is_tree() && !trees.is_empty() {
        part.structure = structure;
    }
    let has_every_rank = run.ranks == Some(trees.len() as u32) && trees.iter().all(|tree| tree.complete);
    for tree in trees {
        if *tree.origin.file != *run.source() {
            run.sources.push(tree.origin.file.to_string());
        }
        run.complete &= tree.complete || has_summary;
        index.add(tree, &mut part);
    }
    run.sources.dedup();
    let threads = part.timers.iter().flat_map(|timer| &timer.samples).map(|sample| sample.thread.saturating_add(1));
    run.threads = run.threads.or(threads.max().filter(|&threads| threads > 1));
    for timer in part.timers.iter_mut().filter(|timer| timer.max().is_none() && !timer.samples.is_empty()) {
        if has_every_rank { timer.summarise_samples() } else { timer.summarise_some_ranks() }
    }
    run.parts.push(part);
    Some(run)
}
