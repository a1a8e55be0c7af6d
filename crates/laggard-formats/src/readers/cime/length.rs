//! A run's length in simulated days, which a profile can state wrongly.
//!
//! getTiming works it out from a call count of seven digits and cuts it to whole days, so two days
//! can come out as one. Some versions also divide by the wrong coupling interval.

use crate::fields::{between, real};

#[derive(Default)]
pub struct Length {
    pub printed: Option<f64>,
    pub line: u64,
    /// Never more than the true length.
    ocean: Option<f64>,
    /// The fewest and most days that the stop option can mean.
    asked: Option<(f64, f64)>,
}

impl Length {
    /// `ndays, stop_n = 2`
    pub fn read_stop_option(&mut self, text: &str) {
        let units = [
            ("nsecond", 1.0 / 86400.0, 1.0 / 86400.0),
            ("nminute", 1.0 / 1440.0, 1.0 / 1440.0),
            ("nhour", 1.0 / 24.0, 1.0 / 24.0),
            ("nday", 1.0, 1.0),
            ("nmonth", 28.0, 31.0),
            ("nyear", 365.0, 366.0),
        ];
        let count = text.rsplit_once('=').and_then(|(_, count)| real(count.trim())).filter(|&count| count > 0.0);
        let unit = units.into_iter().find(|(name, ..)| text.starts_with(name));
        self.asked = count.zip(unit).map(|(count, (_, fewest, most))| (count * fewest, count * most));
    }

    /// `5 days (4.979 for ocean)`
    pub fn read_printed(&mut self, text: &str, line: u64) {
        self.printed = between(text, "", "days").and_then(real).filter(|&days| days > 0.0);
        (self.ocean, self.line) = (between(text, "(", "for ocean").and_then(real), line);
    }

    /// `steps` are the run's coupling steps, if its statistics are at hand.
    pub fn days(&self, steps: Option<f64>) -> Option<f64> {
        let printed = self.printed?;
        let fits_steps = |days: f64| steps.is_none_or(|steps| (steps / days - (steps / days).round()).abs() < 1e-3);
        match self.asked {
            // A stop date can end a run early, but nothing makes it longer than was asked.
            Some((fewest, most)) if printed > 1.4 * most => {
                let is_allowed = |days: &f64| (fewest..=most).contains(days) && days.fract() == 0.0;
                if fewest == most { Some(most) } else { (2..=96).map(|by| printed / f64::from(by)).find(is_allowed) }
            }
            Some((asked, _))
                if (0.01 * printed.min(1.0)..=1.0).contains(&(asked - printed))
                    && printed.fract() == 0.0
                    && fits_steps(asked) =>
            {
                Some(asked)
            }
            _ => Some(
                self.ocean
                    .filter(|&ocean| printed.fract() == 0.0 && ocean > printed && ocean <= printed + 1.0)
                    .map_or(printed, f64::ceil),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(stop: &str, printed: &str, steps: Option<f64>) -> Option<f64> {
        let mut length = Length::default();
        length.read_stop_option(stop);
        length.read_printed(printed, 1);
        length.days(steps)
    }

    #[test]
    fn a_length_that_was_cut_to_whole_days_is_restored() {
        assert_eq!(days("ndays, stop_n = 3", "2 days (2.99 for ocean)", Some(144.0)), Some(3.0));
        assert_eq!(days("nmonths, stop_n = 1", "30 days (30.97 for ocean)", None), Some(31.0));
        assert_eq!(days("nhours, stop_n = 36", "1 days (1 for ocean)", None), Some(1.5));
    }

    #[test]
    fn a_length_from_the_wrong_coupling_interval_is_divided() {
        assert_eq!(days("ndays, stop_n = 4", "32 days (32 for ocean)", None), Some(4.0));
        assert_eq!(days("nmonths, stop_n = 2", "354 days (354 for ocean)", None), Some(59.0));
    }

    #[test]
    fn a_right_length_stays() {
        assert_eq!(days("nmonths, stop_n = 6", "182 days (182 for ocean)", None), Some(182.0));
        assert_eq!(days("nyears, stop_n = 5", "730 days (729.9 for ocean)", None), Some(730.0));
        assert_eq!(days("ndays, stop_n = 5", "4 days (4 for ocean)", Some(192.0)), Some(4.0));
        assert_eq!(days("nhours, stop_n = 6", "0.25 days (0.23 for ocean)", None), Some(0.25));
    }
}
