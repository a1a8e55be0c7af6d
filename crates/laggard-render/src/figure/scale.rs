//! Places values along an axis, and chooses its ticks.

use itertools::Itertools;
use laggard_page::Axis;

pub struct Scale {
    logarithmic: bool,
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Holds all `values` with a margin. A linear axis with no ticks of its own includes 0, unless it is cropped.
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>) -> Self {
        let drawable = values.filter(|value| value.is_finite() && (!axis.logarithmic || *value > 0.0));
        let (low, high) = drawable.minmax_by(f64::total_cmp).into_option().unwrap_or((1.0, 1.0));
        let (low, high) = if axis.logarithmic {
            let margin = (high / low).powf(0.04).max(if high / low < 1.5 { 1.2 } else { 1.0 });
            ((low / margin).max(f64::MIN_POSITIVE), (high * margin).min(f64::MAX))
        } else if axis.is_cropped {
            // Noise of a few parts in a thousand must not fill the frame.
            let margin = (0.06 * (high - low)).max(0.05 * high.abs() - (high - low) / 2.0).max(f64::MIN_POSITIVE);
            ((low - margin).max(low.min(0.0)), high + margin)
        } else if axis.ticks.is_empty() && low >= 0.0 {
            (0.0, if high > 0.0 { 1.05 * high } else { 1.0 })
        } else {
            let margin = if high > low { 0.04 * (high - low) } else { 1.0 };
            (low - margin, high + margin)
        };
        let mut scale = Self { logarithmic: axis.logarithmic, low, high, ticks: axis.ticks.clone() };
        if scale.ticks.is_empty() {
            scale.ticks = scale.round_values().into_iter().map(|value| (value, label(value))).collect();
        }
        scale.ticks.retain(|(value, _)| (low..=high).contains(value));
        scale
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn fraction(&self, value: f64) -> f64 {
        if self.logarithmic {
            (value / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        }
    }

    fn round_values(&self) -> Vec<f64> {
        let ratio = self.high / self.low;
        if self.logarithmic && ratio > 8.0 {
            let digits: &[f64] = if ratio > 5e3 { &[1.0] } else { &[1.0, 2.0, 5.0] };
            let decades = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            return decades
                .cartesian_product(digits)
                .map(|(decade, digit)| digit * 10_f64.powi(decade))
                .filter(|&value| self.holds(value))
                .collect();
        }
        let rough = (self.high - self.low) / 7.0;
        let decade = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|digit| digit * decade)
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * decade);
        (0..10)
            .map(|count| ((self.low / step).ceil() + f64::from(count)) * step)
            .filter(|&value| self.holds(value))
            .collect()
    }
}

fn label(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e7).contains(&value.abs()) {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    format!("{:.6}", value + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(logarithmic: bool, values: [f64; 2]) -> Vec<String> {
        let scale = Scale::new(&Axis { logarithmic, ..Axis::default() }, values.into_iter());
        scale.ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_values() {
        assert_eq!(labels(true, [0.09, 6.0]), ["0.1", "0.2", "0.5", "1", "2", "5"]);
        assert_eq!(labels(false, [3.0, 119.0]), ["0", "20", "40", "60", "80", "100", "120"]);
    }
}
