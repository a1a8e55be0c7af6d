//! Decides which mpiP reports are one run.
//!
//! `-v` writes the same data in both forms. `MPI_Pcontrol` writes running totals, or phases if
//! the program resets the statistics between reports.

use laggard_model::{Diagnostic, Name, Run};

use super::{MpipReport, run};
use crate::sink::Piece;

impl Piece for MpipReport {
    fn join(mut reports: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        reports.sort_by_key(|report| (report.rank_count(), report.start, report.stop));
        let mut runs: Vec<Vec<MpipReport>> = Vec::new();
        for report in reports {
            match runs.last_mut() {
                Some(run) if run.last().is_some_and(|last| continues(last, &report)) => run.push(report),
                _ => runs.push(vec![report]),
            }
        }
        runs.into_iter().filter_map(|reports| build(reports, diagnostics)).collect()
    }
}

/// Process numbers recur, so the clock has to agree as well. A reset restarts it.
fn continues(last: &MpipReport, next: &MpipReport) -> bool {
    let pause = next.start.zip(last.stop).map(|(start, stop)| start.duration_since(stop).as_secs());
    last.rank_count() == next.rank_count()
        && next.start.is_some()
        && (last.start == next.start || matches!(pause, Some(0 | 1)))
}

fn app_total(report: &MpipReport) -> f64 {
    report
        .summary
        .map_or_else(|| report.ranks.iter().filter_map(|rank| rank.elapsed).sum(), |summary| summary.app.total)
}

/// Whether two reports differ in form and, but for the verbose one's rounding, not in data.
fn are_twins(a: &MpipReport, b: &MpipReport) -> bool {
    a.start == b.start && a.ranks.is_empty() != b.ranks.is_empty() && (app_total(a) / app_total(b) - 1.0).abs() < 0.01
}

fn merge_twins(reports: Vec<MpipReport>) -> Vec<MpipReport> {
    let mut merged: Vec<MpipReport> = Vec::new();
    for report in reports {
        let Some(twin) = merged.pop_if(|last| are_twins(last, &report)) else {
            merged.push(report);
            continue;
        };
        let (mut verbose, concise) = if twin.ranks.is_empty() { (report, twin) } else { (twin, report) };
        verbose.summary = concise.summary;
        verbose.other_files.push(concise.origin);
        merged.push(verbose);
    }
    merged
}

fn build(reports: Vec<MpipReport>, diagnostics: &mut Vec<Diagnostic>) -> Option<Run> {
    let mut reports = merge_twins(reports);
    let mut last = reports.pop()?;
    let mut earlier_parts = Vec::new();
    for (number, mut report) in reports.into_iter().enumerate().rev() {
        let mut part = run::part(&report, &run::merge_sites(&report));
        part.name = Name::from(format!("report {}", number + 1));
        earlier_parts.push(part);
        last.other_files.push(report.origin.clone());
        last.other_files.append(&mut report.other_files);
        if report.start != last.start {
            add_earlier_phase(&mut last, report);
        }
    }
    let mut run = run::build(last, diagnostics);
    run.parts.extend(earlier_parts.into_iter().rev());
    Some(run)
}

fn add_earlier_phase(whole: &mut MpipReport, phase: MpipReport) {
    // From 3.5 a reset clears MPITime but leaves AppTime running.
    let version: Vec<u32> = whole.version.split('.').map_while(|number| number.parse().ok()).collect();
    let app_time_runs_on = version.as_slice() >= [3, 5].as_slice();
    if whole.ranks.is_empty() || phase.ranks.is_empty() {
        whole.fault = Some("the program reset mpiP between reports, and concise reports cannot be added up".to_owned());
    }
    for (sum, part) in whole.ranks.iter_mut().zip(&phase.ranks) {
        let add = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        sum.mpi = add(sum.mpi, part.mpi);
        if app_time_runs_on {
            sum.useful = add(sum.useful, part.mpi.map(|mpi| -mpi));
        } else {
            (sum.elapsed, sum.useful) = (add(sum.elapsed, part.elapsed), add(sum.useful, part.useful));
        }
    }
    if !whole.ranks.is_empty() {
        whole.summary = None;
    }
    whole.start = phase.start;
    whole.complete &= phase.complete;
    whole.sites.absorb(phase.sites);
}
