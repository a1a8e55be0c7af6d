//! Gathers files into runs, and says which ranks are missing.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use laggard_model::{Diagnostic, Level, Name, Run, units};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::log::{Count, Log, Logs, MOST_STEPS, Step};
use super::parse::File;
use super::{FORMAT_NAME, names, run, words};
use crate::sink::Piece;

/// Of ranges of ranks in one message.
const MOST_LISTED: usize = 8;

impl Piece for File {
    fn join(files: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        // Empty files have no say: any program may leave one with a number in its name.
        let written = files.iter().filter(|file| !file.logs.is_empty());
        let rank_at = names::rank_position(&written.filter_map(|file| file.name.as_ref()).collect_vec());
        let mut runs = BTreeMap::<_, Vec<File>>::new();
        for file in files {
            runs.entry(file.name.as_ref().map(|name| name.others(rank_at))).or_default().push(file);
        }
        runs.into_values().filter_map(|files| build(files, rank_at, diagnostics)).collect()
    }
}

fn build(mut files: Vec<File>, rank_at: Option<usize>, diagnostics: &mut Vec<Diagnostic>) -> Option<Run> {
    drop_cut_ends(&mut files, diagnostics);
    let rank_of = |file: &File| Some(file.name.as_ref()?.rank(rank_at?));
    let is_whole = files.iter().all(|file| file.is_whole);
    let (mut files, empty): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| !file.logs.is_empty());
    files.sort_by_key(rank_of);
    for file in &mut files {
        if let Some(rank) = rank_of(file) {
            file.logs[0].rank = rank;
        }
    }
    let first = files.first()?;
    let (options, named) = (first.options.clone(), first.name.as_ref().zip(rank_at));
    let mut run = Run::new(FORMAT_NAME, &first.path);
    run.sources = files.iter().map(|file| file.path.to_string()).collect();
    run.ranks = named.and_then(|(name, at)| name.size(at));
    if named.is_some_and(|(name, at)| !name.declares_rank(at)) {
        run.remark("rank", format!("from the file name: {} is rank {}", first.path, first.logs[0].rank));
    }
    let (source, mut found) = (run.source().to_owned(), Vec::new());
    let logs = gather(files, &mut found).map(Arc::new);
    if let Some(logs) = &logs {
        let present = |rank: &u32| logs.ranks.binary_search_by_key(rank, |log| log.rank).is_ok();
        let died = empty.iter().filter_map(rank_of).filter(|rank| !present(rank)).sorted().dedup().collect_vec();
        run.complete = is_whole && died.is_empty();
        count_ranks(logs, &died, &mut run, &mut found);
        run::fill(&mut run, logs, &options, &mut found);
    }
    diagnostics.extend(found.into_iter().map(|one| if one.file.is_some() { one } else { one.in_file(&source) }));
    logs.map(|_| run)
}

/// Leaves out a last row with no line ending, unless something shows that its step's name is whole.
fn drop_cut_ends(files: &mut [File], diagnostics: &mut Vec<Diagnostic>) {
    for at in 0..files.len() {
        let file = &files[at];
        let Some((log, step)) = file.doubtful_end.zip(file.steps.last()) else { continue };
        let is_whole = words::is_final(step)
            || file.options.recipe.knows(step)
            || file.steps.iter().any(|other| words::are_partners(other, step))
            || files.iter().any(|other| other.path != file.path && other.steps.contains(step));
        if !is_whole {
            let line = file.logs[log].origin(file.logs[log].len() - 1).line;
            let text = format!("left out the last row: it has no line ending, so its step `{step}` may be cut");
            diagnostics.push(Diagnostic::warning(text).in_file(&file.path).at_line(line));
            let file = &mut files[at];
            file.logs[log].pop();
            file.logs.retain(|log| log.len() > 0);
            file.steps.pop();
            file.is_whole = false;
        }
    }
}

/// One log a rank, with one numbering of the steps. `files` are in order of rank.
fn gather(files: Vec<File>, diagnostics: &mut Vec<Diagnostic>) -> Option<Logs> {
    let has_text = files.iter().any(|file| file.has_text);
    let (mut names, mut numbers) = (Vec::<Name>::new(), FxHashMap::default());
    let (mut ranks, mut renumberings) = (Vec::<(Log, usize)>::new(), Vec::new());
    for file in files {
        if let Some((kept, _)) = ranks.last().filter(|(kept, _)| kept.rank == file.logs[0].rank) {
            let (level, what) = if kept.times == file.logs[0].times {
                (Level::Note, "a copy")
            } else {
                (Level::Warning, "another log")
            };
            let text = format!("left out as {what} of rank {}, which was read from {}", kept.rank, kept.file);
            diagnostics.push(Diagnostic::new(level, text).in_file(&file.path));
            continue;
        }
        let number = |name: Name| {
            *numbers.entry(name).or_insert_with_key(|name| {
                names.push(name.clone());
                (names.len() - 1) as Step
            })
        };
        ranks.extend(file.logs.into_iter().map(|log| (log, renumberings.len())));
        renumberings.push(file.steps.into_iter().map(number).collect_vec());
    }
    if names.len() > MOST_STEPS {
        let text = format!("the run has over {MOST_STEPS} step names; numbers belong in the value column");
        diagnostics.push(Diagnostic::new(Level::Error, text));
        return None;
    }
    ranks.sort_by_key(|(log, _)| log.rank);
    let counts_of_rank = ranks.par_iter_mut().map(|(log, file)| {
        let mut counts = vec![0; names.len()];
        for step in &mut log.steps {
            *step = renumberings[*file][usize::from(*step)];
            counts[usize::from(*step)] += 1;
        }
        counts.into_iter().map(|all| Count { all, most: all }).collect_vec()
    });
    let add = |(a, b): (Count, Count)| Count { all: a.all + b.all, most: a.most.max(b.most) };
    let counts = counts_of_rank.reduce_with(|a, b| a.into_iter().zip(b).map(add).collect())?;
    let origin = ranks.par_iter().filter_map(|(log, _)| log.times.iter().copied().min()).min()?;
    Some(Logs { ranks: ranks.into_iter().map(|(log, _)| log).collect(), names, counts, has_text, origin })
}

/// Where the names give no size, it is known only if the ranks count up from 0.
fn count_ranks(logs: &Logs, died: &[u32], run: &mut Run, diagnostics: &mut Vec<Diagnostic>) {
    let seen = logs.ranks.iter().map(|log| log.rank).merge(died.iter().copied()).map(u64::from).collect_vec();
    let end = run.ranks.map_or(0, u64::from).max(seen.last().map_or(0, |last| last + 1));
    let starts = [0].into_iter().chain(seen.iter().map(|rank| rank + 1));
    let holes = starts.zip(seen.iter().copied().chain([end])).filter(|(start, end)| start < end).collect_vec();
    if holes.is_empty() {
        run.ranks = u32::try_from(end).ok();
    } else {
        let (missing, read) = (list(holes.into_iter()), units::plural(logs.ranks.len(), "rank"));
        diagnostics.push(Diagnostic::warning(format!("no log of {missing}; the figures are of the {read} read")));
    }
    if !died.is_empty() {
        let each = died.iter().map(|&rank| (u64::from(rank), u64::from(rank) + 1));
        let died = list(each.coalesce(|a, b| if a.1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) }));
        diagnostics.push(Diagnostic::warning(format!("{died} left an empty log, so the run is incomplete")));
    }
}

/// Such as `ranks 2, 5-7`, of ranges that exclude their end.
fn list(ranges: impl Iterator<Item = (u64, u64)>) -> String {
    let texts = ranges.map(|(start, end)| [start, end - 1].iter().dedup().join("-")).collect_vec();
    let noun = if texts.len() == 1 && !texts[0].contains('-') { "rank" } else { "ranks" };
    let more = if texts.len() > MOST_LISTED { " and more" } else { "" };
    format!("{noun} {}{more}", texts.iter().take(MOST_LISTED).join(", "))
}
