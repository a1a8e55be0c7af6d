//! `export` in the formats of other tools.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::output::{Format, Output};
use super::session::{Inputs, Session};
use crate::analysis::call_tree;
use crate::formats::{Options, Wanted};
use crate::model::{CallTree, Diagnostic, Run, Span, units};
use crate::render::tools::{flame, hatchet, series, trace};

pub fn is_tool(format: Format) -> bool {
    use Format::{Chrome, Extrap, Folded, GithubActionBenchmark, Hatchet, Speedscope, Thicket};
    matches!(format, Hatchet | Thicket | Extrap | Folded | Speedscope | Chrome | GithubActionBenchmark)
}

fn only(runs: &[Run]) -> Result<&Run> {
    let [run] = runs else {
        bail!("this format holds one run, and there are {}; name one, or try --format thicket", runs.len())
    };
    Ok(run)
}

/// A flame graph adds up what it is given, so it cannot take a list that overlaps.
fn trees<'a>(runs: &'a [Run], format: Format, session: &mut Session) -> Result<Vec<CallTree<'a>>> {
    let mut trees = Vec::new();
    for run in runs {
        let mut warn = |text: String| session.diagnostics.push(Diagnostic::warning(text).in_file(run.source()));
        let Some(part) = run.main() else {
            warn("left out, as it has no timers".to_owned());
            continue;
        };
        let is_flame = matches!(format, Format::Folded | Format::Speedscope);
        ensure!(
            !is_flame || call_tree::adds_up(part),
            "{} lists timers that overlap and gives no tree, so a flame graph would count time twice",
            run.source()
        );
        let tree = call_tree::of(run, part);
        if is_flame || matches!(format, Format::Hatchet | Format::Thicket) {
            if tree.overfull > 0 {
                warn(format!(
                    "in {}, the children add up to more than the parent, whose own time is given as 0",
                    units::plural(tree.overfull, "place")
                ));
            } else if tree.has_shared_timers {
                warn(
                    "a timer with several callers is under one of them, and the others' own time includes it"
                        .to_owned(),
                );
            }
        }
        trees.push(tree);
    }
    ensure!(trees.iter().any(|tree| !tree.nodes.is_empty()), "there are no timers to export");
    Ok(trees)
}

pub fn export(format: Format, inputs: &Inputs, output: &Output, session: &mut Session) -> Result<()> {
    if format == Format::Chrome {
        let tables = Wanted::Named(Span::TABLES.map(str::to_owned).to_vec());
        let runs = session.read_with(inputs, Options { tables, ..Options::default() })?;
        let run = only(&runs)?;
        let has_spans = Span::TABLES.iter().any(|name| run.table(name).is_some());
        ensure!(has_spans, "a trace needs timestamp logs or Darshan's DXT, and {} has only totals", run.source());
        return output.write(session, |out| trace::write_chrome(out, run));
    }
    let runs = session.read(inputs)?;
    let trees = trees(&runs, format, session)?;
    match format {
        Format::Hatchet => {
            only(&runs).and_then(|_| output.write(session, |out| hatchet::write_literal(out, &trees[0])))
        }
        Format::Thicket => output.write(session, |out| hatchet::write_thicket(out, &trees)),
        Format::Folded => output.write(session, |out| flame::write_folded(out, &trees)),
        Format::Speedscope => output.write(session, |out| flame::write_speedscope(out, &trees)),
        Format::Extrap => export_extrap(&trees, output, session),
        _ => output.write(session, |out| series::write_github_benchmark(out, &trees)),
    }
}

fn export_extrap(trees: &[CallTree<'_>], output: &Output, session: &mut Session) -> Result<()> {
    if let Some(tree) = trees.iter().find(|tree| tree.run.ranks.is_none()) {
        bail!("Extra-P models time against ranks, and {} does not state its ranks", tree.run.source());
    }
    ensure!(
        trees.iter().map(|tree| (&tree.run.format, &tree.run.case)).all_equal(),
        "Extra-P takes one series, and the runs are of several cases"
    );
    ensure!(
        trees.iter().map(|tree| (tree.run.steps, tree.run.simulated_days)).all_equal(),
        "Extra-P takes runs of one length, and these differ"
    );
    let mut left_out = 0;
    output.write(session, |out| series::write_extrap(out, trees).map(|count| left_out = count))?;
    if left_out > 0 {
        let text =
            format!("left out {} that some sizes lack, which Extra-P would refuse", units::plural(left_out, "timer"));
        session.diagnostics.push(Diagnostic::note(text));
    }
    Ok(())
}
