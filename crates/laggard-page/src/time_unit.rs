use std::str::FromStr;

use laggard_model::Bounds;
use laggard_model::units::significant;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeUnit {
    Milliseconds,
    #[default]
    Seconds,
    Minutes,
    Hours,
}

impl TimeUnit {
    pub fn symbol(self) -> &'static str {
        match self {
            TimeUnit::Milliseconds => "ms",
            TimeUnit::Seconds => "s",
            TimeUnit::Minutes => "min",
            TimeUnit::Hours => "h",
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            TimeUnit::Milliseconds => "Milliseconds",
            TimeUnit::Seconds => "Seconds",
            TimeUnit::Minutes => "Minutes",
            TimeUnit::Hours => "Hours",
        }
    }

    pub fn convert(self, seconds: f64) -> f64 {
        match self {
            TimeUnit::Milliseconds => seconds * 1e3,
            TimeUnit::Seconds => seconds,
            TimeUnit::Minutes => seconds / 60.0,
            TimeUnit::Hours => seconds / 3600.0,
        }
    }

    pub fn convert_bounds(self, seconds: Bounds) -> Bounds {
        Bounds { low: self.convert(seconds.low), high: self.convert(seconds.high) }
    }

    /// Such as `12.3 s`.
    pub fn format(self, seconds: f64) -> String {
        format!("{} {}", significant(self.convert(seconds)), self.symbol())
    }
}

impl FromStr for TimeUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [TimeUnit::Seconds, TimeUnit::Milliseconds, TimeUnit::Minutes, TimeUnit::Hours]
            .into_iter()
            .find(|unit| unit.symbol().eq_ignore_ascii_case(text))
            .ok_or_else(|| format!("`{text}` is not one of s, ms, min, h"))
    }
}
