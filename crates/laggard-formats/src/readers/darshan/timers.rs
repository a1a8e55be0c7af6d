//! A log's MPI calls and I/O layers as timers. The list is flat, since MPI time and the layers overlap.

use laggard_model::{Calls, Gap, IoLayer, Kind, Origin, Part, RankTime, Run, Sample, Structure, Timer};

/// An unfinished log may hold the records of any number of ranks.
pub fn part(run: &Run, origin: &Origin, is_unfinished: bool) -> Part {
    let mut part = Part::new("run", Structure::Flat);
    let timer = |name: &str, kind| Timer { kind, ..Timer::new(name, origin.clone()) };
    if run.elapsed.is_some() {
        part.whole =
            Some(part.push(Timer { ranks: run.ranks.into(), max: run.elapsed.into(), ..timer("Job", Kind::Umbrella) }));
    }
    if let Some(calls) = &run.usage.calls {
        let has_every_rank = run.ranks == Some(run.usage.ranks.len() as u32);
        let mut add = |mut timer: Timer| {
            if has_every_rank {
                timer.summarise_samples()
            } else {
                timer.summarise_some_ranks()
            }
            (!timer.samples.is_empty()).then(|| part.push(timer))
        };
        let samples = |time: fn(&RankTime) -> Option<f64>| {
            run.usage.ranks.iter().filter_map(|rank| Some(Sample::new(rank.rank, 0, time(rank)?))).collect()
        };
        add(Timer { samples: samples(|rank| rank.useful), ..timer("Outside MPI", Kind::Computation) });
        let parent = add(Timer { samples: samples(|rank| rank.mpi), ..timer("MPI", Kind::Umbrella) });
        for (name, Function { samples, waits, bytes, sends }) in calls.functions.iter().zip(by_function(calls)) {
            if !samples.is_empty() {
                let message_bytes = (sends > 0.0).then(|| bytes / sends);
                add(Timer {
                    parent: parent.into(),
                    samples: samples.into(),
                    message_bytes: message_bytes.into(),
                    ..timer(name, Kind::Mpi)
                });
                add(Timer {
                    parent: parent.into(),
                    samples: waits.into(),
                    ..timer(&format!("{name} sync"), Kind::Wait)
                });
            }
        }
    }
    for layer in run.io.iter().flatten() {
        let gap = if is_unfinished { Some(Gap::SomeRanks) } else { layer.partial.then_some(Gap::SomeCalls) };
        let ranks = run.ranks.filter(|_| !is_unfinished);
        add_layer(layer, Timer { gap, ranks: ranks.into(), ..timer(&layer.name, Kind::Io) }, &mut part);
    }
    part
}

#[derive(Clone, Default)]
struct Function {
    samples: Vec<Sample>,
    /// Of its sync time.
    waits: Vec<Sample>,
    bytes: f64,
    sends: f64,
}

fn by_function(calls: &Calls) -> Vec<Function> {
    let mut functions = vec![Function::default(); calls.functions.len()];
    for of_rank in &calls.ranks {
        for call in of_rank.iter() {
            let function = &mut functions[call.function];
            function.samples.push(Sample::new(of_rank.rank, call.count, call.time));
            function.waits.extend(call.sync.map(|sync| Sample::new(of_rank.rank, call.count, sync)));
            if let Some(messages) = call.messages {
                function.bytes += messages.bytes as f64;
                function.sends += call.count as f64;
            }
        }
    }
    functions
}

/// Means are over all of the job's ranks, since a shared record does not say which of them did I/O.
fn add_layer(layer: &IoLayer, blank: Timer, part: &mut Part) -> Option<()> {
    let per_rank = |total: f64| blank.ranks().map(|ranks| total / f64::from(ranks));
    let summed = |name: String, total: f64, calls: Option<u64>| Timer {
        name: name.into(),
        total: total.into(),
        mean: per_rank(total).into(),
        calls: calls.and_then(|calls| per_rank(calls as f64)).into(),
        ..blank.clone()
    };
    let mut timer = blank.clone();
    let mut parts = Vec::new();
    if let Some(sums) = layer.sums {
        let [read, write, metadata] = sums.seconds()?;
        timer = summed(layer.name.to_string(), read + write + metadata, None);
        let all = [
            ("read", read, Some(sums.read.calls)),
            ("write", write, Some(sums.write.calls)),
            ("metadata", metadata, None),
        ];
        let used = all.into_iter().filter(|(_, total, _)| *total > 0.0);
        parts.extend(used.map(|(verb, total, calls)| summed(format!("{} {verb}", layer.name), total, calls)));
    }
    if let Some(times) = &layer.times {
        timer.max = times.by_slowest().into();
        if times.shared == 0.0 {
            timer.max_rank = times.slowest_own().map(|own| own.0).into();
            let own = times.own.iter().filter(|_| layer.records.is_some());
            timer.samples = own.map(|&(rank, time)| Sample::new(rank, 0, time)).collect();
        }
    }
    let parent = timer.max().or(timer.total()).map(|_| part.push(timer))?;
    part.timers.extend(parts.into_iter().map(|timer| Timer { parent: parent.into(), ..timer }));
    Some(())
}
