//! Cube 4, the profile of Score-P: a time and a count of visits for each call path and thread.

mod anchor;
mod archive;
mod metric;
mod places;
mod rows;
mod short_regions;
mod tree;
mod usage;

use std::io::{self, BufRead};

use laggard_model::{Clock, Diagnostic, Run, Stat, Timer};

use self::anchor::Anchor;
use self::archive::Archive;
use self::metric::Values;
use self::places::Places;
use self::tree::Tree;
use crate::format::{Format, Reading};
use crate::input::{Opened, Provenance};
use crate::sink::Sink;
use crate::{gather, report, set_up};

const FORMAT_NAME: &str = "cube";

pub fn format() -> Format {
    Format {
        name: FORMAT_NAME.into(),
        title: "Score-P's profile (Cube 4)".into(),
        how: "Build with `scorep mpicc …`; a run writes scorep-*/profile.cubex.".into(),
        usual_names: ["*.cubex"].map(String::from).into(),
        reading: Reading::binary(archive::recognise, read),
    }
}

fn read(stream: &mut dyn BufRead, sink: &mut Sink) -> io::Result<()> {
    let archive = Archive::new(Opened::of(stream, sink)?)?;
    let anchor = Anchor::parse(&archive.anchor()?)?;
    match Values::of(&archive, &anchor)? {
        Ok(values) => report::deliver(build(&anchor, &values, sink)?, sink),
        Err(why) => {
            sink.why_no_times = Some(why);
            sink.diagnostics
                .extend((sink.provenance != Provenance::Named).then(|| Diagnostic::note(why).in_file(sink.file())));
        }
    }
    Ok(())
}

fn build(anchor: &Anchor, values: &Values<'_>, sink: &Sink) -> io::Result<Run> {
    let (threads, streams) = (Places::threads(anchor), Places::streams(anchor));
    let mut run = Run::new(FORMAT_NAME, sink.file());
    let program = anchor.nodes.first().map(|root| anchor.region(root)).filter(|region| region.is_program());
    run.case = program.map(|region| region.name.to_string());
    (run.ranks, run.threads) = (Some(threads.ranks.len() as u32), threads.most_a_rank());
    run.nodes = Some(threads.node_count());
    if let Some(host) = threads.ranks.first().and_then(|rank| anchor.host(rank.system_node)) {
        set_up::host(&mut run, &host, sink.origin(0));
    }

    // Tasks have a tree of their own, and are also listed where they ran.
    let is_task = anchor.within(|region| region.is_artificial() && region.name == "TASKS");
    let tree = |name, places, has: &dyn Fn(usize) -> bool| Tree::new(name, anchor, values, places, has, sink);
    let main = tree("run", &threads, &|node| !is_task[node])?;
    let tasks = tree("tasks", &threads, &|node| is_task[node])?;
    let is_kernel = |node| !streams.ranks.is_empty() && !anchor.region(&anchor.nodes[node]).is_artificial();
    let mut device = tree("GPU", &streams, &is_kernel)?;
    device.part.timers.iter_mut().for_each(|timer| timer.gauge = Clock::Device.into());

    usage::add(&main, values, &threads, &mut run)?;
    short_regions::add(&main, &mut run);
    let kernels = device.part.timers.iter().filter(|timer| timer.parent().is_none()).filter_map(Timer::total);
    report::quote(
        &mut run,
        "GPU kernels",
        kernels.reduce(|a, b| a + b).map(|all| all / threads.ranks.len() as f64),
        "s a rank",
    );
    run.parts.extend([main.part, device.part, tasks.part]);
    run.parts.iter_mut().for_each(gather::drop_unused);
    if run.parts[0].timers.is_empty() {
        return Err(io::Error::other("no thread has any time in it"));
    }
    run.parts.retain(|part| !part.timers.is_empty());
    // Older versions have several roots, for what runs before and after `main`.
    let least = run.elapsed.map(|elapsed| gather::WHOLE * elapsed);
    let spans_run =
        |timer: &Timer| timer.parent().is_none() && timer.ranks() == run.ranks && timer.time(Stat::Max) >= least;
    run.parts[0].whole = run.parts[0].timers.iter().position(spans_run);
    Ok(run)
}
