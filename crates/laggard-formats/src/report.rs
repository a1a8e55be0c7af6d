//! One printed table of timers on its way to being a run.

use itertools::Itertools;
use laggard_model::{
    Echo, Name, Origin, Part, PrintedFigure, Rate, Run, Stat, Structure, Table, Timer, TimerId, Unit, column, units,
};

use crate::fields::letters;
use crate::format::Line;
use crate::set_up;
use crate::sink::Sink;

/// Names of a timer that spans the run, with only their letters.
pub const WHOLE_RUN: [&str; 11] = [
    "total",
    "totaltime",
    "totalruntime",
    "elapsed",
    "elapsedtime",
    "wall",
    "walltime",
    "wallclock",
    "runtime",
    "overall",
    "main",
];

pub struct PrintedTable {
    pub run: Run,
    pub part: Part,
    start: Origin,
    /// The columns that the model has no place for, each by timer.
    extras: Vec<(Name, Unit, Vec<Option<f64>>)>,
}

impl PrintedTable {
    pub fn new(format: &str, structure: Structure, start: Origin) -> Self {
        Self { run: Run::new(format, &start.file), part: Part::new("run", structure), start, extras: Vec::new() }
    }

    /// Adds the timer on `line`. Unless it says otherwise, it covers all of the run's ranks.
    pub fn push(&mut self, name: &str, line: u64, timer: Timer) -> TimerId {
        let origin = Origin { line, ..self.start.clone() };
        self.part.push(Timer {
            name: name.trim_ascii().into(),
            origin,
            ranks: timer.ranks().or(self.run.ranks).into(),
            ..timer
        })
    }

    /// Keeps a factor of the run that `line` states.
    pub fn factor(&mut self, name: &str, value: &str, line: u64) {
        set_up::factor(&mut self.run, name, value, Origin { line, ..self.start.clone() });
    }

    /// Takes the machine from a host that `line` names.
    pub fn host(&mut self, host: &str, line: u64) {
        set_up::host(&mut self.run, host, Origin { line, ..self.start.clone() });
    }

    /// Keeps a value for the table `FORMAT_timers`.
    pub fn extra(&mut self, id: TimerId, column: &str, unit: Unit, value: Option<f64>) {
        let at = self.extras.iter().position(|(known, ..)| *known == column).unwrap_or_else(|| {
            self.extras.push((column.into(), unit, Vec::new()));
            self.extras.len() - 1
        });
        let values = &mut self.extras[at].2;
        values.resize(values.len().max(id + 1), None);
        values[id] = value;
    }

    /// Reports a line that is not a row. The run is incomplete if it may have been one.
    pub fn bad_row(&mut self, line: Line<'_>, sink: &mut Sink) {
        self.run.complete &= !line.unfinished && !may_be_row(line.text);
        if !line.unfinished {
            sink.bad_row(line.number, &format!("{} table", self.run.format));
        }
    }

    /// `ended` says that the table's last line was seen.
    pub fn into_run(self, ended: bool) -> Run {
        let Self { mut run, mut part, extras, .. } = self;
        run.complete &= ended;
        run.elapsed = run.elapsed.or_else(|| part.timers[part.whole?].time(Stat::Max));
        for timer in part.timers.iter_mut().filter(|timer| timer.total().is_none() && timer.gap.is_none()) {
            timer.total = timer.mean().zip(timer.ranks()).map(|(mean, ranks)| mean * f64::from(ranks)).into();
        }
        if !extras.is_empty() {
            let ids = (0..part.timers.len()).collect_vec();
            let names = Table::of(&column::table_of(&run.format), &ids)
                .text("timer", |&id| part.timers[id].name.clone())
                .text("path", |&id| part.path(id));
            let table = extras.iter().fold(names, |table, (column, unit, values)| {
                table.real(column, *unit, |&id| values.get(id).copied().flatten())
            });
            run.add_table(table.build());
        }
        run.parts.splice(0..0, (!part.timers.is_empty()).then_some(part));
        run
    }
}

/// Whether it has a decimal number in it.
pub fn may_be_row(text: &str) -> bool {
    text.as_bytes().array_windows().any(|bytes| matches!(bytes, [b'0'..=b'9', b'.', b'0'..=b'9']))
}

/// Statistics over ranks, to build a timer on.
pub fn spread(min: Option<f64>, mean: Option<f64>, max: Option<f64>) -> Timer {
    Timer { min: min.into(), mean: mean.into(), max: max.into(), ..Timer::default() }
}

fn add_figure(run: &mut Run, name: &str, value: Option<f64>, unit: &str, line: Option<u64>) -> Option<String> {
    let value = value.filter(|value| value.is_finite())?;
    append(run, PrintedFigure { name, value, unit, line }.into_table());
    Some(format!("{} {unit}", units::count(value)).trim_end().to_owned())
}

/// Keeps a figure that findings may rest on, as a row of the table `figures`.
pub fn keep(run: &mut Run, figure: &str, value: Option<f64>, unit: &str, line: u64) {
    add_figure(run, figure, value, unit, Some(line));
}

/// Like [`keep`], for a figure that the program's users quote. It is a remark as well.
pub fn quote_at(run: &mut Run, figure: &str, value: Option<f64>, unit: &str, line: impl Into<Option<u64>>) {
    add_figure(run, figure, value, unit, line.into()).into_iter().for_each(|text| run.remark(figure, text));
}

/// Like [`quote_at`], for a figure of no one line.
pub fn quote(run: &mut Run, figure: &str, value: Option<f64>, unit: &str) {
    quote_at(run, figure, value, unit, None);
}

/// Like [`quote`], for a speed. The first is the run's rate.
pub fn quote_rate(run: &mut Run, figure: &str, value: Option<f64>, unit: &str) {
    quote(run, figure, value, unit);
    let rate = value.filter(|value| value.is_finite() && *value > 0.0).map(|value| Rate { value, unit: unit.into() });
    run.rate = run.rate.take().or(rate);
}

fn append(run: &mut Run, table: Table) {
    match run.tables.iter_mut().find(|known| known.name == table.name) {
        Some(known) => known.append(table),
        None => run.add_table(table),
    }
}

/// Makes one run of several reports, each with a name for its part. The one at `main` gives the facts.
pub fn merge(mut reports: Vec<(String, Run)>, main: usize) -> Run {
    reports[..=main].rotate_right(1);
    let mut run = Run { parts: Vec::new(), tables: Vec::new(), ..reports[0].1.clone() };
    for (name, mut report) in reports {
        run.complete &= report.complete;
        report.tables.into_iter().for_each(|table| append(&mut run, table.led_by("part", &name)));
        report.parts.iter_mut().take(1).for_each(|part| part.name = name.as_str().into());
        run.parts.extend(report.parts);
    }
    run
}

/// Whether two reports list mostly the same timers, as those of one program do.
pub fn are_alike(a: &Run, b: &Run) -> bool {
    let names = |run| Run::timers(run).iter().map(|timer| &timer.name).collect::<rustc_hash::FxHashSet<_>>();
    let (a, b) = (names(a), names(b));
    5 * a.intersection(&b).count() >= 4 * a.len().max(b.len())
}

/// The timer whose name says that it spans the run.
pub fn whole_by_name(part: &Part) -> Option<TimerId> {
    let names = part.timers.iter().map(|timer| letters(&timer.name)).collect_vec();
    WHOLE_RUN.into_iter().find_map(|wanted| names.iter().position(|name| name == wanted))
}

/// Hands over a run that needs no other file.
pub fn deliver(run: Run, sink: &mut Sink) {
    sink.diagnostics.extend(run.warning_if_incomplete());
    sink.run(run);
}

/// Hands over a run that another file may repeat. Whether it is incomplete is known only once they are joined.
pub fn deliver_echo(mut run: Run, echo: Echo, sink: &mut Sink) {
    if matches!(&echo, Echo::Times(times) if times.is_empty()) {
        return deliver(run, sink);
    }
    run.job.echo = Some(echo);
    sink.run(run);
}
