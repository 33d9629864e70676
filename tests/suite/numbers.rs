//! What numbers and dates owe to the limits, the gate and the labels. Their results are in the script tests.

use crate::support::Workspace;

#[track_caller]
fn stops(limits: &str, script: &str, limit: &str) {
    let done = Workspace::new().policy(&format!("[limits]\n{limits}")).run(script).exits(4);
    assert!(done.stderr.contains(limit), "{script}\n{done}");
}

#[test]
fn a_result_past_the_integer_limit_is_refused_before_it_is_worked_out() {
    for expression in [
        "1 << 10**12",
        "7 ** 10**30",
        "math.factorial(10**9)",
        "math.comb(10**18, 10**9)",
        "math.perm(10**400, 10**6)",
        "int('9' * 10**6)",
        "int.from_bytes(b'x' * 10**6)",
        "random.Random(1).getrandbits(10**15)",
        "int(decimal.Decimal('1e999999999'))",
        "decimal.Context(prec=10**11).divide(1, 7)",
    ] {
        stops("", &format!("import decimal, math, random\n{expression}"), "integer_bits");
    }
}

#[test]
fn the_integer_limit_is_exact() {
    let workspace = Workspace::new().policy("[limits]\ninteger_bits = 1000");
    assert_eq!(workspace.run("print((2**999).bit_length(), (3**630).bit_length())").stdout, "1000 999\n");
    workspace.run("2**999 + 2**999").exits(4);
}

#[test]
fn long_work_on_small_enough_integers_is_metered() {
    for expression in ["pow(3, m - 2, m)", "pow(3**9000, -1, m)", "math.gcd(m, 3**25000)", "str(m << 10**6)"]
    {
        stops("fuel = 300000", &format!("import math\nm = (1 << 40000) + 12345\n{expression}"), "fuel");
    }
}

#[test]
fn the_clock_and_entropy_can_be_denied() {
    let workspace = Workspace::new().policy("[[deny]]\ncapability = [\"clock\", \"random\"]");
    let imports = "import datetime, random, secrets, time, uuid\n";
    for (expression, capability) in [
        ("time.time()", "clock"),
        ("time.perf_counter()", "clock"),
        ("time.strftime('%Y')", "clock"),
        ("datetime.date.today()", "clock"),
        ("datetime.datetime.now()", "clock"),
        ("random.random()", "random"),
        ("secrets.token_hex()", "random"),
        ("uuid.uuid4()", "random"),
    ] {
        let report = workspace.report(&format!("{imports}{expression}"));
        assert_eq!(report["status"], "denied", "{expression}");
        assert_eq!(report["requests"][0]["capability"], capability, "{expression}");
    }
    let seeded = workspace.run(&format!("{imports}random.seed(1)\nprint(random.randrange(1000))"));
    assert_eq!(seeded.exits(0).stdout, "137\n");
}

#[test]
fn labels_pass_through_a_decimal_context_and_a_generator() {
    let workspace = Workspace::new().file("number", "7").policy(
        "[[allow]]\ncapability = [\"fs.read\", \"fs.write\"]\n\
         [[source]]\ncapability = \"fs.read\"\nlabels = [\"customer\"]\n\
         [[deny]]\ncapability = \"fs.write\"\ncarries = \"customer\"",
    );
    for (step, shown, status) in [
        ("pass", "Decimal(1) / 3", "completed"),
        ("getcontext().prec = n", "Decimal(1) / 3", "denied"),
        ("Decimal(1) / n", "getcontext().flags[Inexact]", "denied"),
        ("random.seed(n)", "random.random()", "denied"),
        ("random.seed(1); random.getrandbits(n * 32)", "random.random()", "denied"),
    ] {
        let script = format!(
            "import random\nfrom decimal import Decimal, Inexact, getcontext\n\
             n = int(read_file('number'))\n{step}\nwrite_file('out', str({shown}))"
        );
        assert_eq!(workspace.report(&script)["status"], status, "{step}");
    }
}
