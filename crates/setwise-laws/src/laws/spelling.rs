//! A spelling never hides a real change.

use setwise_model::{Arena, Builder, Shape, Spelling, Type, View};
use setwise_rules::{self as rules, Fit, Setting};
use setwise_zero::{Comparer, Lens};

use crate::generate::Dice;

/// Each `compare` rule, with pieces from which text that it reads is likely to come.
const SPELLINGS: &[(&str, &[&str])] = &[
    (r#""exact""#, &["a", "A", " "]),
    (r#""ignore-case""#, &["a", "A", "ß", "ẞ", "Σ", "ς", "İ", "ı", "i", "ǅ"]),
    (r#""trim""#, &["a", " ", "\n", "\u{a0}"]),
    (r#""semicolon""#, &["a", ";", " ", "\n"]),
    (r#""unquote""#, &["a", "\"", "'", "`"]),
    (r#""seconds""#, &["1", "60", "0", ".5", "h", "m", "s", "P", "T", "-"]),
    (r#"{"same": [["a", "bb"], ["ab", "b"]]}"#, &["a", "b"]),
    (r#""json""#, &["{", "}", "[", "]", ",", "\"a\":", "\"b\":", "1", "1.0", "null", " ", "\"\\u00e9\""]),
    (
        r#""policy""#,
        &["{\"Statement\":", "{\"Action\":", "{\"Principal\":", "[", "]", "}", ",", "\"a\"", "\"b\""],
    ),
    (
        r#""yaml""#,
        &[
            "a: ", "b: ", "\n", "  ", "- ", "1", "no", "'no'", "&x ", "*x", "<<: ", "[", "]", "{}", "!t ",
            "|\n ", "---\n", "on: ", "'on': ", ".0e+99", "e3",
        ],
    ),
    (r#""duration""#, &["1", "60", "0", ".5", "h", "m", "s", "ms", "d", "P", "T", "M", "Y", "-"]),
    (
        r#""time""#,
        &["2030-01-01T00:00:00", "2029-12-31t23:59:60", "0000-01-01 00:00:00", ".5", "0", "Z", "+01:00"],
    ),
    (r#""ip""#, &["10.0.0.1", "::", "1", "0", "ffff:", "/", "32", "128"]),
    (r#""number""#, &["1", "0", ".", "e", "-", "+"]),
    (r#""float32""#, &["1", "0", "7", ".", "e", "-", "38"]),
    (r#""quantity""#, &["1", "0", "1024", ".5", "m", "Ki", "Mi", "k", "E", "e3", "-"]),
    (r#"{"split": ","}"#, &["a", "b", ",", " "]),
    (r#"{"split": "aa"}"#, &["a", "b", " "]),
    (r#"[{"split": "/"}, "ip"]"#, &["::1", "10.0.0.1", "/", "32"]),
    (r#"[{"split": ";"}, "ignore-case"]"#, &["a", "A", "b", ";"]),
    (r#"{"replace": "\\.+$", "with": ""}"#, &["a", "."]),
    (r#"{"replace": "^.*/([^/]*)$", "with": "$1"}"#, &["a", "b", "/"]),
];

struct Case {
    shape: Shape,
    forms: Vec<std::sync::Arc<dyn Spelling>>,
}

impl Case {
    fn new(compare: &str) -> Self {
        let rules = rules::from_json(&format!(r#"{{"rule": [{{"compare": {compare}}}]}}"#)).unwrap();
        let mut shape = Shape::new(Type::String);
        rules::merge(&mut shape, &rules, None, Fit::OneType).unwrap();
        let Setting::Compare(choices) = &rules[0].settings[0] else { unreachable!() };
        let compiled = setwise_spelling::compile(choices).unwrap();
        let notation = compiled.notation.map(|notation| std::sync::Arc::new(notation) as _);
        Self { shape, forms: compiled.spelling.into_iter().chain(notation).collect() }
    }

    fn canonical(&self, text: &str) -> Option<String> {
        self.forms.first()?.canonical(text)
    }

    /// Also checks that fingerprints agree with the answer.
    fn same(&self, a: &str, b: &str) -> bool {
        let arenas = [a, b].map(string);
        let [x, y] = [0, 1].map(|side| View::root(&arenas[side], &self.shape));
        let mut comparer = Comparer::default();
        let same = comparer.same(Lens::MEANING, x, y);
        let [x, y] = [x, y].map(|side| comparer.fingerprint(Lens::MEANING, side));
        assert_eq!(x == y, same, "fingerprints of {a:?} and {b:?}");
        same
    }

    fn check(&self, a: &str, b: &str) {
        let forms = [a, b].map(|text| self.canonical(text));
        for (text, form) in [a, b].iter().zip(&forms) {
            let Some(form) = form else { continue };
            assert_eq!(self.canonical(form).as_ref(), Some(form), "the form of {text:?} is not stable");
            assert!(self.same(text, form), "{text:?} differs from its form {form:?}");
        }
        let expected = match forms {
            [Some(x), Some(y)] => x == y,
            _ => a == b,
        };
        assert_eq!(self.same(a, b), expected, "{a:?} against {b:?}");
    }
}

fn string(text: &str) -> Arena {
    let mut out = Builder::default();
    let root = out.string(text).unwrap();
    out.finish(root)
}

/// A form is stable, texts are the same exactly if their forms are, fingerprints agree, and text
/// without a form equals only itself.
pub fn forms_decide(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    for &(compare, pieces) in SPELLINGS {
        let mut text = || (0..=dice.below(9)).map(|_| dice.pick(pieces)).collect::<String>();
        Case::new(compare).check(&text(), &text());
    }
}

/// The same for any text: the first byte chooses the spelling, and a NUL parts two texts.
pub fn forms_decide_on_any_text(bytes: &[u8]) {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let text = String::from_utf8_lossy(rest);
    let (a, b) = text.split_once('\0').unwrap_or((&text, ""));
    Case::new(SPELLINGS[usize::from(choice) % SPELLINGS.len()].0).check(a, b);
}

/// Two spellings of one amount are the same, and spellings of two amounts are not.
pub fn amounts_are_exact(bytes: &[u8]) {
    type Writer = fn(u32) -> String;
    let spellings: [(&str, &[Writer]); 5] = [
        (
            r#""duration""#,
            &[
                |n| format!("{n}m"),
                |n| format!("{}h{}m0s", n / 60, n % 60),
                |n| format!("{}000ms", n * 60),
                |n| format!("P{}DT{}M", n / 1440, n % 1440),
            ],
        ),
        (
            r#""quantity""#,
            &[
                |n| format!("{n}Ki"),
                |n| format!("{}", n * 1024),
                |n| format!("{}000m", n * 1024),
                |n| format!("{n}.000Ki"),
            ],
        ),
        (r#""number""#, &[|n| format!("{n}"), |n| format!("{n}.00"), |n| format!("{n}0e-1")]),
        (
            r#""time""#,
            &[
                |n| format!("2031-01-01T00:00:00.{n:012}Z"),
                |n| format!("2030-12-31T18:30:00.{n:012}000-05:30"),
            ],
        ),
        (r#""ip""#, &[|n| format!("2001:db8::{n:x}"), |n| format!("2001:0DB8:0:0:0:0:0:{n:04X}/128")]),
    ];
    let dice = &mut Dice::new(bytes);
    for (compare, writers) in spellings {
        let first = dice.below(3000) as u32;
        let second = first + dice.pick(&[0, 0, 1, 60, 1024]);
        let (a, b) = (dice.pick(writers)(first), dice.pick(writers)(second));
        assert_eq!(Case::new(compare).same(&a, &b), first == second, "{a} against {b}");
    }
}
