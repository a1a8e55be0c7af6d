//! Where a component's ranks are, when no profile states the layout.

use itertools::Itertools;
use laggard_model::{Component, Part, Timer};

/// A guess may be off by this share of the component's ranks.
const SLACK: f64 = 0.1;

/// A component whose run phase is `timer`. The fastest and slowest ranks of all its timers are
/// among its ranks, and so pin down where a block of that many lies.
pub fn locate(name: &str, timer: &Timer, part: &Part, job_ranks: Option<u32>) -> Component {
    let mut component = Component {
        name: name.into(),
        seconds: timer.max().or(timer.mean()),
        mean: timer.mean(),
        ..Component::default()
    };
    component.tasks = timer.ranks().filter(|_| timer.max().is_some() && timer.samples.len() != 1);
    let own =
        part.timers.iter().filter(|other| other.component.as_deref() == Some(name) && other.ranks() == timer.ranks());
    let named = own.flat_map(|other| [other.min_rank(), other.max_rank()]).flatten().minmax().into_option();
    if let (Some(tasks), Some((lowest, highest)), Some(job)) = (component.tasks, named, job_ranks) {
        let (from, to) = (highest.saturating_add(1).saturating_sub(tasks), lowest.min(job.saturating_sub(tasks)));
        component.root_rank = (from == to).then_some(to);
        component.likely_root = (from <= to && f64::from(to - from) <= SLACK * f64::from(tasks)).then_some(to);
    }
    component
}

/// Every rank runs something, so a component that is not yet placed goes where it fills a gap exactly.
pub fn fill_gap(components: &mut [Component], job_ranks: Option<u32>) {
    let spans = components.iter().filter_map(|c| Some((c.likely_root?, c.likely_root?.checked_add(c.tasks?)?)));
    let mut covered = 0;
    for (first, end) in spans.chain(job_ranks.map(|ranks| (ranks, ranks))).sorted() {
        let fits = components.iter_mut().filter(|c| c.likely_root.is_none() && c.tasks == first.checked_sub(covered));
        if let Ok(component) = fits.filter(|component| component.tasks.is_some()).exactly_one() {
            component.likely_root = Some(covered);
        }
        covered = covered.max(end);
    }
}
