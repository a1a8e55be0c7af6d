use anyhow::Result;
use laggard_analysis::overview::{self, Contents};
use laggard_analysis::{scale, show};
use laggard_page::Answer;
use laggard_present as present;

use crate::{Session, Source};

impl Session {
    /// The obvious question for whatever is there: `show` for one run, `scale` for one series, else a list.
    pub fn obvious(&mut self, source: &Source) -> Result<Answer> {
        let (runs, style) = (&*self.load(source)?, self.style(None));
        let (contents, options) = (Contents::of(runs), scale::Options::default());
        let answer = if runs.len() == 1 {
            present::show::answer(runs, &self.analyse(|_| show::show(runs, &show::Options::default()))?, style)
        } else if contents.is_one_series() {
            let all = self.analyse(|notices| scale::scale(runs, &options, notices))?;
            let answer = present::scale::answer(&all, &options, None, style);
            return self.deliver_with_pop(answer, all.iter().flat_map(|scaled| &scaled.pop));
        } else {
            present::overview::answer(runs, &contents, &overview::findings(runs), style)
        };
        self.deliver(answer)
    }
}
