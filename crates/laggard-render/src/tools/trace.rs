//! Chrome's trace events, for Perfetto. Only real timestamps make a trace.

use std::collections::HashMap;
use std::io::{self, Write};

use laggard_model::{Run, Span, Transfer};
use serde_json::{Value, json};

/// Spans on one track must nest. Each lane holds the ends of its open spans; returns the first that fits.
fn lane_for(span: &Span<'_>, lanes: &mut Vec<Vec<f64>>) -> usize {
    let fits = |open: &mut Vec<f64>| {
        while open.pop_if(|end| *end <= span.start).is_some() {}
        open.last().is_none_or(|&end| span.end <= end)
    };
    let lane = lanes.iter_mut().position(fits).unwrap_or(lanes.len());
    lanes.resize(lanes.len().max(lane + 1), Vec::new());
    lanes[lane].push(span.end);
    lane
}

/// A process for each rank, and a thread for each table.
pub fn write_chrome(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit": "ms", "traceEvents": ["#)?;
    let mut separator = "\n";
    let mut event = |event: Value| write!(out, "{}{event}", std::mem::replace(&mut separator, ",\n"));
    let mut threads: HashMap<i64, Vec<(&str, usize)>> = HashMap::new();
    for table in Span::TABLES {
        let mut spans = Span::of(run, table).unwrap_or_default();
        // Outer spans first.
        spans.sort_by(|a, b| a.rank.cmp(&b.rank).then(a.start.total_cmp(&b.start)).then(b.end.total_cmp(&a.end)));
        for of_rank in spans.chunk_by(|a, b| a.rank == b.rank) {
            let (pid, mut lanes) = (of_rank[0].rank, Vec::new());
            let threads = threads.entry(pid).or_default();
            if threads.is_empty() {
                event(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": format!("rank {pid}")}}))?;
            }
            for span in of_rank {
                let track = (table, lane_for(span, &mut lanes));
                if !threads.contains(&track) {
                    threads.push(track);
                    event(
                        json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": threads.len(), "args": {"name": track.0}}),
                    )?;
                }
                let tid = threads.iter().position(|known| *known == track).map(|at| at + 1);
                // Rounded to whole nanoseconds, so that a span that ends with its parent stays inside it.
                let [start, end] = [span.start, span.end].map(|seconds| (seconds * 1e9).round());
                let mut span_event = json!({"ph": "X", "name": span.name, "cat": track.0, "pid": pid, "tid": tid, "ts": start / 1e3, "dur": (end - start) / 1e3});
                if let Some(Transfer { file, bytes }) = span.transfer {
                    span_event["args"] = json!({"file": file, "bytes": bytes});
                }
                event(span_event)?;
            }
        }
    }
    writeln!(out, "]}}")
}
