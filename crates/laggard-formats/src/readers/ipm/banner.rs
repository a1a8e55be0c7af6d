//! The banner that IPM prints at `MPI_Finalize`.

use itertools::Itertools;
use laggard_model::{Bounds, Kind, Structure, Timer, TimerId, UsageSummary};

use super::{COMPUTATION, MPI, REGIONS, WALLCLOCK};
use crate::fields::{after, base_name, is_rule, real};
use crate::format::{Format, Line, LineReader, LineRequest, Reading, new_reader};
use crate::report::{self, PrintedTable, quote, spread};
use crate::set_up;
use crate::sink::Sink;

pub const FORMAT_NAME: &str = "ipm";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "IPM's banner".into(),
        how: "Preload libipm.so; IPM_REPORT=full adds each MPI call and region.".into(),
        usual_names: Vec::new(),
        reading: Reading::lines(&[COMMAND], new_reader::<Reader>),
    }
}

const COMMAND: &str = "# command ";
const MOST_FOREIGN_LINES: usize = 20;

struct Banner {
    whole: PrintedTable,
    regions: PrintedTable,
    /// The region whose block is being read, and its MPI time once that has been.
    region: Option<TimerId>,
    mpi: Option<TimerId>,
    lists_calls: bool,
    at_rule: bool,
    /// Other output since the last rule, which may or may not have been the banner's end.
    lines_after_rule: usize,
}

#[derive(Default)]
struct Reader(Option<Banner>);

impl LineReader for Reader {
    fn line(&mut self, line: Line<'_>, sink: &mut Sink) -> LineRequest {
        let text = line.text.trim_ascii();
        if let Some(command) = text.strip_prefix(COMMAND).and_then(|rest| rest.trim_start().strip_prefix(':')) {
            self.hand_over(sink);
            let [mut whole, regions] =
                [(); 2].map(|()| PrintedTable::new(FORMAT_NAME, Structure::Tree, sink.origin(line.number)));
            let mut words = command.split_whitespace();
            whole.run.case = words.next().map(|program| base_name(program).to_owned());
            whole.run.arguments = Some(words.join(" ")).filter(|arguments| !arguments.is_empty());
            self.0 = Some(Banner {
                whole,
                regions,
                region: None,
                mpi: None,
                lists_calls: false,
                at_rule: false,
                lines_after_rule: 0,
            });
        } else if let Some(banner) = &mut self.0 {
            let is_own = text.starts_with(if banner.lines_after_rule > 0 { "# region " } else { "#" });
            if is_own && !text.starts_with("##IPM") {
                (banner.at_rule, banner.lines_after_rule) = (is_rule(text, '#'), 0);
                if !line.unfinished && banner.read(&text[1..], line.number).is_none() {
                    banner.whole.bad_row(line, sink);
                }
            } else if banner.lines_after_rule > MOST_FOREIGN_LINES || banner.whole.run.ranks.is_none() {
                self.hand_over(sink);
            } else if banner.at_rule {
                banner.lines_after_rule += 1;
            }
        }
        LineRequest::next_line_if(self.0.is_some())
    }

    fn finish(mut self: Box<Self>, sink: &mut Sink) {
        self.hand_over(sink);
    }
}

impl Reader {
    fn hand_over(&mut self, sink: &mut Sink) {
        let Some(Banner { mut whole, regions, at_rule, .. }) = self.0.take() else { return };
        if whole.run.ranks.is_none() {
            return;
        }
        add_usage(&mut whole);
        let mut regions = regions.into_run(true);
        regions.parts.iter_mut().for_each(|part| part.name = REGIONS.into());
        whole.run.parts = regions.parts;
        report::deliver(whole.into_run(at_rule), sink);
    }
}

impl Banner {
    fn read(&mut self, text: &str, line: u64) -> Option<()> {
        let ranks = self.whole.run.ranks;
        let report = if self.region.is_some() { &mut self.regions } else { &mut self.whole };
        let words = text.split([' ', ':']).filter(|word| !word.is_empty()).collect_vec();
        let quoted = || text.split('\'').skip(1).step_by(2);
        let times = |[total, mean, min, max]: [&str; 4]| {
            Some(Timer { total: real(total)?.into(), ranks: ranks.into(), ..spread(real(min), real(mean), real(max)) })
        };
        match words[..] {
            [] => self.lists_calls = false,
            _ if is_rule(text, '#') => self.lists_calls = false,
            ["mpi_tasks", ..] => (report.run.ranks, report.run.nodes) = (after(text, ":"), after(text, " on ")),
            ["start", .., "host", host] => {
                report.run.date = text.split_once(" host ").and_then(|(start, _)| set_up::date_at_end(start));
                report.host(host, line);
            }
            ["energy", "(j)", joules, ..] => report.run.energy = real(joules).filter(|&joules| joules > 0.0),
            ["omp_thrds", threads, ..] => report.run.threads = threads.parse().ok(),
            ["region", ..] => {
                (self.region, self.mpi) = (Some(self.regions.push(quoted().next()?, line, Timer::default())), None);
            }
            ["nesting", ..] => {
                let outer = quoted().collect_vec().into_iter().nth_back(1);
                let parent = report.part.timers.iter().rposition(|timer| Some(&*timer.name) == outer);
                parent.zip(self.region).into_iter().for_each(|(parent, region)| report.part.nest(region, parent));
            }
            [WALLCLOCK, a, b, c, d] => {
                let id = self.region.unwrap_or_else(|| report.push(WALLCLOCK, line, Timer::default()));
                let Timer { name, parent, origin, .. } = report.part.timers[id].clone();
                report.part.timers[id] = Timer { name, parent, origin, ..times([a, b, c, d])? };
                self.whole.part.whole = self.whole.part.find(WALLCLOCK);
            }
            // It recurs, indented, as a percentage and as a count.
            [MPI, a, b, c, d] if self.mpi.is_none() => {
                let parent = self.region.or(report.part.whole);
                self.mpi = Some(report.push(
                    MPI,
                    line,
                    Timer { parent: parent.into(), kind: Kind::Mpi, ..times([a, b, c, d])? },
                ));
            }
            ["[time]", ..] => self.lists_calls = true,
            [name, total, calls, ..] if self.lists_calls => {
                let each = |sum| Some(real(sum)? / f64::from(ranks?.max(1)));
                let (parent, kind) = if name.starts_with("MPI_") {
                    (self.mpi, Kind::Mpi)
                } else {
                    (self.region.or(report.part.whole), Kind::Unknown)
                };
                let timer = Timer {
                    parent: parent.into(),
                    kind,
                    ranks: ranks.into(),
                    calls: each(calls).into(),
                    ..spread(None, Some(each(total)?), None)
                };
                report.push(name, line, timer);
            }
            _ => {}
        }
        Some(())
    }
}

fn add_usage(report: &mut PrintedTable) -> Option<()> {
    let (whole, part) = (report.part.whole?, &report.part);
    let (wall, mpi) = (&part.timers[whole], &part.timers[part.find(MPI)?]);
    let (elapsed, useful_mean, line) = (wall.max()?, wall.mean()? - mpi.mean()?, wall.origin.line);
    // The rank with least MPI time ran for at least the least time, and no rank for more than the most.
    let useful_max = Bounds { low: useful_mean.max(wall.min()? - mpi.min()?), high: elapsed - mpi.min()? };
    let percent = 100.0 * mpi.mean()? / wall.mean()?;
    report.run.usage.summary = Some(UsageSummary { elapsed, useful_mean, useful_max, busiest_node: None });
    quote(&mut report.run, "communication", Some(percent), "%");
    let outside = Timer { parent: whole.into(), kind: Kind::Computation, ..spread(None, Some(useful_mean), None) };
    let others = report.part.timers.iter().positions(|timer| timer.parent() == Some(whole) && timer.name != MPI);
    let others = others.collect_vec();
    let computation = report.push(COMPUTATION, line, outside);
    others.into_iter().for_each(|id| report.part.nest(id, computation));
    Some(())
}
