//! Makes runs of exported tables.

use std::io;
use std::num::NonZeroU64;

use itertools::Itertools;
use laggard_model::{
    ByRule, Gap, Kind, Name, Origin, Part, Phase, RankTime, Run, Sample, Structure, Table, Timer, Values,
};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Row;
use crate::fields::real;
use crate::sink::Sink;

#[derive(Clone, Copy)]
struct Cells<'a>(&'a Row);

impl<'a> Cells<'a> {
    fn text(self, column: &str) -> Option<&'a str> {
        self.0.get(column)?.as_str()
    }

    fn number(self, column: &str) -> io::Result<Option<f64>> {
        match self.0.get(column) {
            None | Some(Value::Null) => Ok(None),
            Some(value) => (value.as_f64().or_else(|| real(value.as_str()?.trim()))).map(Some).ok_or_else(|| {
                io::Error::other(format!("its column {column} holds {value}, which is not a plain number"))
            }),
        }
    }

    fn count(self, column: &str) -> io::Result<Option<u32>> {
        Ok(self.number(column)?.map(|count| count as u32))
    }

    fn flag(self, column: &str) -> Option<bool> {
        let value = self.0.get(column)?;
        Some(
            value
                .as_bool()
                .unwrap_or_else(|| value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("true"))),
        )
    }

    fn one_of<T: Copy>(self, column: &str, all: &[T], name: impl Fn(T) -> Option<&'static str>) -> Option<T> {
        all.iter().copied().find(|&each| name(each).is_some() && name(each) == self.text(column))
    }
}

fn timer(row: Cells<'_>) -> io::Result<Timer> {
    Ok(Timer {
        name: row.text("timer").unwrap_or_default().into(),
        kind: row.one_of("kind", &Kind::ALL, Kind::name).unwrap_or_default(),
        phase: row.one_of("phase", &[Phase::Init, Phase::Run, Phase::Final], |phase| Some(phase.name())),
        by_rule: row.one_of("by_rule", &ByRule::ALL, ByRule::name).unwrap_or_default(),
        gap: row.one_of("covers", &[Gap::SomeRanks, Gap::SomeCalls], |gap| Some(gap.name())),
        component: row.text("component").map(Name::from),
        detail: row.count("detail")?.map(|level| level as u8),
        shared: row.flag("shared").unwrap_or(false),
        ranks: row.count("ranks")?,
        calls: row.number("calls")?,
        min: row.number("min")?,
        mean: row.number("mean")?,
        max: row.number("max")?,
        total: row.number("total")?,
        exclusive: row.number("self")?,
        message_bytes: row.number("message_bytes")?,
        min_rank: row.count("min_rank")?,
        max_rank: row.count("max_rank")?,
        origin: Origin {
            file: row.text("file").unwrap_or_default().into(),
            line: row.number("line")?.unwrap_or(0.0) as u64,
        },
        ..Timer::default()
    })
}

/// Rows may have been sorted or filtered, so they are linked by their ids.
fn part(name: &str, rows: &[Cells<'_>], samples: &[Cells<'_>]) -> io::Result<Part> {
    let mut rows: Vec<_> = rows.iter().map(|&row| Ok((row.count("id")?, row))).collect::<io::Result<_>>()?;
    rows.sort_by_key(|(id, _)| *id);
    let structure = rows[0].1.one_of("structure", &Structure::ALL, |structure| Some(structure.name()));
    let mut part = Part::new(name, structure.unwrap_or_default());
    part.timers = rows.iter().map(|(_, row)| timer(*row)).try_collect()?;
    let position = |id: Option<u32>| rows.binary_search_by_key(&Some(id?), |(id, _)| *id).ok();
    for (at, (_, row)) in rows.iter().enumerate() {
        position(row.count("parent_id")?).into_iter().for_each(|parent| part.nest(at, parent));
        let role = row.text("role").unwrap_or_default();
        part.whole = part.whole.or(role.contains("whole").then_some(at));
        part.run_phase = part.run_phase.or(role.contains("run phase").then_some(at));
    }
    for row in samples {
        if let (Some(at), Some(rank), Some(time)) =
            (position(row.count("id")?), row.count("rank")?, row.number("time")?)
        {
            let calls = row.number("calls")?.and_then(|calls| NonZeroU64::new(calls as u64));
            part.timers[at].samples.push(Sample { rank, thread: row.count("thread")?.unwrap_or(0), calls, time });
        }
    }
    part.timers.iter_mut().for_each(|timer| timer.samples.sort_by_key(|sample| (sample.rank, sample.thread)));
    Ok(part)
}

/// What each row of `timers` says of its run.
fn run_of_timer(row: Cells<'_>) -> io::Result<Run> {
    Ok(Run {
        format: row.text("run_format").unwrap_or(super::CSV.name).into(),
        case: row.text("run_case").map(str::to_owned),
        date: row.text("run_date").map(str::to_owned),
        ranks: row.count("run_ranks")?,
        threads: row.count("run_threads")?,
        elapsed: row.number("run_elapsed")?,
        steps: row.number("run_steps")?,
        simulated_days: row.number("run_simulated_days")?,
        ..Run::default()
    })
}

/// Gives an empty table its rows.
fn fill(table: &mut Table, rows: &[Cells<'_>]) {
    for column in &mut table.columns {
        let cells = rows.iter().map(|row| row.0.get(&*column.name).unwrap_or(&Value::Null));
        match &mut column.values {
            Values::Text(own) => *own = cells.map(|cell| cell.as_str().map(Name::from)).collect(),
            Values::Integer(own) => *own = cells.map(Value::as_i64).collect(),
            Values::Real(own) => *own = cells.map(Value::as_f64).collect(),
            Values::Flag(own) => *own = cells.map(Value::as_bool).collect(),
            Values::Range(own) => *own = vec![None; rows.len()],
        }
    }
}

pub fn runs(tables: Vec<(String, Vec<Row>)>, sink: &Sink) -> io::Result<Vec<Run>> {
    fn grouped<'a>(rows: impl Iterator<Item = Cells<'a>>, column: &str) -> FxHashMap<&'a str, Vec<Cells<'a>>> {
        rows.into_group_map_by(|row| row.text(column).unwrap_or_default()).into_iter().collect()
    }
    let by_run = tables.iter().map(|(name, rows)| (&**name, grouped(rows.iter().map(Cells), "run"))).collect_vec();
    let listing =
        tables.iter().filter(|(name, _)| name == "run_details" || name == "timers").rev().flat_map(|(_, rows)| rows);
    let restore = |label: &str| {
        let rows = |table: &str| {
            by_run
                .iter()
                .find(|(name, _)| *name == table)
                .and_then(|(_, rows)| rows.get(label))
                .map_or(&[][..], |rows| rows)
        };
        let mut run: Run = match rows("run_details").first().and_then(|row| row.text("json")) {
            Some(json) => laggard_schema::details::read(json, sink.file())?,
            None => Run {
                complete: rows("timers").iter().all(|row| row.flag("run_complete") != Some(false)),
                ..rows("timers").first().map_or_else(|| Ok(Run::default()), |row| run_of_timer(*row))?
            },
        };
        (run.label, run.sources, run.parts) = (label.to_owned(), vec![sink.file().to_owned()], Vec::new());
        let (timers, samples) =
            (grouped(rows("timers").iter().copied(), "part"), grouped(rows("rank_timers").iter().copied(), "part"));
        for name in rows("timers").iter().map(|row| row.text("part").unwrap_or_default()).unique() {
            run.parts.push(part(name, &timers[name], samples.get(name).map_or(&[], |rows| rows))?);
        }
        for row in rows("ranks") {
            let (elapsed, mpi, useful) = (row.number("elapsed")?, row.number("mpi")?, row.number("useful")?);
            run.usage.ranks.extend(row.count("rank")?.map(|rank| RankTime {
                rank,
                host: row.text("host").map(Name::from),
                elapsed,
                mpi,
                useful,
            }));
        }
        run.usage.ranks.sort_by_key(|rank| rank.rank);
        // `run_details` has each own table with its columns and no rows.
        run.tables.retain(|table| !run.tables_on_request.contains(&table.name) || sink.options.wants(&table.name));
        run.tables.iter_mut().for_each(|table| fill(table, rows(&table.name.clone())));
        Ok(run)
    };
    listing.map(|row| Cells(row).text("run").unwrap_or_default()).unique().map(restore).collect()
}
