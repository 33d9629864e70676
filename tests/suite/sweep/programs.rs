//! The label property, for generated programs without branches.

use super::{Dice, bench::compile, is_thorough, property::Worlds};

/// Variables of each kind. In a template, `$` and the kind's letter stand for any expression of that kind.
const KINDS: [(char, &[&str], &[&str]); 4] = [
    (
        'n',
        &["n0", "n1", "box.n", "1", "2", "dirty['small']"],
        &[
            "($n + $n)",
            "($n - $n)",
            "($n * $n % 5)",
            "($n // (abs($n) + 1))",
            "-$n",
            "~$n",
            "($n & $n)",
            "($n ^ 3)",
            "(($n % 3) ** 2)",
            "($n << 70 >> 69)",
            "int($n / 2)",
            "len($s)",
            "len($l)",
            "len($d)",
            "($l + [0])[0]",
            "[4, 5][$n % 2]",
            "$d.get($s, $n)",
            "sum($l)",
            "max($n, $n)",
            "min($l, default=$n)",
            "$s.find($s)",
            "$l.count($n)",
            "+($n < $n)",
            "+($s == $s)",
            "+($l == $l)",
            "+($l < $l)",
            "+($d == $d)",
            "+($n in $l)",
            "+($s in $d)",
            "+($s not in $s)",
            "+(not $l)",
            "+(not $s)",
            "+(l0 is $l)",
            "+any($l)",
            "+bool($d)",
            "same($n)",
            "(lambda a, b=$n: a + b)($n)",
            "count(*$l)",
            "count(**$d)",
            "count($n, *$l, $n, **$d)",
            "second(*$l)",
            "second($n, *$l)",
            "second(*$l, $n)",
            "keyed(**$d)",
            "keyed(c=$n, **$d)",
            "Pair(*$l[:2]).b",
            "Pair(**dict.fromkeys($d.keys() & {'a', 'b'}, 1)).b",
            "len(ValueError(*$l).args)",
            "max(0, -1, *$l)",
            "gathered($n, $n)[1]",
            "len(gathered(*$l))",
            "($l + [1]).pop()",
            "next(iter($l), $n)",
            "next(each($n))",
            "(Box($n) + $n)",
            "Box($n).twice",
            "len(Box($n))",
            "Point($n, $n).x",
            "+(Point($n) < Point($n))",
            "+($n in range($n))",
            "len({$n, $n})",
            "$d.setdefault($s, $n)",
            "$d.pop($s, $n)",
            "(n0 := $n)",
            "[box, other][$n % 2].n",
            "[abs, same][$n % 2](-3)",
        ],
    ),
    (
        's',
        &["s0", "s1", "'a'", "'b'", "dirty['letter']"],
        &[
            "($s + $s)",
            "($s * ($n % 3))",
            "$s[$n:]",
            "$s[::-1]",
            "($s + 'z')[0]",
            "f'{$n}'",
            "f'{$s:>{$n % 4}}'",
            "f'{$l!r}'",
            "f'{$d}'",
            "str($d)",
            "('%s' % $n)",
            "'{}'.format($l)",
            "$s.upper()",
            "$s.replace($s, $s)",
            "$s.join([$s, $s])",
            "''.join($d)",
            "repr(Box($n))",
            "repr(Point($n))",
            "chr(97 + $n % 3)",
            "message($s)",
            "str(KeyError($l))",
            "type([1, 'a'][$n % 2]).__name__",
        ],
    ),
    (
        'l',
        &["l0", "l1", "box.l", "[]", "list(dirty['numbers'])"],
        &[
            "[$n, $n]",
            "($l + $l)",
            "($l * ($n % 3))",
            "$l[$n:]",
            "$l[:$n]",
            "[*$l, $n]",
            "sorted($l)",
            "sorted($l, key=lambda v: v * $n)",
            "list(reversed($l))",
            "list(range($n % 4))",
            "list($d.values())",
            "list(map(abs, $l))",
            "list(filter(None, $l))",
            "[v + $n for v in (1, 2)]",
            "list(set($l) - set($l))",
            "[l0, l1][$n % 2][:]",
            "$l.copy()",
            "list((*$l, 1))",
            "list(dict(zip($l, $l)))",
            "rest(*$l)",
        ],
    ),
    (
        'd',
        &["d0", "d1", "{}", "dict(dirty['record'])"],
        &[
            "{$s: $n}",
            "{'a': $n, 'b': $n}",
            "{**$d, $s: $n}",
            "($d | $d)",
            "dict(a=$n)",
            "dict.fromkeys($s, $n)",
            "dict([d0, d1][$n % 2])",
            "named(**$d)",
        ],
    ),
];

/// None chooses *which* object to change by a labelled value: that is a branch, and the other object stays clean.
const STATEMENTS: &[&str] = &[
    "n0 = $n",
    "n1 += $n",
    "s0 = $s",
    "s1 += $s",
    "l0 = $l",
    "l1 += $l",
    "d0 = $d",
    "d1 |= $d",
    "n0, n1 = $n, $n",
    "n1, *l1 = [$n] + $l",
    "box.n = $n",
    "box.n += $n",
    "box.l = $l",
    "setattr(box, ['n', 'm'][$n % 2], $n)",
    "$l.append($n)",
    "$l.extend($l)",
    "$l.insert($n, $n)",
    "$l.sort()",
    "$l.reverse()",
    "$l.clear()",
    "$l[:$n] = $l",
    "del $l[$n:]",
    "$d[$s] = $n",
    "$d.update($d)",
    "$d.pop($s, 0)",
    "pair[$n % 2] = $n",
    "pair[$n % 2] += 1",
    "l0 *= $n % 3",
    "store($n)",
];

pub const PREAMBLE: &str = "
class Box:
    def __init__(self, n):
        self.n, self.l = n, []
    def __add__(self, other):
        return self.n + other
    def __len__(self):
        return abs(self.n)
    def __repr__(self):
        return f'Box({self.n})'
    @property
    def twice(self):
        return self.n * 2
def same(value):
    return value
def count(*args, **kwargs):
    return len(args) + len(kwargs)
def second(a=7, b=8, *others):
    return b
def keyed(a=5, *, b=6, **others):
    return a * 10 + b
class Pair:
    def __init__(self, a=3, b=4):
        self.a, self.b = a, b
def gathered(*values):
    import asyncio
    async def give(value):
        await asyncio.sleep(0)
        return value
    async def main():
        return await asyncio.gather(*map(give, values), return_exceptions=True)
    return asyncio.run(main())
def rest(*args):
    return list(args)
def named(**kwargs):
    return kwargs
def each(value):
    yield value
def store(value):
    global n1
    n1 = value
def message(text):
    try:
        raise ValueError(text)
    except ValueError as error:
        return str(error)
";

const START: &str = "n0, n1, s0, s1, l0, l1, d0, d1 = 1, 2, 'a', 'ab', [1, 2], [3], {'a': 1}, {}
box, other, pair = Box(1), Box(2), [0, 0]
firsts = [l0, l1, d0, d1, box.l]
";

const END: &str = "[[[n0, n1, s0, s1, l0, l1, d0, d1, box.n, box.l, other.n, pair, firsts]]]";

fn expand(template: &str, depth: usize, dice: &mut Dice) -> String {
    let mut pieces = template.split('$');
    let mut source = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (_, leaves, templates) = KINDS.iter().find(|(kind, ..)| piece.starts_with(*kind)).unwrap();
        // Scopes and quotes restrict what may stand inside these.
        let only_leaves = depth == 0
            || template.contains("f'")
            || template.contains(" for ")
            || template.contains("lambda");
        let chosen = if only_leaves || dice.below(3) == 0 { dice.pick(leaves) } else { dice.pick(templates) };
        let inner = expand(chosen, depth.saturating_sub(1), dice);
        source += &format!("({})", if template.contains("f'") { inner.replace('\'', "\"") } else { inner });
        source += &piece[1..];
    }
    source
}

/// A few statements, and a whole program around them that needs the [`PREAMBLE`].
pub fn generate(dice: &mut Dice) -> (String, String) {
    let statements: Vec<String> =
        (0..1 + dice.below(5)).map(|_| expand(STATEMENTS[dice.below(STATEMENTS.len())], 2, dice)).collect();
    let body = statements.join("\n");
    let source = format!("{START}{body}\n{END}");
    (body, source)
}

#[test]
fn programs_without_branches_keep_labels() {
    let (mut worlds, mut dice, mut leaks) = (Worlds::new(), Dice::named("programs"), Vec::new());
    worlds.define(PREAMBLE);
    for _ in 0..if is_thorough() { 20_000 } else { 400 } {
        let (body, source) = generate(&mut dice);
        if let Some(leak) = worlds.leak(&compile(&source)) {
            leaks.push(format!("{body}\n  {leak}"));
        }
    }
    leaks.sort_by_key(String::len);
    assert!(
        leaks.is_empty(),
        "{} programs lose a label:\n{}",
        leaks.len(),
        leaks[..leaks.len().min(25)].join("\n")
    );
    assert!(worlds.compared > 600, "most programs should run to their end");
}
