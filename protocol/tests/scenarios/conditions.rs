//! The language of `when`.

use flockd_protocol::condition::{Condition, Operand};

use crate::assert_says;

/// The condition with every grouping spelled out.
fn grouped(condition: &Condition) -> String {
    let joined = |parts: &[Condition], word| format!("({})", Vec::from_iter(parts.iter().map(grouped)).join(word));
    match condition {
        Condition::Not(inner) => format!("not {}", grouped(inner)),
        Condition::All(parts) => joined(parts, " and "),
        Condition::Any(parts) => joined(parts, " or "),
        Condition::Test(test) => match &test.comparison {
            None => test.reading(),
            Some((than, Operand::Number(number))) => format!("{} {} {number}", test.reading(), than.symbol()),
            Some((than, Operand::Parameter(word))) => format!("{} {} {}", test.reading(), than.symbol(), word.text),
        },
    }
}

#[test]
fn not_binds_before_and_before_or_in_either_spelling() {
    let cases = [
        ("sees(a) or not sees(b) and sees(c)", "(sees(a) or (not sees(b) and sees(c)))"),
        ("!sees(a)&&sees(b)||sees(c)", "((not sees(a) and sees(b)) or sees(c))"),
        ("NOT (sees(a) OR sees(b)) And speed>=1", "(not (sees(a) or sees(b)) and speed >= 1)"),
        ("not hunger<-1.5e2", "not hunger < -150"),
        ("1_000 > distance( not-so-big )", "distance(not-so-big) < 1000"),
        ("neighbours ≤ order", "neighbors <= order"),
    ];
    for (text, expected) in cases {
        assert_eq!(grouped(&Condition::parse(text).unwrap()), expected);
    }
}

#[test]
fn an_error_points_at_the_text_at_fault() {
    let cases = [
        ("", "", "ends where a sensor should follow"),
        ("speed", "", "a comparison such as"),
        ("speed == 1", "=", "no test for equality"),
        ("speed < 0,5", ",", "decimal comma"),
        ("1 < speed < 2", "<", "Join two comparisons"),
        ("speed < 1.2.3", "1.2.3", "not a number"),
        ("speed < 1e99", "1e99", "not a number"),
        ("sped < 1", "sped", "Did you mean `speed`?"),
        ("sees(“prey”)", "“", "no quotes"),
        ("sees(prey) > 1", "sees", "yes or no"),
        ("distance < 5", "<", "in parentheses"),
        ("(collision_ahead", "", "`)`"),
        ("collision_ahead obstacle_ahead", "obstacle_ahead", "`and`, `or` or the end"),
    ];
    for (text, at_fault, words) in cases {
        let error = Condition::parse(text).unwrap_err();
        assert_eq!(&text[error.span.clone()], at_fault, "{text}");
        assert_says(error, words);
    }
}
