//! Recipes that users print and write.

use super::*;

const RECIPE: &str = r#"[[table]]
name = "rounds"
steps = ["fetch", "sum", "store"]
columns = [
  { name = "n", data = "sum" },
  { name = "reading", from = "fetch", to = "sum", kind = "io" },
  { name = "round", from = "fetch", to = "store" },
]
"#;

#[test]
fn a_printed_recipe_gives_the_same_tables() {
    let (scratch, odd) =
        (Scratch::new(), run_of(&[r#"pre_raw post_raw pre_raw post_raw pre_a"\ post_a"\ pre_rank post_rank"#]));
    for logs in [SOLVER, EVENTS, &odd.path("")] {
        let recipe = scratch.path("recipe.toml");
        assert_eq!(laggard(&["phases", logs, "--recipe", "infer", "--print-recipe", "-o", &recipe]).status, 0);
        assert_eq!(json(&["phases", logs, "--recipe", &recipe]), json(&["phases", logs, "--recipe", "infer"]));
    }
}

#[test]
fn a_recipe_makes_tables_and_timers_for_any_command() {
    let (run, scratch) = (run_of(&["fetch sum store fetch other sum store"]), Scratch::new());
    let (logs, recipe) = (run.path(""), scratch.write("mine.toml", RECIPE));
    assert_eq!(
        outline(&[&logs, "--recipe", &recipe]),
        ["total 1 6", "total > round 2 5", "total > round > reading 2 3"]
    );
    assert_eq!(column(&table("rounds", &["export", &logs, "--recipe", &recipe]), "n"), json!([1, 5]));
    assert_eq!(row(&table("timers", &["show", &logs, "--recipe", &recipe]), "timer", "reading")["kind"], "io");
    assert_has(
        &laggard(&["phases", SOLVER, "--recipe", &recipe]).stderr,
        "no rank has these steps of the recipe: fetch, sum",
    );
    assert_has(&laggard(&["phases", &logs, "--recipe", &recipe, "-o", &recipe]).stderr, "is one of the inputs");
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let scratch = Scratch::new();
    for (right, wrong, message) in [
        ("\"rounds\"", "\"raw\"", "line 2: there is already a table `raw`"),
        ("\"rounds\"", "rounds", "line 2: "),
        ("steps", "stages", "line 3: unknown field `stages`"),
        ("\"store\"]", "\"sum\"]", "line 3: the step `sum` is in this table twice"),
        ("data = \"sum\"", "data = \"sun\"", "line 5: `sun` is not one of this table's steps"),
        ("data = \"sum\"", "from = \"sum\"", "line 5: a column has one of"),
        ("\"io\"", "\"disk\"", "line 6: `disk` is not one of computation, mpi, wait, io"),
        ("\"round\",", "\"n\",", "line 7: there is already a column `n`"),
        ("to = \"store\"", "to = \"fetch\"", "line 7: `from` must come before `to`"),
    ] {
        let outcome =
            laggard(&["phases", SOLVER, "--recipe", &scratch.write("bad.toml", RECIPE.replace(right, wrong))]);
        assert_has(&outcome.stderr, &format!("bad.toml: {message}"));
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""));
    }
}
