//! Why a series loses time, in a few sentences.

use itertools::Itertools;
use laggard_model::{Kind, units};
use laggard_page::{Conclusion, TimeUnit};

use super::grid::Grid;
use super::losses::{self, Loss};
use crate::blame::{self, Growth, communicates};
use crate::findings::{LEAST_SHARE, MOST, Proposal, Stakes, Subject};
use crate::pop;
use crate::series::{Point, Scaling};
use crate::statistics::descending;

/// A series that is this efficient has no timer to blame.
const HEALTHY: f64 = 0.9;
/// Of the time at the largest size, for a timer's loss to be named.
const LEAST_LOSS: f64 = 0.03;
const MOST_TIMERS: usize = 3;
/// A larger size that gains less than this part of the ideal gain has not helped.
const HARDLY: f64 = 0.2;

pub fn find(grid: &Grid<'_, '_>, losses: &[Loss<'_, '_>], pop: &[pop::Column<'_>], unit: TimeUnit) -> Vec<Conclusion> {
    let (series, last) = (grid.series, grid.series.last());
    let is_cause = |loss: &&Loss<'_, '_>| loss.is_cause() && loss.blame.own >= LEAST_LOSS * last.time;
    let causes =
        losses.iter().filter(is_cause).filter(|_| series.efficiency(last) < HEALTHY).take(MOST_TIMERS).collect_vec();
    // POP divides the same seconds another way, and says more unless a timer of the program's own is to blame.
    let names_work = causes.first().is_some_and(|loss| !matches!(loss.row.first().kind, Kind::Computation | Kind::Mpi));
    let mut stakes = Stakes { time: last.time, budget: last.time, ..Stakes::of(last.typical().run, unit) };
    let too_far = stakes.choose(past_the_point(grid, unit));
    // What a smaller size would save is not there to be saved again.
    let spent = too_far.first().and_then(|finding| finding.seconds).unwrap_or(0.0);
    let proposals = match Subject::of(stakes.run, unit).filter(|_| !pop.is_empty() && !names_work) {
        Some(subject) => subject.parallel_losses().into_iter().chain(computation(grid, pop)).collect_vec(),
        None => {
            stakes.budget = losses::run_loss(grid);
            causes.into_iter().filter_map(|loss| timer(grid, loss, unit)).collect()
        }
    };
    stakes.budget = (stakes.budget - spent).max(0.0);
    let all = stakes.choose(proposals).into_iter().take(MOST - too_far.len()).chain(too_far);
    all.sorted_by(|a, b| descending(a.seconds, b.seconds)).collect()
}

fn computation(grid: &Grid<'_, '_>, pop: &[pop::Column<'_>]) -> Option<Proposal> {
    let (last, scaling) = (grid.series.last(), pop.last()?.computation()?);
    let seconds = pop::useful_mean(last.typical().run)? * last.typical().stretch * (1.0 - scaling);
    let text = format!(
        "Computation does not scale: at {} it takes {:.2} times the ideal.",
        grid.series.describe_size(last.size),
        1.0 / scaling
    );
    let advice =
        "Look for work that every rank repeats, or try fewer ranks a node in case memory bandwidth is the limit.";
    (seconds >= LEAST_SHARE * last.time && scaling < HEALTHY)
        .then(|| Proposal::new("computation", seconds, text, advice))
}

fn timer(grid: &Grid<'_, '_>, loss: &Loss<'_, '_>, unit: TimeUnit) -> Option<Proposal> {
    let (series, timer) = (grid.series, loss.row.timers.iter().flatten().next_back()?);
    let (now, size) = (unit.format(loss.last?), series.describe_size(series.last().size));
    let name = grid.aligned.unique_name(loss.at);
    let (kind, text) = match loss.first {
        Some(first) if loss.last? > 1.1 * first => (
            "grows",
            format!(
                "{name} grows from {} at {} to {now} at {size}.",
                unit.format(first),
                series.describe_size(series.first().size)
            ),
        ),
        _ => (
            "does not scale",
            format!(
                "{name} does not scale: it takes {now} at {size}, against an ideal {}.",
                unit.format(loss.last? - loss.blame.seconds)
            ),
        ),
    };
    let advice = match timer.kind {
        Kind::Io => "Try parallel I/O, fewer writers or less output.",
        _ if timer.kind == Kind::Mpi || communicates(&timer.name) => {
            "Try fewer, larger messages, and look for imbalance just before it."
        }
        _ if timer.imbalance() > Some(1.3) => "Its ranks are uneven there: try another decomposition.",
        _ => "Look in it for serial work, work that every rank repeats, or communication.",
    };
    Some(Proposal::new(kind, loss.blame.own, text, advice).about(timer))
}

/// The timer that gains most between two sizes, and a clause that says so.
fn culprit(grid: &Grid<'_, '_>, from: usize, to: usize, unit: TimeUnit) -> Option<(usize, String)> {
    let (series, rows) = (grid.series, &grid.aligned.rows);
    let (before, after) = (&series.points[from], &series.points[to]);
    let growth = rows
        .iter()
        .map(|row| Growth::from_fn(|stat| Some(grid.time(row, to, stat)? - grid.time(row, from, stat)?)))
        .collect_vec();
    // What the larger run should have saved is lost too, so a timer can credibly grow by that much.
    let lost = after.time - before.time * series.ideal_fraction(before.size, after.size);
    let blames = blame::assign(&grid.aligned, &growth, lost, series.measure.stat).into_iter().enumerate();
    let blames = blames.filter_map(|(at, blame)| Some((at, blame?))).filter(|(at, _)| grid.is_measured(&rows[*at]));
    let (at, blame) =
        blames.max_by(|a, b| a.1.own.total_cmp(&b.1.own)).filter(|(_, blame)| blame.own > LEAST_SHARE * after.time)?;
    let [old, new] = [from, to].map(|point| grid.time(&rows[at], point, blame.stat).map(|time| unit.format(time)));
    Some((at, format!(", where {} grows from {} to {}", grid.aligned.unique_name(at), old?, new?)))
}

/// The first size in a strong series that is no faster than the one before, if later ones recover.
pub fn stall(grid: &Grid<'_, '_>, unit: TimeUnit) -> Option<String> {
    let (series, points) = (grid.series, &grid.series.points);
    let from = points
        .windows(2)
        .position(|pair| pair[1].time >= pair[0].time)
        .filter(|_| series.scaling == Scaling::Strong)?;
    let (_, cause) = culprit(grid, from, from + 1, unit).filter(|_| series.last().time < points[from].time)?;
    Some(format!(
        "It stalls between {} and {}{cause}.",
        units::count(points[from].size),
        series.describe_size(points[from + 1].size)
    ))
}

fn past_the_point(grid: &Grid<'_, '_>, unit: TimeUnit) -> Option<Proposal> {
    let (series, last) = (grid.series, grid.series.last());
    let gain = |point: &Point<'_>| (point.time - last.time) / (point.time * (1.0 - point.size / last.size));
    let earlier = series.points[..series.sizes() - 1].iter().enumerate().filter(|_| series.scaling == Scaling::Strong);
    // Sizes that are close together differ by little more than noise.
    let (at, best) = earlier
        .filter(|(_, point)| last.size >= 1.4 * point.size && gain(point) < HARDLY)
        .min_by(|a, b| a.1.time.total_cmp(&b.1.time))?;
    let (row, cause) = culprit(grid, at, series.sizes() - 1, unit).unzip();
    let (stop, size, cause) =
        (series.describe_size(best.size), series.describe_size(last.size), cause.unwrap_or_default());
    let cost = last.time * last.size / (best.time * best.size);
    let (time, best_time) = (unit.format(last.time), unit.format(best.time));
    let verb = if last.time > best.time { "gets slower" } else { "hardly gains" };
    let text =
        format!("It {verb} past {stop}: {time} at {size} against {best_time}, for {cost:.1} times the cost{cause}.");
    let mut proposal =
        Proposal::new("past the point", last.time - best.time, text, &format!("Ask for no more than {stop}."));
    proposal.finding.seconds.take_if(|seconds| *seconds <= 0.0);
    Some(row.into_iter().fold(proposal, |proposal, row| proposal.about(grid.aligned.rows[row].first())))
}
