//! CP2K's timing table.

use laggard_model::{Structure, Timer, Unit};

use crate::fields::{FromRight, after, is_rule};
use crate::format::{Format, Line, LineReader, LineRequest, Reading, new_reader};
use crate::report::{self, PrintedTable, spread};
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "cp2k";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "CP2K's timing table".into(),
        how: "Printed at the end of every run.".into(),
        usual_names: Vec::new(),
        reading: Reading::lines(&[PROJECT, RANKS, THREADS, HEADER], new_reader::<Reader>),
    }
}

const PROJECT: &str = "GLOBAL| Project name";
const RANKS: &str = "GLOBAL| Total number of message passing processes";
const THREADS: &str = "GLOBAL| Number of threads for this process";
/// The table of energies has the same layout and other titles.
const HEADER: &str = "SELF TIME  ";

#[derive(Default)]
struct Reader {
    report: Option<PrintedTable>,
    in_table: bool,
    has_max_rank: bool,
}

impl LineReader for Reader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> LineRequest {
        let text = line.text.trim_ascii();
        let is_header = text.starts_with("SUBROUTINE") && text.contains(HEADER);
        if text.contains(PROJECT) || is_header && self.in_table {
            self.hand_over(false, sink);
        } else if self.report.is_none() && !is_header && !text.contains("GLOBAL|") {
            return LineRequest::NextMarker;
        }
        let report = self
            .report
            .get_or_insert_with(|| PrintedTable::new(FORMAT_NAME, Structure::Flat, sink.origin(line.number)));
        if is_header || text.starts_with("MAXIMUM") {
            self.in_table = true;
            self.has_max_rank |= text.contains("MAXRANK");
        } else if !self.in_table {
            let run = &mut report.run;
            run.case = run.case.take().or(after(text, PROJECT));
            (run.ranks, run.threads) = (after(text, RANKS).or(run.ranks), after(text, THREADS).or(run.threads));
        } else if is_rule(text, '-') {
            self.hand_over(true, sink);
        } else if line.unfinished || row(report, line, self.has_max_rank).is_none() {
            report.bad_row(line, sink);
        }
        LineRequest::next_line_if(self.in_table)
    }

    fn finish(mut self: Box<Self>, sink: &mut Sink) {
        self.hand_over(false, sink);
    }
}

impl Reader {
    fn hand_over(&mut self, ended: bool, sink: &mut Sink) {
        if let Some(mut report) = std::mem::take(self).report {
            report.part.whole = report.part.find("CP2K");
            report::deliver(report.into_run(ended), sink);
        }
    }
}

fn row(report: &mut PrintedTable, line: Line<'_>, has_max_rank: bool) -> Option<()> {
    let mut row = FromRight::new(line.text);
    let busiest = if has_max_rank { row.numbers::<1>()?[0] } else { None };
    let [calls, depth, exclusive, exclusive_max, mean, max] = row.numbers()?;
    let name = row.rest().trim_ascii();
    let id = report.push(
        name,
        line.number,
        Timer { calls: calls.into(), exclusive: exclusive.into(), ..spread(None, mean, max) },
    );
    report.extra(id, "self_max", Unit::Seconds, exclusive_max);
    report.extra(id, "self_max_rank", Unit::Count, busiest);
    report.extra(id, "stack_depth", Unit::Plain, depth);
    Some(())
}
