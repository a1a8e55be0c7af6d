//! The recurring work of reading rows of text.

/// A finite number. `nan`, `inf` and Fortran's overflow stars are unknown values.
pub fn real(text: &str) -> Option<f64> {
    fast_float2::parse::<f64, _>(text).ok().filter(|value| value.is_finite())
}

pub fn integer<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

/// Takes fields from the right of a row, for tables whose names may hold anything.
#[derive(Clone, Copy)]
pub struct FromRight<'a> {
    rest: &'a str,
}

impl<'a> FromRight<'a> {
    pub fn new(row: &'a str) -> Self {
        Self { rest: row }
    }

    /// The last field. Round brackets separate fields too, since a wide value touches them.
    pub fn field(&mut self) -> Option<&'a str> {
        let separates = |byte: &u8| *byte <= b' ' || matches!(byte, b'(' | b')' | b',');
        let bytes = self.rest.as_bytes();
        let end = bytes.iter().rposition(|byte| !separates(byte))? + 1;
        let start = bytes[..end].iter().rposition(separates).map_or(0, |at| at + 1);
        let field = &self.rest[start..end];
        self.rest = &self.rest[..start];
        Some(field)
    }

    /// What is left, with its indent and without its padding.
    pub fn rest(self) -> &'a str {
        let mut rest = self.rest;
        // Names are padded to the longest, which can be over a hundred blanks.
        while let Some(shorter) = rest.strip_suffix("        ") {
            rest = shorter;
        }
        rest.trim_ascii_end()
    }
}

/// Finds each row's parent in a tree that is drawn by indenting.
#[derive(Default)]
pub struct Indents {
    open: Vec<(usize, usize)>,
}

impl Indents {
    /// The nearest earlier row that is indented less than row `id`.
    pub fn parent_of(&mut self, id: usize, indent: usize) -> Option<usize> {
        while self.open.pop_if(|(outer, _)| *outer >= indent).is_some() {}
        let parent = self.open.last().map(|&(_, parent)| parent);
        self.open.push((indent, id));
        parent
    }
}

/// The width of a row's indent, and the rest of it.
pub fn split_indent(row: &str) -> (usize, &str) {
    let rest = row.trim_ascii_start();
    (row.len() - rest.len(), rest)
}

/// The text between `before` and the next `after`.
pub fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_own_brackets_and_digits() {
        let mut row = FromRight::new("  f(x) (1 2)            1.5 (123456      0)");
        assert_eq!([row.field(), row.field(), row.field()], [Some("0"), Some("123456"), Some("1.5")]);
        assert_eq!(row.rest(), "  f(x) (1 2)");
    }

    #[test]
    fn uneven_indents_still_nest() {
        let mut indents = Indents::default();
        let parents = [2, 3, 6, 4, 2].into_iter().enumerate().map(|(id, indent)| indents.parent_of(id, indent));
        assert_eq!(parents.collect::<Vec<_>>(), [None, Some(0), Some(1), Some(1), None]);
    }

    #[test]
    fn what_is_not_a_number_is_unknown() {
        assert_eq!(["6e+03", "-nan", "inf", "*****", ""].map(real), [Some(6000.0), None, None, None, None]);
    }
}
