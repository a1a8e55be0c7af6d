use anyhow::Result;
use laggard_analysis::measures::scalability::PopPoint;
use laggard_analysis::pop;
use laggard_formats::Wanted;
use laggard_page::Answer;
use laggard_render::scripts::{self, PopLine};

use crate::options::Series;
use crate::study::Study;
use crate::{Format, Session, Source};

/// Bounds on the load balance that are further apart than this give no figure in `mpip2POP.py`'s table.
const WIDEST_BOUNDS: f64 = 0.05;

impl Session {
    /// POP efficiency metrics: load balance, communication and computation.
    pub fn pop(&mut self, source: &Source, series: &Series) -> Result<Answer> {
        let (runs, options) = &self.load_series(source, Wanted::None, series, &Study::default())?;
        let all = self.analyse(|notices| pop::pop(runs, options, notices))?;
        let answer = laggard_present::pop::answer(&all, self.style(None));
        self.deliver_with_pop(answer, all.iter().flat_map(|hierarchy| &hierarchy.points))
    }

    /// As `deliver`, for an answer that can be written as `mpip2POP.py`'s table too.
    pub(super) fn deliver_with_pop<'p>(
        &mut self,
        answer: Answer,
        points: impl Iterator<Item = &'p PopPoint<'p>>,
    ) -> Result<Answer> {
        let lines: Vec<PopLine> = points.map(line).collect();
        if self.output.chosen_format() != Some(Format::Mpip2pop) || lines.is_empty() {
            return self.deliver(answer);
        }
        self.write(|out| scripts::write_mpip2pop(out, &lines))?;
        Ok(answer)
    }
}

/// That table has no place for bounds, so close ones give their middle. A lone run is its own reference.
fn line(point: &PopPoint<'_>) -> PopLine {
    let (times, balance) = (point.metrics.times, point.metrics.load_balance());
    let useful_max = (balance.high - balance.low <= WIDEST_BOUNDS).then(|| times.useful_max.middle());
    PopLine {
        ranks: point.run.ranks,
        elapsed: Some(times.elapsed),
        useful_mean: Some(times.useful_mean),
        useful_max,
        global: point.global().or(Some(point.metrics.parallel())),
        parallel: Some(point.metrics.parallel()),
        load_balance: useful_max.map(|most| times.useful_mean / most),
        communication: useful_max.map(|most| most / times.elapsed),
        computation: point.computation().or(Some(1.0)),
    }
}
