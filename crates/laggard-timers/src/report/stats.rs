//! The table of statistics over ranks, in the layout that CIME's getTiming matches.

use std::io::{self, Write};

use super::summary::{Extreme, Summary};
use super::{name_width, quoted, scientific, write_notes};

pub fn write(out: &mut impl Write, summary: &Summary, ranks: u32) -> io::Result<()> {
    let names: Vec<String> = summary.timers.iter().map(|row| quoted(&row.name)).collect();
    let width = name_width(names.iter().map(String::len));
    writeln!(out, "\n***** GLOBAL STATISTICS ({ranks:6} MPI TASKS) *****\n")?;
    writeln!(out, "Written by laggard-timers {}.", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "Counts and totals are sums over threads of all ranks; the extremes are one thread's totals.")?;
    writeln!(out, "A timer that is marked y was still running, and shows only its finished calls.")?;
    write_notes(out, &summary.overlapping, &summary.unmatched_stops)?;
    writeln!(out)?;
    let extremes = "   wallmax (proc   thrd  )   wallmin (proc   thrd  )";
    writeln!(out, "{:width$} on  processes  threads        count      walltotal{extremes}", "name")?;
    for (row, name) in summary.timers.iter().zip(names) {
        let (on, total) = (if row.running { 'y' } else { '-' }, scientific(row.seconds, 6));
        write!(out, "{name:width$}  {on} {:10} {:8} {:12} {total:>14}", row.ranks, row.threads, row.calls)?;
        for Extreme { seconds, rank, thread } in [row.slowest, row.fastest_thread].map(Option::unwrap_or_default) {
            write!(out, " {seconds:9.3} ({rank:6} {thread:6})")?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}
