//! The gateway while its policy and its servers change.

use serde_json::json;

use super::wire::{Client, script};
use super::{CONFIG, assert_says, odd, unguarded};
use crate::support::Workspace;

#[test]
fn the_description_fits_and_names_search_tools_and_the_real_workspace() {
    let rule = |n| format!("[[allow]]\ncapability = 'tool.invoke'\ntarget = 'server_number_{n}.*'\n");
    let tools: serde_json::Map<_, _> =
        (0..200).map(|n| (format!("server_number_{n}.go"), json!([{"result": n}]))).collect();
    let ws =
        Workspace::new().policy(&(0..200).map(rule).collect::<String>()).tools(&json!(tools).to_string());
    ws.write(CONFIG, json!({"mcpServers": {"s": odd("plain")}}).to_string());
    let mut client = Client::plain(&ws);
    let listed = client.ask("tools/list", json!({}));
    let description = listed["result"]["tools"][0]["description"].as_str().unwrap();
    assert!(description.len() <= 2048 && description[..200].contains("search_tools"), "{description}");
    assert_says(description, ws.path("").canonicalize().unwrap().to_str().unwrap());
    assert_says(&client.call("search_tools", json!({"query": ""})).0, "## Permissions");
}

#[test]
fn new_tools_are_followed_and_a_hung_server_delays_nothing() {
    let hung = json!({"command": "sleep", "args": ["900"], "timeout": 900});
    let ws = unguarded().file(CONFIG, json!({"mcpServers": {"s": odd("plain"), "hung": hung}}).to_string());
    let mut client = Client::plain(&ws);
    assert!(client.run("kept = 1\ntools.s.grown()").1);
    client.ask("tools/list", json!({}));
    client.run("tools.s.grow()");
    assert_says(&client.run("print(kept, tools.s.grown())").0, "done");
}

#[test]
fn a_changed_policy_takes_effect_and_a_broken_one_denies() {
    let ws = Workspace::new().policy("");
    let (mut client, write) = (Client::plain(&ws), "write_file('a', kept)");
    assert!(client.run(&format!("kept = 'x'\n{write}")).1);
    ws.write("../policy.toml", "version = 1\n[[allow]]\ncapability = 'fs.write'");
    assert!(!client.run(write).1);
    ws.write("../policy.toml", "version = 1\n[[allow]]\ncapability = 'fs.write'\n[[deny");
    assert_says(&client.run("write_file('b', '')").0, "policy file");
    ws.write("../policy.toml", "version = 1\n[[allow]]\ncapability = 'fs.write'\n[limits]\ncalls = 1");
    assert_says(&client.run(&format!("{write}\n{write}")).0, "LimitExceeded");
    assert_eq!((ws.read("a").as_deref(), ws.read("b")), (Some("x"), None));
}

#[test]
fn a_changed_layer_takes_effect_and_the_spans_say_so() {
    let collector = crate::support::collector::Collector::start(&[]);
    let ws = Workspace::new().policy("[[allow]]\ncapability = 'fs.write'");
    let ws = ws.file("../org.toml", "version = 1").option("--policy=../org.toml");
    let ws = ws.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url).env("NO_PROXY", "127.0.0.1");
    let mut client = Client::plain(&ws);
    assert!(!client.run("write_file('a', '')").1);
    ws.write("../org.toml", "version = 1\n[[deny]]\ncapability = 'fs.write'");
    assert!(client.run("write_file('a', '')").1);
    drop(client);
    let rules: Vec<_> =
        collector.take().iter().step_by(2).map(|span| span["tidegate.rule"].clone()).collect();
    assert_eq!(rules, ["[[allow]] at line 2 of policy.toml", "[[deny]] at line 2 of org.toml"]);
}

#[test]
fn an_image_reaches_the_model_as_one_if_its_place_in_the_value_is_shown() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA".repeat(15_000)});
    let ws = unguarded().tools(&json!({"shot": [{"result": [image]}]}).to_string());
    let mut client = Client::plain(&ws);
    let mut content = |code| client.ask("tools/call", script(code))["result"]["content"].take();
    let shown = content("{'page': 1, 'seen': tools.shot()}");
    assert_says(shown[0]["text"].as_str().unwrap(), "[image 1, attached]");
    assert_eq!(shown[1], image);
    assert!(content("print('[image 1, attached]')\n['x' * 30000, tools.shot()]")[1].is_null());
}

#[test]
fn an_image_that_is_withheld_is_not_attached() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA"});
    let ws = Workspace::new()
        .policy("[[allow]]\ncapability = 'tool.invoke'\nread_only = true\n[session]\nuntrusted = 'withheld'")
        .tools(&json!({"shot": [{"result": [image]}]}).to_string());
    let result = Client::plain(&ws).ask("tools/call", script("tools.shot()"))["result"].take();
    assert!(result["content"][1].is_null() && !result.to_string().contains("AAAA"), "{result}");
}
