//! Time against size, as an average of simple models with no negative terms.
//!
//! Real programs leave any simple model as they go: data starts to fit in cache, or a job outgrows a
//! node. So the error is taken to build up with the distance from the largest size measured, which
//! makes the fit follow the end of the curve, and the interval widen beyond it.

use itertools::Itertools;
use laggard_catalog::Scaling;
use nalgebra::{DMatrix, DVector};

pub const FEWEST_SIZES: usize = 3;
/// Smaller sizes than the largest this many say nothing more about what lies beyond.
const MOST_SIZES: usize = 24;
/// The relative noise of one run, where repeats do not show more.
const NOISE: f64 = 0.03;
/// How far a program leaves its model over one doubling.
const DEPARTURE: f64 = 0.04;
/// How many points each of these prior guesses counts for.
const PRIOR_POINTS: f64 = 3.0;
/// Errors as a multiple of the usual noise and departure, and how often series are so precise. One
/// that follows a law closely may then be believed.
const PRECISIONS: [(f64, f64); 3] = [(1.0, 0.85), (0.2, 0.1), (0.03, 0.05)];
/// What each further term costs a model's weight.
const OCCAM: f64 = 0.35;
/// The 95th percentile of the errors, whose tails are heavier than normal.
const QUANTILE: f64 = 1.75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    /// `p` to this power. -1 divides among the ranks, and 0 is serial.
    Power(f64),
    /// `log2(2p)`.
    Log,
}

impl Term {
    fn at(self, size: f64) -> f64 {
        match self {
            Term::Power(power) => size.powf(power),
            Term::Log => (2.0 * size).log2(),
        }
    }
}

/// Sets of terms with their prior weights: work, the surfaces of subdomains, a serial part, and at
/// most one overhead that grows (trees of messages, contention, or one rank that serves all).
fn candidates(scaling: Scaling) -> Vec<(Vec<Term>, f64)> {
    let shrinking = match scaling {
        Scaling::Strong => vec![vec![], vec![Term::Power(-1.0)], vec![Term::Power(-1.0), Term::Power(-0.5)]],
        Scaling::Weak => vec![vec![]],
    };
    let growing = [(None, 1.0), (Some(Term::Log), 0.5), (Some(Term::Power(0.5)), 0.3), (Some(Term::Power(1.0)), 0.2)];
    let sets = itertools::iproduct!(shrinking, [None, Some(Term::Power(0.0))], growing);
    let weighted = sets.map(|(shrinking, serial, (growing, prior))| {
        let terms = shrinking.into_iter().chain(serial).chain(growing).collect_vec();
        let weight = prior * OCCAM.powi(terms.len() as i32);
        (terms, weight)
    });
    weighted.filter(|(terms, _)| (1..=3).contains(&terms.len())).collect()
}

/// The error of predicting one doubling ahead, before the series has shown its own. Under strong
/// scaling an overhead's share doubles even if the overhead does not grow.
fn usual_error(scaling: Scaling) -> f64 {
    if scaling == Scaling::Strong { 0.09 } else { 0.03 }
}

/// The factors of the columns that come closest to `target`, and the sum of squares left. None if the
/// points cannot tell the columns apart.
fn least_squares(columns: &DMatrix<f64>, target: &DVector<f64>) -> Option<(DVector<f64>, f64)> {
    let normal = columns.tr_mul(columns);
    let factored = normal.clone().cholesky()?;
    let is_distinct = |at: usize| factored.l_dirty()[(at, at)].powi(2) > 1e-12 * normal[(at, at)];
    let factors = (0..normal.nrows()).all(is_distinct).then(|| factored.solve(&columns.tr_mul(target)))?;
    let squares = (target - columns * &factors).norm_squared();
    Some((factors, squares))
}

struct Candidate {
    terms: Vec<(Term, f64)>,
    weight: f64,
}

impl Candidate {
    fn log_time(&self, size: f64) -> f64 {
        self.terms.iter().map(|(term, factor)| factor * term.at(size)).sum::<f64>().ln()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub time: f64,
    /// A 90% interval.
    pub low: f64,
    pub high: f64,
}

pub struct Model {
    /// Size and time, by size.
    points: Vec<(f64, f64)>,
    /// The weights add up to 1, and the largest comes first.
    candidates: Vec<Candidate>,
    noise: f64,
    /// Of predicting one doubling ahead.
    error: f64,
}

impl Model {
    /// `noise` is the relative standard deviation of repeats, if there are any.
    pub fn fit(points: &[(f64, f64)], scaling: Scaling, noise: Option<f64>) -> Option<Self> {
        let points = &points[points.len().saturating_sub(MOST_SIZES)..];
        let mut model = Self::without_backtest(points, scaling, noise).filter(|_| points.len() >= FEWEST_SIZES)?;
        // How well did the series predict itself, from two sizes on? The latest tries count most.
        let (mut squares, mut weights) = (PRIOR_POINTS * model.error.powi(2), PRIOR_POINTS);
        for (known, weight) in (2..points.len()).rev().zip([2.0, 1.0, 0.5]) {
            let (size, time) = points[known];
            let miss = Self::without_backtest(&points[..known], scaling, noise)?.log_time(size) - time.ln();
            squares += weight * (miss / (size / points[known - 1].0).log2().max(0.5)).powi(2);
            weights += weight;
        }
        model.error = (squares / weights).sqrt();
        Some(model)
    }

    fn without_backtest(points: &[(f64, f64)], scaling: Scaling, noise: Option<f64>) -> Option<Self> {
        let (largest, noise) = (points.last()?.0, noise.unwrap_or(0.0).max(NOISE));
        // A random walk back from the largest size.
        let departure = |at: usize| DEPARTURE.powi(2) * (largest / points[at].0).log2();
        let covariance = |i: usize, j: usize| departure(i.max(j)) + if i == j { noise * noise } else { 0.0 };
        // Dividing by the covariance's Cholesky factor makes the errors independent.
        let errors = DMatrix::from_fn(points.len(), points.len(), covariance).cholesky()?.unpack();
        let target = errors.solve_lower_triangular(&DVector::repeat(points.len(), 1.0))?;
        let fitted = |(terms, prior): (Vec<Term>, f64)| {
            let relative =
                DMatrix::from_fn(points.len(), terms.len(), |at, term| terms[term].at(points[at].0) / points[at].1);
            let (factors, squares) = least_squares(&errors.solve_lower_triangular(&relative)?, &target)?;
            // Student's likelihood at each precision. A term uses up one point's worth of evidence.
            let (count, freedom) = (points.len() as f64, points.len() as i32 - terms.len() as i32);
            let likelihood = |(scale, chance): (f64, f64)| {
                chance
                    * scale.powi(-freedom)
                    * (1.0 + squares / (PRIOR_POINTS * scale * scale)).powf(-(count + PRIOR_POINTS) / 2.0)
            };
            let weight = prior * PRECISIONS.into_iter().map(likelihood).sum::<f64>();
            factors
                .iter()
                .all(|&factor| factor > 0.0)
                .then(|| Candidate { terms: terms.into_iter().zip(factors.iter().copied()).collect(), weight })
        };
        let mut candidates = candidates(scaling).into_iter().filter_map(fitted).collect_vec();
        let all = Some(candidates.iter().map(|candidate| candidate.weight).sum::<f64>()).filter(|&all| all > 0.0)?;
        candidates.iter_mut().for_each(|candidate| candidate.weight /= all);
        candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Some(Self { points: points.to_vec(), candidates, noise, error: usual_error(scaling) })
    }

    fn average(&self, value: impl Fn(&Candidate) -> f64) -> f64 {
        self.candidates.iter().map(|candidate| candidate.weight * value(candidate)).sum()
    }

    /// The measured points on either side of `size`, and how far it is from the first to the second.
    fn neighbours(&self, size: f64) -> ([(f64, f64); 2], f64) {
        let after = self.points.partition_point(|point| point.0 < size);
        let (a, b) = (self.points[after.saturating_sub(1)], self.points[after.min(self.points.len() - 1)]);
        ([a, b], if a.0 == b.0 { 0.0 } else { (size / a.0).ln() / (b.0 / a.0).ln() })
    }

    /// One candidate's curve, moved to go through the measured points.
    fn anchored(&self, candidate: &Candidate, size: f64) -> f64 {
        let (points, fraction) = self.neighbours(size);
        let [a, b] = points.map(|(size, time)| time.ln() - candidate.log_time(size));
        candidate.log_time(size) + a + fraction * (b - a)
    }

    fn log_time(&self, size: f64) -> f64 {
        self.average(|candidate| self.anchored(candidate, size))
    }

    pub fn estimate(&self, size: f64) -> Estimate {
        let middle = self.log_time(size);
        let among_models = self.average(|candidate| (self.anchored(candidate, size) - middle).powi(2));
        let doublings =
            self.neighbours(size).0.iter().map(|point| (size / point.0).log2().abs()).fold(f64::MAX, f64::min);
        // Errors of slope add up with distance, and so do errors of curvature.
        let departure = self.error * doublings * (0.8 + 0.2 * doublings);
        let width =
            |side: f64| QUANTILE * (among_models + 2.0 * self.noise.powi(2) + (side * departure).powi(2)).sqrt();
        // An overhead that has not shown yet is likelier than a speed-up that has not.
        Estimate { time: middle.exp(), low: (middle - width(0.9)).exp(), high: (middle + width(1.15)).exp() }
    }

    /// The likeliest of the models, as its terms with their factors, and its weight.
    pub fn likeliest(&self) -> (&[(Term, f64)], f64) {
        (&self.candidates[0].terms, self.candidates[0].weight)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use rand_distr::StandardNormal;

    use super::*;
    use laggard_model::statistics::median;

    /// A curve against size over the largest measured one. It has overheads of any power, and a
    /// change of up to 25% at some size, so it is not one of the models.
    fn curve(rng: &mut ChaCha8Rng, scaling: Scaling) -> impl Fn(f64) -> f64 + use<> {
        let mut share = |most: f64| if rng.random_bool(0.6) { most * rng.random::<f64>().powi(2) } else { 0.0 };
        let (serial, surface, overhead) = (share(1.5), share(1.0), share(1.5));
        let (power, cliff, height) =
            (rng.random_range(0.1..1.2), rng.random_range(-6.0..2.0), rng.random_range(-0.25..0.25));
        move |size: f64| {
            let work = if scaling == Scaling::Strong { 1.0 / size + surface * size.powf(-2.0 / 3.0) } else { 1.0 };
            (work * (1.0 + height / (1.0 + (3.0 * (cliff - size.log2())).exp()))) + serial + overhead * size.powf(power)
        }
    }

    #[test]
    fn intervals_hold_nine_in_ten_of_synthetic_curves() {
        const CURVES: usize = 400;
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (scaling, ahead, worst_error) in
            [(Scaling::Strong, 2.0, 0.1), (Scaling::Strong, 8.0, 0.35), (Scaling::Weak, 4.0, 0.15)]
        {
            let (mut inside, mut errors) = (0, Vec::new());
            for _ in 0..CURVES {
                let (truth, sizes, noise) =
                    (curve(&mut rng, scaling), rng.random_range(3..8), rng.random_range(0.01..0.06));
                let mut measure = |size: f64| truth(size) * (noise * rng.sample::<f64, _>(StandardNormal)).exp();
                let points = (0..sizes)
                    .rev()
                    .map(|back| 0.5_f64.powi(back))
                    .map(|size| (1024.0 * size, measure(size)))
                    .collect_vec();
                let (estimate, time) =
                    (Model::fit(&points, scaling, None).unwrap().estimate(1024.0 * ahead), measure(ahead));
                inside += usize::from((estimate.low..=estimate.high).contains(&time));
                errors.push((estimate.time / time - 1.0).abs());
            }
            let (coverage, error) = (inside as f64 / CURVES as f64, median(errors).unwrap());
            println!("{scaling:?}, {ahead} times the size: coverage {coverage}, median error {error:.3}");
            assert!((0.86..=0.97).contains(&coverage) && error < worst_error);
        }
    }

    #[test]
    fn an_exact_law_is_recovered() {
        let law = |size: f64| 10.0 + 1000.0 / size;
        let model =
            Model::fit(&[4.0, 8.0, 16.0, 32.0, 64.0].map(|size| (size, law(size))), Scaling::Strong, None).unwrap();
        let terms = model.likeliest().0.iter().map(|(term, factor)| (*term, factor.round())).collect_vec();
        assert_eq!(terms, [(Term::Power(-1.0), 1000.0), (Term::Power(0.0), 10.0)]);
        assert!((model.estimate(128.0).time / law(128.0) - 1.0).abs() < 0.05);
        let width = |size| model.estimate(size).high / model.estimate(size).low;
        assert!(width(64.0) < width(128.0) && width(128.0) < width(1024.0));
    }
}
