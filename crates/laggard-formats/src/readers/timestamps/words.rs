//! What the customary words in step names mean.

const OPENING: [&str; 7] = ["pre", "start", "begin", "before", "enter", "tic", "started"];
const CLOSING: [&str; 11] =
    ["post", "end", "stop", "after", "exit", "leave", "finish", "done", "toc", "ended", "finished"];
const FINAL: [&str; 8] = ["finish", "finished", "end", "done", "stop", "exit", "finalize", "finalise"];
const SEPARATORS: [char; 5] = ['_', '-', '.', ':', ' '];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    Opens,
    Closes,
}

fn is_one_of(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// The phases that a step may open or close: by its first word, then by its last.
pub fn edges(step: &str) -> impl Iterator<Item = (Edge, &str)> {
    let starts_word = |&(at, c): &(usize, char)| {
        SEPARATORS.contains(&c) || (c.is_uppercase() && step[..at].ends_with(char::is_lowercase))
    };
    let mut breaks = step.char_indices().filter(starts_word).map(|(at, _)| step.split_at(at));
    let first = breaks.next();
    let last = breaks.next_back().or(first).map(|(phase, word)| (word, phase));
    first.into_iter().chain(last).filter_map(|(word, phase)| {
        let (word, phase) = (word.trim_matches(SEPARATORS), phase.trim_matches(SEPARATORS));
        let edge = [(&OPENING[..], Edge::Opens), (&CLOSING[..], Edge::Closes)]
            .into_iter()
            .find_map(|(words, edge)| is_one_of(words, word).then_some(edge))?;
        (!phase.is_empty()).then_some((edge, phase))
    })
}

pub fn opens(step: &str) -> bool {
    edges(step).next().is_some_and(|(edge, _)| edge == Edge::Opens)
}

/// Whether one step closes what the other opens.
pub fn are_partners(a: &str, b: &str) -> bool {
    edges(a).any(|a| edges(b).any(|b| a.0 != b.0 && a.1 == b.1))
}

/// Whether a step is named as a program's last.
pub fn is_final(step: &str) -> bool {
    is_one_of(&FINAL, step)
}

/// Whether these are names of moments. A table of timers may well have a `pre_process` among others.
pub fn are_moments<'a>(steps: impl Iterator<Item = &'a str> + Clone) -> bool {
    let moments = steps.clone().filter(|step| edges(step).next().is_some() || is_final(step)).count();
    steps.clone().any(|step| is_one_of(&["start", "begin"], step)) || 4 * moments >= 3 * steps.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_word_is_taken_from_either_end() {
        let first = |step| edges(step).next();
        assert_eq!(first("pre_post_read_barrier"), Some((Edge::Opens, "post_read_barrier")));
        assert_eq!(first("halo exchange END"), Some((Edge::Closes, "halo exchange")));
        assert_eq!(first("beginSolve"), Some((Edge::Opens, "Solve")));
        assert_eq!([first("preload"), first("start"), first("end_")], [None; 3]);
    }
}
