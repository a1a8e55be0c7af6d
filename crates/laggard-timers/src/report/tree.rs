//! One process's call trees, in the layout of the GPTL that CESM and E3SM carry.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::profile::{ByName, Profile, Totals};
use super::{name_width, nesting, quoted, scientific, write_notes};
use crate::clock::{self, Clock};
use crate::counters::{self, CPU_TIME, Ratio};
use crate::record::recorder::Recorder;
use crate::{Options, TreeMethod, message, sync};

/// Seconds for a start and a stop, without counters.
fn pair_cost() -> f64 {
    static COST: OnceLock<f64> = OnceLock::new();
    *sync::once(&COST, measure_pair)
}

fn measure_pair() -> f64 {
    const PAIRS: u32 = 200;
    let mut recorder = Recorder::new(1, Default::default());
    let batch = |_| {
        let start = clock::now();
        for _ in 0..PAIRS {
            let name = std::hint::black_box(b"a name of usual length");
            if !(recorder.try_start(name) && recorder.try_stop(name)) {
                recorder.start(name);
                recorder.stop(name);
            }
        }
        clock::now().saturating_sub(start)
    };
    Clock::get().seconds((0..5).map(batch).min().unwrap_or_default()) / f64::from(PAIRS)
}

type Cell<'a> = Box<dyn Fn(&Totals) -> Option<String> + 'a>;

struct Column<'a> {
    heading: String,
    width: usize,
    cell: Cell<'a>,
}

fn column<'a>(heading: &str, width: usize, cell: impl Fn(&Totals) -> Option<String> + 'a) -> Column<'a> {
    Column { heading: heading.to_owned(), width: width.max(heading.len()), cell: Box::new(cell) }
}

fn one_word(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_graphic(), "_")
}

fn columns<'a>(tables: &'a [ByName], options: &'a Options) -> Vec<Column<'a>> {
    let seconds = |heading, get: fn(&Totals) -> Option<f64>| {
        column(heading, 12, move |totals| Some(format!("{:.6}", get(totals).unwrap_or_default())))
    };
    let mut columns = vec![
        column("On", 2, |totals| totals.running.then(|| "y".into())),
        column("Called", 10, |totals| Some(totals.calls.to_string())),
        column("Recurse", 7, |totals| (totals.recursive_calls > 0).then(|| totals.recursive_calls.to_string())),
    ];
    if options.cpu_time {
        for (heading, parts) in [("Usr", &CPU_TIME[..1]), ("sys", &CPU_TIME[1..]), ("usr+sys", &CPU_TIME)] {
            let sum = |totals: &Totals| parts.iter().filter_map(|&part| totals.counters.get(part)).sum::<i64>();
            columns.push(column(heading, 9, move |totals| Some(format!("{:.3}", sum(totals) as f64 * 1e-6))));
        }
    }
    columns.push(seconds("Wallclock", |totals| Some(totals.seconds)));
    columns.push(seconds("max", |totals| totals.longest_call));
    columns.push(seconds("min", |totals| totals.shortest_call));
    if let Some(first) = tables.first().and_then(|table| table.timers.first()).filter(|_| options.layout.percent_column)
    {
        let share =
            |totals: &Totals| if first.totals.seconds > 0.0 { totals.seconds / first.totals.seconds } else { 0.0 };
        let heading = format!("%_of_{:_<5.5}", one_word(&first.name));
        columns.push(column(&heading, 9, move |totals| Some(format!("{:.2}", 100.0 * share(totals)))));
    }
    if options.layout.overhead_column {
        columns.push(seconds("UTR Overhead", |totals| Some(totals.calls as f64 * pair_cost())));
    }
    let counted = tables.iter().flat_map(|table| &table.timers).flat_map(|timer| timer.totals.counters.keys());
    let counted: BTreeSet<&String> = counted.filter(|event| !CPU_TIME.contains(&event.as_str())).collect();
    for &event in &counted {
        let heading = one_word(event.trim_start_matches("PAPI_"));
        columns.push(column(&heading, 14, move |totals| totals.counters.get(event).map(i64::to_string)));
    }
    for ratio in options.counters.iter().filter_map(|name| Ratio::named(name)).filter(|_| !counted.is_empty()) {
        let cell = |totals: &Totals| Some(scientific(counters::value(&totals.counters, ratio.name)?, 3));
        columns.push(column(ratio.name.trim_start_matches("GPTL_"), 10, cell));
    }
    columns
}

fn write_table(out: &mut impl Write, corner: &str, rows: &[(String, &Totals)], columns: &[Column]) -> io::Result<()> {
    let width = name_width(rows.iter().map(|(label, _)| label.len()));
    write!(out, "{corner:width$}")?;
    for Column { heading, width, .. } in columns {
        write!(out, " {heading:>width$}")?;
    }
    for (label, totals) in rows {
        write!(out, "\n{label:width$}")?;
        for Column { width, cell, .. } in columns {
            write!(out, " {:>width$}", cell(totals).as_deref().unwrap_or("-"))?;
        }
    }
    writeln!(out, "\n")
}

fn calls(table: &ByName) -> u128 {
    table.timers.iter().map(|timer| u128::from(timer.totals.calls)).sum()
}

pub fn write(out: &mut impl Write, profile: &Profile, world_rank: Option<u32>, options: &Options) -> io::Result<()> {
    let layout = options.layout;
    let tables: Vec<ByName> = profile.threads.iter().map(|thread| thread.by_name()).collect();
    let columns = columns(&tables, options);
    if let Some((rank, world_rank)) = profile.rank.zip(world_rank) {
        writeln!(out, "\n************ PROCESS {rank:6} ({world_rank:6}) ************")?;
        if layout.overhead_line {
            let seconds = tables.first().map_or(0, calls) as f64 * pair_cost();
            writeln!(out, "** TIMING OVERHEAD {:>20} SECONDS *", scientific(seconds, 10).to_uppercase())?;
        }
        writeln!(out)?;
    }
    if layout.preamble {
        write_preamble(out, layout.method)?;
    }
    write_notes(out, &profile.overlapping(), &profile.unmatched_stops)?;
    for (thread, table) in profile.threads.iter().zip(&tables) {
        let row = |(at, depth): (usize, usize)| {
            let (mark, indent) = (if table.callers[at].len() > 1 { '*' } else { ' ' }, "  ".repeat(depth));
            (format!("{mark} {indent}{}", quoted(&table.timers[at].name)), &table.timers[at].totals)
        };
        let rows: Vec<_> = nesting::rows(thread, table, layout.method).into_iter().map(row).collect();
        writeln!(out, "Stats for thread {}:", thread.thread)?;
        write_table(out, "", &rows, &columns)?;
        writeln!(out, "Overhead sum = {} wallclock seconds", scientific(calls(table) as f64 * pair_cost(), 2))?;
        writeln!(out, "Total calls  = {}\n", calls(table))?;
    }
    if layout.thread_comparison && tables.len() > 1 {
        write_thread_comparison(out, profile, &tables, &columns)?;
    }
    if layout.parent_counts {
        for (thread, table) in profile.threads.iter().zip(&tables) {
            write_parent_counts(out, thread.thread, table)?;
        }
    }
    writeln!(out, "End of the call trees.")
}

fn write_preamble(out: &mut impl Write, method: TreeMethod) -> io::Result<()> {
    let method = match method {
        TreeMethod::FirstParent => "first_parent",
        TreeMethod::LastParent => "last_parent",
        TreeMethod::MostFrequent => "most_frequent",
        TreeMethod::FullTree => "full_tree",
    };
    writeln!(out, "Written by laggard-timers {}.", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "Underlying timing routine was {}.", Clock::get().name)?;
    writeln!(out, "A start and a stop cost about {:.0} ns, which is not subtracted.", pair_cost() * 1e9)?;
    writeln!(out, "Print method was {method}.")?;
    writeln!(out, "A row marked * is the total over several parents. The JSON file has the time under each.\n")
}

fn write_thread_comparison(
    out: &mut impl Write,
    profile: &Profile,
    tables: &[ByName],
    columns: &[Column],
) -> io::Result<()> {
    let (mut groups, mut positions) = (Vec::new(), FxHashMap::default());
    for (thread, table) in profile.threads.iter().zip(tables) {
        for timer in &table.timers {
            let at = *positions.entry(&timer.name).or_insert_with(|| {
                groups.push((quoted(&timer.name), Vec::new(), Totals::default()));
                groups.len() - 1
            });
            groups[at].1.push((thread.thread, &timer.totals));
            groups[at].2.add(&timer.totals);
        }
    }
    let mut rows = Vec::new();
    for (name, threads, sum) in groups.iter().filter(|(_, threads, _)| threads.len() > 1) {
        rows.extend(threads.iter().map(|&(thread, totals)| (format!("{thread:03} {name}"), totals)));
        rows.push((format!("SUM {name}"), sum));
    }
    writeln!(out, "Same stats sorted by timer for threaded regions:")?;
    write_table(out, "Thd", &rows, columns)
}

fn write_parent_counts(out: &mut impl Write, thread: u32, table: &ByName) -> io::Result<()> {
    let name = |timer: Option<usize>| timer.map_or("GPTL_ROOT".into(), |at| message::one_line(&table.timers[at].name));
    let mut shared = table.callers.iter().enumerate().filter(|(_, callers)| callers.len() > 1).peekable();
    if shared.peek().is_some() {
        writeln!(out, "Multiple parent info for thread {thread}:")?;
        writeln!(out, "Each block has the calls from each parent, and then the timer with their sum.\n")?;
    }
    for (timer, callers) in shared {
        for &(caller, calls) in callers {
            writeln!(out, "{calls:8} {}", name(caller))?;
        }
        let sum: u128 = callers.iter().map(|&(_, calls)| u128::from(calls)).sum();
        writeln!(out, "{sum:8}   {}\n", name(Some(timer)))?;
    }
    Ok(())
}
