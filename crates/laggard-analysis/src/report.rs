//! Every analysis that applies to some runs, as the sections of one page.

use itertools::Itertools;
use laggard_model::{Bounds, CallNode, Diagnostic, Run, Table, units};
use laggard_page::{Answer, Axis, Block, Chart, Conclusion, Document, Fill, Section, TimeUnit};

use crate::compare::identity;
use crate::statistics::descending;
use crate::{
    Result, call_tree, compare, diff, export, findings, io, layout, phases, pop, predict, ranks, scale, series, show,
    trend,
};

/// These keep the page small and quick, however much was read.
const MOST_RUNS: usize = 2000;
const MOST_TIMERS: usize = 2500;
const MOST_SERIES: usize = 6;
const MOST_CHANGES: usize = 25;
/// A few repeats are not a history.
const SHORTEST_HISTORY: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub series: series::Options,
    pub compare: compare::Options,
    pub unit: TimeUnit,
}

#[derive(Default)]
struct Builder {
    sections: Vec<Section>,
    findings: Vec<Conclusion>,
    diagnostics: Vec<Diagnostic>,
}

impl Builder {
    /// Findings move to the top of the page.
    fn add(&mut self, title: &str, answer: Answer, charts: Vec<Chart>) {
        let is_new = |diagnostic: &Diagnostic| !self.diagnostics.contains(diagnostic);
        self.diagnostics.extend(answer.diagnostics.into_iter().take(MOST_RUNS).filter(is_new).collect_vec());
        let page = answer.page.into_iter().filter(|block| !matches!(block, Block::Findings(_))).collect();
        self.sections.push(Section { title: title.to_owned(), page, charts, tree: Vec::new() });
    }

    /// The first analysis that has findings speaks for the page, since all divide the same seconds.
    fn lead_with(&mut self, findings: &[Conclusion]) {
        if self.findings.is_empty() {
            self.findings.extend(
                findings.iter().sorted_by(|a, b| descending(a.seconds, b.seconds)).take(findings::MOST).cloned(),
            );
        }
    }

    fn add_series(&mut self, runs: &[Run], options: &Options) {
        let (unit, series) = (options.unit, options.series.clone());
        let sizes = series::find(runs, &series, &mut Vec::new()).unwrap_or_default();
        if sizes.iter().filter(|series| series.sizes() > 1).count() > MOST_SERIES {
            return self
                .diagnostics
                .push(Diagnostic::note(format!("scaling is left out, as there are more than {MOST_SERIES} series")));
        }
        if let Ok((answer, charts)) =
            scale::scale(runs, &scale::Options { series: series.clone(), unit, top: Some(15), ..Default::default() })
        {
            self.lead_with(&answer.findings);
            // The POP table has a section of its own.
            let page = answer
                .page
                .iter()
                .filter(|block| !matches!(block, Block::Table(table) if table.name == "pop"))
                .cloned()
                .collect();
            self.add("Scaling", Answer { page, ..answer }, charts);
        }
        if let Ok((answer, charts)) =
            predict::predict(runs, &predict::Options { series: series.clone(), unit, ..Default::default() })
        {
            self.add("Prediction", answer, charts);
        }
        if let Some(answer) = pop::pop(runs, &series, unit).ok().filter(|_| sizes.len() <= MOST_SERIES) {
            self.add("POP metrics", Answer { diagnostics: Vec::new(), ..answer }, Vec::new());
        }
    }

    fn add_history(&mut self, runs: &[Run], options: &Options) {
        let lengths = runs.iter().map(identity).counts().into_values().filter(|&count| count > 1).collect_vec();
        if lengths.len() <= MOST_SERIES && lengths.iter().any(|&count| count >= SHORTEST_HISTORY) {
            let options = trend::Options { compare: options.compare.clone(), unit: options.unit, ..Default::default() };
            if let Ok((answer, charts)) = trend::trend(runs, &options) {
                self.lead_with(&answer.findings);
                self.add("History", answer, charts);
            }
        }
    }

    fn add_run(&mut self, run: &Run, unit: TimeUnit) {
        let (one, mut answer) = (std::slice::from_ref(run), Answer::default());
        self.lead_with(&findings::of_run(run, unit));
        answer.title(&run.label);
        answer.page.push(Block::Facts(show::facts(run, unit)));
        let mut tree = Vec::new();
        if let Some(part) = run.main() {
            if let Some(part) = run.parts.iter().take(2).find(|part| part.structure.siblings_add_up()) {
                tree = largest(call_tree::of(run, part).nodes);
                answer.text(
                    "A bar's width is its mean time over all ranks. Click one to zoom in, and again to zoom out.",
                );
            }
            answer.display(show::full_table(run, part, MOST_TIMERS));
            if part.timers.len() > MOST_TIMERS {
                answer.note(format!(
                    "The largest {MOST_TIMERS} of {} timers; laggard export gives all.",
                    part.timers.len()
                ));
            }
        }
        self.sections.push(Section { title: "Timers".to_owned(), page: answer.page, charts: Vec::new(), tree });

        let mut components = Answer::default();
        show::coupled::display(run, unit, &mut components);
        if !components.page.is_empty() {
            components.page.remove(0);
            self.add("Components", components, layout_chart(run, unit).into_iter().collect());
        }
        let options = ranks::Options { unit, ..Default::default() };
        if let Some(mut answer) = ranks::ranks(one, &options).ok().filter(|_| run.ranks != Some(1)) {
            in_words(&mut answer);
            self.add("Ranks", answer, ranks::charts(one, &options).unwrap_or_default());
        }
        if let Ok(answer) = phases::phases(one, &phases::Options { top: 200, unit }) {
            self.add("Phases", answer, phases::timeline(run, unit).into_iter().collect());
        }
    }
}

/// Keeps a section's findings in it as plain text.
fn in_words(answer: &mut Answer) {
    for block in &mut answer.page {
        if let Block::Findings(findings) = block {
            *block = Block::Text(findings.iter().map(|finding| &finding.text).join(" "));
        }
    }
}

/// Leaves out the nodes that are too small to see, with all inside them.
fn largest(nodes: Vec<CallNode>) -> Vec<CallNode> {
    let least = nodes.iter().map(|node| node.seconds).k_largest_by(MOST_TIMERS, f64::total_cmp).last().unwrap_or(0.0);
    let (mut kept, mut places) = (Vec::new(), Vec::<Option<usize>>::new());
    for node in nodes {
        let parent = node.parent.map(|parent| places[parent]);
        let is_kept = node.seconds >= least && parent != Some(None) && kept.len() < MOST_TIMERS;
        places.push(is_kept.then_some(kept.len()));
        kept.extend(is_kept.then(|| CallNode { parent: parent.flatten(), ..node }));
    }
    kept
}

/// Ranks across and time up. Components that share ranks are stacked, the widest at the bottom.
fn layout_chart(run: &Run, unit: TimeUnit) -> Option<Chart> {
    let groups = layout::groups(run);
    let mut heights = vec![0.0; groups.len()];
    let components = groups.iter().flat_map(|group| &group.components).unique_by(|component| &component.name);
    let fills = components.sorted_by_key(|component| std::cmp::Reverse(component.tasks)).map(|&component| {
        let own = groups.iter().zip(&mut heights).filter(|(group, _)| group.components.contains(&component));
        let rectangles = own.map(|(group, height)| {
            let low = std::mem::replace(height, *height + unit.convert(layout::time_of(component)));
            (
                Bounds { low: group.first.into(), high: f64::from(group.first) + f64::from(group.count) },
                Bounds { low, high: *height },
            )
        });
        Fill { name: component.name.to_string(), rectangles: rectangles.collect() }
    });
    let fills = Some(fills.collect_vec()).filter(|fills| !fills.is_empty())?;
    let end = |x: f64| laggard_page::Point { x, y: unit.convert(run.run_time().unwrap_or(0.0)), spread: None };
    Some(Chart {
        title: "What each rank runs; above that, it waits".to_owned(),
        x: Axis { label: "rank".to_owned(), ..Axis::default() },
        y: Axis { label: format!("time ({})", unit.symbol()), ..Axis::default() },
        curves: vec![laggard_page::Curve {
            name: "run time".to_owned(),
            points: vec![end(0.0), end(run.ranks?.into())],
            ..Default::default()
        }],
        fills,
        ..Chart::default()
    })
}

fn run_table(runs: &[Run]) -> Table {
    let mut table = export::run_table(&runs[runs.len().saturating_sub(MOST_RUNS)..]).without_null_columns();
    let is_all_complete = runs.iter().all(|run| run.complete);
    table.columns.retain(|column| {
        !(matches!(&*column.name, "source" | "arguments") || column.name == "complete" && is_all_complete)
    });
    table
}

/// `baseline` may be empty.
pub fn report(runs: &[Run], baseline: &[Run], options: &Options) -> Result<(Document, Vec<Diagnostic>)> {
    let (mut page, unit) = (Builder::default(), options.unit);
    if !baseline.is_empty() {
        let options = diff::Options { compare: options.compare.clone(), top: Some(MOST_CHANGES), unit };
        let (answer, charts) = diff::diff(baseline, runs, &options)?;
        page.lead_with(&answer.findings);
        page.add("Against the baseline", answer, charts);
    }
    if runs.len() > 1 {
        let mut list = Answer::default();
        list.display(run_table(runs));
        if runs.len() > MOST_RUNS {
            list.note(format!("The last {MOST_RUNS} of {} runs.", runs.len()));
        }
        page.add("Runs", list, Vec::new());
    }
    page.add_series(runs, options);
    page.add_history(runs, options);
    // The largest run is where the trouble is; of several, the latest.
    if let Some(run) = runs.iter().max_by_key(|run| (run.complete, run.ranks, &run.date)) {
        page.add_run(run, unit);
    }
    if let Ok(mut answer) = io::io(runs, &io::Options { top: None, unit }) {
        in_words(&mut answer);
        page.add("I/O", answer, Vec::new());
    }
    let none = || {
        Block::Text(
            if runs.iter().all(|run| run.complete) {
                "Nothing stands out."
            } else {
                "A run is incomplete; see the warnings."
            }
            .to_owned(),
        )
    };
    let first = if page.findings.is_empty() { none() } else { Block::Findings(page.findings) };
    page.sections.insert(0, Section { title: "Findings".to_owned(), page: vec![first], ..Section::default() });
    let title = match runs {
        [run] => run.label.clone(),
        _ => format!("{}: {}", series::place(runs), units::plural(runs.len(), "run")),
    };
    Ok((Document { title, sections: page.sections }, page.diagnostics))
}
