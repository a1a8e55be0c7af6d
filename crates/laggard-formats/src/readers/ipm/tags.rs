//! The tags of IPM's XML, one at a time. It is no sound document: a killed job leaves it open, and IPM escapes nothing.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::limits::LONGEST_LINE;

/// Elements that hold text alone, which may have `<` and `&` in it.
const LEAVES: [&str; 6] = ["cmdline", "env", "exec", "exec_bin", "func", "host"];

pub enum Tag<'a> {
    /// With its text if it is one of the [`LEAVES`], whose end is then not reported.
    Start(&'a BytesStart<'a>, &'a str),
    End(&'a str),
    Unreadable,
    TooLong,
}

/// Gives `visit` each tag and the line that it starts on. What the end of the file cuts off is left out.
pub fn for_each(stream: &mut dyn BufRead, mut visit: impl FnMut(Tag<'_>, u64) -> io::Result<()>) -> io::Result<()> {
    // Paths and labels come in any encoding, and the parser takes only UTF-8.
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(stream));
    let (mut line, mut markup, mut content) = (1, Vec::new(), Vec::new());
    // A parser stops for good at a fault, so another takes over there.
    while !text.fill_buf()?.is_empty() {
        let mut parser = Reader::from_reader((&mut text).take(0));
        let config = parser.config_mut();
        (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
        let mut is_sound = true;
        while is_sound {
            markup.clear();
            content.clear();
            parser.get_mut().set_limit(LONGEST_LINE as u64);
            match parser.read_event_into(&mut markup) {
                Ok(Event::Start(tag)) => {
                    let name = tag.name().into_inner();
                    is_sound = !LEAVES.contains(&name) || read_leaf(&mut parser.stream(), name, &mut content)?;
                    if is_sound {
                        visit(Tag::Start(&tag, String::from_utf8_lossy(&content).trim()), line)?;
                    }
                }
                Ok(Event::Empty(tag)) => {
                    visit(Tag::Start(&tag, ""), line)?;
                    visit(Tag::End(tag.name().into_inner()), line)?;
                }
                Ok(Event::End(tag)) => visit(Tag::End(tag.name().into_inner()), line)?,
                Err(quick_xml::Error::Io(error)) => return Err(io::Error::new(error.kind(), error)),
                Ok(Event::Eof) | Err(_) => is_sound = false,
                Ok(_) => {}
            }
            if parser.get_ref().limit() == 0 {
                is_sound = false;
                visit(Tag::TooLong, line)?;
            } else if !is_sound && !parser.get_mut().fill_buf()?.is_empty() {
                visit(Tag::Unreadable, line)?;
            }
            line += markup.iter().chain(&content).filter(|&&byte| byte == b'\n').count() as u64;
        }
    }
    Ok(())
}

/// Reads the text of the element `name`, and its end tag. False if that does not come.
fn read_leaf(stream: &mut impl BufRead, name: &str, content: &mut Vec<u8>) -> io::Result<bool> {
    let end = format!("</{name}>");
    while !content.ends_with(end.as_bytes()) {
        if stream.read_until(b'>', content)? == 0 {
            return Ok(false);
        }
    }
    content.truncate(content.len() - end.len());
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(mut xml: &[u8]) -> Vec<String> {
        let mut all = Vec::new();
        let list = |tag: Tag<'_>, line| {
            all.push(match tag {
                Tag::Start(tag, text) => format!("{line} {}: {text}", &**tag),
                Tag::End(name) => format!("{line} /{name}"),
                Tag::Unreadable => format!("{line} unreadable"),
                Tag::TooLong => format!("{line} too long"),
            });
            Ok(())
        };
        for_each(&mut xml, list).unwrap();
        all
    }

    #[test]
    fn unescaped_text_and_a_cut_lose_no_whole_tag() {
        let xml = b"<task a='\xe9'>\n<cmdline>x <'in\n&y</cmdline>\n</task>\n<func>1.5</fu";
        assert_eq!(listed(xml), ["1 task a='\u{fffd}': ", "2 cmdline: x <'in\n&y", "4 /task"]);
    }

    #[test]
    fn reading_goes_on_after_a_fault() {
        let xml = format!("<!?>\n<host>{}\n<task>", "x".repeat(LONGEST_LINE + 9));
        assert_eq!(listed(xml.as_bytes()), ["1 unreadable", "2 too long", "3 task: "]);
    }
}
