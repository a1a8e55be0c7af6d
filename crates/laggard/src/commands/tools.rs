//! `export` in the formats of other tools.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use laggard_analysis::measures::call_tree;
use laggard_formats::Wanted;
use laggard_model::{CallTree, Diagnostic, Run, Span, units};
use laggard_render::tools::{flame, hatchet, series, trace};

use crate::{Format, Session, Source};

fn only(runs: &[Run]) -> Result<&Run> {
    let [run] = runs else {
        bail!("this format holds one run, and there are {}; name one, or try --format thicket", runs.len())
    };
    Ok(run)
}

impl Session {
    /// A flame graph adds up what it is given, so it cannot take a list that overlaps.
    fn trees<'a>(&mut self, runs: &'a [Run], format: Format) -> Result<Vec<CallTree<'a>>> {
        let mut trees = Vec::new();
        for run in runs {
            let mut warn = |text: String| self.diagnostics.push(Diagnostic::warning(text).in_file(run.source()));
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

    pub(super) fn export_for_tool(&mut self, source: &Source, format: Format) -> Result<()> {
        if format == Format::Chrome {
            let tables = Wanted::Named(Span::TABLES.map(str::to_owned).to_vec());
            let runs = self.load_tables(source, tables)?;
            let run = only(&runs)?;
            let has_spans = Span::TABLES.iter().any(|name| run.table(name).is_some());
            ensure!(has_spans, "a trace needs timestamp logs or Darshan's DXT, and {} has only totals", run.source());
            return self.write(|out| trace::write_chrome(out, run));
        }
        let runs = self.load(source)?;
        let trees = self.trees(&runs, format)?;
        match format {
            Format::Hatchet => only(&runs).and_then(|_| self.write(|out| hatchet::write_literal(out, &trees[0]))),
            Format::Thicket => self.write(|out| hatchet::write_thicket(out, &trees)),
            Format::Folded => self.write(|out| flame::write_folded(out, &trees)),
            Format::Speedscope => self.write(|out| flame::write_speedscope(out, &trees)),
            Format::Extrap => self.export_extrap(&trees),
            _ => self.write(|out| series::write_github_benchmark(out, &trees)),
        }
    }

    fn export_extrap(&mut self, trees: &[CallTree<'_>]) -> Result<()> {
        if let Some(tree) = trees.iter().find(|tree| tree.run.ranks.is_none()) {
            bail!("Extra-P models time against ranks, and {} does not state its ranks", tree.run.source());
        }
        ensure!(
            laggard_catalog::experiments(trees.iter().map(|tree| tree.run)).len() == 1,
            "Extra-P takes one series, and the runs are of several experiments; pick one with --experiment"
        );
        ensure!(
            trees.iter().map(|tree| (tree.run.steps, tree.run.simulated_days)).all_equal(),
            "Extra-P takes runs of one length, and these differ"
        );
        let mut left_out = 0;
        self.write(|out| series::write_extrap(out, trees).map(|count| left_out = count))?;
        if left_out > 0 {
            let text = format!(
                "left out {} that some sizes lack, which Extra-P would refuse",
                units::plural(left_out, "timer")
            );
            self.diagnostics.push(Diagnostic::note(text));
        }
        Ok(())
    }
}
