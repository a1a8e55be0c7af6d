//! The POP hierarchy: efficiency as a product of load balance, communication and computation.

use itertools::Itertools;
use laggard_analysis::measures::efficiency::Metrics;
use laggard_analysis::measures::scalability::PopPoint;
use laggard_analysis::measures::series::Series;
use laggard_analysis::policy::GOOD_EFFICIENCY;
use laggard_analysis::pop::{Diagnosis, Hierarchy};
use laggard_model::{Bounds, Run, Table, Unit, units};
use laggard_page::{Answer, Block, Conclusion};

use crate::{Style, findings, words};

pub fn answer(hierarchies: &[Hierarchy<'_>], style: Style) -> Answer {
    let mut answer = Answer::default();
    for Hierarchy { series, points, diagnosis } in hierarchies {
        let (last, is_series) = (&points[points.len() - 1], points.len() > 1);
        let size = words::on_axis(&series.axis.name, last.size);
        answer.title(format!("{}: {}", series.name, if is_series { words::extent(series) } else { size.clone() }));
        answer.note(words::caveats(series, style));
        let (name, overall) = last.global().map_or(("Parallel", last.metrics.parallel()), |global| ("Global", global));
        let lead = format!("{name} efficiency is {overall:.2} at {size}");
        match diagnosis {
            Diagnosis::Good => answer.text(format!("{lead}, and every factor is above {GOOD_EFFICIENCY}.")),
            Diagnosis::Undecided => answer.text(format!(
                "{lead}. A summary cannot tell imbalance from communication here; a report with each rank's time can."
            )),
            Diagnosis::Poor(finding) => {
                let worded = findings::worded(finding, style);
                answer.conclude(Conclusion { text: format!("{lead}. {}", worded.text), ..worded });
            }
        }
        answer.page.extend(hierarchy(series, points, true));
        answer.display(time_split(series, points));
        let has_bounds = points.iter().any(|point| point.metrics.times.useful_max.exact().is_none());
        answer.note(words::paragraph([
            words::when(!is_series, "Global efficiency and computation scalability need runs at two sizes."),
            words::when(series.has_repeats(), words::fold(series.fold)),
            words::when(has_bounds, "Ranges are bounds: a summary does not give each rank's time."),
            points
                .iter()
                .find_map(|point| point.run.usage.approximation.as_ref())
                .map(|why| format!("Approximate: {why}.")),
        ]));
        answer.add_table(table(series, points));
    }
    answer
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

pub(crate) fn table(series: &Series<'_>, points: &[PopPoint<'_>]) -> Table {
    let efficiency = Unit::Efficiency;
    Table::of("pop", points)
        .integer("ranks", |point| point.run.ranks)
        .seconds("elapsed", |point| point.metrics.times.elapsed)
        .seconds("useful_mean", |point| point.metrics.times.useful_mean)
        .seconds("useful_max", |point| point.metrics.times.useful_max.exact())
        .real("ge", efficiency, PopPoint::global)
        .real("pe", efficiency, |point| point.metrics.parallel())
        .real("lb", efficiency, |point| point.metrics.load_balance().exact())
        .real("ce", efficiency, |point| point.metrics.communication().exact())
        .real("cscal", efficiency, PopPoint::computation)
        .maybe_text("scaling", |point| point.computation().map(|_| series.scaling.name()))
        .real("lb_low", efficiency, |point| point.metrics.load_balance().low)
        .real("lb_high", efficiency, |point| point.metrics.load_balance().high)
        .real("ce_low", efficiency, |point| point.metrics.communication().low)
        .real("ce_high", efficiency, |point| point.metrics.communication().high)
        .real("lb_between_nodes", efficiency, |point| point.metrics.between_nodes())
        .real("lb_within_nodes", efficiency, |point| point.metrics.within_nodes())
        .real("mpi_pe", efficiency, |point| point.metrics.mpi_parallel())
        .real("omp_pe", efficiency, |point| point.metrics.hybrid().map(|hybrid| hybrid.openmp))
        .real("omp_serialisation", efficiency, |point| point.metrics.hybrid().map(|hybrid| hybrid.serialisation))
        .real("omp_lb", efficiency, |point| point.metrics.hybrid().map(|hybrid| hybrid.load_balance))
        .real("omp_scheduling", efficiency, |point| point.metrics.hybrid().map(|hybrid| hybrid.scheduling))
        .real("offload", efficiency, |point| point.metrics.hybrid().and_then(|hybrid| hybrid.offload))
        .real("instruction_scaling", efficiency, PopPoint::instructions)
        .real("ipc_scaling", efficiency, PopPoint::ipc)
        .real("frequency_scaling", efficiency, PopPoint::frequency)
        .integer("busiest_rank", |point| point.metrics.busiest_rank)
        .flag("approximate", |point| point.run.usage.approximation.is_some())
        .text("run", |point| &point.run.label)
        .text("series", |_| &series.name)
        .build()
}

/// The metrics as indented rows, with a column for each size.
pub(crate) fn hierarchy(series: &Series<'_>, points: &[PopPoint<'_>], in_full: bool) -> Option<Block> {
    type Value = fn(&PopPoint<'_>) -> Option<Bounds>;
    fn exactly(value: impl Into<Option<f64>>) -> Option<Bounds> {
        value.into().map(Bounds::exactly)
    }
    let is_hybrid = points.iter().any(|point| point.metrics.hybrid().is_some());
    let spans_nodes = in_full && points.iter().any(|point| point.run.nodes > Some(1));
    let mpi = 2 + usize::from(is_hybrid);
    let rows: [(bool, usize, &str, Value); 16] = [
        (true, 0, "Global efficiency", |point| exactly(point.global())),
        (true, 1, "Parallel efficiency", |point| exactly(point.metrics.parallel())),
        (is_hybrid, 2, "MPI", |point| exactly(point.metrics.mpi_parallel())),
        (true, mpi, "Load balance", |point| Some(point.metrics.load_balance())),
        (spans_nodes, mpi + 1, "between nodes", |point| exactly(point.metrics.between_nodes())),
        (spans_nodes, mpi + 1, "within nodes", |point| exactly(point.metrics.within_nodes())),
        (true, mpi, "Communication", |point| Some(point.metrics.communication())),
        (true, 2, "OpenMP", |point| exactly(point.metrics.hybrid().map(|hybrid| hybrid.openmp))),
        (in_full, 3, "Serialisation", |point| exactly(point.metrics.hybrid().map(|hybrid| hybrid.serialisation))),
        (in_full, 3, "Load balance", |point| exactly(point.metrics.hybrid().map(|hybrid| hybrid.load_balance))),
        (in_full, 3, "Scheduling", |point| exactly(point.metrics.hybrid().map(|hybrid| hybrid.scheduling))),
        (true, 2, "Device offload", |point| exactly(point.metrics.hybrid().and_then(|hybrid| hybrid.offload))),
        (true, 1, "Computation scaling", |point| exactly(point.computation())),
        (in_full, 2, "Instructions", |point| exactly(point.instructions())),
        (in_full, 2, "IPC", |point| exactly(point.ipc())),
        (in_full, 2, "Frequency", |point| exactly(point.frequency())),
    ];
    let rows = rows
        .iter()
        .filter(|(wanted, .., value)| *wanted && points.iter().any(|point| value(point).is_some()))
        .collect_vec();
    let outermost = rows.first()?.1;
    let table =
        Table::of("pop", &rows).text(&series.axis.name, |(_, depth, name, _)| "  ".repeat(depth - outermost) + name);
    let table = points
        .iter()
        .fold(table, |table, point| table.range(&units::count(point.size), Unit::Efficiency, |row| row.3(point)));
    Some(Block::Table(table.build().without_null_columns()))
}

fn time_split(series: &Series<'_>, points: &[PopPoint<'_>]) -> Table {
    Table::of("times", points)
        .real(&series.axis.name, Unit::Count, |point| point.size)
        .seconds("elapsed", |point| point.metrics.times.elapsed)
        .seconds(
            if points.iter().any(|point| point.metrics.hybrid().is_some()) { "= outside MPI" } else { "= useful" },
            |point| point.metrics.times.useful_mean,
        )
        .range("+ imbalance", Unit::Seconds, |point| Some(point.metrics.imbalance_seconds()))
        .range("+ communication", Unit::Seconds, |point| Some(point.metrics.communication_seconds()))
        .integer("busiest rank", |point| point.metrics.busiest_rank)
        .optional()
        .build()
}
