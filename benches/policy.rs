//! What one decision costs as a policy grows, and what reading the policy costs.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use tidegate::{CapabilityPolicy, CapabilityRequest, Data, NormalPath, Policy, Verdict};
use tidegate_capability::{Extent, Operation};

/// Tools by name, by prefix and with conditions; folders; and denies by suffix.
fn rules(count: usize) -> String {
    let rule = |n: usize| match n % 5 {
        0 => format!("[[allow]]\ncapability = 'tool.invoke'\ntarget = 'search_{n}'\nread_only = true\n"),
        1 => format!("[[ask]]\ncapability = 'tool.invoke'\ntarget = 'server{n}.send_*'\n"),
        2 => format!(
            "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'post_{n}'\nargs = {{ repo = 'acme/*' }}\n"
        ),
        3 => format!("[[allow]]\ncapability = 'fs.read'\ntarget = 'team{n}/**'\n"),
        _ => format!("[[deny]]\ncapability = 'fs.read'\ntarget = '**/*.key{n}'\n"),
    };
    format!("version = 1\n{}", (0..count).map(rule).collect::<String>())
}

fn decisions(criterion: &mut Criterion) {
    for count in [20, 1000] {
        let text = rules(count);
        let (Ok(policy), Ok(path)) =
            (Policy::from_toml(&text), NormalPath::parse(&format!("team{}/a/b.md", count - 2)))
        else {
            unreachable!("the benchmark's own policy and path are valid")
        };
        let tool =
            |name: String| Operation::Tool { name, arguments: Data::map([("repo", "acme/app".into())]) };
        for (name, operation) in [
            ("tool", tool(format!("search_{}", count - 5))),
            ("tool with args", tool(format!("post_{}", count - 3))),
            ("path", Operation::ReadFile { path, extent: Extent::Whole }),
        ] {
            let request = CapabilityRequest::new("benchmark", &operation);
            assert_eq!(policy.decide(&request).verdict(), Verdict::Allow);
            criterion.bench_function(&format!("policy/{count} rules/{name}"), |bencher| {
                bencher.iter(|| policy.decide(black_box(&request)));
            });
        }
        criterion.bench_function(&format!("policy/{count} rules/parse"), |bencher| {
            bencher.iter(|| Policy::from_toml(black_box(&text)));
        });
    }
}

criterion_group!(benches, decisions);
criterion_main!(benches);
