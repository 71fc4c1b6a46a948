//! The language of expressions.

use flockd_scenario::language::{Node, NodeKind, Reference, Scope};

use crate::{WORLD, assert_says, read};

/// The expression with every grouping spelled out.
fn grouped(node: &Node<Reference>, text: &str) -> String {
    let joined =
        |parts: &[Node<_>], word| format!("({})", Vec::from_iter(parts.iter().map(|it| grouped(it, text))).join(word));
    match &node.kind {
        NodeKind::Number(number) => number.to_string(),
        NodeKind::Leaf(_) | NodeKind::Total(_) | NodeKind::Definition(..) | NodeKind::Field(_) => {
            text[node.span.clone()].into()
        }
        NodeKind::Call(function, inner) => format!("{function:?}{}", joined(inner, ", ")),
        NodeKind::Chain(first, rest) => rest
            .iter()
            .fold(grouped(first, text), |left, (by, right)| format!("({left} {by:?} {})", grouped(right, text))),
        NodeKind::Compare(than, sides) => joined(&sides[..], &format!(" {than:?} ")),
        NodeKind::Not(inner) => format!("not {}", grouped(inner, text)),
        NodeKind::All(parts) => joined(parts, " and "),
        NodeKind::Any(parts) => joined(parts, " or "),
    }
}

#[test]
fn operators_bind_as_usual_in_either_spelling() {
    let cases = [
        ("sees(a) or not sees(b) and sees(c)", "(sees(a) or (not sees(b) and sees(c)))"),
        ("!sees(a)&&sees(b)||sees(c)", "((not sees(a) and sees(b)) or sees(c))"),
        ("NOT (sees(a) OR sees(b)) And speed>=1", "(not (sees(a) or sees(b)) and (speed GreaterOrEqual 1))"),
        ("not hunger<-1.5e2", "not (hunger Less -150)"),
        ("1_000 > distance( not-so-big )", "(1000 Greater distance( not-so-big ))"),
        ("neighbours ≤ order", "(neighbours LessOrEqual order)"),
        ("speed<5or speed>+.5e+1", "((speed Less 5) or (speed Greater 5))"),
        ("1 - 2 - 3 * 4 / 5", "((1 Subtract 2) Subtract ((3 Multiply 4) Divide 5))"),
        ("3-a-b -c", "((3 Subtract a-b) Subtract c)"),
        ("-a * -(b) != 2 − 1", "((Negative(a) Multiply Negative(b)) NotEqual (2 Subtract 1))"),
        ("min(a, b or c) == sqrt(abs(target.x))", "(Min(a, (b or c)) Equal Sqrt(Abs(target.x)))"),
        ("-a ^ b ^ -c * 2", "(Negative(Power(a, Power(b, Negative(c)))) Multiply 2)"),
        ("-2 ^ 2", "Negative(Power(2, 2))"),
        ("a + b % c * d", "(a Add ((b Remainder c) Multiply d))"),
        ("-unit(v).x ^ 2", "Negative(Power(X(Unit(v)), 2))"),
        ("not a + 1 > neighbors(b, r)", "not ((a Add 1) Greater neighbors(b, r))"),
    ];
    for (text, expected) in cases {
        assert_eq!(grouped(&read(WORLD).parse(text).unwrap(), text), expected);
    }
}

fn value(text: &str) -> f64 {
    let scenario = read(WORLD);
    let read = Scope::of_formulas(&scenario).read(text);
    assert!(read.mistakes.is_empty(), "{text}");
    read.tree.value(&|_| unreachable!())
}

#[test]
fn functions_have_the_values_that_the_manual_gives() {
    let cases = [
        ("-2 ^ 2", -4.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("(-2) ^ -3", -0.125),
        ("-7 % 3", 2.0),
        ("7 % -3", -2.0),
        ("floor(-0.5) + sign(-3) + sign(0)", -2.0),
        ("min(3, 1, 2) + max(3, 5, 4, 1)", 6.0),
        ("sin(180) + cos(90) + sin(-90)", -1.0),
        ("if(0 / 0, 1, 2)", 2.0),
        ("if(1, vector(1, 2), vector(3, 4)).y", 2.0),
        ("angle(vector(0, 2)) + angle(vector(-1, 0)) + angle(vector(0, 0))", 270.0),
        ("rotate(vector(2, 0), 90).y + direction(180).x", 1.0),
        ("length(unit(vector(0, 0))) + length(limit(vector(0, 8), 2)) + length(limit(vector(3, 4), 9))", 7.0),
        ("dot(vector(1, 2), vector(3, 4)) + cross(vector(1, 0), vector(0, 100))", 111.0),
        ("pi", std::f64::consts::PI),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn what_is_undefined_spreads_through_arithmetic_and_is_no_in_a_test() {
    for text in [
        "0 / 0",
        "log(-1)",
        "1 % 0",
        "(-8) ^ 0.5",
        "(0 / 0) ^ 0",
        "sign(0 / 0)",
        "length(vector(0 / 0, 1))",
        "sqrt(-1) * 0",
        "min(0 / 0, 1)",
        "min(1, 0 / 0)",
        "max(0 / 0, 1)",
        "max(1, 0 / 0)",
    ] {
        assert!(value(text).is_nan(), "{text}");
        let tests = ["== 1", "!= 1", "< 1", ">= 1", "and 1", "or 0"];
        assert_eq!(tests.map(|test| value(&format!("{text} {test}"))), [0.0; 6], "{text}");
        assert_eq!(value(&format!("not {text}")), 1.0);
    }
}

#[test]
fn an_error_points_at_the_text_at_fault() {
    let cases = [
        ("", "", "ends where a number or a name should follow"),
        ("speed <", "", "ends where a number or a name should follow"),
        ("speed = 1", "=", "== or !="),
        ("speed < 0,5", ",", "decimal comma"),
        ("1 < speed < 2", "<", "Join two comparisons"),
        ("speed < 1.2.3", "1.2.3", "not a number"),
        ("speed < 1e99", "1e99", "not a number"),
        ("distence(a) < 1", "distence", "Did you mean `distance`?"),
        ("sees(“prey”)", "“", "no quotes"),
        ("(collision_ahead", "", "`)`"),
        ("2 speed", "speed", "write * between"),
        ("5%", "%", "0.05"),
        ("min(speed)", "min(speed)", "Write it as min(a, b)"),
        ("neighbors(prey)", ")", "a comma and a radius"),
        ("neighbors(prey, 2 * r)", "*", "`)`"),
    ];
    for (text, at_fault, words) in cases {
        let error = read(WORLD).parse(text).unwrap_err();
        assert_eq!(&text[error.span.clone()], at_fault, "{text}");
        assert_says(error, words);
    }
}
