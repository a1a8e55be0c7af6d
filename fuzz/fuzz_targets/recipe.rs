//! Recipes. An input is a recipe, ASCII's file separator, and a timestamp log to apply it to.

#![no_main]

use laggard_formats::{Options, Recipe, RecipeChoice, Wanted, read_bytes};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, log) = input.split_once('\x1c').unwrap_or((input, ""));
    let Ok(recipe) = Recipe::parse(text) else { return };
    assert_eq!(Recipe::parse(&recipe.to_string()).expect("a printed recipe is valid"), recipe);
    let options = Options { recipe: RecipeChoice::Given(recipe), tables: Wanted::All, ..Options::default() };
    read_bytes(&[("timing_0_1_0.dat", log.as_bytes())], options);
});
