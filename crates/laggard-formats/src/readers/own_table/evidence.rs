//! Settles what a table's columns hold, by their cells. What those leave in doubt is refused, with the flag to give.

use itertools::Itertools;
use laggard_model::dates;

use super::DelimitedRow;
use super::header::{ColumnChoice, ColumnRole, DURATIONS, Header};
use super::state;
use super::title;
use crate::fields::is_among;
use crate::numbers::{self, DAY, Decimal, is_missing, unit_name};

/// About four months. A larger number with no unit is a date, or counts something smaller than seconds.
const MOST_PLAIN_SECONDS: f64 = 1e7;
/// How far a printed mean times a count may be from the printed total.
pub const ROUNDING: f64 = 0.02;
/// Fewer rows may rise by chance.
const FEWEST_RISING: usize = 3;

/// A table, with the meaning of its columns.
pub struct Settled<'a> {
    pub header: Header,
    pub rows: &'a [DelimitedRow],
    pub decimal: Decimal,
    /// The columns that are each a timer.
    pub timer_columns: Vec<usize>,
    /// What was taken that the titles alone do not say.
    pub choices_made: Vec<String>,
}

impl<'a> Settled<'a> {
    /// `notes` are the lines around the table. A workbook has no delimiter.
    pub fn new(
        header: Header,
        rows: &'a [DelimitedRow],
        notes: &[String],
        delimiter: Option<u8>,
        choices: &[ColumnChoice],
    ) -> Result<Self, String> {
        let given = |role| choices.iter().find(|choice| choice.role == role).map(|choice| choice.title.to_lowercase());
        let mut table =
            Self { header, rows, decimal: Decimal::POINT, timer_columns: Vec::new(), choices_made: Vec::new() };
        table.drop_empty_roles();
        let is_wide = table.header.find(ColumnRole::Timer).is_none();
        let is_timer =
            |c: &super::header::Column| is_wide && c.role.is_none() && !c.may_be_time && c.title.can_be_a_timer();
        table.timer_columns = table.header.0.iter().positions(is_timer).collect();
        table.settle_decimal(given(ColumnRole::Decimal), delimiter)?;
        table.settle_units(given(ColumnRole::Unit).and_then(|name| numbers::unit(&name)), notes)?;
        table.choose_time()?;
        table.refuse_layouts(delimiter.is_none())?;
        table.tell_calls_from_ranks()?;
        table.refuse_moments()?;
        table.settle_cores();
        Ok(table)
    }

    pub(super) fn name(&self, at: usize) -> &str {
        &self.header.0[at].title.text
    }

    fn cells(&self, at: usize) -> impl Iterator<Item = (u64, &'a str)> + Clone + use<'a> {
        let cells = self.rows.iter().filter_map(move |row| Some((row.line, &**row.cells.get(at)?)));
        cells.filter(|(_, cell)| !is_missing(cell))
    }

    /// The columns that hold times, or may.
    fn times(&self) -> Vec<usize> {
        let has_role = |at: usize| self.header.0[at].role.is_some_and(|role| DURATIONS.contains(&role));
        (0..self.header.0.len())
            .filter(|&at| has_role(at) || self.header.0[at].may_be_time || self.timer_columns.contains(&at))
            .collect()
    }

    /// A count, or a time in seconds. The error says why the cell is neither.
    pub fn value(&self, row: &DelimitedRow, at: usize) -> Result<Option<f64>, String> {
        let Some(cell) = row.cells.get(at).filter(|cell| !is_missing(cell)) else { return Ok(None) };
        let column = &self.header.0[at];
        let parsed = self.decimal.parse(cell, column.title.clock_unit).filter(|(value, _)| *value >= 0.0);
        let (value, own_unit) = parsed.ok_or_else(|| format!("`{cell}` is no clear number for {}", self.name(at)))?;
        let is_count = column.role.is_some_and(|role| !DURATIONS.contains(&role));
        let of_row = self.header.find(ColumnRole::Unit).and_then(|at| row.cells.get(at)).filter(|_| !is_count);
        let unit = match (own_unit.or(column.title.unit), of_row) {
            (None, Some(name)) => {
                numbers::unit(&name.to_lowercase()).ok_or_else(|| format!("`{name}` is no unit of time"))?
            }
            (unit, _) => unit.unwrap_or(1.0),
        };
        Ok(Some(value * unit))
    }

    pub(super) fn known(&self, row: &DelimitedRow, at: Option<usize>) -> Option<f64> {
        self.value(row, at?).ok().flatten()
    }

    /// A column of dates or percentages holds no times, and one of other words no units, whatever their titles.
    fn drop_empty_roles(&mut self) {
        let is_number =
            |cell: &str| [Decimal::POINT, Decimal::COMMA].iter().any(|it| it.parse(cell, Some(1.0)).is_some());
        let has_numbers = |at: usize| self.cells(at).any(|(_, cell)| is_number(cell));
        let (real, false_): (Vec<_>, Vec<_>) =
            self.header.0.iter().positions(|c| c.may_be_time).partition(|&at| has_numbers(at));
        if let Some(&first) = real.first().filter(|_| !false_.is_empty()) {
            false_.iter().for_each(|&at| (self.header.0[at].may_be_time, self.header.0[at].role) = (false, None));
            let at = self.header.find(ColumnRole::Time).unwrap_or(first);
            self.header.0[at].role = Some(ColumnRole::Time);
        }
        for at in 0..self.header.0.len() {
            let column = &self.header.0[at];
            let is_clear = |(_, cell)| state::has_finished(self.name(at), cell).is_some();
            if column.role == Some(ColumnRole::State) && !self.cells(at).any(is_clear) {
                self.header.0[at].role = None;
            } else if column.role == Some(ColumnRole::Ranks) && self.cells(at).next().is_none() {
                self.header.0[at].role = Some(ColumnRole::Unused);
            } else if column.role == Some(ColumnRole::Ranks) && !column.is_certain {
                self.choices_made.push(format!("`{}` as ranks", self.name(at)));
            }
        }
        if let Some(at) = self.header.find(ColumnRole::Unit).filter(|&at| !self.header.0[at].is_chosen)
            && self
                .cells(at)
                .all(|(_, cell)| numbers::unit(&cell.to_lowercase()).is_none() && cell.contains(char::is_numeric))
        {
            self.header.0[at].role = None;
        }
    }

    fn settle_decimal(&mut self, given: Option<String>, delimiter: Option<u8>) -> Result<(), String> {
        use ColumnRole::{Calls, Cores, Nodes, Rank, Ranks, Thread, Threads};
        let counts = [Calls, Cores, Nodes, Rank, Ranks, Thread, Threads].map(|role| self.header.find(role));
        let numeric = self.times().into_iter().chain(counts.into_iter().flatten()).collect_vec();
        self.decimal = match (given.as_deref(), delimiter) {
            (Some("point" | "."), _) | (None, None) => Decimal::POINT,
            (Some("comma" | ","), _) => Decimal::COMMA,
            (Some(other), _) => return Err(format!("--column decimal= takes point or comma, and not {other}")),
            (None, Some(delimiter)) => {
                let times = self.times().into_iter().map(|at| self.cells(at).collect_vec()).collect_vec();
                let by_all = Decimal::detect(numeric.iter().flat_map(|&at| self.cells(at)), delimiter);
                let by_all = by_all.map_err(|cause| format!("{cause}, or give --column decimal=point or comma"))?;
                let decimal = by_all.of_times(&times, delimiter)?;
                self.choices_made.extend((decimal != by_all).then(|| "points as parting thousands".to_owned()));
                decimal
            }
        };
        Ok(())
    }

    fn settle_units(&mut self, given: Option<f64>, notes: &[String]) -> Result<(), String> {
        const FLAG: &str = "give the unit with --column unit=s, ms, us, ns, min, h or d";
        let has_plain_cell = |at: &usize| self.cells(*at).any(|(_, cell)| self.decimal.number(cell).is_some());
        let unitless = self
            .times()
            .into_iter()
            .filter(|&at| self.header.0[at].title.unit.is_none())
            .filter(has_plain_cell)
            .collect_vec();
        if unitless.is_empty() || self.header.find(ColumnRole::Unit).is_some() {
            return Ok(());
        }
        let noted =
            notes.iter().flat_map(|note| title::units_in_note(note)).unique_by(|unit| unit.to_bits()).collect_vec();
        // `Time (ms), min, max`: statistics are in the unit of the times.
        let of_titles = self.header.0.iter().filter(|c| c.role.is_some_and(|role| DURATIONS.contains(&role)));
        let shared = of_titles.filter_map(|column| column.title.unit).all_equal_value().ok();
        let unit = match (given, &noted[..]) {
            (Some(unit), _) | (None, &[unit]) => Some(unit),
            (None, []) => None,
            (None, _) => {
                let names = noted.iter().map(|&unit| unit_name(unit)).join(" and ");
                return Err(format!("the lines around the table speak of {names}; {FLAG}"));
            }
        };
        for at in unitless {
            let column = &self.header.0[at];
            let unit = unit.or(shared.filter(|_| column.role.is_some() && column.role != Some(ColumnRole::Time)));
            let largest = self.cells(at).filter_map(|(_, cell)| self.decimal.number(cell)).fold(0.0, f64::max);
            let has_other_unit =
                |(_, cell)| self.decimal.parse(cell, None).is_some_and(|(_, own)| own.is_some_and(|own| own != 1.0));
            let doubt = match column.title.unknown_unit() {
                Some(name) if given.is_none() => {
                    Some(format!("`{name}` in the title `{}` is no unit of time", self.name(at)))
                }
                _ if unit.is_none() && self.cells(at).any(has_other_unit) && largest > 0.0 => {
                    Some(format!("only some cells of `{}` have a unit", self.name(at)))
                }
                _ if unit.is_none() && largest > MOST_PLAIN_SECONDS => Some(format!(
                    "`{}` has no unit, and {largest} seconds would be {:.0} days",
                    self.name(at),
                    largest / DAY
                )),
                _ => None,
            };
            let has_rival = self.header.0.iter().enumerate().any(|(other, c)| other != at && c.may_be_time);
            match doubt {
                Some(doubt) if column.role.is_some() && !(column.may_be_time && has_rival) => {
                    return Err(format!("{doubt}; {FLAG}"));
                }
                Some(_) => self.pass_over(at),
                None => {
                    let is_news = given.is_none() && unit.is_some_and(|unit| unit != 1.0);
                    self.choices_made.extend(
                        unit.filter(|_| is_news).map(|unit| format!("`{}` as {}", self.name(at), unit_name(unit))),
                    );
                    self.header.0[at].title.unit = unit;
                }
            }
        }
        Ok(())
    }

    pub(super) fn pass_over(&mut self, at: usize) {
        self.choices_made.push(format!("no times from `{}`", self.name(at)));
        (self.header.0[at].role, self.header.0[at].may_be_time) = (Some(ColumnRole::Unused), false);
        self.timer_columns.retain(|&other| other != at);
    }

    /// Whether a bare `time` has cells such as `10:15:00`.
    fn may_be_time_of_day(&self, at: usize) -> bool {
        let Some(column) = Some(&self.header.0[at]).filter(|column| !column.is_chosen) else { return false };
        let is_clock =
            |cell: &str| cell.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok_and(|hour| hour < 24));
        is_among(&column.title.words.concat(), "time t")
            && column.title.unit.or(column.title.clock_unit).is_none()
            && self.cells(at).all(|(_, cell)| is_clock(cell))
    }

    /// Whether `total` is `count` times `each` in every row that has all three.
    pub(super) fn is_product(&self, total: usize, count: Option<usize>, each: usize) -> bool {
        let agrees = |row: &DelimitedRow| {
            let [total, count, each] = [Some(total), count, Some(each)].map(|at| self.known(row, at));
            let (total, count, each) = (total?, count?, each?);
            // A short call's mean may be printed with one digit, or none.
            let step = row
                .cells
                .iter()
                .filter_map(|cell| cell.split_once(['.', ',']))
                .map(|(_, decimals)| decimals.len())
                .max();
            let rounding = 0.5 * 0.1_f64.powi(step.unwrap_or(0) as i32) * count;
            Some((total - count * each).abs() <= ROUNDING * total + if each < 1.0 { rounding.min(total) } else { 0.0 })
        };
        self.rows.iter().filter_map(agrees).all_equal_value() == Ok(true)
    }

    pub(super) fn are_equal(&self, a: usize, b: usize) -> bool {
        let pairs = self.rows.iter().filter_map(|row| self.known(row, Some(a)).zip(self.known(row, Some(b))));
        pairs.into_iter().all(|(a, b)| (a - b).abs() <= ROUNDING * a.max(b))
    }

    fn choose_time(&mut self) -> Result<(), String> {
        let candidates = |table: &Self| table.header.0.iter().positions(|column| column.may_be_time).collect_vec();
        let calls = self.header.find(ColumnRole::Calls);
        for at in candidates(self) {
            let others = candidates(self).into_iter().filter(|&other| other != at).collect_vec();
            let is_per_call = |&total: &usize| self.is_product(total, calls, at) && !self.are_equal(total, at);
            if !others.is_empty() && self.may_be_time_of_day(at) || others.iter().any(is_per_call) {
                self.pass_over(at);
            }
        }
        let left = candidates(self);
        let Some(taken) = self.header.find(ColumnRole::Time).or(left.first().copied()) else { return Ok(()) };
        self.header.0[taken].role = Some(ColumnRole::Time);
        if left.iter().any(|&other| !self.are_equal(taken, other)) {
            let (titles, first) =
                (left.iter().map(|&at| format!("`{}`", self.name(at))).join(" and "), self.name(taken));
            return Err(format!("{titles} could each be the time; say which, as in --column 'time={first}'"));
        }
        Ok(())
    }

    fn refuse_layouts(&self, is_workbook: bool) -> Result<(), String> {
        let has_role = |text: &&str| {
            self.header
                .0
                .iter()
                .any(|it| it.title.text == *text && it.role.is_some_and(|role| role != ColumnRole::Unused))
        };
        if let Some(title) = self.header.0.iter().map(|column| &*column.title.text).duplicates().find(has_role) {
            return Err(format!(
                "two columns are titled `{title}`; put tables below one another, or give each column its own title"
            ));
        }
        // A spreadsheet takes a typed `12:30` for hours and minutes, whatever the title says.
        let is_mistyped = |&at: &usize| {
            let is_of_minutes =
                self.name(at).to_lowercase().split(['(', '[', ' ']).any(|word| word.starts_with("mm:ss"));
            is_of_minutes
                && self.cells(at).all(|(_, cell)| cell.ends_with(":00.000000"))
                && self.cells(at).any(|(_, cell)| !cell.starts_with("0:"))
        };
        match self.times().into_iter().find(is_mistyped).filter(|_| is_workbook) {
            Some(at) => Err(format!("the cells of `{}` hold hours and minutes; type them as 0:12:30", self.name(at))),
            None => Ok(()),
        }
    }

    /// Times that only rise, in a log of events or as times of day, say when and not how long. So may those beside a day.
    fn refuse_moments(&self) -> Result<(), String> {
        let Some(time) = self.header.find(ColumnRole::Time).filter(|&at| !self.header.0[at].is_chosen) else {
            return Ok(());
        };
        let is_of_events =
            self.header.find(ColumnRole::Timer).is_some_and(|at| is_among(&self.name(at).to_lowercase(), "event"))
                && is_among(&self.header.0[time].title.words.concat(), "time t");
        let rank = self.header.find(ColumnRole::Rank);
        let by_rank = self
            .rows
            .iter()
            .filter_map(|row| Some((rank.and_then(|at| row.cells.get(at)), self.known(row, Some(time))?)));
        let by_rank =
            if is_of_events || self.may_be_time_of_day(time) { by_rank.into_group_map() } else { return Ok(()) };
        // Durations that rise with a job's size start low and differ much.
        let rises = |times: &Vec<f64>| {
            times.len() >= FEWEST_RISING && times.is_sorted_by(|a, b| a < b) && (is_of_events || times[0] > DAY / 4.0)
        };
        if !by_rank.is_empty() && by_rank.values().all(rises) {
            let name = self.name(time);
            return Err(format!(
                "`{name}` only rises, so it seems to hold timestamps or times of day; if it holds durations, say so with --column 'time={name}'"
            ));
        }
        let is_late = by_rank.values().flatten().any(|&time| time > DAY / 4.0);
        let is_of_days = |&at: &usize| {
            dates::is_title(self.name(at)) && at != time && self.cells(at).all(|(_, cell)| !cell.contains(':'))
        };
        if let Some(days) = (0..self.header.0.len()).find(is_of_days).filter(|_| is_late && !is_of_events) {
            let [name, days] = [time, days].map(|at| self.name(at));
            return Err(format!(
                "`{name}` beside `{days}` seems to hold times of day; name the column of durations with --column time=NAME"
            ));
        }
        Ok(())
    }

    /// Beside ranks, cores give the threads if they are the same multiple in every row. Else they are what was reserved.
    fn settle_cores(&mut self) {
        let [cores, ranks, threads] =
            [ColumnRole::Cores, ColumnRole::Ranks, ColumnRole::Threads].map(|role| self.header.find(role));
        let Some(at) = cores else { return };
        let each = self
            .rows
            .iter()
            .filter_map(|row| Some(self.known(row, cores)? / self.known(row, ranks)?))
            .all_equal_value();
        if ranks.is_some() && (threads.is_some() || !each.is_ok_and(|each| each >= 1.0 && each.fract() == 0.0)) {
            self.header.0[at].role = Some(ColumnRole::Unused);
        } else if ranks.is_none() && threads.is_some() {
            self.choices_made.push(format!("`{}` as ranks times threads", self.name(at)));
        }
    }

    /// Which columns the times are from, and in which unit.
    pub fn description(&self) -> String {
        let taken =
            self.times().into_iter().filter(|&at| self.header.0[at].role.is_some() || self.timer_columns.contains(&at));
        let unit = |at: usize| match (self.header.0[at].title.unit, self.header.find(ColumnRole::Unit)) {
            (Some(unit), _) => format!("in {}", unit_name(unit)),
            (None, Some(units)) => format!("in the units of `{}`", self.name(units)),
            (None, None) => "in seconds, unless a cell says otherwise".to_owned(),
        };
        let groups = taken.chunk_by(|&at| unit(at));
        groups
            .into_iter()
            .map(|(unit, columns)| {
                format!("from {} {unit}", columns.map(|at| format!("`{}`", self.name(at))).join(", "))
            })
            .join("; ")
    }
}
