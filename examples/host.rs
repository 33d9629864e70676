//! A host with one tool and one policy: `cargo run --example host`.

use tidegate::{Policy, Runtime, Tool};

const SCRIPT: &str = r#"
for city in ["Brest", "Cork"]:
    print(city, "has high tide at", high_tide(city=city))
write_file("tides.txt", "nobody allowed this")
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let high_tide = Tool::new("high_tide", |call| match call.argument::<String>("city")?.as_str() {
        "Brest" => Ok("06:12"),
        "Cork" => Ok("07:40"),
        other => Err(format!("no tide table for {other}").into()),
    });
    let policy = Policy::default().allow("tool.invoke=high_tide")?;
    let runtime = Runtime::builder().policy(policy).tool(high_tide.read_only()).build()?;

    let report = runtime.run(SCRIPT);
    print!("{}", report.output());
    report.requests().iter().for_each(|request| println!("{request}"));
    println!("the run ended as {}", report.status());
    Ok(())
}
