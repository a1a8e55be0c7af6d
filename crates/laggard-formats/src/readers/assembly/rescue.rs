//! The files that laggard-timers leaves for a run that wrote no report: why it stopped, and where its ranks were.

use std::cmp::Reverse;

use itertools::Itertools;
use laggard_model::{Diagnostic, Part, Run, Table, units};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::facts::Facts;
use super::{Content, NamedContent};

/// Dates are whole seconds, and the clocks of nodes differ a little.
const CLOCK_SLACK: f64 = 2.0;
const MOST_PLACES: usize = 5;
const MOST_RANGES: usize = 6;

#[derive(Clone, Deserialize)]
pub struct Stop {
    /// `interval`, `exit` or a signal's name.
    cause: String,
    elapsed: f64,
    threads: Vec<Whereabouts>,
}

#[derive(Clone, Deserialize)]
struct Whereabouts {
    thread: u32,
    /// The outermost first.
    stack: Vec<Frame>,
}

#[derive(Clone, Deserialize)]
struct Frame {
    name: String,
    seconds: f64,
}

impl Whereabouts {
    fn path(&self) -> Option<String> {
        (!self.stack.is_empty()).then(|| self.stack.iter().map(|frame| &frame.name).join(Part::PATH_SEPARATOR))
    }

    fn seconds(&self) -> Option<f64> {
        self.stack.last().map(|frame| frame.seconds)
    }
}

impl Stop {
    /// The thread that stands for its rank: the first that was in a timer.
    fn leader(&self) -> Option<&Whereabouts> {
        self.threads.iter().find(|thread| !thread.stack.is_empty())
    }
}

fn rescued(report: &NamedContent) -> Option<(&Facts, Option<u32>, f64)> {
    let Content::Tree(tree, _) = &report.content else { return None };
    let facts = Some(&report.json.as_ref()?.facts).filter(|facts| facts.stop.is_some())?;
    Some((facts, tree.job_ranks, facts.date.as_ref()?.parse::<jiff::Timestamp>().ok()?.as_second() as f64))
}

/// Leaves out what an earlier run left in the same directory, for ranks that the latest one did not write.
pub(super) fn leave_out_stale(reports: &mut Vec<NamedContent>, diagnostics: &mut Vec<Diagnostic>) {
    let all = reports.iter().filter_map(|report| Some((&report.name.report, rescued(report)?)));
    let by_start = all.clone().sorted_by(|a, b| a.1.2.total_cmp(&b.1.2));
    let latest: FxHashMap<_, _> = by_start.collect();
    let mut stale = FxHashSet::default();
    for (report, (facts, ranks, start)) in all {
        let (newest, newest_ranks, newest_start) = latest[report];
        let had_ended = start + facts.elapsed.unwrap_or(0.0) + CLOCK_SLACK < newest_start;
        if had_ended || ranks != newest_ranks || facts.job != newest.job {
            let text = format!("left out: it is of an earlier run than {}", newest.origin.file);
            diagnostics.push(Diagnostic::warning(text).in_file(&facts.origin.file));
            stale.insert(facts.origin.file.clone());
        }
    }
    reports.retain(|report| rescued(report).is_none_or(|(facts, ..)| !stale.contains(&facts.origin.file)));
}

/// Such as `ranks 0–2, 7`, from first ranks and counts.
fn named(ranges: &[(u32, u32)]) -> String {
    let count = |ranges: &[(u32, u32)]| ranges.iter().map(|&(_, count)| u64::from(count)).sum::<u64>();
    let (shown, rest) = ranges.split_at(ranges.len().min(MOST_RANGES));
    let list = shown.iter().map(|&(first, count)| units::rank_range(first, count)).join(", ");
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", count(rest)) };
    format!("rank{} {list}{more}", if count(ranges) == 1 { "" } else { "s" })
}

fn ranges(ranks: impl Iterator<Item = u32>) -> Vec<(u32, u32)> {
    let join =
        |a: (u32, u32), b: (u32, u32)| if b.0.checked_sub(a.1) == Some(a.0) { Ok((a.0, a.1 + 1)) } else { Err((a, b)) };
    ranks.map(|rank| (rank, 1)).coalesce(join).collect()
}

/// Such as `3.10 s` or `2.90–3.10 s`.
fn span(seconds: impl Iterator<Item = f64>) -> Option<String> {
    let (least, most) = seconds.minmax().into_option()?;
    Some([least, most].map(units::significant).iter().dedup().join("–") + " s")
}

type RankStop<'a> = (u32, &'a Stop);

fn cause(stops: &[RankStop<'_>]) -> String {
    let by_cause = stops.iter().into_group_map_by(|(_, stop)| &*stop.cause);
    let are_alike = by_cause.len() == 1;
    let sentence = |(cause, stops): (&str, Vec<&RankStop<'_>>)| {
        let who = if are_alike { "it".to_owned() } else { named(&ranges(stops.iter().map(|(rank, _)| *rank))) };
        let when = span(stops.iter().map(|(_, stop)| stop.elapsed)).unwrap_or_default();
        match cause {
            "interval" => format!("{who} last saved timers after {when}, and went on for an unknown time"),
            "exit" => format!("{who} ended after {when} without a final report"),
            signal => format!("{who} got {signal} after {when}"),
        }
    };
    by_cause.into_iter().sorted_by_key(|(_, stops)| stops[0].0).map(sentence).join("; ")
}

fn place(stops: &[&RankStop<'_>]) -> String {
    let who = named(&ranges(stops.iter().map(|(rank, _)| *rank)));
    let Some((leader, path)) = stops[0].1.leader().and_then(|leader| Some((leader, leader.path()?))) else {
        return format!("{who} outside all timers");
    };
    let lasted = span(stops.iter().filter_map(|(_, stop)| stop.leader()?.seconds())).unwrap_or_default();
    // Of a single rank, a worker that is still busy is often the one that the others wait for.
    let workers = stops[0].1.threads.iter().filter(|it| stops.len() == 1 && it.thread > leader.thread);
    let is_elsewhere = |it: &&Whereabouts| it.stack.last().map(|it| &it.name) != leader.stack.last().map(|it| &it.name);
    let worker =
        workers.filter(is_elsewhere).find_map(|it| Some(format!(", its thread {} in {}", it.thread, it.path()?)));
    format!("{who} in {path} for {lasted}{}", worker.unwrap_or_default())
}

/// Marks a rescued run as incomplete, and says where its ranks were: most of them first.
pub fn describe(all: &[Facts], run: &mut Run, diagnostics: &mut Vec<Diagnostic>) {
    let stops = all.iter().filter_map(|facts| Some((facts.rank.unwrap_or(0), facts.stop.as_ref()?))).collect_vec();
    if stops.is_empty() {
        return;
    }
    let others = std::mem::take(&mut run.remarks);
    let why = cause(&stops);
    diagnostics.push(Diagnostic::warning(format!("the run is incomplete: {why}")).in_file(run.source()));
    run.fail(why);
    let groups = stops.iter().into_group_map_by(|(_, stop)| stop.leader().and_then(Whereabouts::path));
    let groups = groups.into_values().sorted_by_key(|group| (Reverse(group.len()), group[0].0)).collect_vec();
    let label = if stops.iter().all(|(_, stop)| stop.cause == "interval") { "last seen" } else { "stopped" };
    run.remark(label, place(&groups[0]));
    // The fewer that are in one place, the more likely it is that the rest wait for them.
    let elsewhere = groups[1..].iter().sorted_by_key(|group| group.len()).collect_vec();
    elsewhere.iter().take(MOST_PLACES).for_each(|group| run.remark("elsewhere", place(group)));
    if let Some(rest) = elsewhere.get(MOST_PLACES..).filter(|rest| !rest.is_empty()) {
        let who = named(&ranges(rest.iter().copied().flatten().map(|(rank, _)| *rank).sorted()));
        run.remark("elsewhere", format!("{who} in other timers (see --table stops)"));
    }
    let bounds = stops.iter().map(|(rank, _)| i64::from(*rank)).chain(run.ranks.map(i64::from));
    let gaps = std::iter::once(-1).chain(bounds).tuple_windows().filter(|(before, after)| after - before > 1);
    let missing = gaps.map(|(before, after)| ((before + 1) as u32, (after - before - 1) as u32)).collect_vec();
    if !missing.is_empty() {
        run.remark("no timers", format!("from {}", named(&missing)));
    }
    run.remarks.extend(others);
    let rows = stops.iter().flat_map(|&(rank, stop)| stop.threads.iter().map(move |at| (rank, stop, at))).collect_vec();
    run.add_table(
        Table::of("stops", &rows)
            .integer("rank", |(rank, ..)| Some(*rank))
            .integer("thread", |(.., at)| Some(at.thread))
            .text("cause", |(_, stop, _)| &stop.cause)
            .seconds("elapsed", |(_, stop, _)| stop.elapsed)
            .maybe_text("timer", |(.., at)| at.stack.last().map(|frame| &frame.name))
            .maybe_text("path", |(.., at)| at.path())
            .seconds("seconds", |(.., at)| at.seconds())
            .build(),
    );
}
