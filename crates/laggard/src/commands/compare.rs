use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use laggard_analysis::{Globs, compare};
use laggard_catalog::factors::{self, Size};
use laggard_formats::Options;
use laggard_model::Run;
use laggard_page::Answer;
use laggard_present as present;

use crate::options::Series;
use crate::{Session, Source, values};

/// The options of [`Session::compare`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Compare {
    /// The factor that the experiments are to differ in. By default the paths given, else the likeliest
    #[arg(long, value_name = "FACTOR")]
    pub over: Option<String>,
    /// The experiment that the others are set against. By default that of the first path, else the fastest
    #[arg(long, value_name = "GLOB")]
    pub reference: Option<String>,
    /// How many timers to show for a gap
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Draw a curve for each experiment, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
    /// Take the choice of runs, the axis, renames and the unit from a TOML file
    #[arg(long, value_name = "FILE")]
    pub study: Option<PathBuf>,
    /// How the runs form a series.
    #[command(flatten)]
    pub series: Series,
}

/// A shell's `*` gives a path for each run or size, and those are not sides.
fn are_of_one_size_each(runs: &[Run]) -> bool {
    let sides = laggard_catalog::in_groups(runs, |run| factors::value(run, factors::SIDE));
    let cores = || sides.iter().map(|runs| Size::of(runs[0]).cores());
    sides.len() > 2 && sides.iter().all(|runs| runs.iter().map(|run| Size::of(run)).all_equal()) && !cores().all_equal()
}

impl Session {
    /// Which machine, build or setting is faster at each size, and why. Several paths are the sides.
    pub fn compare(&mut self, source: &Source, given: &Compare) -> Result<Answer> {
        let study = self.follow_study(given.study.as_deref())?;
        let (without_sides, style) = (given.series.plan(&study, self), self.style(given.top));
        let mut plan = without_sides.clone();
        if source.paths().len() > 1 && given.over.is_none() {
            plan.sorting.sides = source.paths().iter().map(|path| path.to_string_lossy().into_owned()).collect();
        }
        let mut runs = self.load_with(source, Options::default(), &plan)?;
        // A dataset's runs keep the paths that they were stored from, and are told apart by those.
        let lacks_side = !plan.sorting.sides.is_empty() && runs.iter().any(|run| run.factor(factors::SIDE).is_none());
        if lacks_side || are_of_one_size_each(&runs) {
            plan = without_sides;
            plan.apply(&mut runs.runs, false)?;
        }
        laggard_catalog::pool_unpaired_sides(&mut runs.runs);
        let first_side = plan.sorting.sides.first().map(|side| plan.sorting.name_of(side).to_owned());
        let options = compare::Options {
            series: given.series.resolve(&study, &plan, &runs, self),
            over: given.over.clone().or(first_side.as_ref().map(|_| factors::SIDE.to_owned())),
            reference: Globs::new(given.reference.as_slice()),
            first_side,
        };
        let all = self.analyse(|notices| compare::compare(&runs, &options, notices))?;
        self.plot(&given.plot, all.iter().map(|comparison| present::compare::chart(comparison, style)))?;
        self.deliver(present::compare::answer(&all, options.series.fold, style))
    }
}
