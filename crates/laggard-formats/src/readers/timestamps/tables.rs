//! The tables with a row for each record, row, rank or occurrence of a phase.

use itertools::Itertools;
use laggard_model::{Column, Name, Part, Table, Unit, Values};
use rayon::prelude::*;

use super::log::{Log, Logs, RowIndex, Value, seconds};
use super::recipe::Source;
use super::records::{NO_ROW, Plan, Records};
use super::tree::Nested;

/// Records of `width` rows each, for each rank.
struct Rows<'a> {
    logs: &'a Logs,
    of_rank: Vec<&'a [RowIndex]>,
    width: usize,
}

impl<'a> Rows<'a> {
    fn new(logs: &'a Logs, of_rank: impl Iterator<Item = &'a Vec<RowIndex>>, width: usize) -> Self {
        Self { logs, of_rank: of_rank.map(Vec::as_slice).collect(), width }
    }

    fn cells<T>(&self, mut cell: impl FnMut(&Log, &[RowIndex]) -> Option<T>) -> Vec<Option<T>> {
        let mut cells = Vec::with_capacity(self.of_rank.iter().map(|rows| rows.len() / self.width).sum());
        for (log, rows) in self.logs.ranks.iter().zip(&self.of_rank) {
            cells.extend(rows.chunks_exact(self.width).map(|record| cell(log, record)));
        }
        cells
    }

    fn of_step<T>(&self, at: usize, mut cell: impl FnMut(&Log, RowIndex) -> Option<T>) -> Vec<Option<T>> {
        self.cells(|log, record| if record[at] == NO_ROW { None } else { cell(log, record[at]) })
    }

    /// Integers, unless a value is none; then the type that keeps every digit.
    fn values(&self, at: usize) -> Values {
        let (mut has_reals, mut has_huge) = (false, false);
        let integers = self.of_step(at, |log, row| {
            let value = log.value(row);
            has_reals |= matches!(value, Value::Real(_));
            has_huge |= matches!(value, Value::Huge(_));
            if let Value::Integer(value) = value { Some(value) } else { None }
        });
        if has_huge {
            Values::Text(self.of_step(at, |log, row| match log.value(row) {
                Value::Absent => None,
                Value::Integer(value) => Some(value.to_string().into()),
                Value::Real(value) => Some(value.to_string().into()),
                Value::Huge(value) => Some(value.to_string().into()),
            }))
        } else if has_reals {
            Values::Real(self.of_step(at, |log, row| match log.value(row) {
                Value::Integer(value) => Some(value as f64),
                Value::Real(value) => Some(value),
                Value::Absent | Value::Huge(_) => None,
            }))
        } else {
            Values::Integer(integers)
        }
    }

    /// Without a source, the column holds the rank.
    fn column(&self, name: &str, source: Option<&Source>) -> Column {
        let (unit, values) = match source {
            None => (Unit::Plain, Values::Integer(self.cells(|log, _| Some(log.rank.into())))),
            Some(&Source::Data(at)) => (Unit::Plain, self.values(at)),
            Some(&Source::Text(at)) => (Unit::Plain, Values::Text(self.of_step(at, |log, row| log.text(row).cloned()))),
            Some(&Source::Time(at)) => {
                (Unit::Seconds, Values::Real(self.of_step(at, |log, row| Some(self.logs.shifted(log, row)))))
            }
            Some(&Source::Duration { from, to, .. }) => {
                let duration = |log: &Log, record: &[RowIndex]| {
                    (record[from] != NO_ROW && record[to] != NO_ROW)
                        .then(|| log.duration(record[from], record[to]))?
                        .map(seconds)
                };
                (Unit::Seconds, Values::Real(self.cells(duration)))
            }
        };
        Column { name: name.into(), unit, values, optional: false }
    }

    fn table(&self, name: &str, columns: &[(Name, Source)]) -> Table {
        let columns = [("rank", None)]
            .into_iter()
            .chain(columns.iter().map(|(name, source)| (&**name, Some(source))))
            .collect_vec();
        let columns = columns.into_par_iter().with_max_len(1).map(|(name, source)| self.column(name, source)).collect();
        Table { name: name.into(), columns }
    }
}

pub fn of_records(plan: &Plan<'_>, table: usize, records: &[Records]) -> Table {
    let sequence = &plan.recipe.tables[table];
    Rows::new(plan.logs, records.iter().map(|records| &records.rows[table]), plan.width(table))
        .table(&sequence.name, &sequence.columns)
}

/// The times of the steps that no rank has twice.
pub fn once_per_rank(logs: &Logs) -> Table {
    let steps = logs.steps().filter(|&step| logs.count(step).most == 1).collect_vec();
    // One more than there are steps, so that a rank has its row even if there are none.
    let width = steps.len() + 1;
    let record = |log: &Log| {
        let mut record = vec![NO_ROW; width];
        for (row, &step) in (0..).zip(&log.steps).filter(|(_, step)| logs.count(**step).most == 1) {
            record[steps.partition_point(|&other| other < step)] = row;
        }
        record
    };
    let records: Vec<_> = logs.ranks.par_iter().map(record).collect();
    let heading = |name: &Name| if name == "rank" || name == "run" { format!("{name}_").into() } else { name.clone() };
    let columns =
        steps.iter().enumerate().map(|(at, &step)| (heading(logs.name(step)), Source::Time(at))).collect_vec();
    Rows::new(logs, records.iter(), width).table("rank", &columns)
}

pub fn raw(logs: &Logs) -> Table {
    let all: Vec<Vec<RowIndex>> = logs.ranks.iter().map(|log| (0..log.len()).collect()).collect();
    let rows = Rows::new(logs, all.iter(), 1);
    let mut columns = vec![("ts".into(), Source::Time(0)), ("data".into(), Source::Data(0))];
    columns.extend(logs.has_text.then(|| ("sdata".into(), Source::Text(0))));
    let mut table = rows.table("raw", &columns);
    let steps = Values::Text(rows.of_step(0, |log, row| Some(logs.name(log.steps[row as usize]).clone())));
    table.columns.push(Column { name: "step".into(), unit: Unit::Plain, values: steps, optional: false });
    // The rank goes last, as in timestampr.
    table.columns.rotate_left(1);
    table
}

pub fn intervals(logs: &Logs, part: &Part, ranks: &[Nested]) -> Table {
    let paths = (0..part.timers.len()).map(|id| part.path(id)).collect_vec();
    let of_rank = logs.ranks.iter().zip(ranks);
    let rows =
        of_rank.flat_map(|(log, rank)| rank.spans.iter().map(move |span| (log, rank.merged[span.node as usize], span)));
    Table::of("intervals", &rows.collect_vec())
        .integer("rank", |(log, ..)| Some(log.rank))
        .text("phase", |(_, id, _)| part.timers[*id].name.clone())
        .text("path", |(_, id, _)| paths[*id].clone())
        .seconds("start", |(log, _, span)| logs.shifted(log, span.from))
        .seconds("end", |(log, _, span)| logs.shifted(log, span.to))
        .build()
}
