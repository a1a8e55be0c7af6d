//! What I/O costs a run: by layer, file and file system, or for many runs, a row each.

mod cost;
mod habits;
mod tables;

use itertools::Itertools;
use laggard_model::{Diagnostic, IoFlow, IoLayer, IoPlace, Run, Table, Unit, units};
use laggard_page::{Answer, Conclusion, TimeUnit};

use self::cost::Cost;
pub(crate) use self::habits::proposals;
use crate::findings::{self, Stakes};
use crate::statistics::descending;
use crate::{Error, Result};

const FILES_SHOWN: usize = 10;
const JOBS_SHOWN: usize = 30;
const FILE_SYSTEMS_SHOWN: usize = 6;

#[derive(Default)]
pub struct Options {
    /// How many files to put on the page, or jobs if there are several.
    pub top: Option<usize>,
    pub unit: TimeUnit,
}

impl Options {
    /// How many of each layer's files the page needs.
    pub fn files(&self) -> usize {
        self.top.unwrap_or(FILES_SHOWN)
    }
}

pub fn io(runs: &[Run], options: &Options) -> Result<Answer> {
    let mut answer = Answer::default();
    let (recorded, others): (Vec<&Run>, Vec<&Run>) = runs.iter().partition(|run| run.io.is_some());
    match recorded[..] {
        [] => {
            return Err(Error(format!(
                "{}: no I/O was recorded; `io` needs a Darshan log",
                runs.iter().map(Run::source).take(3).join(", ")
            )));
        }
        [run] => one_job(run, options, &mut answer),
        _ => many_jobs(&recorded, options, &mut answer),
    }
    if !others.is_empty() {
        answer
            .diagnostics
            .push(Diagnostic::note(format!("left out {} with no record of I/O", units::plural(others.len(), "run"))));
    }
    answer.tables = tables::all(&recorded);
    Ok(answer)
}

fn layers(run: &Run) -> &[IoLayer] {
    run.io.as_deref().unwrap_or_default()
}

fn findings_of(run: &Run, unit: TimeUnit) -> Vec<Conclusion> {
    Stakes::of(run, unit).choose(proposals(run, unit))
}

fn many_jobs(runs: &[&Run], options: &Options, answer: &mut Answer) {
    let jobs = runs.iter().map(|&run| (run, Cost::of(run)));
    let jobs =
        jobs.sorted_by(|a, b| descending(a.1.map(|cost| cost.seconds), b.1.map(|cost| cost.seconds))).collect_vec();
    let shown = &jobs[..jobs.len().min(options.top.unwrap_or(JOBS_SHOWN))];
    answer.title(format!("{}, by the time that the slowest rank spent in I/O", units::plural(runs.len(), "job")));
    answer.report(findings::largest(runs.iter().flat_map(|run| findings_of(run, options.unit))));
    answer.display(
        Table::of("jobs", shown)
            .text("run", |(run, _)| &run.label)
            .integer("ranks", |(run, _)| run.ranks)
            .seconds("elapsed", |(run, _)| run.elapsed)
            .seconds("I/O", |(_, cost)| cost.map(|cost| cost.seconds))
            .real("share", Unit::Share, |(_, cost)| cost.and_then(|cost| cost.share))
            .real("bytes", Unit::Bytes, |(run, _)| cost::stored_bytes(run).map(|bytes| bytes as f64))
            .maybe_text("layer", |(_, cost)| cost.map(|cost| cost.layer.name.clone()))
            .optional()
            .maybe_text("state", |(run, _)| {
                let partial = layers(run).iter().any(|layer| layer.partial).then_some("partial");
                if run.complete { partial } else { Some("incomplete") }
            })
            .maybe_text("case", |(run, _)| run.case.as_ref())
            .optional()
            .build(),
    );
    if jobs.len() > shown.len() {
        answer.note(format!("{} more with --top or --table jobs.", jobs.len() - shown.len()));
    }
}

fn one_job(run: &Run, options: &Options, answer: &mut Answer) {
    answer.title(&run.label);
    let layers = layers(run);
    if layers.is_empty() {
        return answer.text(if run.complete { "No I/O was recorded." } else { "No I/O could be read." });
    }
    answer.text(cost::describe(run, options.unit).unwrap_or_else(|| "The time in I/O is unknown.".to_owned()));
    answer.report(findings_of(run, options.unit));
    let share =
        |layer: &IoLayer, part: usize| layer.sums?.seconds().map(|parts| parts[part] / parts.iter().sum::<f64>());
    answer.display(
        Table::of("modules", layers)
            .text("layer", |layer| format!("{}{}", layer.name, if layer.partial { " +" } else { "" }))
            .real("bytes", Unit::Bytes, |layer| layer.bytes.map(|bytes| bytes as f64))
            .seconds("time", cost::time)
            .real("MiB/s", Unit::Plain, |layer| Some(cost::rate(layer)? / f64::from(1 << 20)))
            .real("read", Unit::Share, |layer| share(layer, 0))
            .real("write", Unit::Share, |layer| share(layer, 1))
            .real("metadata", Unit::Share, |layer| share(layer, 2))
            .real("bytes read", Unit::Bytes, |layer| layer.sums.map(|sums| sums.read.bytes as f64))
            .optional()
            .real("written", Unit::Bytes, |layer| layer.sums.map(|sums| sums.write.bytes as f64))
            .optional()
            .integer("files", |layer| Some(layer.classes.first()?.files))
            .optional()
            .build(),
    );
    let partial = if layers.iter().any(|layer| layer.partial) { " + lacks some records." } else { "" };
    answer.note(format!(
        "Time is the slowest rank's; read, write and metadata divide the time of all ranks. Layers overlap one \
         another and MPI time: do not add them.{partial}"
    ));
    details(layers, options.files(), answer);
}

fn details(layers: &[IoLayer], top: usize, answer: &mut Answer) {
    let mut section = |heading: &str, table: Table| {
        if !table.is_empty() {
            answer.heading(heading);
            answer.display(table);
        }
    };
    // A file is listed once, under the layer in which it cost most.
    let files = layers.iter().flat_map(|layer| layer.files.iter().take(top).map(move |file| (layer, file)));
    let files = files.filter(|(_, file)| file.time > 0.0).sorted_by(|a, b| b.1.time.total_cmp(&a.1.time));
    let files = files.unique_by(|(_, file)| file.id).take(top).collect_vec();
    section(
        "Costliest files",
        Table::of("files", &files)
            .text("file", |(_, file)| file.name.clone().unwrap_or_else(|| format!("id {}", file.id).into()))
            .text("layer", |(layer, _)| layer.name.clone())
            .seconds("time", |(_, file)| file.time)
            .real("read", Unit::Bytes, |(_, file)| file.read as f64)
            .real("written", Unit::Bytes, |(_, file)| file.written as f64)
            .integer("ranks", |(_, file)| file.ranks)
            .optional()
            .build(),
    );
    let stored = || layers.iter().filter(|layer| layer.place != IoPlace::Library);
    let systems = stored().flat_map(|layer| layer.file_systems.iter().map(move |system| (layer, system)));
    let systems = systems.sorted_by(|a, b| descending(a.1.time, b.1.time)).take(FILE_SYSTEMS_SHOWN).collect_vec();
    section(
        "File systems",
        Table::of("file_systems", &systems)
            .text("mount", |(_, system)| system.name.clone())
            .maybe_text("type", |(_, system)| system.kind.clone())
            .text("layer", |(layer, _)| layer.name.clone())
            .integer("files", |(_, system)| Some(system.files))
            .real("bytes", Unit::Bytes, |(_, system)| system.bytes as f64)
            .seconds("all ranks", |(_, system)| system.time.filter(|&time| time >= 0.0))
            .build(),
    );
    let classed = layers.iter().filter(|layer| layer.classes.len() > 1).collect_vec();
    let mut classes = Table::of("classes", &classed).text("layer", |layer| layer.name.clone());
    for (at, class) in classed.first().into_iter().flat_map(|layer| layer.classes.iter().enumerate().skip(1)) {
        classes = classes.maybe_text(&class.name.replace('_', " "), |layer| {
            let class = layer.classes.get(at).filter(|class| class.files > 0)?;
            Some(format!("{} ({})", class.files, units::bytes(class.bytes as f64)))
        });
    }
    section("Files by class", classes.build());
    let flows = layers.iter().filter_map(|layer| Some((layer, layer.sums?))).flat_map(|(layer, sums)| {
        [("reads", sums.read), ("writes", sums.write)]
            .map(|(verb, flow)| Some((format!("{} {verb}", layer.name), flow.by_size?)))
    });
    let flows = flows.flatten().filter(|(_, counts)| counts.iter().any(|&count| count > 0)).collect_vec();
    let bins = (0..IoFlow::SIZES.len()).filter(|&bin| flows.iter().any(|(_, counts)| counts[bin] > 0)).collect_vec();
    let sizes = Table::of("sizes", &bins).text("size", |&bin| IoFlow::SIZES[bin].0);
    let sizes = flows
        .iter()
        .fold(sizes, |sizes, (name, counts)| sizes.integer(name, |&bin| Some(counts[bin]).filter(|&n| n > 0)));
    section("Accesses by size", sizes.build());
}
