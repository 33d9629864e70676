//! The command line's grammar, and its help.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueHint};
use tidegate::internal::{parse_count, parse_duration, parse_size};

use crate::commands::filters::Filters;
use crate::commands::state::StateCommand;

/// Run scripts written by AI agents without trusting them
#[derive(Parser)]
#[command(name = "tidegate", bin_name = "tidegate", version)]
#[command(after_help = "\
With no command, starts the REPL. Nothing is allowed until --policy or --allow grants it.

Examples:
  tidegate run -c 'print(len(list_dir(\".\")))' --allow fs.read
  tidegate check triage.py --policy policy.toml

Exit status: 0 completed, 1 failed, 2 bad usage or configuration, 3 denied, 4 limit, 5 suspended.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub shared: Shared,
}

/// The options that every command accepts.
#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Shared {
    /// The policy file; several are layered, and a deny in any of them holds (repeatable)
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub policy: Vec<PathBuf>,
    /// A further allow rule, such as 'fs.write=out/**' (repeatable)
    #[arg(long, global = true, value_name = "CAP[=TARGET]")]
    pub allow: Vec<String>,
    /// The root for paths [default: the current folder]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub workspace: Option<PathBuf>,
    /// What the state calls the workspace, where its path differs between machines
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub workspace_name: Option<String>,
    /// Keep journals and memory in this folder, or at this postgres:// address; without it nothing is stored
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub state: Option<PathBuf>,
    /// Whose runs, sessions, memory and budgets these are, in a state that is shared
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub tenant: Option<String>,
    /// Recorded tools and agents, for dry runs
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub mock_tools: Option<PathBuf>,
    /// Real tools and agents, in the usual mcpServers format; they run outside the sandbox
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub mcp_config: Option<PathBuf>,
    /// Print JSON in place of the usual output
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a script
    #[command(after_help = "\
Examples:
  tidegate run report.py --allow fs.read --allow 'fs.write=out/**'
  tidegate run -c 'print(n * 2)' --input n=21
  tidegate run -c 'total = 40' --session chat --state .tidegate")]
    Run(KeyedRun),
    /// Try code interactively (the default)
    #[command(after_help = "Example:\n  tidegate repl --policy policy.toml --mock-tools tools.json")]
    Repl(Repl),
    /// List what a script may ask for, and the policy's answers, without running it
    #[command(after_help = "\
Exits 1 for a syntax error or an unknown name or tool, and 3 for a call that is sure to be denied.

Example:
  tidegate check triage.py --policy policy.toml --mock-tools tools.json")]
    Check(Run),
    /// List every builtin, with its capability or its reason to have none
    #[command(after_help = "Example:\n  tidegate builtins file")]
    Builtins {
        /// List only those whose name or capability holds this text
        filter: Option<String>,
    },
    /// List the stored runs, newest first
    #[command(after_help = "\
--capability, --target and --decision must all hold of one request.

Examples:
  tidegate runs --state .tidegate
  tidegate runs --capability fs.write --target 'out/*' --since 7d --state .tidegate")]
    Runs {
        /// Print one JSON object a line
        #[arg(long, conflicts_with = "json")]
        jsonl: bool,
        #[command(flatten)]
        filters: Filters,
    },
    /// List the named sessions, or remove one
    #[command(
        after_help = "Examples:\n  tidegate sessions --state .tidegate\n  tidegate sessions remove chat --state .tidegate"
    )]
    Sessions {
        #[command(subcommand)]
        command: Option<SessionsCommand>,
        /// List at most this many
        #[arg(long, value_name = "N")]
        limit: Option<std::num::NonZeroUsize>,
        /// List only those whose names come after this one
        #[arg(long, value_name = "NAME")]
        after: Option<String>,
    },
    /// Show a stored run's journal
    #[command(after_help = "Example:\n  tidegate show 4f2a --state .tidegate")]
    Show {
        #[command(flatten)]
        run: StoredRun,
        /// Print one JSON object a line
        #[arg(long, conflicts_with = "json")]
        jsonl: bool,
    },
    /// Run a stored run again from its journal, changing nothing and calling no tool
    #[command(after_help = "Example:\n  tidegate replay 4f2a --state .tidegate")]
    Replay(StoredRun),
    /// Answer the request on which a run is suspended, and carry on
    #[command(after_help = "\
Give the same policy and tools as the run had: every request is judged by the policy given now.

Example:
  tidegate resume 4f2a --approve --state .tidegate --policy policy.toml")]
    Resume(Resume),
    /// Show the staged writes that a run or a session left unapplied
    #[command(after_help = "Example:\n  tidegate diff 4f2a --state .tidegate")]
    Diff(StagedWrites),
    /// Apply a run's or a session's staged writes to the workspace
    #[command(after_help = "Example:\n  tidegate apply 4f2a --state .tidegate --policy policy.toml")]
    Apply(StagedWrites),
    /// Drop a run's or a session's staged writes
    #[command(after_help = "Example:\n  tidegate discard --session chat --state .tidegate")]
    Discard(StagedWrites),
    /// Delete old runs from the state
    #[command(after_help = "Example:\n  tidegate prune --older-than 30d --state .tidegate")]
    Prune {
        /// The age of the runs to delete, such as 12h or 30d
        #[arg(long, value_name = "AGE", value_parser = parse_duration)]
        older_than: Duration,
    },
    /// Copy a state folder into a database, change a database's key, or accept a server's changed tools
    #[command(
        subcommand,
        after_help = "Example:\n  tidegate state copy .tidegate --state postgres://db.internal/agents"
    )]
    State(StateCommand),
    /// Write, examine or question a policy file
    #[command(subcommand, after_help = "Example:\n  tidegate policy init > policy.toml")]
    Policy(PolicyCommand),
    /// Print the text that teaches a model this language, these tools and this policy
    #[command(after_help = "Example:\n  tidegate prompt --policy policy.toml --mock-tools tools.json")]
    Prompt(LimitOptions),
    /// Serve run_script, check_script and search_tools over MCP, on standard input and output
    #[command(after_help = "Example:\n  tidegate mcp --policy policy.toml --mcp-config servers.json")]
    Mcp {
        /// The model reads data with this label elsewhere, such as untrusted (repeatable)
        #[arg(long, value_name = "LABEL")]
        author: Vec<String>,
        #[command(flatten)]
        session: SessionOptions,
        #[command(flatten)]
        limits: LimitOptions,
    },
    /// Serve a team over HTTP: MCP for its agents, and a page and an API for its approvers
    #[command(after_help = "\
Each --policy applies to every agent, together with the agent's own.

Example:
  tidegate serve --config service.toml --state .tidegate --mcp-config servers.json")]
    Serve(Serve),
    /// Log in to an MCP server that uses OAuth
    #[command(after_help = "Example:\n  tidegate login tracker --mcp-config servers.json")]
    Login {
        /// The server's name in the settings
        server: String,
        /// Delete its tokens instead
        #[arg(long)]
        forget: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(tidegate completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Print a commented starter, or the least policy for a script or a stored run
    #[command(after_help = "\
Examples:
  tidegate policy init > policy.toml
  tidegate policy init triage.py --mock-tools tools.json
  tidegate policy init --run 4f2a --state .tidegate")]
    Init {
        /// Grant what this script may ask for
        #[arg(value_hint = ValueHint::FilePath)]
        script: Option<PathBuf>,
        /// Grant what this stored run was granted
        #[arg(long, conflicts_with = "script")]
        run: Option<String>,
    },
    /// Find rules that never apply, broad grants and dangerous combinations
    #[command(after_help = "Exits 1 if it finds anything.\n\nExample:\n  tidegate policy lint policy.toml")]
    Lint {
        /// The policy's files, in place of --policy
        #[arg(value_hint = ValueHint::FilePath)]
        file: Vec<PathBuf>,
    },
    /// Say which rule decides a request
    #[command(after_help = "\
Exits 3 if the request is denied.

Examples:
  tidegate policy explain fs.write out/report.md --policy policy.toml
  tidegate policy explain tool.invoke send_email --arg to=ada@acme.example \\
      --arg body=hi --carries body=untrusted --policy policy.toml")]
    Explain(Explain),
    /// Print the policy that a stored run was judged by, with its lines numbered
    #[command(after_help = "Example:\n  tidegate policy show 4f2a --state .tidegate")]
    Show {
        /// A run's id or a policy's digest, or the start of one
        #[arg(value_name = "RUN|DIGEST")]
        id: String,
    },
    /// List the decisions of stored runs that another policy would change
    #[command(after_help = "\
Exits 1 if any would change. It changes nothing and calls no tool.

Examples:
  tidegate policy test new.toml --state .tidegate
  tidegate policy test org.toml team.toml --since 7d --state .tidegate")]
    Test(PolicyTest),
}

#[derive(Args)]
pub struct PolicyTest {
    /// The policy to test: one file, or several layers
    #[arg(required = true, value_hint = ValueHint::FilePath)]
    pub file: Vec<PathBuf>,
    /// Test this run, and not all of them (repeatable)
    #[arg(long, value_name = "RUN", conflicts_with = "Filters")]
    pub run: Vec<String>,
    /// Also exit 1 if a decision could not be judged, or there is no run
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub filters: Filters,
}

#[derive(Args)]
pub struct Explain {
    /// Such as fs.read or tool.invoke
    pub capability: String,
    /// The path, tool, key, URL, program or variable
    pub target: Option<String>,
    /// An argument, as JSON or plain text (repeatable)
    #[arg(long = "arg", value_name = "NAME=VALUE")]
    pub args: Vec<String>,
    /// A label on an argument (repeatable)
    #[arg(long, value_name = "NAME=LABEL")]
    pub carries: Vec<String>,
    /// A label that the run has seen (repeatable)
    #[arg(long, value_name = "LABEL")]
    pub after: Vec<String>,
    /// The user's own words, which feed the set `user` (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub user_said: Vec<String>,
    /// A value that a tool or the host has added to a set (repeatable)
    #[arg(long, value_name = "SET=VALUE")]
    pub member: Vec<String>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["file", "code"])))]
pub struct Run {
    /// The script, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// The script's text, in place of a file
    #[arg(short = 'c', value_name = "CODE", allow_hyphen_values = true)]
    pub code: Option<String>,
    /// A global for the script (repeatable)
    #[arg(long, value_name = "NAME=JSON")]
    pub input: Vec<String>,
    /// The script's author had read data with this label, such as untrusted (repeatable)
    #[arg(long, value_name = "LABEL")]
    pub author: Vec<String>,
    #[command(flatten)]
    pub session: SessionOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Args)]
pub struct KeyedRun {
    /// Run this once: if a run has this key, give its report and start nothing (needs --state)
    #[arg(long, value_name = "KEY")]
    pub key: Option<String>,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct SessionOptions {
    /// Go on in this named session, which is made on first use (needs --state)
    #[arg(long = "session", id = "session", value_name = "NAME")]
    pub name: Option<String>,
    /// Drop the session's variables first; all that protects it stays
    #[arg(long, requires = "session")]
    pub fresh: bool,
    /// The user's own words, which feed the set `user` (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub user_said: Vec<String>,
}

#[derive(Subcommand)]
pub enum SessionsCommand {
    /// Delete a session with its labels, so that its name starts clean
    #[command(after_help = "Example:\n  tidegate sessions remove chat --state .tidegate")]
    Remove {
        /// The session's name
        name: String,
    },
}

#[derive(Args)]
pub struct Serve {
    #[command(subcommand)]
    pub command: Option<ServeCommand>,
    /// The service's settings: its principals, tenants, webhook and limits
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,
    /// The address to listen on, in place of the settings' [default: 127.0.0.1:8750]
    #[arg(long, value_name = "IP:PORT")]
    pub listen: Option<std::net::SocketAddr>,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Subcommand)]
pub enum ServeCommand {
    /// Print a new token, and the hash that stands for it in the settings
    #[command(after_help = "Example:\n  tidegate serve token")]
    Token,
}

#[derive(Args, Default)]
pub struct Repl {
    /// A global for the session (repeatable)
    #[arg(long, value_name = "NAME=JSON")]
    pub input: Vec<String>,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct StagedWrites {
    /// The run's id, or the start of it
    #[arg(value_name = "RUN")]
    pub id: Option<String>,
    /// All that this session has staged for review
    #[arg(long, value_name = "NAME")]
    pub session: Option<String>,
}

#[derive(Args)]
pub struct StoredRun {
    /// The run's id, or the start of it
    #[arg(value_name = "RUN")]
    pub id: String,
}

#[derive(Args)]
#[command(group(ArgGroup::new("answer").required(true).args(["approve", "deny"])))]
pub struct Resume {
    #[command(flatten)]
    pub run: StoredRun,
    /// Let the one waiting request go ahead
    #[arg(long)]
    pub approve: bool,
    /// And count its flagged values as matching, for the rest of the session or run
    #[arg(long, conflicts_with_all = ["deny", "alike"])]
    pub remember: bool,
    /// And this run's later requests with the same target, rule and labels
    #[arg(long, conflicts_with = "deny")]
    pub alike: bool,
    /// Refuse it: the script gets a PermissionError
    #[arg(long)]
    pub deny: bool,
    /// Answer only if the run still waits on the question with this id, from its --json report
    #[arg(long, value_name = "ID")]
    pub answering: Option<String>,
    #[command(flatten)]
    pub limits: LimitOptions,
}

/// Each of these overrides the policy file's `[limits]`.
#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// Wall time [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub max_time: Option<Duration>,
    /// The script's heap [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_memory: Option<u64>,
    /// Units of work, the same on every machine [default: none]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub max_fuel: Option<u64>,
    /// Governed calls, refused ones included [default: 10000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub max_calls: Option<u64>,
    /// Printed text [default: 1MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_output: Option<u64>,
}
