//! The rates of false alarms and of misses, on seeded noise.

use laggard_model::{Origin, Part, Structure, Timer};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::*;

/// 300 timers of sizes 1/(i+3), each with 3% noise, and 1% common to the run.
fn simulate(rng: &mut ChaCha8Rng, name: &str, largest_by: f64) -> Run {
    let mut noisy = |deviation: f64| 1.0 + deviation * rng.sample::<f64, _>(StandardNormal);
    let common = noisy(0.01);
    let timer = |name: String, time: f64, parent: Option<usize>| Timer {
        max: time.into(),
        mean: time.into(),
        parent: parent.into(),
        ..Timer::new(name, Origin::default())
    };
    let times =
        (0..300).map(|i| common * noisy(0.03) / f64::from(i + 3) * if i == 0 { largest_by } else { 1.0 }).collect_vec();
    let mut part = Part { whole: Some(0), ..Part::new("run", Structure::Tree) };
    part.push(timer("total".to_owned(), times.iter().sum(), None));
    part.timers.extend(times.into_iter().enumerate().map(|(i, time)| timer(format!("t{i}"), time, Some(0))));
    Run { parts: vec![part], ..Run::new("simulated", name) }
}

#[test]
fn few_false_alarms_and_a_planted_slowdown_is_caught() {
    const TRIALS: usize = 200;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut false_alarms, mut caught) = (0, 0);
    for _ in 0..TRIALS {
        let baseline = (0..10).map(|_| simulate(&mut rng, "old", 1.0)).collect_vec();
        let mut is_slower = |by| {
            let new = [simulate(&mut rng, "new", by)];
            check(&new, &baseline, &Options::default(), &mut Vec::new()).unwrap().total.verdict == Verdict::Slower
        };
        false_alarms += usize::from(is_slower(1.0));
        caught += usize::from(is_slower(1.25));
    }
    println!("{false_alarms} false alarms and {caught} caught in {TRIALS}");
    assert!(false_alarms * 50 <= TRIALS && caught * 100 >= 95 * TRIALS);
}
