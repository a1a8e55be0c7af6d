//! Programs that print the same lines to the screen and to a log leave one run twice.

use laggard_model::{Diagnostic, Run};

use crate::report;
use crate::sink::{Piece, Sink};

/// A run, with the times that it printed, in order. No two real runs have the same.
struct Echo {
    run: Run,
    times: Vec<f64>,
}

/// Hands over a run that another log in its directory may repeat. One with no times, such as
/// another rank's, counts only where there is nothing else.
pub fn deliver(run: Run, times: Vec<f64>, sink: &mut Sink) {
    sink.piece(format!("{} in {}", run.format, sink.directory_and_name().0), Echo { run, times });
}

impl Piece for Echo {
    fn join(echoes: Vec<Self>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Run> {
        let mut kept: Vec<Echo> = Vec::new();
        for mut echo in echoes {
            // A killed run's buffered copy ends sooner.
            let repeats = |known: &&mut Echo| {
                known.run.ranks == echo.run.ranks && known.times.iter().zip(&echo.times).all(|(a, b)| a == b)
            };
            let Some(known) = kept.iter_mut().find(repeats) else {
                kept.push(echo);
                continue;
            };
            if (echo.times.len(), echo.run.complete) > (known.times.len(), known.run.complete) {
                std::mem::swap(known, &mut echo);
            }
            if !echo.times.is_empty() {
                known.run.add_source(echo.run.source());
            }
        }
        diagnostics.extend(kept.iter().filter_map(|echo| report::warning_if_incomplete(&echo.run)));
        kept.into_iter().map(|echo| echo.run).collect()
    }
}
