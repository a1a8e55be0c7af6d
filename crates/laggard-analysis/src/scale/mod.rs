//! Speed-up and efficiency along a series, and the timers that lose the time.

mod findings;
pub(crate) mod grid;
mod losses;
pub(crate) mod views;

use itertools::Itertools;
use laggard_model::{Diagnostic, Phase, Run, Structure, Table, Unit, units};
use laggard_page::{Answer, Chart, TimeUnit};

use self::grid::{Grid, Line};
use self::losses::Loss;
pub use self::views::View;
use crate::series::{self, Point, Scaling, Series};
use crate::statistics::{descending, range};
use crate::{Error, Globs, Result, Selection, pop};

/// Efficiency below this is worth a remark.
const EFFICIENT: f64 = 0.8;
/// Timers in a figure, besides the total, when none are asked for.
const PLOTTED_TIMERS: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub series: series::Options,
    /// Globs for the timers to rank and draw, instead of those that lose most.
    pub timers: Vec<String>,
    pub groups: Vec<String>,
    /// Which timers may be ranked; `timers` take the place of its globs.
    pub selection: Selection,
    /// A study's timers and groups. They apply if no others are given, and some may match nothing.
    pub usual_timers: Vec<String>,
    pub usual_groups: Vec<String>,
    pub view: Option<View>,
    /// How many timers to put on the page.
    pub top: Option<usize>,
    pub unit: TimeUnit,
    pub linear: bool,
}

impl Options {
    pub(crate) fn follows_study(&self) -> bool {
        self.timers.is_empty() && self.groups.is_empty()
    }
}

/// The series among `runs` that have more than one size.
pub(crate) fn find_series<'a>(
    runs: &'a [Run],
    options: &series::Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Series<'a>>> {
    let (found, single): (Vec<_>, Vec<_>) =
        series::find(runs, options, diagnostics)?.into_iter().partition(|series| series.sizes() > 1);
    if let ([], [only]) = (&found[..], &single[..]) {
        let size = only.describe_size(only.first().size);
        return Err(Error(format!(
            "scaling needs runs at two sizes or more, and all are at {size}; see --by and --param"
        )));
    } else if found.is_empty() {
        let cases = single.iter().map(|series| &series.name).unique().take(4).join("; ");
        return Err(Error(format!(
            "the runs are of different cases, each at one size ({cases}); --one-series joins them"
        )));
    }
    let left_out = |run: &Run| {
        Diagnostic::note("left out: no other size of its case was found; --one-series joins cases")
            .in_file(run.source())
    };
    diagnostics.extend(single.iter().flat_map(Series::members).map(|member| left_out(member.run)));
    Ok(found)
}

/// The answer, and a chart of each series.
pub fn scale(runs: &[Run], options: &Options) -> Result<(Answer, Vec<Chart>)> {
    options.selection.check(runs)?;
    let mut answer = Answer::default();
    let all = find_series(runs, &options.series, &mut answer.diagnostics)?;
    if all.len() > 1 {
        answer.diagnostics.push(Diagnostic::note(format!(
            "the runs are of {} cases, each its own series; --one-series joins them",
            all.len()
        )));
    }
    let charts = all.iter().map(|series| scale_one(series, options, &mut answer)).try_collect()?;
    if let Some(at) = options.view.and_then(|view| answer.tables.iter().position(|table| table.name == view.name())) {
        answer.tables[..=at].rotate_right(1);
    }
    Ok((answer, charts))
}

fn scale_one(series: &Series<'_>, options: &Options, answer: &mut Answer) -> Result<Chart> {
    let grid = Grid::new(series);
    let wanted = Selection { globs: Globs::new(&options.timers), ..options.selection.clone() };
    let losses = losses::rank(&grid, &wanted);
    let pop_columns = pop::columns(series, |_, _| {});
    let chosen = chosen_lines(&grid, options)?;
    let largest = || {
        let lines = grid
            .aligned
            .rows
            .iter()
            .filter(|row| grid.is_measured(row) && wanted.allows(row.first(), &row.path))
            .map(|row| grid.line(row));
        lines.sorted_by(|a, b| descending(a.times[series.sizes() - 1], b.times[series.sizes() - 1])).collect_vec()
    };
    let is_chosen = !chosen.is_empty();
    let lines = [vec![grid.total()], if is_chosen { chosen } else { largest() }]
        .concat()
        .into_iter()
        .dedup_by(|a, b| a.name == b.name && a.times == b.times)
        .collect_vec();

    answer.title(format!("{}: {}", series.name, series.describe()));
    answer.text(
        [Some(headline(series, options.unit)), findings::stall(&grid, options.unit)].into_iter().flatten().join(" "),
    );
    // Findings are of the whole run, whichever timers were asked for.
    let all_losses = if wanted.is_everything() { &losses } else { &losses::rank(&grid, &Selection::default()) };
    answer.report(findings::find(&grid, all_losses, &pop_columns, options.unit));
    if let Some(view) = options.view.or(is_chosen.then_some(View::Seconds)) {
        let what = if view == View::Seconds { "Time" } else { "Share of the total" };
        answer.heading(format!("{what} by {}", series.axis.name));
        answer.display(views::table(
            series,
            &lines[..if is_chosen { lines.len() } else { lines.len().min(options.top.unwrap_or(20) + 1) }],
            view,
        ));
    } else {
        answer.display(scaling_page(series));
        if !pop_columns.is_empty() {
            answer.display(pop::hierarchy(series, &pop_columns, false));
        }
    }
    let mut notes = small_print(&grid, options);
    if options.view.is_none() && options.groups.is_empty() {
        // With POP's table on the page there is less room, and less left to explain.
        let top = options.top.unwrap_or(if pop_columns.is_empty() { 6 } else { 3 });
        notes.extend(display_losses(&grid, &losses, top, options, answer));
    }
    answer.note(notes.join(" "));

    answer.add_table(scaling_table(series));
    answer.add_table(losses::table(&grid, &losses));
    if !pop_columns.is_empty() {
        answer.add_table(pop::table(series, &pop_columns));
    }
    for view in [View::Seconds, View::Percent] {
        let mut table = views::table(series, &lines, view);
        table.columns.extend(Table::of("", &lines).text("series", |_| &series.name).build().columns);
        answer.add_table(table);
    }
    let causes =
        losses.iter().filter(|loss| is_notable(&grid, loss)).take(PLOTTED_TIMERS).map(|loss| grid.line(loss.row));
    let plotted = if is_chosen { lines } else { std::iter::once(grid.total()).chain(causes).collect() };
    Ok(views::chart(series, series.name.clone(), &plotted, options.unit, options.linear))
}

fn chosen_lines(grid: &Grid<'_, '_>, options: &Options) -> Result<Vec<Line>> {
    let sum = |group: &grid::Group| Line { name: format!("{} (sum of means)", group.sum.name), ..group.sum.clone() };
    if options.follows_study() {
        let sums = options.usual_groups.iter().filter_map(|family| Some(sum(&grid.group(family).ok()?)));
        return Ok(grid.lines(&options.usual_timers, |_| {}).into_iter().chain(sums).collect());
    }
    let mut unmatched = None;
    let mut lines = grid.lines(&options.timers, |pattern| unmatched = Some(pattern.to_owned()));
    if let Some(pattern) = unmatched {
        return Err(Error(format!("no timer matches {pattern}; * stands for any text, as in '*solve*'")));
    }
    for family in &options.groups {
        let group = grid.group(family)?;
        lines.push(sum(&group));
        lines.extend(group.members);
    }
    Ok(lines)
}

/// In a weak series, the speed-up is in work done.
fn speedup(series: &Series<'_>, point: &Point<'_>) -> f64 {
    series.efficiency(point) * point.size / series.first().size
}

fn core_hours(point: &Point<'_>) -> Option<f64> {
    Some(point.typical().run.charged_cores()? * point.time / 3600.0)
}

fn scaling_table(series: &Series<'_>) -> Table {
    let times = |point: &Point<'_>| range(point.members.iter().map(|member| member.time));
    let mut table = Table::of("scaling", &series.points).integer("ranks", |point| point.typical().run.ranks);
    if series.axis.name != "ranks" {
        table = table.real(&series.axis.name, Unit::Count, |point| point.size);
    }
    table
        .integer("runs", |point| Some(point.members.len()))
        .seconds("time", |point| point.time)
        .real("speedup", Unit::Ratio, |point| speedup(series, point))
        .real("efficiency", Unit::Efficiency, |point| series.efficiency(point))
        .real("core_hours", Unit::Plain, core_hours)
        .seconds("time_min", |point| Some(times(point)?.low))
        .seconds("time_max", |point| Some(times(point)?.high))
        .text("scaling", |_| series.scaling.name())
        .text("series", |_| &series.name)
        .build()
}

fn scaling_page(series: &Series<'_>) -> Table {
    let has_repeats = series.points.iter().any(|point| point.members.len() > 1);
    Table::of("scaling", &series.points)
        .real(&series.axis.name, Unit::Count, |point| point.size)
        .integer("ranks", |point| point.typical().run.ranks.filter(|_| series.axis.name != "ranks"))
        .seconds("time", |point| point.time)
        .real("speed-up", Unit::Ratio, |point| speedup(series, point))
        .real("efficiency", Unit::Efficiency, |point| series.efficiency(point))
        .real("core-hours", Unit::Plain, core_hours)
        .integer("runs", |point| has_repeats.then_some(point.members.len()))
        .range("spread", Unit::Seconds, |point| {
            range(point.members.iter().map(|m| m.time)).filter(|_| point.members.len() > 1)
        })
        .build()
}

fn headline(series: &Series<'_>, unit: TimeUnit) -> String {
    let (first, last) = (series.first(), series.last());
    let efficiency = series.efficiency(last);
    let mut text = format!(
        "At {} it takes {} against an ideal {}: efficiency {efficiency:.2}.",
        series.describe_size(last.size),
        unit.format(last.time),
        unit.format(series.ideal_time(last)),
    );
    let fastest = series.points.iter().min_by(|a, b| a.time.total_cmp(&b.time)).unwrap_or(first);
    let efficient = series.points.iter().rfind(|point| series.efficiency(point) >= EFFICIENT).unwrap_or(first);
    if series.scaling == Scaling::Strong && fastest.size != last.size {
        text += &format!(" It is fastest at {} ({}).", series.describe_size(fastest.size), unit.format(fastest.time));
    } else if efficiency < EFFICIENT && efficient.size != first.size {
        text += &format!(" It is above {EFFICIENT} up to {}.", series.describe_size(efficient.size));
    }
    text
}

/// Whether a loss is a cause, and large enough to be worth a line.
fn is_notable(grid: &Grid<'_, '_>, loss: &Loss<'_, '_>) -> bool {
    loss.is_cause() && loss.blame.own >= 0.002 * grid.series.last().time
}

/// Returns the small print that the table needs.
fn display_losses(
    grid: &Grid<'_, '_>,
    losses: &[Loss<'_, '_>],
    top: usize,
    options: &Options,
    answer: &mut Answer,
) -> Vec<String> {
    let series = grid.series;
    let shown =
        losses.iter().filter(|loss| !options.timers.is_empty() || is_notable(grid, loss)).take(top).collect_vec();
    if shown.is_empty() {
        return Vec::new();
    }
    let differs = shown.iter().any(|loss| loss.blame.own < 0.95 * loss.blame.seconds);
    let at = |point: &Point<'_>| format!("at {}", units::count(point.size));
    answer.display(
        Table::of("losses", &shown)
            .text("time lost against ideal", |loss| grid.aligned.unique_name(loss.at))
            .seconds("lost", |loss| loss.blame.seconds)
            .seconds("own", |loss| differs.then_some(loss.blame.own))
            .seconds(&at(series.first()), |loss| loss.first)
            .seconds(&at(series.last()), |loss| loss.last)
            .maybe_text("", |loss| loss.remark(series.measure.stat))
            .optional()
            .build(),
    );
    let remarks = [
        (differs, "own: less nested timers, and less waiting for other ranks."),
        (
            shown.iter().any(|loss| loss.blame.stat != series.measure.stat),
            "mean: its slowest ranks only idle in it, so the mean is used.",
        ),
    ];
    remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
}

fn small_print(grid: &Grid<'_, '_>, options: &Options) -> Vec<String> {
    let (series, run) = (grid.series, grid.series.first().typical().run);
    let start_up =
        grid.aligned.rows.iter().filter(|row| row.first().phase == Some(Phase::Init) && !grid.is_measured(row));
    let start_up = start_up.map(|row| grid.line(row)).min_by(|a, b| descending(a.times[0], b.times[0]));
    let notes = [
        Some(format!("Time is {}.", series.measure.describe(run))),
        start_up.and_then(|line| {
            let (first, last) = (options.unit.format(line.times[0]?), options.unit.format((*line.times.last()?)?));
            Some(format!("Start-up is left out ({}: {first} to {last}).", line.name))
        }),
        (run.threads > Some(1) && run.coupling.charged_cores.is_none())
            .then(|| "Core-hours are for ranks times threads.".to_owned()),
        series.guess_note(),
        series
            .members()
            .any(|member| member.stretch != 1.0)
            .then(|| "Runs differ in length, and are scaled to that of the smallest.".to_owned()),
        series.points.iter().any(|point| point.members.len() > 1).then(|| "Repeats give their median.".to_owned()),
        run.main()
            .is_some_and(|part| part.structure == Structure::FirstUse)
            .then(|| "Parents are told from causes by the timers' order and sizes.".to_owned()),
        (options.groups.len() + options.usual_groups.len() > 0)
            .then(|| "A group adds its members' means, which overstates it if they call one another.".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}
