//! The kinds of line in OOPS's statistics.

use itertools::Itertools;
use laggard_model::{Name, Origin, Sample, Timer};

use super::Section;
use crate::fields::{between, integer, real};

pub struct Objects {
    pub class: Name,
    pub total: u64,
    pub simultaneous: u64,
    pub remaining: u64,
    pub mean_bytes: Option<f64>,
    pub peak_bytes: Option<f64>,
}

/// Memory is the peak resident size so far, in bytes.
pub struct Milestone {
    pub label: Name,
    pub time: f64,
    pub memory: Option<f64>,
    pub memory_total: Option<f64>,
    pub memory_min: Option<f64>,
    pub memory_max: Option<f64>,
}

/// The rank that `OOPS_STATS` or `OOPS_STATS[n]` names, and the text after it.
pub fn prefix(line: &str) -> Option<(u32, &str)> {
    let (_, rest) = line.split_once("OOPS_STATS")?;
    let ranked = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let (rank, rest) = ranked.and_then(|(rank, rest)| Some((integer(rank)?, rest))).unwrap_or((0, rest));
    Some((rank, rest.strip_prefix(' ').unwrap_or(rest)))
}

pub fn title(text: &str) -> Option<Section> {
    match text.strip_prefix("--")?.trim_matches(['-', ' ']) {
        "Object counts" => Some(Section::Objects),
        "Timing Statistics" => Some(Section::Local),
        "Hierarchical Timer Tree" => Some(Section::Tree),
        title => title.starts_with("Parallel Timing Statistics").then_some(Section::Parallel),
    }
}

pub fn header(text: &str) -> Option<Section> {
    if text.starts_with("Total") && text.contains("Simult.") {
        Some(Section::Objects)
    } else if text.starts_with("Name") && text.contains("total (ms)") {
        Some(Section::Local)
    } else {
        (text.starts_with("Name") && text.contains("% total")).then_some(Section::Parallel)
    }
}

/// Long names touch the colon, and the numbers hold none.
fn name_and_numbers(text: &str) -> Option<(&str, &str)> {
    let (name, numbers) = text.rsplit_once(':')?;
    Some((name.trim(), numbers)).filter(|(name, _)| !name.is_empty())
}

/// Takes a number with two decimals from the front, since the next one may touch it.
fn two_decimals(text: &mut &str) -> Option<f64> {
    let (number, rest) = text.trim_start().split_at_checked(text.trim_start().find('.')? + 3)?;
    *text = rest;
    real(number)
}

pub fn local(text: &str, rank: u32, origin: Origin) -> Option<Timer> {
    let (name, mut numbers) = name_and_numbers(text)?;
    let (milliseconds, calls) = if numbers.trim_end().ends_with("ms/call") {
        let (total, _, calls, _, _) = numbers.split_whitespace().collect_tuple()?;
        (real(total)?, calls)
    } else {
        let total = two_decimals(&mut numbers)?;
        let (calls, per_call) = numbers.split_whitespace().collect_tuple()?;
        per_call.parse::<f64>().ok()?;
        (total, calls)
    };
    Some(Timer {
        samples: vec![Sample::new(rank, integer(calls)?, milliseconds / 1e3)].into(),
        ..Timer::new(name, origin)
    })
}

pub fn parallel(text: &str, origin: Origin) -> Option<Timer> {
    let (name, mut numbers) = name_and_numbers(text)?;
    let mut seconds = || two_decimals(&mut numbers).map(|milliseconds| milliseconds / 1e3);
    let (min, max, mean) = (seconds()?, seconds()?, seconds()?);
    // The two percentages that follow show that the row is whole; they are `nan` where the mean is 0.
    let percentages = numbers.matches('.').count() + numbers.matches("nan").count();
    (percentages == 2).then(|| Timer {
        min: min.into(),
        mean: mean.into(),
        max: max.into(),
        ..Timer::new(name, origin)
    })
}

/// A node and its indent.
pub fn tree_node(text: &str, rank: u32, origin: Origin) -> Option<(usize, Timer)> {
    let (indent, node) = text.split_once("── ")?;
    let (name, numbers) = node.rsplit_once(" (")?;
    let (milliseconds, _, calls, _) = numbers.split_whitespace().collect_tuple()?;
    let samples = vec![Sample::new(rank, integer(calls)?, real(milliseconds)? / 1e3)];
    Some((indent.chars().count(), Timer { samples: samples.into(), ..Timer::new(name, origin) }))
}

pub fn objects(text: &str) -> Option<Objects> {
    let (class, numbers) = name_and_numbers(text)?;
    let (counts, sizes): (Vec<&str>, Vec<&str>) = if numbers.contains('=') {
        let value = |key| numbers.split(',').find_map(|pair| pair.trim().strip_prefix(key)?.split('=').nth(1));
        (["total", "simultaneous", "not destructed"].into_iter().filter_map(value).map(str::trim).collect(), Vec::new())
    } else {
        numbers.split_whitespace().partition(|field| !field.contains('.'))
    };
    let count = |at: usize| counts.get(at).and_then(|count| integer(count));
    let bytes = |at: usize| sizes.get(at).and_then(|size| real(size)).map(|megabytes| megabytes * 1e6);
    Some(Objects {
        class: class.into(),
        total: count(0)?,
        simultaneous: count(1)?,
        remaining: if counts.len() > 2 { count(2)? } else { 0 },
        mean_bytes: bytes(0),
        peak_bytes: bytes(1),
    })
}

pub fn milestone(text: &str) -> Option<Milestone> {
    let (label, rest) = text.rsplit_once("- Runtime:").filter(|(_, rest)| rest.contains("Memory"))?;
    let memory = |key| {
        let (size, unit) = rest.split_once(key)?.1.split([' ', ',']).filter(|word| !word.is_empty()).next_tuple()?;
        let (_, bytes) = [("mb", 1e6), ("gb", 1e9)].into_iter().find(|(name, _)| unit.eq_ignore_ascii_case(name))?;
        Some(real(size)? * bytes)
    };
    Some(Milestone {
        label: label.trim().into(),
        time: real(between(rest, "", "sec")?)?,
        memory: memory("Local Memory:"),
        memory_total: memory("total:"),
        memory_min: memory("min ="),
        memory_max: memory("max ="),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_touch_are_split() {
        let row = local("oops::A::b:      1512.7112000000            0.0001", 0, Origin::default()).unwrap();
        assert_eq!(*row.samples, [Sample::new(0, 12_000_000, 1.51271)]);
        let row =
            parallel("x :100000000.00200000000.00150000000.00      100.00       66.67", Origin::default()).unwrap();
        assert_eq!((row.min(), row.max(), row.mean()), (Some(1e5), Some(2e5), Some(1.5e5)));
    }

    #[test]
    fn the_old_layout_uses_exponents() {
        let row = local("oops::A::b  :  1.23457e+06 ms       4   308642 ms/call", 0, Origin::default()).unwrap();
        assert_eq!(*row.samples, [Sample::new(0, 4, 1234.57)]);
    }

    #[test]
    fn an_object_row_is_not_a_timer() {
        assert!(local("oops::Increment :      306      77      71", 0, Origin::default()).is_none());
    }
}
