//! How the ranks of a run differ, and which of them hold the others up.

use itertools::Itertools;
use laggard_model::statistics::{descending, quantile};
use laggard_model::{Role, Run, Timer};

use crate::findings::{self, Finding, balance};
use crate::measures::activities::Activities;
use crate::measures::rank_calls::sync_time;
use crate::measures::spread::{RankValue, Spread};
use crate::measures::stragglers::Stragglers;
use crate::measures::uneven::{self, SlowestRank, UnevenTimer};
use crate::{Error, NoRanks, Notice, Result};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Ranks to look at besides the three that are picked.
    pub ranks: Vec<u32>,
    /// The name or path of a timer to compare the ranks by.
    pub timer: Option<String>,
}

/// Why a rank is picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Most,
    Least,
    NearestMean,
    Asked,
}

pub struct Pick<'a> {
    pub standing: Standing,
    pub rank: u32,
    pub time: f64,
    /// None if `time` is MPI time.
    pub timer: Option<&'a Timer>,
}

/// What a distribution is of.
#[derive(Clone, Copy, Debug)]
pub enum Quantity<'a> {
    Mpi,
    /// The wait in the profiler's barriers.
    Sync,
    Useful,
    Timer(&'a Timer),
}

/// One time's values over the ranks.
pub struct Distribution<'a> {
    pub quantity: Quantity<'a>,
    pub ranks: usize,
    /// At each of [`Self::FRACTIONS`].
    pub quantiles: [f64; 7],
    pub mean: f64,
    /// Of the whole population of ranks.
    pub variance: f64,
}

impl<'a> Distribution<'a> {
    pub const FRACTIONS: [f64; 7] = [0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0];

    fn of(quantity: Quantity<'a>, mut values: Vec<f64>) -> Option<Self> {
        let quantiles = Self::FRACTIONS.map(|fraction| quantile(&mut values, fraction).unwrap_or(f64::NAN));
        let (ranks, mean) = (values.len(), values.iter().sum::<f64>() / values.len() as f64);
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / ranks as f64;
        (ranks > 0).then_some(Self { quantity, ranks, quantiles, mean, variance })
    }

    /// Of the time that ranks are compared by, and of those that go with it.
    fn all_of(spread: &Spread<'a>) -> Vec<Self> {
        let ranks = || spread.values.iter().map(|value| value.rank).filter(|_| spread.timer.is_none());
        let all = [
            Self::of(spread.timer.map_or(Quantity::Mpi, Quantity::Timer), spread.times()),
            Self::of(Quantity::Sync, ranks().map_while(|rank| sync_time(spread.run, rank)).collect()),
            Self::of(Quantity::Useful, ranks().filter_map(|rank| spread.run.usage.of_rank(rank)?.useful).collect()),
        ];
        all.into_iter().flatten().collect()
    }
}

pub struct RankReport<'a> {
    pub run: &'a Run,
    /// Each rank's time, where any is known.
    pub spread: Option<Spread<'a>>,
    /// The picks come from a summary, since the spread is unknown or is of only a few ranks.
    pub is_summary: bool,
    pub stragglers: Stragglers,
    /// The largest first. They all claim the same waiting, so the first alone is a saving.
    pub findings: Vec<Finding<'a>>,
    pub picks: Vec<Pick<'a>>,
    pub distributions: Vec<Distribution<'a>>,
    pub tally: Vec<SlowestRank<'a>>,
}

pub fn ranks<'a>(runs: &'a [Run], options: &Options, notices: &mut Vec<Notice<'a>>) -> Result<'a, Vec<RankReport<'a>>> {
    Notice::for_unanswered(runs.iter().map(|run| of_run(run, options)), notices)
}

pub fn of_run<'a>(run: &'a Run, options: &Options) -> Result<'a, RankReport<'a>> {
    of_activities(run, run.main().map(|part| Activities::of(run, part)).as_ref(), options)
}

/// As [`of_run`], given the activities of its main part.
pub(crate) fn of_activities<'a>(
    run: &'a Run,
    activities: Option<&Activities<'a>>,
    options: &Options,
) -> Result<'a, RankReport<'a>> {
    let spread = Spread::of(run, options.timer.as_deref());
    let telling = spread.as_ref().filter(|spread| spread.speaks_for_the_run() || !options.ranks.is_empty());
    let uneven = activities.map(uneven::timers).unwrap_or_default();
    let picks = match telling {
        Some(spread) => picks_by_rank(spread, &options.ranks),
        None if !options.ranks.is_empty() => Err(NoRanks::OnlySummary),
        None => picks_of_summary(run, &uneven, options.timer.as_deref())
            .ok_or_else(|| options.timer.clone().map_or(NoRanks::NothingByRank, NoRanks::LacksTimer)),
    };
    let picks = picks.map_err(|cause| Error::NoRanks(run, cause))?;
    let stragglers = telling.map(Stragglers::of).unwrap_or_default();
    let mut findings = match telling.filter(|spread| options.timer.is_some() || spread.timer.is_none()) {
        Some(spread) => balance::in_spread(spread, &stragglers),
        None => activities.map(findings::of_ranks).unwrap_or_default(),
    };
    findings.sort_by(|a, b| descending(a.seconds, b.seconds));
    let others = findings.split_off(findings.len().min(1));
    Ok(RankReport {
        run,
        is_summary: telling.is_none(),
        distributions: telling.map(Distribution::all_of).unwrap_or_default(),
        spread,
        stragglers,
        findings: findings::choose_for(run, findings).into_iter().chain(others).collect(),
        picks,
        tally: activities.map(|activities| uneven::tally(&activities, &uneven)).unwrap_or_default(),
    })
}

/// The ranks with the most time, the least and the nearest to the mean, then those asked for.
/// A tie goes to the lowest rank.
fn picks_by_rank<'a>(spread: &Spread<'a>, asked: &[u32]) -> std::result::Result<Vec<Pick<'a>>, NoRanks> {
    let values = &spread.values;
    let mean = values.iter().map(|value| value.time).sum::<f64>() / values.len() as f64;
    let least = |key: &dyn Fn(f64) -> f64| {
        values.iter().min_by(|a, b| key(a.time).total_cmp(&key(b.time))).unwrap_or(&values[0])
    };
    let pick = |standing, value: &RankValue| Pick { standing, rank: value.rank, time: value.time, timer: spread.timer };
    let mut picks = vec![
        pick(Standing::Most, least(&|time| -time)),
        pick(Standing::Least, least(&|time| time)),
        pick(Standing::NearestMean, least(&|time| (time - mean).abs())),
    ];
    for &rank in asked.iter().unique() {
        let at = values.binary_search_by_key(&rank, |value| value.rank).map_err(|_| NoRanks::LacksRank {
            rank,
            timer: spread.timer.map(|timer| timer.name.to_name()),
            count: values.len(),
            first: values[0].rank,
            last: values[values.len() - 1].rank,
        })?;
        picks.push(pick(Standing::Asked, &values[at]));
    }
    Ok(picks)
}

/// The slowest and the fastest rank of the timer `wanted`, else of MPI time, else of the most uneven timer.
fn picks_of_summary<'a>(run: &'a Run, uneven: &[UnevenTimer<'a>], wanted: Option<&str>) -> Option<Vec<Pick<'a>>> {
    let (part, is_all_mpi) = (run.main()?, |timer: &&Timer| timer.role == Some(Role::AllMpi));
    let names_rank = |timer: &&Timer| timer.max_rank().is_some() && !timer.kind.may_wait();
    let worst = || {
        uneven::worst(uneven.iter().copied().filter(|uneven| names_rank(&uneven.timer()))).map(|worst| worst.timer())
    };
    let timer = match wanted {
        Some(name) => &part.timers[part.find_by_name_or_path(name)?],
        None => part.timers.iter().find(is_all_mpi).or_else(worst).or_else(|| part.timers.iter().find(names_rank))?,
    };
    let ends = [(Standing::Most, timer.max_rank(), timer.max()), (Standing::Least, timer.min_rank(), timer.min())];
    let timer = Some(timer).filter(|timer| !is_all_mpi(timer));
    let picks =
        ends.into_iter().filter_map(|(standing, rank, time)| Some(Pick { standing, rank: rank?, time: time?, timer }));
    Some(picks.collect_vec()).filter(|picks| !picks.is_empty())
}
