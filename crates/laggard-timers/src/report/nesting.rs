//! Where the text of a call tree lists each timer.

use super::profile::{ByName, ThreadProfile};
use crate::TreeMethod;

/// Timers from top to bottom, each with its depth.
pub fn rows(thread: &ThreadProfile, table: &ByName, method: TreeMethod) -> Vec<(usize, usize)> {
    if method == TreeMethod::FullTree {
        let parents: Vec<_> = thread.paths.iter().map(|path| path.parent).collect();
        return depth_first(&parents).into_iter().map(|(path, depth)| (table.of_path[path], depth)).collect();
    }
    let mut parents = vec![None; table.timers.len()];
    for (timer, callers) in table.callers.iter().enumerate() {
        // Two timers may each have been called from the other.
        let inside = |caller: Option<usize>| std::iter::successors(caller, |&at| parents[at]).any(|at| at == timer);
        let mut possible = callers.iter().filter(|(caller, _)| !inside(*caller));
        let chosen = match method {
            TreeMethod::FirstParent => possible.next(),
            TreeMethod::LastParent => possible.next_back(),
            _ => possible.rev().max_by_key(|(_, calls)| calls),
        };
        parents[timer] = chosen.and_then(|(caller, _)| *caller);
    }
    depth_first(&parents)
}

fn depth_first(parents: &[Option<usize>]) -> Vec<(usize, usize)> {
    let (mut children, mut waiting) = (vec![Vec::new(); parents.len()], Vec::new());
    for (at, parent) in parents.iter().enumerate().rev() {
        match parent {
            Some(parent) => children[*parent].push(at),
            None => waiting.push((at, 0)),
        }
    }
    let mut rows = Vec::with_capacity(parents.len());
    while let Some((at, depth)) = waiting.pop() {
        rows.push((at, depth));
        waiting.extend(children[at].iter().map(|&child| (child, depth + 1)));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Path, Totals};

    fn listed(paths: &[(&str, Option<usize>, u64)], method: TreeMethod) -> String {
        let path = |&(name, parent, calls): &(&str, _, _)| Path {
            name: name.into(),
            parent,
            totals: Totals { calls, ..Totals::default() },
            ..Path::default()
        };
        let thread = ThreadProfile { thread: 0, paths: paths.iter().map(path).collect() };
        let table = thread.by_name();
        rows(&thread, &table, method).iter().map(|&(at, depth)| format!("{depth}{} ", table.timers[at].name)).collect()
    }

    #[test]
    fn each_method_chooses_its_parent() {
        let paths =
            [("a", None, 1), ("x", Some(0), 1), ("b", None, 1), ("x", Some(2), 5), ("c", None, 1), ("x", Some(4), 1)];
        assert_eq!(listed(&paths, TreeMethod::FirstParent), "0a 1x 0b 0c ");
        assert_eq!(listed(&paths, TreeMethod::MostFrequent), "0a 0b 1x 0c ");
        assert_eq!(listed(&paths, TreeMethod::LastParent), "0a 0b 0c 1x ");
        assert_eq!(listed(&paths, TreeMethod::FullTree), "0a 1x 0b 1x 0c 1x ");
    }

    #[test]
    fn timers_that_call_each_other_are_both_listed() {
        let paths = [("a", None, 1), ("b", Some(0), 9), ("b", None, 1), ("a", Some(2), 9)];
        assert_eq!(listed(&paths, TreeMethod::MostFrequent), "0b 1a ");
    }
}
