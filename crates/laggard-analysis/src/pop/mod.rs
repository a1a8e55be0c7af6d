//! The POP hierarchy: efficiency as a product of load balance, communication and computation.

mod metrics;

use itertools::Itertools;
use laggard_model::{Bounds, CpuTimes, Diagnostic, Run, Table, Unit, units};
use laggard_page::{Answer, TimeUnit};

use self::metrics::Metrics;
use crate::series::{self, Series};
use crate::{Error, Result};

/// POP takes an efficiency above this as acceptable.
const ACCEPTABLE: f64 = 0.8;

/// One point of a series.
pub(crate) struct Column<'a> {
    run: &'a Run,
    size: f64,
    /// Brings its times to the first point's length.
    stretch: f64,
    metrics: Metrics,
    /// The first point's, and the fraction of its work that one worker ideally has here.
    reference: Option<(Metrics, f64)>,
}

impl Column<'_> {
    pub fn computation(&self) -> Option<f64> {
        let (reference, ideal) = self.reference?;
        Some(ideal * reference.useful_each() / (self.metrics.useful_each() * self.stretch))
    }

    fn global(&self) -> Option<f64> {
        Some(self.metrics.parallel() * self.computation()?)
    }

    /// This point's `quantity` over the first point's.
    fn relative(&self, quantity: fn(CpuTimes) -> Option<f64>) -> Option<f64> {
        Some(quantity(self.metrics.cpu?)? / quantity(self.reference?.0.cpu?)?)
    }

    fn instructions(&self) -> Option<f64> {
        Some(self.reference?.1 / self.stretch / self.relative(|cpu| Some(cpu.instructions? / f64::from(cpu.cpus)))?)
    }

    fn ipc(&self) -> Option<f64> {
        self.relative(|cpu| Some(cpu.instructions? / cpu.cycles?))
    }

    fn frequency(&self) -> Option<f64> {
        self.relative(|cpu| Some(cpu.cycles? / cpu.useful))
    }
}

pub(crate) fn useful_mean(run: &Run) -> Option<f64> {
    Metrics::of(run).ok().map(|metrics| metrics.useful_each())
}

/// The time in MPI that even the busiest rank has, at least.
pub(crate) fn communication_seconds(run: &Run) -> Option<f64> {
    Metrics::of(run).ok().map(|metrics| metrics.times.elapsed - metrics.times.useful_max.high)
}

fn describe(bounds: Bounds) -> String {
    [bounds.low, bounds.high].iter().map(|value| format!("{value:.2}")).dedup().join(" to ")
}

/// One run's factors in a few words.
pub(crate) fn one_line(run: &Run) -> Option<String> {
    let metrics = Metrics::of(run).ok()?;
    let (balance, communication) = (describe(metrics.load_balance()), describe(metrics.communication()));
    let threads = metrics.hybrid().map_or(String::new(), |hybrid| format!(", OpenMP {:.2}", hybrid.openmp));
    let about = run.usage.approximation.as_ref().map_or("", |_| "about ");
    Some(format!("{about}{:.2} (load balance {balance}, communication {communication}{threads})", metrics.parallel()))
}

/// The series' points that have metrics. Of repeats, the one with the median time is used.
pub(crate) fn columns<'a>(series: &Series<'a>, mut left_out: impl FnMut(&Run, String)) -> Vec<Column<'a>> {
    let mut columns = Vec::new();
    for point in &series.points {
        let run = point.typical().run;
        match Metrics::of(run) {
            Ok(metrics) => columns.push(Column {
                run,
                size: point.size,
                stretch: point.typical().stretch,
                metrics,
                reference: None,
            }),
            Err(cause) => left_out(run, cause),
        }
    }
    if let [first, _, ..] = &columns[..] {
        let (size, stretch, reference) = (first.size, first.stretch, first.metrics);
        columns.iter_mut().for_each(|column| column.stretch /= stretch);
        columns
            .iter_mut()
            .for_each(|column| column.reference = Some((reference, series.ideal_fraction(size, column.size))));
    }
    columns
}

pub fn pop(runs: &[Run], options: &series::Options, unit: TimeUnit) -> Result<Answer> {
    let mut answer = Answer::default();
    let all = series::find(runs, options, &mut answer.diagnostics)?;
    let mut left_out = Vec::new();
    for series in &all {
        let columns = columns(series, |run, cause| {
            left_out.push(Diagnostic::warning(format!("no POP metrics: {cause}")).in_file(run.source()))
        });
        let Some(last) = columns.last() else { continue };
        let extent = if columns.len() > 1 { series.describe() } else { series.describe_size(last.size) };
        answer.title(format!("{}: {extent}", series.name));
        conclude(series, &columns, unit, &mut answer);
        answer.display(hierarchy(series, &columns, true));
        answer.display(time_split(series, &columns));
        let notes = [
            series.guess_note().filter(|_| columns.len() > 1),
            (columns.len() == 1)
                .then(|| "Global efficiency and computation scalability need runs at two sizes.".to_owned()),
            series
                .points
                .iter()
                .any(|point| point.members.len() > 1)
                .then(|| "Of repeats, the median run is shown.".to_owned()),
            columns
                .iter()
                .any(|column| column.metrics.times.useful_max.exact().is_none())
                .then(|| "Ranges are bounds: a summary does not give each rank's time.".to_owned()),
            columns
                .iter()
                .find_map(|column| column.run.usage.approximation.as_ref())
                .map(|why| format!("Approximate: {why}.")),
        ];
        answer.note(notes.into_iter().flatten().join(" "));
        answer.add_table(table(series, &columns));
    }
    if answer.tables.is_empty() {
        let cause = left_out.first().map(ToString::to_string).unwrap_or_default();
        return Err(Error(format!(
            "{cause}. POP metrics need each rank's MPI time, as mpiP, TALP and APMPI record it"
        )));
    }
    answer.diagnostics.extend(left_out);
    Ok(answer)
}

pub(crate) fn table(series: &Series<'_>, columns: &[Column<'_>]) -> Table {
    let efficiency = Unit::Efficiency;
    Table::of("pop", columns)
        .integer("ranks", |c| c.run.ranks)
        .seconds("elapsed", |c| c.metrics.times.elapsed)
        .seconds("useful_mean", |c| c.metrics.times.useful_mean)
        .seconds("useful_max", |c| c.metrics.times.useful_max.exact())
        .real("ge", efficiency, Column::global)
        .real("pe", efficiency, |c| c.metrics.parallel())
        .real("lb", efficiency, |c| c.metrics.load_balance().exact())
        .real("ce", efficiency, |c| c.metrics.communication().exact())
        .real("cscal", efficiency, Column::computation)
        .maybe_text("scaling", |c| c.reference.map(|_| series.scaling.name()))
        .real("lb_low", efficiency, |c| c.metrics.load_balance().low)
        .real("lb_high", efficiency, |c| c.metrics.load_balance().high)
        .real("ce_low", efficiency, |c| c.metrics.communication().low)
        .real("ce_high", efficiency, |c| c.metrics.communication().high)
        .real("lb_between_nodes", efficiency, |c| c.metrics.between_nodes())
        .real("lb_within_nodes", efficiency, |c| c.metrics.within_nodes())
        .real("mpi_pe", efficiency, |c| c.metrics.mpi_parallel())
        .real("omp_pe", efficiency, |c| c.metrics.hybrid().map(|h| h.openmp))
        .real("omp_serialisation", efficiency, |c| c.metrics.hybrid().map(|h| h.serialisation))
        .real("omp_lb", efficiency, |c| c.metrics.hybrid().map(|h| h.load_balance))
        .real("omp_scheduling", efficiency, |c| c.metrics.hybrid().map(|h| h.scheduling))
        .real("offload", efficiency, |c| c.metrics.hybrid().and_then(|h| h.offload))
        .real("instruction_scaling", efficiency, Column::instructions)
        .real("ipc_scaling", efficiency, Column::ipc)
        .real("frequency_scaling", efficiency, Column::frequency)
        .integer("busiest_rank", |c| c.metrics.busiest_rank)
        .flag("approximate", |c| c.run.usage.approximation.is_some())
        .text("run", |c| &c.run.label)
        .text("series", |_| &series.name)
        .build()
}

/// The metrics as indented rows, with a column for each size.
pub(crate) fn hierarchy(series: &Series<'_>, columns: &[Column<'_>], in_full: bool) -> Table {
    type Value = fn(&Column<'_>) -> Option<Bounds>;
    fn exactly(value: impl Into<Option<f64>>) -> Option<Bounds> {
        value.into().map(Bounds::exactly)
    }
    let is_hybrid = columns.iter().any(|column| column.metrics.hybrid().is_some());
    let spans_nodes = in_full && columns.iter().any(|column| column.run.nodes > Some(1));
    let mpi = 2 + usize::from(is_hybrid);
    let rows: [(bool, usize, &str, Value); 16] = [
        (true, 0, "Global efficiency", |c| exactly(c.global())),
        (true, 1, "Parallel efficiency", |c| exactly(c.metrics.parallel())),
        (is_hybrid, 2, "MPI", |c| exactly(c.metrics.mpi_parallel())),
        (true, mpi, "Load balance", |c| Some(c.metrics.load_balance())),
        (spans_nodes, mpi + 1, "between nodes", |c| exactly(c.metrics.between_nodes())),
        (spans_nodes, mpi + 1, "within nodes", |c| exactly(c.metrics.within_nodes())),
        (true, mpi, "Communication", |c| Some(c.metrics.communication())),
        (true, 2, "OpenMP", |c| exactly(c.metrics.hybrid().map(|h| h.openmp))),
        (in_full, 3, "Serialisation", |c| exactly(c.metrics.hybrid().map(|h| h.serialisation))),
        (in_full, 3, "Load balance", |c| exactly(c.metrics.hybrid().map(|h| h.load_balance))),
        (in_full, 3, "Scheduling", |c| exactly(c.metrics.hybrid().map(|h| h.scheduling))),
        (true, 2, "Device offload", |c| exactly(c.metrics.hybrid().and_then(|h| h.offload))),
        (true, 1, "Computation scaling", |c| exactly(c.computation())),
        (in_full, 2, "Instructions", |c| exactly(c.instructions())),
        (in_full, 2, "IPC", |c| exactly(c.ipc())),
        (in_full, 2, "Frequency", |c| exactly(c.frequency())),
    ];
    let rows =
        rows.iter().filter(|(wanted, .., value)| *wanted && columns.iter().any(|c| value(c).is_some())).collect_vec();
    let outermost = rows[0].1;
    let table =
        Table::of("pop", &rows).text(&series.axis.name, |(_, depth, name, _)| "  ".repeat(depth - outermost) + name);
    columns.iter().fold(table, |table, c| table.range(&units::count(c.size), Unit::Efficiency, |row| row.3(c))).build()
}

fn time_split(series: &Series<'_>, columns: &[Column<'_>]) -> Table {
    let less = |bounds: Bounds, seconds: f64| Some(Bounds { low: bounds.low - seconds, high: bounds.high - seconds });
    Table::of("times", columns)
        .real(&series.axis.name, Unit::Count, |c| c.size)
        .seconds("elapsed", |c| c.metrics.times.elapsed)
        .seconds(if columns.iter().any(|c| c.metrics.hybrid().is_some()) { "= outside MPI" } else { "= useful" }, |c| {
            c.metrics.times.useful_mean
        })
        .range("+ imbalance", Unit::Seconds, |c| less(c.metrics.times.useful_max, c.metrics.times.useful_mean))
        .range("+ communication", Unit::Seconds, |c| {
            let times = c.metrics.times;
            less(Bounds { low: -times.useful_max.high, high: -times.useful_max.low }, -times.elapsed)
        })
        .integer("busiest rank", |c| c.metrics.busiest_rank)
        .optional()
        .build()
}

/// Names the factor that loses most at the largest size.
fn conclude(series: &Series<'_>, columns: &[Column<'_>], unit: TimeUnit, answer: &mut Answer) {
    let Some(last) = columns.last() else { return };
    let (metrics, hybrid) = (&last.metrics, last.metrics.hybrid());
    let busiest = metrics.busiest_rank.map_or(String::new(), |rank| format!(": rank {rank} computes longest"));
    let growth = last.computation().map_or(String::new(), |c| format!(", which takes {:.2} times the ideal", 1.0 / c));
    let factors = [
        ("computation", format!("computation{growth}"), last.computation().map(Bounds::exactly)),
        ("imbalance", format!("load imbalance{busiest}"), Some(metrics.load_balance())),
        (
            "communication",
            "communication, or imbalance that moves between ranks".to_owned(),
            Some(metrics.communication()),
        ),
        ("openmp", "OpenMP threads that idle".to_owned(), hybrid.map(|h| Bounds::exactly(h.openmp))),
        ("offload", "waiting for the GPU".to_owned(), hybrid.and_then(|h| h.offload).map(Bounds::exactly)),
    ];
    let factors = factors.into_iter().filter_map(|(kind, text, value)| Some((kind, text, value?)));
    let factors = factors.sorted_by(|a, b| a.2.middle().total_cmp(&b.2.middle())).collect_vec();
    let ((kind, worst, value), (_, _, next)) = (&factors[0], &factors[1]);
    let (name, overall) = last.global().map_or(("Parallel", metrics.parallel()), |global| ("Global", global));
    let lead = format!("{name} efficiency is {overall:.2} at {}", series.describe_size(last.size));
    if overall >= ACCEPTABLE && value.low >= ACCEPTABLE {
        answer.text(format!("{lead}, and every factor is above {ACCEPTABLE}."));
    } else if value.high > next.low + 0.05 {
        answer.text(format!(
            "{lead}. A summary cannot tell imbalance from communication here; a report with each rank's time can."
        ));
    } else {
        // What the run would gain if this factor alone were perfect.
        let seconds = metrics.times.elapsed * (1.0 - value.high);
        answer.conclude(
            kind,
            Some(seconds),
            format!("{lead}. Most is lost in {worst} ({} at stake).", unit.format(seconds)),
        );
    }
}
