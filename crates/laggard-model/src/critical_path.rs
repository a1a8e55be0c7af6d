//! The components of a coupled run that its time goes by.
//!
//! The stages of the driver's sequence follow one another, and so do components that share a rank. The run is as long
//! as the longer of the two: the sum of the stages, or all that any one rank runs.
//!
//! ```text
//! ranks   0-63   ICE 20 s │ ATM 70 s       the stages take 20 + 70 s, and the ocean 80 s,
//! ranks  64-95   LND 12 s │ ATM 70 s       so ICE and ATM set the pace,
//! ranks 96-127   OCN 80 s                  and a faster ATM gains 10 s at most
//! ```

use itertools::Itertools;

use crate::{Component, Phase, Run, Sequence, Timer, TimerId};

/// A path that is longer than the run by more than this factor has waiting in its components' times.
const LONGEST: f64 = 1.1;
/// One that is off by more than this share does not describe the run.
const MOST_ERROR: f64 = 0.15;
/// Sides that are within this share of each other are each the slower in some steps.
const BALANCED: f64 = 0.05;
/// Of the run, for a component to count as setting its pace.
const LEAST_SHARE: f64 = 0.1;
/// Of the run, for others' waiting to put a component on the path.
const MUCH_WAITING: f64 = 0.1;
/// A guessed place may be off by this share of the component's ranks.
const GUESS: f64 = 0.1;
/// Every set of them may be tried.
const MOST_MEMBERS: usize = 10;

/// A component that takes time.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub component: &'a Component,
    /// The work of its slowest rank, and of a usual one.
    pub seconds: f64,
    pub typical: f64,
    /// The timer in which other ranks wait longest for it, with their time there.
    pub awaited: Option<(&'a Timer, f64)>,
    /// Its place in the driver's sequence; none if it runs beside all of that.
    pub stage: Option<usize>,
    /// Those of its tasks that do none of its work, such as writers.
    pub spare_tasks: u32,
    least: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct CriticalPath<'a> {
    pub members: Vec<Member<'a>>,
    pub run_time: f64,
    /// By member, a bit for each that shares a rank with it.
    neighbours: Vec<u32>,
}

impl<'a> Member<'a> {
    fn new(run: &'a Run, component: &'a Component, sequence: &Sequence) -> Option<Self> {
        let timers = run.timers();
        let listed = |lists: &[(_, Vec<TimerId>)]| {
            let own = lists.iter().filter(|(name, _)| component.name == *name);
            own.flat_map(|(_, ids)| ids).map(|&id| &timers[id]).collect_vec()
        };
        let is_its_own = |timer: &&Timer| {
            timer.component.as_deref() == Some(&component.name)
                && timer.phase == Some(Phase::Run)
                && timer.max().zip(component.seconds).is_some_and(|(max, own)| (max - own).abs() <= 1e-3 * own)
        };
        let work = listed(&sequence.work);
        // Its phases have different slowest ranks, so only their means add up.
        let of_work = work.iter().filter_map(|timer| timer.mean()).reduce(|a, b| a + b);
        let excess = work.iter().filter_map(|timer| Some(timer.max()? - timer.mean()?)).fold(0.0, f64::max);
        let seconds = of_work.map(|mean| mean + excess).or(component.seconds).filter(|&seconds| seconds > 0.0)?;
        let working = work.iter().filter_map(|timer| timer.ranks()).max();
        let of_others = |timer: &'a Timer| {
            let others = timer.ranks()?.checked_sub(component.tasks?).filter(|&others| others > 0)?;
            Some((timer, (timer.mean()? * f64::from(timer.ranks()?) / f64::from(others)).min(timer.max()?)))
        };
        Some(Self {
            component,
            seconds,
            typical: of_work.or(component.mean).unwrap_or(seconds),
            awaited: listed(&sequence.awaited).into_iter().filter_map(of_others).max_by(|a, b| a.1.total_cmp(&b.1)),
            stage: sequence.stages.iter().position(|stage| stage.contains(&component.name)),
            spare_tasks: component.tasks.zip(working).map_or(0, |(all, working)| all.saturating_sub(working)),
            least: component.mean.or_else(|| timers.iter().find(is_its_own)?.min()),
        })
    }

    pub fn working_tasks(&self) -> Option<u32> {
        Some(self.component.tasks? - self.spare_tasks).filter(|&tasks| tasks > 0)
    }

    /// `room` is how many ranks the two have between them, in case their places are unknown.
    fn shares_ranks(&self, other: &Self, room: Option<u32>) -> bool {
        let [a, b] = [self.component, other.component];
        let Some((own, others)) = a.span().zip(b.span()) else {
            return a.tasks.zip(b.tasks).zip(room).is_none_or(|((a, b), room)| a.saturating_add(b) > room);
        };
        let (common, fewer) = (own.1.min(others.1).saturating_sub(own.0.max(others.0)), a.tasks.min(b.tasks));
        let doubt = if a.root_rank.and(b.root_rank).is_some() { 0.0 } else { GUESS };
        f64::from(common) > doubt * f64::from(fewer.unwrap_or(0))
    }
}

impl<'a> CriticalPath<'a> {
    /// None unless the run has components at work, and a time.
    pub fn of(run: &'a Run) -> Option<Self> {
        let run_time = run.run_time().filter(|&time| time > 0.0 && !run.coupling.components.is_empty())?;
        let sequence = run.known.sequence(run).unwrap_or_default();
        let members = run.coupling.components.iter().filter_map(|component| Member::new(run, component, &sequence));
        let members = members.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds)).take(MOST_MEMBERS).collect_vec();
        let of_stages = members.iter().filter(|one| one.stage.is_some()).filter_map(|one| one.component.tasks).max();
        let shares = |a: &Member<'_>, b: &Member<'_>| {
            let are_stacked = a.stage.is_some() && b.stage.is_some() && sequence.stages_share_ranks;
            a.shares_ranks(b, if are_stacked { of_stages } else { run.ranks })
        };
        let neighbours = |one| members.iter().positions(|other| shares(one, other)).map(|at| 1 << at).sum();
        let mut path = Self { neighbours: members.iter().map(neighbours).collect(), members, run_time };
        path.take_out_waiting();
        Some(path).filter(|path| !path.members.is_empty())
    }

    /// The path if each member had these ranks: its first, and the one after its last.
    pub fn placed(&self, spans: &[(u32, u32)]) -> Self {
        let overlap = |a: &(u32, u32), b: &(u32, u32)| a.0.max(b.0) < a.1.min(b.1);
        let neighbours = |one| spans.iter().positions(|other| overlap(one, other)).map(|at| 1 << at).sum();
        Self { neighbours: spans.iter().map(neighbours).collect(), ..self.clone() }
    }

    /// By member.
    pub fn working_tasks(&self) -> Vec<Option<u32>> {
        self.members.iter().map(Member::working_tasks).collect()
    }

    /// Ranks that lack a component which their neighbours have wait for it inside another.
    fn take_out_waiting(&mut self) {
        let spread = |member: &Member<'_>| member.least.map_or(0.0, |least| member.seconds - least);
        while self.length() > LONGEST * self.run_time {
            let widest = self.members.iter_mut().max_by(|a, b| spread(a).total_cmp(&spread(b)));
            let Some(member) = widest.filter(|member| spread(member) > 0.0) else { break };
            member.seconds = member.least.take().unwrap_or(member.seconds);
            member.typical = member.typical.min(member.seconds);
        }
    }

    /// The most time that any rank spends in the members `among`, which are given as bits.
    fn load(&self, among: u32, times: &[f64]) -> f64 {
        if among == 0 {
            return 0.0;
        }
        let (first, rest) = (among.trailing_zeros() as usize, among & (among - 1));
        let with = times[first] + self.load(rest & self.neighbours[first], times);
        if rest & !self.neighbours[first] == 0 { with } else { with.max(self.load(rest, times)) }
    }

    /// The length of the path if the members took these times.
    pub fn length_with(&self, times: &[f64]) -> f64 {
        let bits = |stage| self.members.iter().positions(|one| one.stage == Some(stage)).map(|at| 1 << at).sum();
        let stages = self.members.iter().filter_map(|member| member.stage).sorted().dedup();
        let of_stages: f64 = stages.map(|stage| self.load(bits(stage), times)).sum();
        of_stages.max(self.load((1 << self.members.len()) - 1, times))
    }

    pub fn length(&self) -> f64 {
        self.length_with(&self.members.iter().map(|member| member.seconds).collect_vec())
    }

    fn length_if_longer(&self, name: &str, more: f64) -> f64 {
        let time = |one: &Member<'_>| (one.seconds + if one.component.name == name { more } else { 0.0 }).max(0.0);
        self.length_with(&self.members.iter().map(time).collect_vec())
    }

    pub fn member(&self, name: &str) -> Option<&Member<'a>> {
        self.members.iter().find(|member| member.component.name == name)
    }

    /// False if the components' times hold so much waiting that nothing can be told from them.
    pub fn is_credible(&self) -> bool {
        self.length() <= (1.0 + MOST_ERROR) * self.run_time
    }

    /// Whether it accounts for the run's time.
    pub fn fits(&self) -> bool {
        self.is_credible()
            && self.length() >= (1.0 - MOST_ERROR) * self.run_time
            && !self.members.iter().any(|it| self.is_delayed(it))
    }

    /// Whether the run would be longer if the member took a little longer.
    fn is_on_it(&self, member: &Member<'_>) -> bool {
        self.length_if_longer(&member.component.name, BALANCED * member.seconds) > self.length() * (1.0 + 1e-9)
    }

    /// Whether others wait long for a member, and the path is too short to explain it.
    pub fn is_delayed(&self, member: &Member<'_>) -> bool {
        let unexplained = self.run_time - self.length();
        member
            .awaited
            .is_some_and(|(_, seconds)| seconds >= MUCH_WAITING * self.run_time && unexplained >= 0.5 * seconds)
    }

    pub fn sets_pace(&self, name: &str) -> Option<bool> {
        let sets_it = |member: &Member<'_>| {
            member.seconds >= LEAST_SHARE * self.run_time && (self.is_on_it(member) || self.is_delayed(member))
        };
        self.is_credible().then(|| self.member(name).is_some_and(sets_it))
    }

    /// The longest first.
    pub fn pace_setters(&self) -> Vec<&Member<'a>> {
        let setters = self.members.iter().filter(|member| self.sets_pace(&member.component.name) == Some(true));
        setters.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds)).collect()
    }

    /// Whether those that set the pace lie on two sides, so that a faster one gains little.
    pub fn is_balanced(&self) -> bool {
        let gain = |member: &Member<'_>| self.length() - self.length_if_longer(&member.component.name, -member.seconds);
        let setters = self.pace_setters();
        let is_large = |member: &&&Member<'_>| member.seconds > 0.5 * self.length();
        self.fits() && setters.iter().filter(is_large).any(|member| gain(member) <= BALANCED * self.length())
    }

    /// The most by which the run is shorter if a component takes `seconds` less.
    pub fn gain(&self, name: &str, seconds: f64) -> f64 {
        match self.member(name).filter(|_| self.is_credible()) {
            Some(member) if self.is_on_it(member) => {
                seconds.min(self.length().max(self.run_time) - self.length_if_longer(name, -seconds))
            }
            Some(member) if !self.is_delayed(member) => 0.0,
            _ => seconds,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Expertise, Known};

    struct Driver;

    impl Expertise for Driver {
        fn sequence(&self, _: &Run) -> Option<Sequence> {
            let stages = vec![vec!["ICE".into(), "LND".into()], vec!["ATM".into()]];
            Some(Sequence { stages, stages_share_ranks: true, ..Sequence::default() })
        }
    }

    /// Each component as its name, first rank, tasks and time.
    fn run(time: f64, components: &[(&str, Option<u32>, u32, f64)]) -> Run {
        let component = |&(name, root_rank, tasks, seconds): &(&str, Option<u32>, u32, f64)| Component {
            name: name.into(),
            root_rank,
            tasks: Some(tasks),
            seconds: Some(seconds),
            ..Component::default()
        };
        let mut run = Run { ranks: Some(128), elapsed: Some(time), ..Run::new("test", "test") };
        (run.known, run.coupling.components) =
            (Known(Some(Arc::new(Driver))), components.iter().map(component).collect());
        run
    }

    fn coupled(time: f64, ocean: f64, are_placed: bool) -> Run {
        let at = |root| are_placed.then_some(root);
        run(
            time,
            &[
                ("ICE", at(0), 64, 20.0),
                ("LND", at(64), 32, 12.0),
                ("ATM", at(0), 96, 70.0),
                ("OCN", at(96), 32, ocean),
            ],
        )
    }

    fn setters(run: &Run) -> String {
        CriticalPath::of(run).unwrap().pace_setters().iter().map(|member| &member.component.name).join(" ")
    }

    #[test]
    fn a_saving_ends_at_the_lead_over_the_other_side_whether_or_not_the_places_are_stated() {
        for are_placed in [true, false] {
            let run = coupled(90.0, 80.0, are_placed);
            let path = CriticalPath::of(&run).unwrap();
            assert_eq!((path.length(), setters(&run)), (90.0, "ATM ICE".into()));
            assert_eq!(["ATM", "LND", "OCN"].map(|name| path.gain(name, 30.0)), [10.0, 0.0, 0.0]);
        }
    }

    #[test]
    fn sides_that_are_nearly_equal_both_set_the_pace() {
        let (paced, even) = (coupled(120.0, 120.0, true), coupled(95.0, 92.0, true));
        assert_eq!((setters(&paced), setters(&even)), ("OCN".into(), "OCN ATM".into()));
        assert_eq!([paced, even].map(|run| CriticalPath::of(&run).unwrap().is_balanced()), [false, true]);
    }

    #[test]
    fn stages_take_turns_even_on_ranks_of_their_own() {
        let run = run(90.0, &[("ICE", Some(0), 64, 20.0), ("ATM", Some(64), 64, 70.0)]);
        assert_eq!(CriticalPath::of(&run).unwrap().length(), 90.0);
    }

    #[test]
    fn times_that_exceed_the_run_hold_waiting() {
        let mut run =
            run(100.0, &[("ICE", Some(0), 128, 70.0), ("ATM", Some(0), 128, 30.0), ("OCN", Some(0), 127, 60.0)]);
        assert_eq!(CriticalPath::of(&run).unwrap().sets_pace("ICE"), None);
        run.coupling.components[0].mean = Some(4.0);
        assert_eq!(setters(&run), "OCN ATM");
    }
}
