//! Reports of different formats that one job left in one log or one directory.

use itertools::Itertools;
use jiff::civil::DateTime;
use laggard_model::{Dating, Join, JoinReason, Run, Timer, Witness, WitnessKind, file_name};

use super::contradiction::LAUNCH_TIME;
use super::{differ, ids, merge};

/// In seconds. Time zones lie whole half hours apart.
const ZONE_STEP: f64 = 1800.0;
pub const WIDEST_ZONE: f64 = 14.0 * 3600.0;
/// How far two tools' dates of one start may lie apart, in seconds, besides the difference of their elapsed times.
const START_SLACK: f64 = 3.0;

struct Report<'a> {
    at: usize,
    run: &'a Run,
    witness: Witness,
    /// The job has at least as many as any timer covers.
    least_ranks: Option<u32>,
    /// In seconds.
    start: Option<f64>,
}

impl<'a> Report<'a> {
    fn of((at, run): (usize, &'a Run)) -> Option<Self> {
        let witness = run.job.witness?;
        let date = run.date.as_ref().and_then(|date| date.parse::<DateTime>().ok());
        let before = if witness.dating == Dating::End { run.elapsed } else { Some(0.0) };
        let start = date.zip(before).map(|(date, before)| date.duration_since(DateTime::ZERO).as_secs_f64() - before);
        let least_ranks = run.ranks.or_else(|| run.timers().iter().filter_map(Timer::ranks).max());
        Some(Self { at, run, witness, least_ranks, start })
    }

    fn is(&self, kind: WitnessKind) -> bool {
        self.witness.kind == kind
    }

    /// Only a library's or a profiler's case is the name of the executable.
    fn executable(&self) -> Option<&String> {
        let is_stated = self.is(WitnessKind::Profiler) || self.is(WitnessKind::Library) && self.run.job.id.is_none();
        self.run.case.as_ref().filter(|_| is_stated)
    }
}

fn sizes_agree(a: &Report<'_>, b: &Report<'_>) -> bool {
    let is_part_of = |a: &Report<'_>, b: &Report<'_>| a.is(WitnessKind::Component) && a.run.ranks < b.run.ranks;
    let is_too_wide = |a: &Report<'_>, b: &Report<'_>| b.run.ranks.is_some() && a.least_ranks > b.run.ranks;
    (!differ(a.run.ranks, b.run.ranks) || is_part_of(a, b) || is_part_of(b, a))
        && !is_too_wide(a, b)
        && !is_too_wide(b, a)
}

fn times_agree(a: &Report<'_>, b: &Report<'_>, reason: JoinReason) -> bool {
    let (short, long) = if a.run.elapsed <= b.run.elapsed { (a, b) } else { (b, a) };
    let (is_one_log, has_same_size) =
        (reason == JoinReason::SameLog, a.run.ranks.is_some() && a.run.ranks == b.run.ranks);
    let Some((less, more)) = short.run.elapsed.zip(long.run.elapsed) else {
        return has_same_size && (is_one_log || long.is(WitnessKind::Marks)) && a.run.complete && b.run.complete;
    };
    let is_watched = long.is(WitnessKind::Profiler);
    // A program may time only its main loop.
    if short.is(WitnessKind::Marks) && has_same_size || is_one_log && is_watched && short.is(WitnessKind::Program) {
        return true;
    }
    let share = if is_one_log { 0.1 } else { 0.05 };
    let slack = match is_watched {
        true if more.fract() == 0.0 => 2.5,
        true => 0.5,
        false => 0.05,
    };
    more - less <= share * more + slack && Witness::are_about_as_long(less, more)
}

fn starts_agree(a: &Report<'_>, b: &Report<'_>) -> bool {
    let Some(mut apart) = a.start.zip(b.start).map(|(a, b)| (a - b).abs()) else { return true };
    let is_dated = |dating| a.witness.dating == dating || b.witness.dating == dating;
    if is_dated(Dating::UniversalStart) && apart <= WIDEST_ZONE + ZONE_STEP / 2.0 {
        apart = (apart - ZONE_STEP * (apart / ZONE_STEP).round()).abs();
    }
    let [a, b] = [a, b].map(|report| report.run.elapsed.unwrap_or(0.0));
    apart <= if is_dated(Dating::Loose) { a.max(b) + LAUNCH_TIME } else { (a - b).abs() + START_SLACK }
}

fn may_be_one_job(a: &Report<'_>, b: &Report<'_>, reason: JoinReason) -> bool {
    sizes_agree(a, b)
        && times_agree(a, b, reason)
        && starts_agree(a, b)
        && !(a.is(WitnessKind::Program) && b.is(WitnessKind::Program))
        && !differ(ids::stated(a.run), ids::stated(b.run))
        && !differ(a.executable(), b.executable())
        && a.run.format != b.run.format
}

/// The pairs among the reports of two formats in one place.
fn pairs(first: &[&Report<'_>], second: &[&Report<'_>], reason: JoinReason) -> Vec<(usize, usize)> {
    let fit = |a: &Report<'_>, b: &Report<'_>| may_be_one_job(a, b, reason);
    let in_order = || first.iter().zip(second);
    if first.len() == second.len()
        && (first.len() == 1 || reason == JoinReason::SameLog)
        && in_order().all(|(a, b)| fit(a, b))
    {
        return in_order().map(|(a, b)| (a.at, b.at)).collect();
    }
    // Where several jobs share a directory, a like time may be a repeat's.
    let is_marked = |report: &&&Report<'_>| {
        let is_dated = report.start.is_some() && report.witness.dating != Dating::Loose;
        reason == JoinReason::SameLog || is_dated || ids::stated(report.run).is_some()
    };
    let only_mate =
        |of: &Report<'_>, among: &[&Report<'_>]| among.iter().positions(|it| fit(of, it)).exactly_one().ok();
    let mutual = first.iter().filter(is_marked).filter_map(|a| {
        let b = &second[only_mate(a, second)?];
        (is_marked(&b) && only_mate(b, first).is_some()).then_some((a.at, b.at))
    });
    mutual.collect()
}

pub fn join(runs: Vec<Run>) -> Vec<Run> {
    if runs.iter().filter(|run| run.job.witness.is_some()).map(|run| &run.format).all_equal() {
        return runs;
    }
    let reports = runs.iter().enumerate().map(Report::of).collect_vec();
    let mut job_of = (0..runs.len()).collect_vec();
    let mut jobs = (0..runs.len()).map(|at| vec![at]).collect_vec();
    let mut joins = vec![Vec::new(); runs.len()];
    for reason in [JoinReason::SameLog, JoinReason::SameDirectory] {
        for (a, b) in proposals(&reports, reason) {
            let (own, other) = (job_of[a], job_of[b]);
            let mut members = jobs[own].iter().cartesian_product(&jobs[other]);
            let clash = |(&a, &b): (&usize, &usize)| {
                let Some((a, b)) = reports[a].as_ref().zip(reports[b].as_ref()) else { return true };
                a.run.format == b.run.format
                    || a.is(WitnessKind::Program) && b.is(WitnessKind::Program)
                    || !sizes_agree(a, b)
            };
            if !members.any(clash) {
                let moved = std::mem::take(&mut jobs[other]);
                moved.iter().for_each(|&at| job_of[at] = own);
                jobs[own].extend(moved);
                let earlier = std::mem::take(&mut joins[other]);
                joins[own].extend(earlier.into_iter().chain([Join { source: runs[b].source().to_owned(), reason }]));
            }
        }
    }
    let mut runs = runs.into_iter().map(Some).collect_vec();
    let mut take = |job: Vec<usize>| job.into_iter().filter_map(|at| runs[at].take()).collect_vec();
    jobs.into_iter().zip(joins).filter_map(|(job, joins)| merge::across_formats(take(job), joins)).collect()
}

/// By position, with the report that says more first.
fn proposals(reports: &[Option<Report<'_>>], reason: JoinReason) -> Vec<(usize, usize)> {
    let place = |file| if reason == JoinReason::SameLog { file } else { file_name::split(file).0 };
    let placed = reports.iter().flatten().flat_map(|report| {
        report.run.files().map(|file| place(file.as_str())).unique().map(move |place| (place, report))
    });
    let mut found = Vec::new();
    for mut together in placed.into_group_map().into_values().filter(|together| together.len() > 1) {
        together.sort_by_key(|report| report.witness.precedence);
        let formats = together.chunk_by(|a, b| a.run.format == b.run.format).collect_vec();
        for (at, first) in formats.iter().enumerate() {
            found.extend(formats[at + 1..].iter().flat_map(|second| pairs(first, second, reason)));
        }
    }
    found.sort_unstable();
    found
}
