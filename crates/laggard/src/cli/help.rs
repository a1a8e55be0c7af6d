//! The order of a command's help: its examples, the few flags that most users need, and then the rest.

use clap::{Arg, Command};

pub const TEMPLATE: &str = "{about-with-newline}\n{usage-heading} {usage}{after-help}\n\n{all-args}";

/// Commands that are not listed have few flags, and keep their order.
const MAIN_FLAGS: &[(&str, &[&str])] = &[
    ("survey", &["where", "pool", "table", "output"]),
    ("compare", &["over", "reference", "plot", "where"]),
    ("show", &["top", "timer", "depth", "explain"]),
    ("scale", &["plot", "scaling", "experiment", "timer", "explain"]),
    ("pop", &["scaling", "experiment", "output"]),
    ("diff", &["top", "plot", "per", "rename"]),
    ("check", &["baseline", "tolerance", "junit", "format"]),
    ("trend", &["plot", "timer", "experiment"]),
    ("predict", &["ranks", "nodes", "deadline", "efficiency", "plot"]),
    ("layout", &["nodes", "throughput", "own", "plot"]),
    ("phases", &["plot", "recipe", "print-recipe", "table"]),
    ("ranks", &["rank", "timer", "plot"]),
    ("io", &["top", "table", "explain"]),
    ("report", &["output", "baseline", "experiment"]),
    ("export", &["output", "table", "format", "dataset"]),
    ("sql", &["schema", "output"]),
];

pub fn arrange(command: Command) -> Command {
    let command = command.help_template(TEMPLATE);
    let Some((name, main)) = MAIN_FLAGS.iter().find(|(name, _)| *name == command.get_name()) else { return command };
    let exists = |flag: &&str| command.get_arguments().any(|argument| argument.get_long() == Some(flag));
    debug_assert!(main.iter().all(exists), "{name} lacks one of {main:?}");
    command.mut_args(|argument| place(argument, main))
}

fn place(argument: Arg, main: &[&str]) -> Arg {
    match main.iter().position(|flag| argument.get_long() == Some(flag)) {
        Some(position) => argument.help_heading(None).display_order(position),
        None if argument.is_positional() || argument.get_help_heading().is_some() => argument,
        None => argument.help_heading("More options"),
    }
}
