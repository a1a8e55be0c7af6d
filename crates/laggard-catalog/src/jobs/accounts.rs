//! Joins what the batch system recorded of a job with the runs of that job.

use itertools::Itertools;
use laggard_model::{Account, Diagnostic, Join, JoinReason, Level, Run, file_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ids;
use super::records::{self, Record};
use super::shares::{self, Share};
use crate::{copies, in_groups};

/// The records, by what can lead a run to them.
struct Index<'a> {
    records: &'a [Record],
    by_id: FxHashMap<&'a str, Vec<usize>>,
    by_file: FxHashMap<&'a str, Vec<usize>>,
    /// Those that stand in their job's own log.
    by_directory: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(records: &'a [Record]) -> Self {
        let (by_id, by_file, by_directory) = Default::default();
        let mut index = Self { records, by_id, by_file, by_directory };
        // The parts of a heterogeneous job, such as `71+0`, are each only some of its nodes.
        for (at, Record { run, account }) in
            records.iter().enumerate().filter(|(_, it)| !it.account.job.id.contains('+'))
        {
            account.ids.iter().for_each(|id| index.by_id.entry(id).or_default().push(at));
            for file in run.files() {
                index.by_file.entry(file).or_default().push(at);
                if ids::is_log_of(file, &account.ids) {
                    index.by_directory.entry(file_name::split(file).0).or_default().push(at);
                }
            }
        }
        index
    }

    fn fits(&self, at: usize, run: &Run) -> bool {
        shares::contradiction(&self.records[at].account, run).is_none()
    }

    /// The one of `candidates` that the run can be of. Of several, the one that is as long.
    fn only(&self, candidates: &[usize], run: &Run) -> Option<usize> {
        let fitting = candidates.iter().copied().unique().filter(|&at| self.fits(at, run)).collect_vec();
        let as_long =
            fitting.iter().filter(|&&at| fitting.len() == 1 || shares::is_as_long(&self.records[at].account, run));
        as_long.exactly_one().ok().copied()
    }

    /// Each job that a log holds prints its table after its runs.
    fn next_in_log(&self, run: &Run) -> Option<usize> {
        let (file, listed) = run.files().find_map(|file| Some((file, self.by_file.get(&**file)?)))?;
        let line = |run: &Run| {
            let origins = run.main()?.timers.iter().map(|timer| &timer.origin);
            origins.filter(|origin| origin.file == **file).map(|origin| origin.line).max()
        };
        let start = line(run).filter(|_| listed.len() > 1);
        let next = listed.iter().find(|&&at| start.is_some() && line(&self.records[at].run) > start);
        self.only(listed, run)
            .or(next.copied().filter(|&at| self.fits(at, run) && shares::is_as_long(&self.records[at].account, run)))
    }

    /// A job whose id the run has, and which it is not of, is noted.
    fn find(&self, run: &Run, diagnostics: &mut Vec<Diagnostic>) -> Option<(usize, JoinReason)> {
        let ids = ids::of(run);
        let named = ids.iter().find_map(|(id, reason)| Some((self.by_id.get(&**id)?, *reason)));
        let in_log = run.files().find_map(|file| self.by_file.get(&**file));
        let found = named.and_then(|(named, reason)| Some((self.only(named, run)?, reason)));
        let found = found.or_else(|| Some((self.next_in_log(run)?, JoinReason::SameLog)));
        if let Some(&[at]) = named.map(|(named, _)| named).or(in_log).map(Vec::as_slice).filter(|_| found.is_none()) {
            let Record { run: listed, account } = &self.records[at];
            let text = |why| format!("it is not taken for job {} of {}: {why}", account.job.id, listed.source());
            diagnostics.extend(
                shares::contradiction(account, run).map(|why| Diagnostic::note(text(why)).in_file(run.source())),
            );
        }
        found.or_else(|| {
            let beside = self
                .by_directory
                .get(file_name::split(run.source()).0)
                .filter(|_| named.is_none() && in_log.is_none())?;
            let is_other_log = !ids::in_path(file_name::split(run.source()).1).is_empty();
            let at = self
                .only(beside, run)
                .filter(|&at| !is_other_log && shares::is_as_long(&self.records[at].account, run));
            Some((at?, JoinReason::SameDirectory))
        })
    }
}

fn give(run: &mut Run, share: Share, record: &Record, reason: JoinReason, diagnostics: &mut Vec<Diagnostic>) {
    let joins = record.run.files().map(|file| Join { source: file.clone(), reason });
    run.joins.extend(joins);
    let new_files = record.run.files().filter(|file| !run.files().contains(file)).cloned().collect_vec();
    run.sources.extend(new_files);
    run.tables.extend_from_slice(&record.run.tables);
    run.remarks.retain(|(label, _)| label != Account::JOB);
    match share.allocation {
        Some(own) => {
            (run.nodes, run.gpus, run.energy) =
                (run.nodes.or(own.nodes), run.gpus.or(own.gpus), run.energy.or(own.energy));
            run.date = run.date.take().or(own.start);
            run.remark(Account::JOB, own.id);
        }
        None => {
            let id = &record.account.job.id;
            run.remark(Account::JOB, format!("{id}, whose nodes and energy are not known to be all this run's"));
        }
    }
    if let Some(why) = share.failure {
        diagnostics.push(Diagnostic::warning(format!("the run is incomplete: {why}")).in_file(run.source()));
        run.fail(why);
    }
}

/// `reports` are the batch system's. One that is joined is no run of its own.
pub fn join(mut runs: Vec<Run>, reports: Vec<Run>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
    if reports.is_empty() {
        return runs;
    }
    let records = records::of_reports(reports);
    let index = Index::of(&records);
    let own = runs.iter().enumerate().filter(|(_, run)| !run.is_exported());
    let found = own.filter_map(|(at, run)| Some((at, index.find(run, diagnostics)?))).collect_vec();
    let (mut joined, mut used_files) = (FxHashSet::default(), FxHashSet::default());
    for mut members in in_groups(found, |(_, (record, _))| *record) {
        let (at, is_beside) =
            (members[0].1.0, |(_, (_, reason)): &(usize, (usize, JoinReason))| *reason == JoinReason::SameDirectory);
        let record = &records[at];
        // A like time beside the job's log may be a repeat's, from another job.
        if members.len() > record.account.steps.len().max(1) {
            members.retain(|member| !is_beside(member));
        }
        let of_job = members.iter().map(|(run, _)| &runs[*run]).collect_vec();
        let is_own_log = |file: &String| {
            ids::is_log_of(file, &record.account.ids) || of_job.iter().any(|run| run.files().contains(file))
        };
        let shares = shares::divide(&record.account, &of_job, record.run.files().any(is_own_log));
        for ((run, (_, reason)), share) in members.into_iter().zip(shares) {
            give(&mut runs[run], share, record, reason, diagnostics);
            joined.insert(at);
            used_files.extend(record.run.files().cloned());
        }
    }
    let unjoined = records.into_iter().enumerate().filter(|(at, _)| !joined.contains(at)).map(|(_, record)| record.run);
    let (spare, mut alone): (Vec<_>, Vec<_>) = unjoined.partition(|run| used_files.contains(run.source()));
    let says_anything = |run: &&Run| run.elapsed.is_some() || run.energy.is_some() || run.nodes.is_some();
    let telling: FxHashSet<String> = alone.iter().filter(says_anything).map(|run| run.source().to_owned()).collect();
    if let Some(first) = alone.first().filter(|_| runs.is_empty() && telling.is_empty()) {
        diagnostics.push(Diagnostic::new(Level::Error, "none of its jobs has a time").in_file(first.source()));
    }
    alone.retain(|run| telling.contains(run.source()));
    diagnostics.extend(in_groups(&spare, |run| run.source()).iter().map(|jobs| records::left_out(jobs)));
    diagnostics.extend(in_groups(&alone, |run| run.source()).iter().filter_map(|jobs| records::incomplete(jobs)));
    runs.extend(copies::fold(alone));
    runs
}
