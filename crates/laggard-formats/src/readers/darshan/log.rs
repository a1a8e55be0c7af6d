//! Gathers what the caller wants of each module, and makes a run of it all.

use std::sync::Arc;

use itertools::Itertools;
use laggard_model::{Diagnostic, IoLayer, Name, Run, units};
use rustc_hash::FxHashMap;

use super::apmpi::Apmpi;
use super::files::Files;
use super::job::Job;
use super::layer::Fold;
use super::layout::{Record, name};
use super::modules::{Module, Shape};
use super::rows::{Machine, Rows};
use super::{BINARY_NAME, timers};
use crate::Options;
use crate::sink::Sink;

/// Takes one module's records.
pub struct Collector {
    pub module: &'static Module,
    pub version: u32,
    pub records: u64,
    /// Darshan ran out of room for the module.
    pub is_partial: bool,
    /// Why records are missing from the file.
    pub damage: Option<&'static str>,
    pub rows: Option<Rows>,
    pub mpi: Option<Apmpi>,
    pub fold: Option<Fold>,
    /// The summary that a text has in place of records.
    pub printed: Option<IoLayer>,
    pub machine: Option<Machine>,
}

impl Collector {
    /// Takes a record that is a list of counters.
    pub fn counters(&mut self, record: Record<'_>, servers: Option<&[i64]>) {
        self.records += 1;
        self.mpi.iter_mut().for_each(|mpi| mpi.add(record));
        self.fold.iter_mut().for_each(|fold| fold.add(record));
        if let Some(rows) = &mut self.rows {
            rows.counters(record, self.module.layout(self.version));
            servers.inspect(|servers| rows.servers(servers));
            if self.module.shape == Shape::Apxc {
                rows.machine(self.machine.get_or_insert_default());
            }
        }
    }

    fn files(&mut self) -> Option<&mut Files> {
        self.fold.as_mut()?.files.as_mut()
    }

    fn layer(&mut self, job: &Job) -> Option<IoLayer> {
        let mut fold = self.fold.take()?;
        let mut layer = match self.printed.take() {
            Some(printed) if self.records == 0 => IoLayer { place: fold.summary().place, ..printed },
            // Nothing is known of it, which is not the same as no I/O.
            _ if self.records == 0 => IoLayer { place: fold.summary().place, ..IoLayer::default() },
            _ => IoLayer { records: Some(self.records), ..fold.summary() },
        };
        fold.files.filter(|_| self.records > 0).into_iter().for_each(|files| files.describe(&mut layer, job));
        Some(IoLayer { name: self.module.name.into(), partial: self.is_partial || self.damage.is_some(), ..layer })
    }
}

pub struct DarshanLog {
    pub job: Job,
    options: Arc<Options>,
    has_mpi: bool,
    modules: Vec<Collector>,
    /// For the modules' own tables, if any is wanted.
    names: Option<FxHashMap<u64, Name>>,
    warnings: Vec<String>,
    is_damaged: bool,
}

impl DarshanLog {
    pub fn new(job: Job, options: Arc<Options>, has_mpi: bool) -> Self {
        let has_tables =
            Module::in_slots(u32::MAX).any(|module| module.shape != Shape::Apmpi && options.wants(module.table));
        let names = has_tables.then(FxHashMap::default);
        Self { job, options, has_mpi, modules: Vec::new(), names, warnings: Vec::new(), is_damaged: false }
    }

    fn files_to_list(&self) -> Option<usize> {
        if self.options.wants("files") { Some(usize::MAX) } else { self.options.data.io_files }
    }

    /// Without MPI times, the time in I/O is all that tells the ranks apart.
    fn wants_io(&self) -> bool {
        self.options.data.io_beside_usage || !self.has_mpi
    }

    pub fn needs_names(&self) -> bool {
        self.names.is_some() || self.files_to_list().is_some()
    }

    /// None if nothing of the module is wanted.
    pub fn collector(&self, module: &'static Module, version: u32) -> Option<Collector> {
        let is_mpi = module.shape == Shape::Apmpi;
        let rows = (!is_mpi && self.options.wants(module.table)).then(Rows::default);
        let mpi = (is_mpi && self.options.data.usage).then(Apmpi::default);
        let plan = self.wants_io().then(|| module.plan(version)).flatten();
        let fold = plan.map(|plan| Fold::new(plan, self.files_to_list().map(Files::new)));
        let (records, is_partial, damage, printed, machine) = Default::default();
        (rows.is_some() || mpi.is_some() || fold.is_some()).then_some(Collector {
            module,
            version,
            records,
            is_partial,
            damage,
            rows,
            mpi,
            fold,
            printed,
            machine,
        })
    }

    pub fn add(&mut self, mut collector: Collector) {
        let name = collector.module.name;
        if let Some(damage) = collector.damage {
            self.lose(format!("{name} {damage}; read {}", units::plural(collector.records as usize, "record")));
        }
        if collector.is_partial {
            self.warn(format!(
                "{name} is partial: Darshan ran out of room for its records, so its totals are lower bounds \
                 (raise MAX_RECORDS and MODMEM in Darshan's configuration)"
            ));
        }
        collector.files().into_iter().for_each(Files::choose);
        self.modules.push(collector);
    }

    /// Comes after all modules. An id's first name that is not empty counts.
    pub fn name(&mut self, id: u64, text: &[u8]) {
        if text.is_empty() {
            return;
        }
        self.modules.iter_mut().filter_map(Collector::files).for_each(|files| files.name(id, text, &self.job));
        if let Some(names) = &mut self.names {
            names.entry(id).or_insert_with(|| name(text).unwrap_or_default());
        }
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.warnings.push(text.into());
    }

    /// Warns of something that makes the run incomplete.
    pub fn lose(&mut self, text: impl Into<String>) {
        self.is_damaged = true;
        self.warn(text);
    }

    pub fn finish(mut self, sink: &mut Sink) {
        let mut run = Run::new(BINARY_NAME, sink.file());
        if self.job.ranks.is_none() {
            self.lose("the job record is damaged, so the run's size and time are unknown");
        } else {
            self.job.describe(&mut run);
        }
        if self.job.is_unfinished {
            self.lose("the job did not reach its end, so its run time is unknown and ranks may be missing");
        }
        if self.job.format == "3.20" {
            self.warn("Darshan 3.2.0 wrote this log, and had a fault that corrupts the counters of shared files");
        }
        run.complete = !self.is_damaged;
        let mut layers = Vec::new();
        // Regions come in any order.
        let slot =
            |collector: &Collector| Module::in_slots(u32::MAX).position(|known| known.name == collector.module.name);
        for mut collector in std::mem::take(&mut self.modules).into_iter().sorted_by_key(slot) {
            layers.extend(collector.layer(&self.job));
            run.tables_on_request.push(collector.module.table.into());
            if let Some(mpi) = collector.mpi.filter(|_| collector.records > 0) {
                let is_whole = !(collector.is_partial || collector.damage.is_some() || self.job.is_unfinished);
                self.add_mpi(mpi, is_whole, &mut run);
            }
            if let Some((rows, names)) = collector.rows.zip(self.names.as_ref()) {
                run.add_table(rows.table(collector.module.table, names, &self.job));
            }
        }
        for layer in layers.iter().filter(|layer| layer.sums.is_some_and(|sums| sums.seconds().is_none())) {
            self.warn(format!("Darshan recorded negative times for {}, so its times cannot be trusted", layer.name));
        }
        run.io = self.wants_io().then_some(layers);
        run.tables_on_request.extend(["darshan_job", "mounts"].map(Name::new_static));
        if self.options.wants("darshan_job") {
            run.add_table(self.job.table());
        }
        if self.options.wants("mounts") {
            run.add_table(self.job.mount_table());
        }
        let part = timers::part(&run, &sink.origin(0), self.job.is_unfinished);
        run.parts.extend(Some(part).filter(|part| !part.timers.is_empty()));
        self.warnings.into_iter().for_each(|text| sink.report(Diagnostic::warning(text)));
        sink.run(run);
    }

    fn add_mpi(&mut self, mpi: Apmpi, is_whole: bool, run: &mut Run) {
        run.usage = mpi.into_usage(run.ranks.filter(|_| is_whole), run.elapsed);
        let Some(calls) = &run.usage.calls else { return };
        let missing = (run.ranks.unwrap_or(0) as usize).saturating_sub(calls.ranks.len());
        if missing == 0 {
            let hosts = run.usage.ranks.iter().filter_map(|rank| rank.host.as_ref()).dedup().unique().count();
            run.nodes = Some(hosts as u32).filter(|&hosts| hosts > 0);
        } else {
            let meaning = if is_whole { "they made no call that it times" } else { "their MPI time is unknown" };
            self.warn(format!("APMPI has no record of {}: {meaning}", units::plural(missing, "rank")));
            if run.usage.ranks.len() == calls.ranks.len() {
                run.usage.fault.get_or_insert_with(|| "some ranks' MPI time is missing".to_owned());
            }
        }
        if self.options.wants("apmpi") {
            run.add_table(calls.table("apmpi", |rank| run.usage.host(rank)));
        }
    }
}
