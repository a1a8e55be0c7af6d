//! Kernels' names as pages give them. A C++ signature can fill a screen, and tables for programs keep it whole.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use laggard_model::{Name, Run};
use laggard_page::{Block, Texts};

/// In characters. With its indent, a name of this length is never cut again to fit a table.
const LONGEST: usize = 42;
/// Of the word that tells a name from others with the same start.
const LONGEST_WORD: usize = 18;
const ANONYMOUS: [&str; 3] = ["(anonymous namespace)::", "<unnamed>::", "{anonymous}::"];

pub(crate) fn is_long(name: &str) -> bool {
    name.chars().count() > LONGEST
}

/// The long names of the GPU profiles that were read. They are shortened together, so that no two look alike.
#[derive(Debug, Default)]
pub struct ShortNames {
    long: BTreeSet<Name>,
    short: HashMap<Name, String>,
}

impl ShortNames {
    pub fn add(&mut self, runs: &[Run]) {
        let parts = runs.iter().flat_map(|run| &run.parts).filter(|part| part.is_gpu_profile());
        let names = parts.flat_map(|part| &part.timers).filter(|timer| is_long(&timer.name));
        self.long.extend(names.map(|timer| timer.name.to_name()));
        self.short = shorten(self.long.iter().map(Name::as_str)).map(|(long, short)| (long.into(), short)).collect();
    }

    /// A name in a command stays whole, to be copied.
    fn in_text(&self, text: &str) -> String {
        if let Some(short) = self.short.get(text.trim_start()) {
            return text.replace(text.trim_start(), short);
        }
        // A name that starts another comes before it.
        let found = self.long.iter().rev().filter(|long| text.contains(long.as_str()));
        found.fold(text.to_owned(), |text, long| {
            let join = |before: String, after: String| {
                let is_argument = before.ends_with(['\'', '"']) || before.ends_with("--per ");
                before + if is_argument { long } else { &self.short[long] } + &after
            };
            text.split(long.as_str()).map(str::to_owned).reduce(join).unwrap_or_default()
        })
    }

    pub(crate) fn of<'n>(&'n self, name: &'n str) -> &'n str {
        self.short.get(name).map_or(name, String::as_str)
    }

    /// What is to be pasted stays whole.
    pub fn apply(&self, page: &mut [Block]) {
        let is_pasted = |block: &Block| matches!(block, Block::Commands(_) | Block::Code(_));
        page.iter_mut().filter(|block| !is_pasted(block)).for_each(|block| self.apply_to(block));
    }

    pub fn apply_to(&self, texts: &mut impl Texts) {
        if !self.long.is_empty() {
            texts.rewrite(&|text| Some(self.in_text(text)));
        }
    }
}

/// The function, and all that follows it.
fn split(name: &str) -> (String, String) {
    let plain = ANONYMOUS.iter().fold(name.trim_start_matches("void ").to_owned(), |name, it| name.replace(it, ""));
    // A name without brackets may be a generator's, which parts its settings with `_`.
    let end = plain.find(['<', '(']).or_else(|| plain.char_indices().map(|(at, _)| at).nth(LONGEST - LONGEST_WORD - 2));
    let (function, rest) = plain.split_at(end.unwrap_or(plain.len()));
    (function.to_owned(), rest.to_owned())
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    let is_signature = rest.starts_with(['<', '(']);
    let is_in_word = move |c: char| c.is_alphanumeric() || c == '_' && is_signature;
    // The profiler may have cut the last word.
    let rest = rest.strip_suffix('…').map_or(rest, |cut| cut.trim_end_matches(is_in_word));
    rest.split(move |c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// Namespaces go first, and then all but the start and the last `tail` characters.
fn fitted(mut name: &str, room: usize, tail: usize) -> String {
    while let Some((_, inner)) = name.split_once("::").filter(|_| name.chars().count() > room) {
        name = inner;
    }
    match name.chars().count() {
        count if count <= room => name.to_owned(),
        count => name.chars().take(room - tail - 1).chain(['…']).chain(name.chars().skip(count - tail)).collect(),
    }
}

fn shorten<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (&'a str, String)> {
    let names = names.map(|name| (name, split(name))).collect_vec();
    let uses = names.iter().flat_map(|(_, (function, rest))| words(rest).unique().map(move |word| (function, word)));
    let (uses, namesakes) = (uses.counts(), names.iter().counts_by(|(_, (function, _))| function));
    let short = |(name, (function, rest)): &(&'a str, (String, String))| {
        let telling = words(rest).filter(|word| uses[&(function, *word)] < namesakes[function]);
        let word = telling
            .min_by_key(|word| uses[&(function, *word)])
            .map(|word| word.chars().take(LONGEST_WORD).collect::<String>());
        let tail = match (rest.chars().next(), word) {
            (Some('<'), word) => format!("<{}…>", word.unwrap_or_default()),
            (Some('('), word) => format!("({}…)", word.unwrap_or_default()),
            (_, Some(word)) => format!("…{word}…"),
            (_, None) => return (*name, fitted(&[&**function, rest].concat(), LONGEST, LONGEST / 3)),
        };
        (*name, fitted(function, LONGEST - tail.chars().count(), 0) + &tail)
    };
    let shorts = names.iter().map(short).collect_vec();
    let (counts, mut seen) = (shorts.iter().counts_by(|(_, short)| short.clone()), HashMap::new());
    shorts.into_iter().map(move |(name, short)| {
        let number = seen.entry(short.clone()).and_modify(|number| *number += 1).or_insert(1);
        (name, if counts[&short] > 1 { format!("{short} #{number}") } else { short })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_keep_what_tells_them_apart() {
        let (long, short): (Vec<_>, Vec<_>) = [
            ("void sea::(anonymous namespace)::flux(double const*, double*, int)", "sea::flux(…)"),
            ("void sea::map<128, sea::Apply<sea::Add<double>>>(double*, int)", "sea::map<Add…>"),
            ("void sea::map<128, sea::Apply<sea::Scale<double>>>(double*, int)", "sea::map<Scale…>"),
            ("void sea::tile<8, 16>(double const*, double const*, double*)", "sea::tile<…> #1"),
            ("void sea::tile<16, 8>(double const*, double const*, double*)", "sea::tile<…> #2"),
            (
                "void a_long_name::of_a_space::in_another::for_one_kernel<int>(in…",
                "of_a_space::in_another::for_one_kernel<…>",
            ),
            ("gemm_double_tall_thin_column_major_MT64x64_stages3_split1", "gemm_double_tall_thin_…MT64x64…"),
            ("gemm_double_tall_thin_column_major_MT32x64_stages3_split1", "gemm_double_tall_thin_…MT32x64…"),
        ]
        .into_iter()
        .unzip();
        assert_eq!(shorten(long.into_iter()).map(|(_, short)| short).collect_vec(), short);
    }
}
