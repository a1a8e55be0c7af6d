//! A function for each of the library's commands. Each takes its options as a dict, which it empties.

use std::path::PathBuf;

use laggard::commands::{
    Check, Compare, Diff, Export, Io, Layout, Phases, Predict, Ranks, Report, Scale, Show, Survey, Trend,
};
use laggard::{Session, Source, page, values};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::answer::Answer;
use crate::keywords::Keywords;
use crate::runs::Runs;

type Options<'py> = Bound<'py, PyDict>;

#[derive(FromPyObject)]
pub enum Given {
    Runs(Py<Runs>),
    Paths(Vec<PathBuf>),
}

impl Given {
    fn source(self) -> Source {
        match self {
            Given::Runs(runs) => Source::Runs(runs.get().0.clone()),
            Given::Paths(paths) => Source::Paths(paths),
        }
    }
}

/// Does `work` in a session with the options that all commands have. An input that cannot be read is an error.
fn in_session<T: Send>(
    given: Keywords<'_>,
    work: impl FnOnce(&mut Session) -> anyhow::Result<T> + Send,
) -> PyResult<(T, Session)> {
    let (py, jobs, mut session) = (given.0.py(), given.value("jobs")?, Session::new(given.reading()?, given.output()?));
    session.choosing = given.choosing()?;
    given.finish()?;
    let done = crate::work(py, jobs, || Ok(work(&mut session)))?;
    session.require_everything_read().map_err(|errors| crate::Error::new_err(errors.to_string()))?;
    Ok((done.map_err(crate::raised)?, session))
}

fn answer(
    given: Keywords<'_>,
    ask: impl FnOnce(&mut Session) -> anyhow::Result<page::Answer> + Send,
) -> PyResult<Answer> {
    let py = given.0.py();
    let (answer, session) = in_session(given, ask)?;
    // An answer that went to a file is not returned as well.
    Answer::new(py, if session.output.file.is_some() { page::Answer::default() } else { answer }, session)
}

/// The answer holds only the diagnostics.
#[pyfunction]
pub fn read(py: Python<'_>, paths: Given, options: Options<'_>) -> PyResult<(Runs, Answer)> {
    let (runs, session) = in_session(Keywords(options), |session| session.read(&paths.source()))?;
    Ok((Runs(runs.into()), Answer::new(py, page::Answer::default(), session)?))
}

#[pyfunction]
pub fn survey(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Survey { top: given.value("top")?, study: given.path("study")?, series: given.series()? };
    answer(given, |session| session.survey(&runs.source(), &options))
}

#[pyfunction]
pub fn compare(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Compare {
        over: given.value("over")?,
        reference: given.value("reference")?,
        top: given.value("top")?,
        plot: given.path("plot")?,
        study: given.path("study")?,
        series: given.series()?,
    };
    answer(given, |session| session.compare(&runs.source(), &options))
}

#[pyfunction]
pub fn show(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Show {
        top: given.value("top")?,
        depth: given.value("depth")?,
        part: given.value("part")?,
        timers: given.timers()?,
    };
    answer(given, |session| session.show(&runs.source(), &options))
}

#[pyfunction]
pub fn scale(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Scale {
        group: given.list("group")?,
        view: given.one("view", values::view)?,
        top: given.value("top")?,
        plot: given.path("plot")?,
        linear: given.switch("linear")?,
        study: given.path("study")?,
        out_dir: given.path("out_dir")?,
        timers: given.timers()?,
        series: given.series()?,
    };
    answer(given, |session| session.scale(&runs.source(), &options))
}

#[pyfunction]
pub fn pop(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let series = given.series()?;
    answer(given, |session| session.pop(&runs.source(), &series))
}

#[pyfunction]
pub fn diff(old: Given, new: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Diff { top: given.value("top")?, plot: given.path("plot")?, comparing: given.comparing()? };
    answer(given, |session| session.diff(&old.source(), &new.source(), &options))
}

#[pyfunction]
pub fn check(new: Given, baseline: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Check {
        tolerance: given.one("tolerance", values::share)?,
        junit: given.path("junit")?,
        comparing: given.comparing()?,
    };
    answer(given, |session| session.check(&new.source(), &baseline.source(), &options))
}

#[pyfunction]
pub fn trend(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Trend { top: given.value("top")?, plot: given.path("plot")?, comparing: given.comparing()? };
    answer(given, |session| session.trend(&runs.source(), &options))
}

#[pyfunction]
pub fn predict(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Predict {
        ranks: given.numbers("ranks")?,
        nodes: given.numbers("nodes")?,
        efficiency: given.one("efficiency", values::share)?,
        deadline: given.one("deadline", values::duration)?,
        plot: given.path("plot")?,
        series: given.series()?,
    };
    answer(given, |session| session.predict(&runs.source(), &options))
}

#[pyfunction]
pub fn layout(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let placements = given.each("own", |text| text.split(',').map(values::placement).collect::<Result<Vec<_>, _>>())?;
    let options = Layout {
        nodes: given.numbers("nodes")?,
        ranks_per_node: given.value("ranks_per_node")?,
        throughput: given.one("throughput", values::positive)?,
        own: placements.concat(),
        tasks: given.each("tasks", values::counts)?,
        multiple: given.each("multiple", values::counts)?,
        elements: given.value("elements")?,
        paste: given.one("paste", values::paste)?,
        plot: given.path("plot")?,
    };
    answer(given, |session| session.layout(&runs.source(), &options))
}

#[pyfunction]
pub fn ranks(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Ranks { rank: given.numbers("rank")?, timer: given.value("timer")?, plot: given.path("plot")? };
    answer(given, |session| session.ranks(&runs.source(), &options))
}

#[pyfunction]
pub fn io(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Io { top: given.value("top")? };
    answer(given, |session| session.io(&runs.source(), &options))
}

#[pyfunction]
pub fn phases(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options =
        Phases { top: given.value("top")?, plot: given.path("plot")?, print_recipe: given.switch("print_recipe")? };
    answer(given, |session| session.phases(&runs.source(), &options))
}

#[pyfunction]
pub fn export(runs: Given, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let options = Export { dataset: given.path("dataset")?, shard: given.value("shard")?, timers: given.timers()? };
    answer(given, |session| session.export(&runs.source(), &options))
}

#[pyfunction]
pub fn report(runs: Given, baseline: Option<Given>, options: Options<'_>) -> PyResult<Answer> {
    let given = Keywords(options);
    let (options, baseline) = (
        Report { study: given.path("study")?, unmask: given.switch("unmask")?, series: given.series()? },
        baseline.map(Given::source),
    );
    answer(given, |session| {
        session.report(&runs.source(), baseline.as_ref(), &options).map(|()| page::Answer::default())
    })
}

#[pyfunction]
pub fn sql(query: &str, runs: Given, options: Options<'_>) -> PyResult<Answer> {
    answer(Keywords(options), |session| session.sql(query, &runs.source()))
}
