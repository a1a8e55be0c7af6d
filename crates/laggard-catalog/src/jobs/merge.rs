//! Makes one run of a job's reports.

use laggard_model::{Diagnostic, Digest, Join, Run, Usage, units};
use rustc_hash::FxHashSet;

/// The first report that is no digest gives the timers, and others like it are its copies.
pub fn into_run(mut reports: Vec<Run>, joins: Vec<Join>, diagnostics: &mut Vec<Diagnostic>) -> Option<Run> {
    let digest = reports.extract_if(.., |report| report.job.digest.is_some()).next();
    let mut measured = reports.into_iter();
    let Some(mut run) = measured.next() else {
        return digest.inspect(|digest| diagnostics.extend(wrong_length(digest, digest)));
    };
    run.joins.extend(joins);
    measured.for_each(|copy| add_files(&mut run, &copy));
    if let Some(digest) = digest {
        add_set_up(&mut run, &digest);
        diagnostics.extend(wrong_length(&run, &digest));
    }
    Some(run)
}

/// The report that says most gives the main part, and the others what it lacks.
pub fn across_formats(mut reports: Vec<Run>, joins: Vec<Join>) -> Option<Run> {
    reports.sort_by_key(|report| (report.main().is_none(), report.job.witness.map(|witness| witness.precedence)));
    let mut reports = reports.into_iter();
    let mut run = reports.next()?;
    run.joins.extend(joins);
    for mut other in reports {
        add_files(&mut run, &other);
        run.add_facts_of(&other);
        run.job.id = run.job.id.or(other.job.id);
        other.parts.iter_mut().for_each(|part| part.name_after(&other.format));
        run.parts.append(&mut other.parts);
        run.joins.append(&mut other.joins);
        run.remarks.append(&mut other.remarks);
        run.long_tables.append(&mut other.long_tables);
        run.tables_on_request.append(&mut other.tables_on_request);
        if run.usage == Usage::default() {
            run.usage = other.usage;
        }
        run.io = run.io.or(other.io);
        for table in other.tables {
            match run.tables.iter_mut().find(|known| known.name == table.name) {
                Some(known) => known.append(table),
                None => run.tables.push(table),
            }
        }
    }
    Some(run)
}

fn add_files(run: &mut Run, other: &Run) {
    let known: FxHashSet<&String> = run.files().collect();
    let [sources, copies] = [&other.sources, &other.copies]
        .map(|files| files.iter().filter(|file| !known.contains(file)).cloned().collect::<Vec<_>>());
    run.sources.extend(sources);
    run.copies.extend(copies);
}

fn add_set_up(run: &mut Run, digest: &Run) {
    add_files(run, digest);
    run.case.clone_from(&digest.case);
    run.date = digest.date.clone().or(run.date.take());
    run.job.id = run.job.id.take().or(digest.job.id.clone());
    digest.factors.iter().for_each(|factor| run.set_factor(&factor.name, factor.value.clone(), factor.origin.clone()));
    run.remarks.extend_from_slice(&digest.remarks);
    let stated @ Digest { printed_days, days_if_steps_disagree, .. } = digest.job.digest.unwrap_or_default();
    let steps_a_day = run.steps.zip(digest.simulated_days).map(|(steps, days)| steps / days);
    let steps_disagree = steps_a_day.is_some_and(|rate| (rate - rate.round()).abs() >= 1e-3);
    let days = days_if_steps_disagree.filter(|_| steps_disagree).or(digest.simulated_days);
    run.simulated_days = days.or(run.simulated_days);
    if !digest.complete {
        return;
    }
    let measured = std::mem::replace(&mut run.coupling, digest.coupling.clone()).components;
    for component in &mut run.coupling.components {
        let Some(measured) = measured.iter().find(|other| other.name == component.name) else { continue };
        component.mean = measured.mean;
        // The ocean's printed time has a correction that goes by the run length.
        if days != printed_days.map(|(days, _)| days) {
            component.seconds = measured.seconds;
        }
    }
    (run.ranks, run.threads) = (run.ranks.or(digest.ranks), run.threads.or(digest.threads));
    run.nodes = stated.nodes_for(run.ranks).or(run.nodes);
}

fn wrong_length(run: &Run, digest: &Run) -> Option<Diagnostic> {
    let (printed, line) = digest.job.digest?.printed_days.filter(|_| digest.complete)?;
    let (days, right) = (run.simulated_days.filter(|&days| days != printed)?, run.throughput()?);
    let text = format!(
        "the profile's run length is wrong: the run was {} days, not {}, so its throughput is {right:.2} years a day, \
         not the printed {:.2}",
        units::count(days),
        units::count(printed),
        right * printed / days
    );
    Some(Diagnostic::warning(text).in_file(digest.source()).at_line(line))
}
