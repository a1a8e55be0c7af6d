//! Why a run got slower.

use super::{Cause, Finding, choose};
use crate::measures::changes::Change;
use crate::measures::sides::Sides;
use crate::policy;

/// None unless the new runs are clearly slower.
pub fn slowdowns<'a, 'c>(sides: &Sides<'a>, causes: impl Iterator<Item = &'c Change>) -> Vec<Finding<'a>> {
    let ((old, new), aligned) = (sides.totals(), &sides.basis.aligned);
    if new < old || !sides.has_changed() || sides.overlap() {
        return Vec::new();
    }
    let least = (0.1 * (new - old)).max(0.5 * policy::LEAST_CHANGE * old);
    let propose = |change: &Change| {
        let own = change.own().filter(|&own| own >= least)?;
        let name = aligned.unique_name(change.row);
        let cause = Cause::Slower { name, old: change.old?, new: change.new?, reason: change.reason()? };
        Some(Finding::new(sides.runs()[1], cause, own, new).about(aligned.latest(change.row)))
    };
    // The change itself bounds what undoing any of it can save.
    choose(causes.filter_map(propose), new - old)
}
