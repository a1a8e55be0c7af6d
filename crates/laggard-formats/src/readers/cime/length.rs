//! A run's length in simulated days, which a profile can state wrongly.
//!
//! getTiming works it out from a call count of seven digits and cuts it to whole days, so two days
//! can come out as one. Some versions also divide by the wrong coupling interval.

use laggard_model::Digest;

use crate::fields::{between, real};

#[derive(Default)]
pub struct Length {
    printed: Option<f64>,
    line: u64,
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

    pub fn days(&self) -> Option<f64> {
        let printed = self.printed?;
        match self.asked {
            // A stop date can end a run early, but nothing makes it longer than was asked.
            Some((fewest, most)) if printed > 1.4 * most => {
                let is_allowed = |days: &f64| (fewest..=most).contains(days) && days.fract() == 0.0;
                if fewest == most { Some(most) } else { (2..=96).map(|by| printed / f64::from(by)).find(is_allowed) }
            }
            _ => self.asked_and_cut().or(self.by_the_ocean()),
        }
    }

    /// A run may have stopped a little short of what was asked, which only its steps can show.
    pub fn digest(&self) -> Digest {
        let printed_days = self.printed.map(|days| (days, self.line));
        Digest {
            printed_days,
            days_if_steps_disagree: self.asked_and_cut().and(self.by_the_ocean()),
            ..Digest::default()
        }
    }

    /// The length that was asked for, if cutting it to whole days can have given the printed one.
    fn asked_and_cut(&self) -> Option<f64> {
        let ((asked, _), printed) = self.asked.zip(self.printed)?;
        ((0.01 * printed.min(1.0)..=1.0).contains(&(asked - printed)) && printed.fract() == 0.0).then_some(asked)
    }

    fn by_the_ocean(&self) -> Option<f64> {
        let printed = self.printed?;
        let ocean = self.ocean.filter(|&ocean| printed.fract() == 0.0 && ocean > printed && ocean <= printed + 1.0);
        Some(ocean.map_or(printed, f64::ceil))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn length(stop: &str, printed: &str) -> Length {
        let mut length = Length::default();
        length.read_stop_option(stop);
        length.read_printed(printed, 1);
        length
    }

    fn days(stop: &str, printed: &str) -> Option<f64> {
        length(stop, printed).days()
    }

    #[test]
    fn a_length_that_was_cut_to_whole_days_is_restored() {
        assert_eq!(days("ndays, stop_n = 3", "2 days (2.99 for ocean)"), Some(3.0));
        assert_eq!(days("nmonths, stop_n = 1", "30 days (30.97 for ocean)"), Some(31.0));
        assert_eq!(days("nhours, stop_n = 36", "1 days (1 for ocean)"), Some(1.5));
    }

    #[test]
    fn a_length_from_the_wrong_coupling_interval_is_divided() {
        assert_eq!(days("ndays, stop_n = 4", "32 days (32 for ocean)"), Some(4.0));
        assert_eq!(days("nmonths, stop_n = 2", "354 days (354 for ocean)"), Some(59.0));
    }

    #[test]
    fn a_right_length_stays() {
        assert_eq!(days("nmonths, stop_n = 6", "182 days (182 for ocean)"), Some(182.0));
        assert_eq!(days("nyears, stop_n = 5", "730 days (729.9 for ocean)"), Some(730.0));
        assert_eq!(length("ndays, stop_n = 5", "4 days (4 for ocean)").digest().days_if_steps_disagree, Some(4.0));
        assert_eq!(days("nhours, stop_n = 6", "0.25 days (0.23 for ocean)"), Some(0.25));
    }
}
