//! The engine: finds a recipe's records in one rank's log, by name and in order.

use itertools::Itertools;
use laggard_model::{Diagnostic, Kind, Name};
use rustc_hash::FxHashMap;

use super::log::{Log, Logs, RowIndex, Step, Value};
use super::recipe::{Occurs, Recipe, Source};

/// In a record, for a step that it lacks.
pub const NO_ROW: RowIndex = RowIndex::MAX;
/// Of one rank's faults; a damaged log can break on every row.
const MOST_REPORTED: usize = 5;

/// A duration that is a phase. `from` and `to` are positions in the steps of table `table`.
pub struct PlannedPhase {
    pub name: Name,
    pub kind: Kind,
    pub table: usize,
    pub from: usize,
    pub to: usize,
}

#[derive(Clone, Copy)]
enum StepRole {
    /// The step is at `position` in the table's steps, and `turn` of those before it occur in the run.
    Member {
        position: usize,
        turn: usize,
    },
    Counter,
}

/// A recipe, bound to the steps of one run.
pub struct Plan<'a> {
    pub logs: &'a Logs,
    pub recipe: &'a Recipe,
    pub phases: Vec<PlannedPhase>,
    /// For each step, its tables.
    roles: Vec<Vec<(usize, StepRole)>>,
    /// For each table, the positions of the steps that occur in the run. The others are not waited for.
    expected: Vec<Vec<usize>>,
    final_step: Option<Step>,
}

/// What one rank's log holds.
pub struct Records {
    /// For each table, record after record, the row of each of its steps.
    pub rows: Vec<Vec<RowIndex>>,
    /// The phases that lost an occurrence.
    pub broken: Vec<usize>,
    pub faults: Vec<Diagnostic>,
    unreported: usize,
}

impl Records {
    fn report(&mut self, log: &Log, row: RowIndex, text: impl FnOnce() -> String) {
        if self.faults.len() < MOST_REPORTED {
            self.faults.push(log.warning(row, &text()));
        } else {
            self.unreported += 1;
        }
    }
}

/// How far a repeating table has got.
#[derive(Clone, Default)]
struct Progress {
    /// How many steps the record under way has; it is the last in the table's rows.
    turn: usize,
    /// The rows and turn of each record around it.
    outer: Vec<(Vec<RowIndex>, usize)>,
    /// The record under way is lost and has been reported.
    is_lost: bool,
    has_losses: bool,
    /// Records since the last step that counts them, unless one was lost.
    uncounted: Option<i64>,
}

impl<'a> Plan<'a> {
    pub fn new(logs: &'a Logs, recipe: &'a Recipe) -> Self {
        let numbers: FxHashMap<&Name, Step> = logs.names.iter().zip(logs.steps()).collect();
        let number = |name: &Name| numbers.get(name).map(|&step| usize::from(step));
        let (mut roles, mut expected, mut phases) = (vec![Vec::new(); logs.names.len()], Vec::new(), Vec::new());
        for (table, sequence) in recipe.tables.iter().enumerate() {
            let seen =
                sequence.steps.iter().enumerate().filter_map(|(at, name)| Some((at, number(name)?))).collect_vec();
            for (turn, &(position, step)) in seen.iter().enumerate() {
                roles[step].push((table, StepRole::Member { position, turn }));
            }
            if let Some(step) = sequence.counted_by.as_ref().and_then(number) {
                roles[step].push((table, StepRole::Counter));
            }
            let positions = seen.into_iter().map(|(position, _)| position).collect_vec();
            for (_, source) in &sequence.columns {
                if let Source::Duration { from, to, phase: Some(name), kind } = source.clone()
                    && [from, to].iter().all(|end| positions.binary_search(end).is_ok())
                {
                    phases.push(PlannedPhase { name, kind, table, from, to });
                }
            }
            expected.push(positions);
        }
        let final_step = recipe.final_step.as_ref().and_then(|name| numbers.get(name).copied());
        Self { logs, recipe, phases, roles, expected, final_step }
    }

    pub fn width(&self, table: usize) -> usize {
        self.recipe.tables[table].steps.len()
    }

    pub fn records(&self, log: &Log) -> Records {
        let tables = &self.recipe.tables;
        let blank =
            |table: usize| vec![NO_ROW; if tables[table].occurs == Occurs::Once { self.width(table) } else { 0 }];
        let rows = (0..tables.len()).map(blank).collect();
        let mut records = Records { rows, broken: Vec::new(), faults: Vec::new(), unreported: 0 };
        let mut progress = vec![Progress { uncounted: Some(0), ..Progress::default() }; tables.len()];
        let mut repeated = Vec::new();
        for (row, &step) in (0..).zip(&log.steps) {
            for &(table, role) in &self.roles[usize::from(step)] {
                match role {
                    StepRole::Member { position, .. } if tables[table].occurs == Occurs::Once => {
                        if std::mem::replace(&mut records.rows[table][position], row) != NO_ROW {
                            records.report(log, row, || {
                                format!("`{}` should occur once, and comes again", self.logs.name(step))
                            });
                            repeated.push((table, position));
                        }
                    }
                    StepRole::Member { position, turn } => {
                        let progress = &mut progress[table];
                        if turn == progress.turn || self.interrupt(log, row, table, turn, progress, &mut records) {
                            self.advance(row, table, position, progress, &mut records.rows[table]);
                        }
                    }
                    StepRole::Counter => self.check_count(log, row, table, &mut progress[table], &mut records),
                }
            }
        }
        repeated.into_iter().for_each(|(table, position)| records.rows[table][position] = NO_ROW);
        self.check_end(log, &mut progress, &mut records);
        self.check_phases(log, &progress, &mut records);
        if records.unreported > 0 {
            let text = format!("rank {}: {} more such faults", log.rank, records.unreported);
            records.faults.push(Diagnostic::warning(text).in_file(&log.file));
        }
        records
    }

    #[inline]
    fn advance(&self, row: RowIndex, table: usize, position: usize, progress: &mut Progress, rows: &mut Vec<RowIndex>) {
        let width = self.width(table);
        if progress.turn == 0 {
            rows.extend(std::iter::repeat_n(NO_ROW, width));
            progress.is_lost = false;
        }
        let start = rows.len() - width;
        rows[start + position] = row;
        progress.turn += 1;
        if progress.turn == self.expected[table].len() {
            progress.turn = 0;
            progress.uncounted = progress.uncounted.map(|count| count + 1);
            if let Some((outer, turn)) = progress.outer.pop() {
                rows.extend(outer);
                progress.turn = turn;
            }
        }
    }

    /// Deals with a step that comes out of turn. Returns whether it starts a record.
    #[cold]
    fn interrupt(
        &self,
        log: &Log,
        row: RowIndex,
        table: usize,
        turn: usize,
        progress: &mut Progress,
        records: &mut Records,
    ) -> bool {
        let (sequence, rows) = (&self.recipe.tables[table], &mut records.rows[table]);
        let due = std::mem::take(&mut progress.turn);
        let under_way = rows.split_off(rows.len() - if due > 0 { self.width(table) } else { 0 });
        if turn == 0 && sequence.occurs == Occurs::Recursively {
            progress.outer.push((under_way, due));
        } else if !progress.is_lost {
            (progress.is_lost, progress.has_losses, progress.uncounted) = (true, true, None);
            let [found, due] = [turn, due].map(|turn| &sequence.steps[self.expected[table][turn]]);
            records.report(log, row, || {
                format!("`{found}` comes where `{due}` is due, so a record of {} is left out", sequence.name)
            });
        }
        turn == 0
    }

    /// Names cannot show the loss of exactly one sequence's worth of rows, but a count can.
    fn check_count(&self, log: &Log, row: RowIndex, table: usize, progress: &mut Progress, records: &mut Records) {
        if let (Some(found), Value::Integer(counted)) = (progress.uncounted.replace(0), log.value(row))
            && found != counted
        {
            let (step, table) = (self.logs.name(log.steps[row as usize]), &self.recipe.tables[table].name);
            records.report(log, row, || {
                format!("`{step}` counts {counted} records of {table} and the log has {found}; if rows are lost, one record may be made of two")
            });
        }
    }

    fn check_end(&self, log: &Log, progress: &mut [Progress], records: &mut Records) {
        let last = log.len() - 1;
        for (table, progress) in progress.iter_mut().enumerate().filter(|(_, progress)| progress.turn > 0) {
            let (sequence, rows) = (&self.recipe.tables[table], &mut records.rows[table]);
            rows.truncate(rows.len() - self.width(table));
            progress.has_losses = true;
            let due = &sequence.steps[self.expected[table][progress.turn]];
            records.report(log, last, || {
                format!("the log ends where `{due}` is due, so a record of {} is left out", sequence.name)
            });
        }
        if let Some(name) = &self.recipe.final_step
            && !self.final_step.is_some_and(|step| log.steps.iter().rev().contains(&step))
        {
            records.report(log, last, || format!("the log ends without `{name}`"));
        }
        if !log.times.is_sorted()
            && let Some(before) = log.times.windows(2).position(|pair| pair[1] < pair[0])
        {
            let text = "the time goes back, so durations across this row are wrong; negative ones are left out";
            records.report(log, before as RowIndex + 1, || text.to_owned());
        }
    }

    /// A rank may well skip a once-only phase, but not half of one.
    fn check_phases(&self, log: &Log, progress: &[Progress], records: &mut Records) {
        let mut reported = Vec::new();
        for (at, phase) in self.phases.iter().enumerate() {
            let sequence = &self.recipe.tables[phase.table];
            if sequence.occurs != Occurs::Once {
                records.broken.extend(progress[phase.table].has_losses.then_some(at));
                continue;
            }
            let [from, to] = [phase.from, phase.to].map(|end| (records.rows[phase.table][end], &sequence.steps[end]));
            let ((row, found), wanted, side) = match (from.0, to.0) {
                (NO_ROW, NO_ROW) => continue,
                (NO_ROW, _) => (to, from.1, "before"),
                (start, end) if end == NO_ROW || end < start => (from, to.1, "after"),
                _ => continue,
            };
            records.broken.push(at);
            if !reported.contains(&wanted) {
                reported.push(wanted);
                records.report(log, row, || {
                    format!("no single `{wanted}` comes {side} `{found}`, so {} is unknown", phase.name)
                });
            }
        }
    }
}
