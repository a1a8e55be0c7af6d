//! How the ranks of a run differ, and which of them hold the others up.

mod chart;
mod page;
mod slowest;
mod spread;
mod stragglers;
mod tables;

use laggard_model::{Diagnostic, Run, units};
use laggard_page::{Answer, Chart, TimeUnit};

use self::spread::Spread;
use self::stragglers::Stragglers;
use self::tables::Distribution;
use crate::findings::Proposal;
use crate::{Error, Result};

const MOST_PLOTTED_RUNS: usize = 12;
const NO_RANKS: &str = "it has no times by rank, and names no timer's slowest rank; mpiP, TALP, Darshan with APMPI and \
                        GPTL record them";

#[derive(Default)]
pub struct Options {
    /// Ranks to show besides the three that are picked.
    pub ranks: Vec<u32>,
    /// The name or path of a timer to compare the ranks by.
    pub timer: Option<String>,
    /// Makes the table `calls`, which has a row for every rank and call.
    pub all_calls: bool,
    pub unit: TimeUnit,
}

/// Slow nodes, stragglers and imbalance, with the time that each costs. Empty if the run is balanced.
pub(crate) fn proposals(run: &Run, unit: TimeUnit) -> Vec<Proposal> {
    match Spread::of(run, None).filter(Spread::speaks_for_the_run) {
        Some(spread) => Stragglers::of(&spread).proposals(&spread, unit),
        None => slowest::propose(run, &slowest::tally(run), unit).into_iter().collect(),
    }
}

pub fn ranks(runs: &[Run], options: &Options) -> Result<Answer> {
    let (mut answer, mut left_out) = (Answer::default(), Vec::new());
    for run in runs {
        if let Err(cause) = describe(run, options, &mut answer) {
            left_out.push(Diagnostic::warning(cause).in_file(run.source()));
        }
    }
    if answer.tables.is_empty() {
        return Err(Error(left_out.first().map(ToString::to_string).unwrap_or_default()));
    }
    answer.diagnostics.extend(left_out);
    Ok(answer)
}

fn describe(run: &Run, options: &Options, answer: &mut Answer) -> std::result::Result<(), String> {
    let (spread, tally) = (Spread::of(run, options.timer.as_deref()), slowest::tally(run));
    let spread = spread.filter(|spread| spread.speaks_for_the_run() || !options.ranks.is_empty());
    let title = match run.ranks {
        Some(ranks) => format!("{}: {}", run.label, units::plural(ranks as usize, "rank")),
        None => run.label.clone(),
    };
    let title =
        title + &run.nodes.map_or(String::new(), |nodes| format!(" on {}", units::plural(nodes as usize, "node")));
    let stragglers = spread.as_ref().map(Stragglers::of).unwrap_or_default();
    let picks = match &spread {
        Some(spread) => spread.picks(&options.ranks)?,
        None if !options.ranks.is_empty() => return Err("--rank needs times by rank, and it has none".to_owned()),
        None => slowest::picks(run, options.timer.as_deref()).ok_or_else(|| match &options.timer {
            Some(name) => format!("it has no timer {name} that tells its ranks apart"),
            None => NO_RANKS.to_owned(),
        })?,
    };
    let distributions = spread.as_ref().map(Distribution::all_of).unwrap_or_default();
    answer.title(title);
    match &spread {
        Some(spread) => {
            page::ranks(spread, &stragglers, &distributions, options.unit, answer);
            page::picked(spread, &picks, &stragglers, options.unit, answer);
        }
        None => page::summary(run, &tally, &picks, options.unit, answer),
    }
    let all = [
        Some(tables::picked(run, &picks)),
        options.all_calls.then(|| tables::calls(run, spread.as_ref())),
        Some(tables::distribution(&distributions)),
        Some(tables::outliers(run, &stragglers.outliers)),
        Some(tables::nodes(&stragglers.nodes)),
        Some(tables::slowest(&tally)),
    ];
    all.into_iter().flatten().for_each(|table| answer.add_table(table.led_by("run", &run.label)));
    Ok(())
}

/// For each run that has them, time by rank and, if there are many ranks, its distribution.
pub fn charts(runs: &[Run], options: &Options) -> Result<Vec<Chart>> {
    let spreads: Vec<_> = runs.iter().filter_map(|run| Spread::of(run, options.timer.as_deref())).collect();
    match spreads.len() {
        0 => Err(Error("there is nothing to plot: a summary does not give each rank's time".to_owned())),
        1..=MOST_PLOTTED_RUNS => Ok(spreads.iter().flat_map(|spread| chart::charts(spread, options.unit)).collect()),
        count => Err(Error(format!("--plot draws at most {MOST_PLOTTED_RUNS} runs, and there are {count}"))),
    }
}
