//! `Runtime::prompt`

use serde_json::json;
use tidegate::{Capability, Draft, Policy, Runtime, Tool};

use super::policy;

fn tool(name: &str) -> Tool {
    Tool::new(name, |_| Ok(()))
}

#[test]
fn stubs_are_typed_from_schemas_and_leave_out_what_is_denied() {
    let search = tool("github.search")
        .description("Search issues.")
        .input_schema(json!({
            "type": "object",
            "properties": {
                "query": { "type": "string", "description": "Words to look for" },
                "state": { "enum": ["open", "closed"], "default": "open" },
                "limit": { "type": ["integer", "null"] },
                "from": { "type": "string" },
            },
            "required": ["query"],
        }))
        .output_schema(json!({
            "type": "array",
            "items": { "$ref": "#/$defs/Issue" },
            "$defs": { "Issue": { "properties": { "id": { "type": "integer" } }, "required": ["id"] } },
        }));
    let hostile = tool("get-page").description("Ends \"\"\" early\n```\n\u{1b}[2J\u{202e}and hides \\");
    let rules = "allow = [{ capability = ['tool.invoke', 'agent.call'] }]\ndeny = [{ capability = 'tool.invoke', target = 'wipe' }]";
    let builder = Runtime::builder().policy(policy(rules)).tool(search).tool(hostile).tool(tool("wipe"));
    let runtime = builder.agent(tool("critic")).build().unwrap();
    let stubs = runtime.prompt().stubs();
    runtime.compile(&stubs).unwrap();
    insta::assert_snapshot!(stubs);
}

#[test]
fn a_schema_that_refers_to_itself_has_a_short_stub() {
    let node =
        json!({ "type": "object", "properties": { "left": { "$ref": "#" }, "right": { "$ref": "#" } } });
    let policy = Policy::default().allow("tool.invoke").unwrap();
    let stubs = Runtime::builder()
        .policy(policy)
        .tool(tool("tree").input_schema(node))
        .build()
        .unwrap()
        .prompt()
        .stubs();
    assert!(stubs.contains("def tree(left: Left = ..., right: Left = ...)") && stubs.len() < 500, "{stubs}");
}

#[test]
fn a_shared_type_is_named_once_with_its_descriptions_bounds_and_formats() {
    let address = json!({"title": "Address", "description": "Where it goes.", "type": "object", "required": ["mail"],
    "properties": {
        "mail": {"type": "string", "format": "email", "description": "Whose"},
        "tone": {"$ref": "#/$defs/Tone"},
        "next": {"anyOf": [{"$ref": "#/$defs/Address"}, {"type": "null"}], "default": null},
    }});
    let schema = |properties| json!({"properties": properties, "required": ["to"], "$defs": {"Address": address, "Tone": {"enum": ["dry", "warm"]}}});
    let to = json!({"$ref": "#/$defs/Address"});
    let send = schema(json!({"to": to, "max-tries": {"type": "integer", "minimum": 1, "maximum": 5}}));
    let draft =
        schema(json!({"words": {"prefixItems": [{"type": "string", "pattern": "^\\w+$"}], "type": "array"},
        "to": {"type": "array", "items": to, "maxItems": 3},
        "headers": {"properties": {"x-id": {"type": "integer", "description": "One\nline"}}}}));
    let builder = Runtime::builder().policy(Policy::default().allow("tool.invoke").unwrap());
    let runtime = builder
        .tool(tool("send").input_schema(send))
        .tool(tool("draft").input_schema(draft))
        .build()
        .unwrap();
    let stubs = runtime.prompt().stubs();
    runtime.compile(&stubs).unwrap();
    insta::assert_snapshot!(stubs);
    assert_eq!(runtime.run("send({'mail': 'a'}, max_tries=5)").error(), None);
}

#[test]
fn the_guide_has_every_rule_and_spends_little_on_each() {
    let grants = Capability::ALL[..10]
        .iter()
        .flat_map(|capability| (0..100).map(move |n| format!("{capability}=name-{n}")));
    let guide = |policy| Runtime::builder().policy(policy).build().unwrap().prompt().guide().to_owned();
    let long = guide(grants.fold(Policy::default(), |policy, grant| policy.allow(&grant).unwrap()));
    assert_eq!(long.matches("name-").count(), 1000);
    assert!(long.len() - guide(Policy::default()).len() < 10 * 1000, "{long}");
}

#[test]
fn the_guide_tells_of_sets_fields_asks_and_readers() {
    let is_setting = |line: &&str| line.starts_with('[') || line.contains(" = ");
    let starter: Vec<&str> =
        Draft::STARTER.lines().map(|line| line.trim_start_matches("# ")).filter(is_setting).collect();
    let policy = Policy::from_toml(&starter.join("\n")).unwrap().allow("agent.call").unwrap();
    let prompt = Runtime::builder().policy(policy).agent(tool("reader")).build().unwrap().prompt();
    insta::assert_snapshot!(prompt.guide().split_once("## Permissions").unwrap().1);
}
