//! The text readers. An input is the files of one job: each is a line with its name and then its
//! content, and ASCII's file separator stands between them.

#![no_main]

use laggard_formats::{Options, Wanted, read_bytes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = input.split(|&byte| byte == 0x1c).filter_map(|file| {
        let end = file.iter().position(|&byte| byte == b'\n')?;
        Some((str::from_utf8(&file[..end]).ok()?, &file[end + 1..]))
    });
    read_bytes(&files.collect::<Vec<_>>(), Options { tables: Wanted::All, ..Options::default() });
});
