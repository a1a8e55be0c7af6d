//! The tables with a row for each record, row, rank or occurrence of a phase.

use std::sync::Arc;

use itertools::Itertools;
use laggard_model::{Column, LongTable, Name, Part, Table, Unit, Values};
use rayon::prelude::*;

use super::log::{Log, Logs, RowIndex, Value, seconds};
use super::recipe::{Sequence, Source};
use super::records::NO_ROW;
use super::tree::Nested;

enum Content {
    Rank,
    /// The name of a record's first step.
    Step,
    Of(Source),
}

/// A table whose cells are yet to be taken from the logs.
pub struct RecordTable {
    name: Name,
    logs: Arc<Logs>,
    /// For each rank, record after record, the `width` rows of each.
    of_rank: Vec<Vec<RowIndex>>,
    width: usize,
    columns: Vec<(Name, Content)>,
}

fn led_by_rank(columns: impl Iterator<Item = (Name, Source)>) -> Vec<(Name, Content)> {
    let columns = columns.map(|(name, source)| (name, Content::Of(source)));
    [("rank".into(), Content::Rank)].into_iter().chain(columns).collect()
}

impl RecordTable {
    pub fn of_records(logs: &Arc<Logs>, sequence: &Sequence, of_rank: Vec<Vec<RowIndex>>) -> Self {
        let columns = led_by_rank(sequence.columns.iter().cloned());
        Self { name: sequence.name.clone(), logs: logs.clone(), of_rank, width: sequence.steps.len(), columns }
    }

    /// The times of the steps that no rank has twice.
    pub fn once_per_rank(logs: &Arc<Logs>) -> Self {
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
        let of_rank = logs.ranks.par_iter().map(record).collect();
        let heading =
            |name: &Name| if name == "rank" || name == "run" { format!("{name}_").into() } else { name.clone() };
        let columns = steps.iter().enumerate().map(|(at, &step)| (heading(logs.name(step)), Source::Time(at)));
        Self { name: "rank".into(), logs: logs.clone(), of_rank, width, columns: led_by_rank(columns) }
    }

    pub fn raw(logs: &Arc<Logs>) -> Self {
        let mut columns =
            vec![("ts".into(), Content::Of(Source::Time(0))), ("data".into(), Content::Of(Source::Data(0)))];
        columns.extend(logs.has_text.then(|| ("sdata".into(), Content::Of(Source::Text(0)))));
        // The rank goes last, as in timestampr.
        columns.extend([("step".into(), Content::Step), ("rank".into(), Content::Rank)]);
        let of_rank = logs.ranks.iter().map(|log| (0..log.len()).collect()).collect();
        Self { name: "raw".into(), logs: logs.clone(), of_rank, width: 1, columns }
    }

    pub fn whole(&self) -> Table {
        let of_rank = self.logs.ranks.iter().zip(self.of_rank.iter().map(Vec::as_slice)).collect();
        let rows = Rows { logs: &self.logs, of_rank, width: self.width };
        let columns = self.columns.par_iter().with_max_len(1).map(|(name, content)| rows.column(name, content));
        Table { name: self.name.clone(), columns: columns.collect() }
    }

    pub fn in_pieces(self) -> LongTable {
        let length = LongTable::ROWS_OF_A_PIECE * self.width;
        let starts = |(rank, rows): (usize, &Vec<RowIndex>)| (0..rows.len()).step_by(length).map(move |at| (rank, at));
        let starts = self.of_rank.iter().enumerate().flat_map(starts).collect_vec();
        let names = self.columns.iter().map(|(name, _)| name.clone()).collect();
        LongTable::new(self.name.clone(), names, starts.len(), move |piece| {
            let (rank, start) = starts[piece];
            let rest = &self.of_rank[rank][start..];
            let of_rank = vec![(&self.logs.ranks[rank], &rest[..rest.len().min(length)])];
            let rows = Rows { logs: &self.logs, of_rank, width: self.width };
            let columns = self.columns.iter().map(|(name, content)| rows.column(name, content));
            Table { name: self.name.clone(), columns: columns.collect() }
        })
    }
}

/// Records of `width` rows each, of some ranks.
struct Rows<'a> {
    logs: &'a Logs,
    of_rank: Vec<(&'a Log, &'a [RowIndex])>,
    width: usize,
}

impl Rows<'_> {
    fn cells<T>(&self, mut cell: impl FnMut(&Log, &[RowIndex]) -> Option<T>) -> Vec<Option<T>> {
        let mut cells = Vec::with_capacity(self.of_rank.iter().map(|(_, rows)| rows.len() / self.width).sum());
        for (log, rows) in &self.of_rank {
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

    fn column(&self, name: &Name, content: &Content) -> Column {
        let (unit, values) = match *content {
            Content::Rank => (Unit::Plain, Values::Integer(self.cells(|log, _| Some(log.rank.into())))),
            Content::Step => {
                let step = |log: &Log, row| Some(self.logs.name(log.steps[row as usize]).clone());
                (Unit::Plain, Values::Text(self.of_step(0, step)))
            }
            Content::Of(Source::Data(at)) => (Unit::Plain, self.values(at)),
            Content::Of(Source::Text(at)) => {
                (Unit::Plain, Values::Text(self.of_step(at, |log, row| log.text(row).cloned())))
            }
            Content::Of(Source::Time(at)) => {
                (Unit::Seconds, Values::Real(self.of_step(at, |log, row| Some(self.logs.shifted(log, row)))))
            }
            Content::Of(Source::Duration { from, to, .. }) => {
                let duration = |log: &Log, record: &[RowIndex]| {
                    (record[from] != NO_ROW && record[to] != NO_ROW)
                        .then(|| log.duration(record[from], record[to]))?
                        .map(seconds)
                };
                (Unit::Seconds, Values::Real(self.cells(duration)))
            }
        };
        Column { name: name.clone(), unit, values, optional: false }
    }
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
