//! The one time that stands for a run when runs are compared.

use laggard_model::{Gap, Part, Phase, Run, Stat, Timer, TimerId};

/// By default the slowest rank's time in the run phase, else in the whole run.
#[derive(Clone, Debug, Default)]
pub struct Measure {
    /// A timer's name or path, to go by instead.
    pub total: Option<String>,
    pub stat: Stat,
}

impl Measure {
    pub(crate) fn timer(&self, part: &Part) -> Option<TimerId> {
        match &self.total {
            Some(name) => part.find_by_name_or_path(name),
            None => part.run_phase.or(part.whole),
        }
    }

    /// The run's time, or why it has none.
    pub(crate) fn time(&self, run: &Run) -> Result<f64, String> {
        let timer = run.main().and_then(|part| Some(&part.timers[self.timer(part)?]));
        match (timer, &self.total) {
            (Some(timer), _) => self.time_of(timer),
            (None, Some(name)) => Err(format!("it has no timer {name}")),
            (None, None) if run.main().is_none() && run.elapsed.is_none() => Err("it has no timers".to_owned()),
            (None, None) => positive(run.elapsed.ok_or("no timer is known to span it; name one with --total")?),
        }
    }

    pub(crate) fn time_of(&self, timer: &Timer) -> Result<f64, String> {
        if timer.gap == Some(Gap::SomeCalls) {
            return Err(format!("its timer {} was still running; choose another with --total", timer.name));
        }
        let (name, line) = (&timer.name, timer.origin.line);
        positive(timer.time(self.stat).ok_or_else(|| format!("line {line} gives no {} for {name}", self.stat.name()))?)
    }

    /// Such as `the slowest rank's CPL:RUN_LOOP`.
    pub(crate) fn describe(&self, run: &Run) -> String {
        match run.main().and_then(|part| Some(&part.timers[self.timer(part)?])) {
            Some(timer) if self.stat == Stat::Max && timer.max.is_none() => {
                format!("{} ({})", timer.name, coverage(timer))
            }
            Some(timer) => format!("{} ({})", timer.name, self.stat.describe()),
            None => "the elapsed time".to_owned(),
        }
    }

    /// Whether timer `id` can have a share in the measured time, without being all of it.
    pub(crate) fn contains(&self, part: &Part, id: TimerId) -> bool {
        let Some(total) = self.timer(part) else { return part.whole != Some(id) };
        if id == total || part.whole == Some(id) {
            return false;
        }
        if part.whole == Some(total) || part.ancestors(id).any(|outer| outer == total) {
            return true;
        }
        let (timer, phase) = (&part.timers[id], part.timers[total].phase.unwrap_or(Phase::Run));
        let placed_elsewhere = part.structure.is_tree()
            && timer.parent.is_some()
            && !part.ancestors(id).chain([id]).any(|outer| part.timers[outer].shared);
        let holds_total = part.run_phase == Some(id) || part.ancestors(total).any(|outer| outer == id);
        !placed_elsewhere && !holds_total && timer.phase.unwrap_or(Phase::Run) == phase
    }
}

fn positive(time: f64) -> Result<f64, String> {
    if time > 0.0 { Ok(time) } else { Err("its time is 0".to_owned()) }
}

fn coverage(timer: &Timer) -> &'static str {
    if timer.gap == Some(Gap::SomeRanks) { "on the ranks that reported it" } else { Stat::Mean.describe() }
}
