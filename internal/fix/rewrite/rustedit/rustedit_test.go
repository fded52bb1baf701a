package rustedit

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/edittest"
	"github.com/whyopt/whyopt/internal/testenv"
)

// inEdition gives a language the editor and the compiler of an edition.
func inEdition(year string, l edittest.Language) edittest.Language {
	l.Editor = func(t *testing.T, path string) rewrite.Editor {
		testenv.Tool(t, "clippy-driver")
		return &Editor{Crates: []Crate{{path, []string{"--edition=" + year}}}}
	}
	l.Run = func(t *testing.T, path string) testenv.Result {
		if built := testenv.Try(t, filepath.Dir(path), testenv.Tool(t, "rustc"), "--edition="+year, "-Awarnings", path); built.Status != 0 {
			return built
		}
		return testenv.Try(t, filepath.Dir(path), "./main")
	}
	return l
}

var language = inEdition("2021", edittest.Language{
	File:    "main.rs",
	Prelude: "macro_rules! leave { ($c:expr) => { if $c { return 7; } }; }\n",
	Main: func(pairs [][2]string) string {
		text := `fn same(name: &str, a: fn(usize) -> [Option<u64>; 4], b: fn(usize) -> [Option<u64>; 4]) {
    println!("{name}");
    if [0, 1, 3, 8, 19].into_iter().any(|input| a(input) != b(input)) { println!("differs"); }
}
fn caught(f: impl FnOnce() -> u64 + std::panic::UnwindSafe) -> Option<u64> { std::panic::catch_unwind(f).ok() }
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
`
		for _, pair := range pairs {
			text += fmt.Sprintf("    same(%q, run%s, run%[1]s);\n", pair[1], pair[0])
		}
		return text + "}\n"
	},
})

func TestExamples(t *testing.T) {
	language.Examples(t, "examples.rs")
	language.Examples(t, "foreign.rs")
	inEdition("2018", language).Examples(t, "edition2018.rs")
}

func randomCase(d edittest.Dice) string {
	hazard := func() string {
		return d.Seldom(2, "", "if i == 2 { break; }", "if i > 1 { continue; }", "leave!(i == 2);", "let i = i / 8;", "let short = all;", "if i == 2 { return 1; }")
	}
	return `fn index$(all: &[u8], short: &[u8], n: usize) -> u64 {
    let mut h = 0u64;
    /*@reslice*/for i in 0..n {
        ` + hazard() + `
        h += ` + d.Pick("short[i]", "if i < 3 { short[i] } else { all[i] }", "(i < 3 && short[i] > 1) as u8", "all[2 * i]", "all[2 * i + 1]", "short[2 * i]") + ` as u64;
    }
    h
}
fn push$(all: &[u8], short: &[u8], out: &mut Vec<u64>, n: usize) -> u64 {
    /*@reserve*/for i in 0..n {
        ` + hazard() + `
        out.push(` + d.Pick("all[i] as u64", "out.len() as u64") + `);
    }
    out.iter().fold(0, |h, x| h * 3 + x)
}
fn sum$(all: &[u8], short: &[u8], n: usize) -> u64 {
    let mut s = 1.0;
    /*@reassociate*/for i in 0..n {
        ` + hazard() + `
        s += ` + d.Seldom(4, "all[i] as f32", "s") + `;
    }
    s as u64
}
fn range$(all: &[u8], short: &[u8], n: usize) -> u64 {
    let mut h = 0u64;
    /*@for-each*/for i in ` + d.Pick("1..=n", "usize::MAX - n..=usize::MAX") + ` {
        ` + hazard() + `
        h = h.wrapping_mul(3).wrapping_add(i as u64);
    }
    h
}
fn run$(n: usize) -> [Option<u64>; 4] {
    let (all, short): (&[u8], &[u8]) = (&[5; 37], &[1, 2, 3, 4, 5]);
    [caught(|| index$(all, short, n)), caught(|| push$(all, short, &mut vec![1], n)), caught(|| sum$(all, short, n)), caught(|| range$(all, short, n))]
}
`
}

func TestNoEditChangesWhatRustComputes(t *testing.T) { language.Differential(t, 24, randomCase) }
