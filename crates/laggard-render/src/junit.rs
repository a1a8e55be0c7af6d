//! Test cases as JUnit XML, which CI servers display.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::cells::visible;

#[derive(Clone, Debug, PartialEq)]
pub struct TestCase {
    pub name: String,
    pub seconds: f64,
    pub outcome: Outcome,
}

/// All but a pass have a message.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Failed(String),
    Skipped(String),
    /// The test could not be made.
    Error(String),
}

impl Outcome {
    /// The name and the text of the element that reports it.
    fn element(&self) -> Option<(&'static str, &str)> {
        match self {
            Outcome::Passed => None,
            Outcome::Failed(message) => Some(("failure", message)),
            Outcome::Skipped(message) => Some(("skipped", message)),
            Outcome::Error(message) => Some(("error", message)),
        }
    }
}

pub fn write_suite(out: &mut dyn Write, cases: &[TestCase]) -> io::Result<()> {
    let count =
        |wanted| cases.iter().filter_map(|case| case.outcome.element()).filter(|(tag, _)| *tag == wanted).count();
    let counts = [
        ("tests", cases.len()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
    ]
    .map(|(name, count)| (name, count.to_string()));
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        xml.create_element("testsuite")
            .with_attribute(("name", "laggard"))
            .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
            .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, case)))
            .map(drop)
    })?;
    writeln!(out)
}

/// XML cannot hold most control characters, even escaped, so they are spelled out.
fn write_case(xml: &mut Writer<impl Write>, case: &TestCase) -> io::Result<()> {
    let (time, name) = (format!("{:.6}", case.seconds), visible(&case.name));
    let element =
        xml.create_element("testcase").with_attributes([("classname", "laggard"), ("time", &*time), ("name", &*name)]);
    let Some((tag, message)) = case.outcome.element() else { return element.write_empty().map(drop) };
    let message = visible(message);
    // GitLab shows the element's text, and other servers its message.
    let report = |xml: &mut Writer<_>| {
        xml.create_element(tag)
            .with_attribute(("message", &*message))
            .write_text_content(BytesText::new(&message))
            .map(drop)
    };
    element.write_inner_content(report).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_are_counted_and_names_stay_text() {
        let case = |name: &str, outcome| TestCase { name: name.into(), seconds: 1.5, outcome };
        let cases = [case("<a \"b\">\x1b", Outcome::Passed), case("solve", Outcome::Failed("1 < 2".into()))];
        let mut out = Vec::new();
        write_suite(&mut out, &cases).unwrap();
        let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="laggard" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="laggard" time="1.500000" name="&lt;a &quot;b&quot;&gt;\u{1b}"/>
    <testcase classname="laggard" time="1.500000" name="solve">
      <failure message="1 &lt; 2">1 &lt; 2</failure>
    </testcase>
  </testsuite>
</testsuites>
"#;
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
