use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use laggard_analysis::{scale, study};
use laggard_formats::Wanted;
use laggard_model::Diagnostic;
use laggard_page::{Answer, Chart};
use laggard_present as present;
use laggard_present::scale::View;
use laggard_present::study::Sheet;
use laggard_render::scripts;

use crate::options::{Series, Timers};
use crate::{Session, Source, values};

/// The options of [`Session::scale`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Scale {
    /// Follow a family of timers, such as oops::ObsSpace, with its sum; may be repeated
    #[arg(long, value_name = "NAME")]
    pub group: Vec<String>,
    /// Timers against size, in seconds or as percent of the total
    #[arg(long, value_name = "seconds|percent", value_parser = values::view)]
    pub view: Option<View>,
    /// How many timers to show
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Draw time against size, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
    /// Linear axes instead of logarithmic ones
    #[arg(long)]
    pub linear: bool,
    /// Take timers, groups, axis and unit from a TOML file, or from the built-in study jedi
    #[arg(long, value_name = "FILE|jedi")]
    pub study: Option<PathBuf>,
    /// Write two CSV files and a figure for each list of timers and each group
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Which timers to look at.
    #[command(flatten)]
    pub timers: Timers,
    /// How the runs form a series.
    #[command(flatten)]
    pub series: Series,
}

impl Session {
    /// Speed-up and efficiency along each series, and the timers that lose the time.
    pub fn scale(&mut self, source: &Source, given: &Scale) -> Result<Answer> {
        let study = self.follow_study(given.study.as_deref())?;
        let (runs, series) = self.load_series(source, Wanted::None, &given.series, &study)?;
        let (runs, style) = (&runs, self.style(given.top));
        let options = scale::Options {
            series,
            selection: given.timers.selection(),
            groups: given.group.clone(),
            usual_timers: study.timers.values().flatten().cloned().collect(),
            usual_groups: study.groups.clone(),
        };
        let all = self.analyse(|notices| scale::scale(runs, &options, notices))?;
        self.plot(&given.plot, all.iter().map(|scaled| present::scale::chart(scaled, given.linear, style)))?;
        if let Some(directory) = &given.out_dir {
            let followed = self.analyse(|notices| study::follow(&all, &study.timers, &options, notices))?;
            let case = directory_name(source).unwrap_or_else(|| laggard_catalog::place(runs.iter()));
            self.write_sheets(directory, &case, &present::study::sheets(&followed, given.linear, style))?;
        }
        let answer = present::scale::answer(&all, &options, given.view, style);
        self.deliver_with_pop(answer, all.iter().flat_map(|scaled| &scaled.pop))
    }

    /// Two CSV files and a figure for each sheet, named after `case`.
    fn write_sheets(&mut self, directory: &Path, case: &str, sheets: &[Sheet]) -> Result<()> {
        ensure!(!sheets.is_empty(), "--out-dir has nothing to write: give --study, --timer or --group");
        fs::create_dir_all(directory).with_context(|| format!("cannot create {}", directory.display()))?;
        for sheet in sheets {
            let name = format!("{case}_{}", sheet.name);
            let stem = name.replace(|c: char| !c.is_alphanumeric() && !"._-+".contains(c), "_");
            for (prefix, (title, table)) in [("timing", &sheet.seconds), ("percent", &sheet.shares)] {
                self.write_file(&directory.join(format!("{prefix}_{stem}.csv")), |out| {
                    scripts::write_padded_csv(out, &format!("{name} {title}"), table, self.style(None).unit)
                })?;
            }
            let axes = if sheet.chart.y.logarithmic { "log" } else { "lin" };
            self.plot(&Some(directory.join(format!("{axes}_{stem}_timing.png"))), [Chart::Plane(sheet.chart.clone())])?;
        }
        self.diagnostics.push(Diagnostic::note(format!("wrote {} files to {}", 3 * sheets.len(), directory.display())));
        Ok(())
    }
}

/// The name of the source, if it is one directory.
fn directory_name(source: &Source) -> Option<String> {
    let [path] = source.paths() else { return None };
    Some(path.canonicalize().ok().filter(|path| path.is_dir())?.file_name()?.to_string_lossy().into_owned())
}
