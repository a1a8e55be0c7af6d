//! The whole tables of `io`.

use itertools::Itertools;
use laggard_analysis::io::IoReport;
use laggard_analysis::measures::io::{self, layers};
use laggard_model::{IoFlow, IoGroup, IoLayer, IoSums, Run, Table, TableBuilder, Unit};

/// Something of one layer of one run.
type InLayer<'a, T> = (&'a Run, &'a IoLayer, T);

fn rows<'a, I: IntoIterator>(runs: &[&'a Run], items: impl Fn(&'a IoLayer) -> I) -> Vec<InLayer<'a, I::Item>> {
    let layers = runs.iter().flat_map(|&run| layers(run).iter().map(move |layer| (run, layer)));
    layers.flat_map(|(run, layer)| items(layer).into_iter().map(move |item| (run, layer, item))).collect()
}

fn start<'a, 'b, T>(name: &str, rows: &'b [InLayer<'a, T>]) -> TableBuilder<'b, InLayer<'a, T>> {
    Table::of(name, rows).text("run", |row| &row.0.label).text("module", |row| row.1.name.clone())
}

pub fn all(report: &IoReport<'_>) -> Vec<Table> {
    let runs = &report.jobs.iter().map(|(run, _)| *run).collect_vec();
    let (classes, systems) = (rows(runs, |layer| &layer.classes), rows(runs, |layer| &layer.file_systems));
    let classes = start("classes", &classes).text("class", |row| row.2.name.clone());
    let systems = start("file_systems", &systems).text("mount", |row| row.2.name.clone());
    let systems = systems.maybe_text("type", |row| row.2.kind.clone());
    vec![modules(runs), jobs(report), files(runs), groups(classes), groups(systems), sizes(runs)]
}

fn modules(runs: &[&Run]) -> Table {
    let rows = rows(runs, |layer| [layer.sums]);
    let part = |row: &InLayer<'_, Option<IoSums>>, part: usize| Some(row.2?.seconds()?[part]);
    let own = |layer: &IoLayer| layer.times.as_ref()?.slowest_own();
    start("modules", &rows)
        .integer("records", |row| row.1.records)
        .integer("bytes", |row| row.1.bytes)
        .unit(Unit::Bytes)
        .seconds("time", |row| io::time(row.1))
        .flag("partial", |row| row.1.partial)
        .real("rate", Unit::Bytes, |row| io::rate(row.1))
        .integer("slowest_rank", |row| Some(own(row.1)?.0))
        .seconds("unique_time", |row| io::unique_time(row.1))
        .seconds("shared_time", |row| row.1.times.as_ref()?.sound_shared())
        .integer("read", |row| Some(row.2?.read.bytes))
        .unit(Unit::Bytes)
        .integer("written", |row| Some(row.2?.write.bytes))
        .unit(Unit::Bytes)
        .integer("opens", |row| Some(row.2?.opens))
        .integer("reads", |row| Some(row.2?.read.calls))
        .integer("writes", |row| Some(row.2?.write.calls))
        .integer("misaligned", |row| row.2?.misaligned)
        .seconds("read_time", |row| part(row, 0))
        .seconds("write_time", |row| part(row, 1))
        .seconds("metadata_time", |row| part(row, 2))
        .build()
}

fn jobs(report: &IoReport<'_>) -> Table {
    Table::of("jobs", &report.jobs)
        .text("run", |(run, _)| &run.label)
        .maybe_text("case", |(run, _)| run.case.as_ref())
        .maybe_text("date", |(run, _)| run.date.as_ref())
        .integer("ranks", |(run, _)| run.ranks)
        .seconds("elapsed", |(run, _)| run.elapsed)
        .seconds("time", |(_, cost)| cost.map(|cost| cost.seconds))
        .real("share", Unit::Share, |(_, cost)| cost.and_then(|cost| cost.share))
        .maybe_text("module", |(_, cost)| cost.map(|cost| cost.layer.name.clone()))
        .integer("bytes", |(run, _)| io::stored_bytes(run))
        .unit(Unit::Bytes)
        .flag("partial", |(run, _)| io::is_partial(run))
        .flag("complete", |(run, _)| run.complete)
        .text("source", |(run, _)| run.source())
        .build()
}

fn files(runs: &[&Run]) -> Table {
    let rows = rows(runs, |layer| &layer.files);
    start("files", &rows)
        .maybe_text("file", |row| row.2.name.clone())
        .text("id", |row| row.2.id.to_string())
        .maybe_text("mount", |row| row.2.mount.clone())
        .integer("ranks", |row| row.2.ranks)
        .integer("read", |row| Some(row.2.read))
        .unit(Unit::Bytes)
        .integer("written", |row| Some(row.2.written))
        .unit(Unit::Bytes)
        .seconds("time", |row| row.2.sound_time())
        .seconds("read_time", |row| row.2.sound_seconds()[0])
        .seconds("write_time", |row| row.2.sound_seconds()[1])
        .seconds("metadata_time", |row| row.2.sound_seconds()[2])
        .build()
}

fn groups(table: TableBuilder<'_, InLayer<'_, &IoGroup>>) -> Table {
    table
        .integer("files", |row| Some(row.2.files))
        .integer("bytes", |row| Some(row.2.bytes))
        .unit(Unit::Bytes)
        .seconds("total_time", |row| row.2.sound_time())
        .build()
}

fn sizes(runs: &[&Run]) -> Table {
    let rows = rows(runs, |layer| {
        let counts = layer.sums.and_then(|sums| sums.read.by_size.zip(sums.write.by_size));
        counts.into_iter().flat_map(|(reads, writes)| itertools::izip!(IoFlow::SIZES, reads, writes))
    });
    start("sizes", &rows)
        .text("size", |row| row.2.0.0)
        .integer("up_to", |row| row.2.0.1)
        .integer("reads", |row| Some(row.2.1))
        .integer("writes", |row| Some(row.2.2))
        .build()
}
