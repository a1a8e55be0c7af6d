use std::path::{Path, PathBuf};

use anyhow::Result;
use laggard_analysis::measures::sizes;
use laggard_analysis::survey::{self, Obvious};
use laggard_analysis::{scale, show, trend};
use laggard_formats::Wanted;
use laggard_model::Run;
use laggard_page::Answer;
use laggard_present as present;
use laggard_present::survey::Invocation;

use crate::options::Series;
use crate::study::Study;
use crate::{Session, Source};

/// The options of [`Session::survey`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Survey {
    /// How many experiments to show; 30 by default
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Take the choice of runs, the axis and the unit from a TOML file
    #[arg(long, value_name = "FILE")]
    pub study: Option<PathBuf>,
    /// How the runs form a series.
    #[command(flatten)]
    pub series: Series,
}

impl Session {
    /// What experiments there are, and what stands out.
    pub fn survey(&mut self, source: &Source, given: &Survey) -> Result<Answer> {
        let study = self.follow_study(given.study.as_deref())?;
        let (runs, options) = self.load_series(source, Wanted::None, &given.series, &study)?;
        self.survey_of(source, &runs, &options, given)
    }

    fn survey_of(&mut self, source: &Source, runs: &[Run], options: &sizes::Options, given: &Survey) -> Result<Answer> {
        let study = given.study.iter().map(|path| ("study", path.to_string_lossy().into_owned()));
        let arguments = self.choosing.arguments(source, study.chain(self.reading.flags()));
        let invocation = Invocation { arguments, is_file: |source| Path::new(source).is_file() };
        let found = self.analyse(|notices| survey::survey(runs, options, notices))?;
        let mut answer = present::survey::answer(
            &found,
            matches!(source, Source::Paths(_)).then_some(&invocation),
            self.style(given.top),
        );
        if !matches!(self.wanted(), Wanted::None) {
            answer.tables.extend(present::survey::run_tables(&found));
        }
        self.deliver(answer)
    }

    /// The obvious question for whatever is there: `show` for one run, `scale` for one series, `trend` for one
    /// history, else `survey`.
    pub fn obvious(&mut self, source: &Source) -> Result<Answer> {
        let (runs, series) = self.load_series(source, Wanted::None, &Series::default(), &Study::default())?;
        let (runs, style) = (&*runs, self.style(None));
        let answer = match survey::obvious(runs, &series) {
            Obvious::Show => {
                present::show::answer(runs, &self.analyse(|_| show::show(runs, &show::Options::default()))?, style)
            }
            Obvious::Scale => {
                let options = scale::Options { series, ..Default::default() };
                let all = self.analyse(|notices| scale::scale(runs, &options, notices))?;
                let answer = present::scale::answer(&all, &options, None, style);
                return self.deliver_with_pop(answer, all.iter().flat_map(|scaled| &scaled.pop));
            }
            Obvious::Trend => present::trend::answer(
                &self.analyse(|notices| trend::trend(runs, &trend::Options::default(), notices))?,
                style,
            ),
            Obvious::Survey => return self.survey_of(source, runs, &series, &Survey::default()),
        };
        self.deliver(answer)
    }
}
