let best = 0;
let best_start = 0;
for start in 1..40000 {
    let n = start;
    let steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    if steps > best { best = steps; best_start = start; }
}
print(`(${best_start}, ${best})`);
