//! A run's timers as nodes whose times add up, for icicles, flame graphs and other tools.

use laggard_model::{CallNode, CallTree, Part, Run, Stat, Structure, Timer};

/// A flat list overlaps, unless it gives every timer's exclusive time.
pub fn adds_up(part: &Part) -> bool {
    part.structure.siblings_add_up() || part.timers.iter().all(|timer| timer.exclusive().is_some())
}

/// Times are means over all the run's ranks, so a timer that few ranks ran counts for its share.
/// Timers with no time are left out, and what is inside them moves up. Of groups that run side by side, only the
/// measured one is kept, or else the first.
pub fn of<'a>(run: &'a Run, part: &'a Part) -> CallTree<'a> {
    let share = |timer: &Timer| part.weight(timer, run.ranks);
    let (mut nodes, mut node_of) = (Vec::<CallNode>::new(), vec![None; part.timers.len()]);
    let kept = part.measured().unwrap_or(0);
    for id in part.outermost_first().into_iter().filter(|&id| part.group_of(id).is_none_or(|group| group == kept)) {
        let timer = &part.timers[id];
        let Some(seconds) = timer.time(Stat::Mean).or(timer.exclusive()).map(|mean| mean * share(timer)) else {
            continue;
        };
        let parent = part.ancestors(id).find_map(|outer| node_of[outer]).filter(|_| part.structure.siblings_add_up());
        let exclusive = if part.structure.siblings_add_up() {
            Some(seconds)
        } else {
            timer.exclusive().map(|own| own * share(timer))
        };
        if let Some(rest) = parent.and_then(|parent: usize| nodes[parent].exclusive.as_mut()) {
            *rest -= seconds;
        }
        node_of[id] = Some(nodes.len());
        let (name, slowest, calls) = (timer.name.clone(), timer.time(Stat::Max), timer.calls());
        nodes.push(CallNode { timer: id, name: name.into(), parent, seconds, exclusive, slowest, calls });
    }
    // Rounding alone can leave a little less than nothing.
    let overfull = nodes
        .iter()
        .filter(|node| node.exclusive < Some(-0.01 * node.seconds - 1e-3) && node.exclusive.is_some())
        .count();
    nodes.iter_mut().for_each(|node| node.exclusive = node.exclusive.map(|rest| rest.max(0.0)));
    let has_shared_timers = part.structure == Structure::SharedTree && part.timers.iter().any(|timer| timer.shared);
    CallTree { run, nodes, overfull, has_shared_timers }
}
