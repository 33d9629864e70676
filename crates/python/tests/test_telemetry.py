"""Spans from a Python host, at a collector on loopback that decodes with the official protobuf definitions."""

import gzip
import http.server
import os
import subprocess
import sys
import threading

import needs
import pytest

needs.package("opentelemetry.proto", "opentelemetry-proto")
needs.package("opentelemetry.sdk", "opentelemetry-sdk")

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest  # noqa: E402

HOST = """
import asyncio, os, tidegate
def search(query: str) -> str:
    return "private"
runtime = tidegate.Runtime(policy=tidegate.Policy().allow("tool.invoke"), tools={"search": search})
"""


@pytest.fixture
def traced():
    """Runs a host's program, and gives how it ended and the spans that it sent."""
    spans = []

    class Collector(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                spans.extend(
                    span
                    for scope in resource.scope_spans
                    for span in scope.spans
                    if self.path == "/v1/traces"
                )
            self.send_response(200 if self.path == "/v1/traces" else 404)
            self.end_headers()

    def run(program, path="", **settings):
        settings["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}{path}"
        environment = (
            os.environ | settings | {"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip", "no_proxy": "127.0.0.1"}
        )
        command = [sys.executable, "-c", HOST + program]
        done = subprocess.run(command, env=environment, text=True, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done, spans

    with http.server.HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield run
        server.shutdown()


def test_runs_go_under_the_hosts_current_span(traced):
    done, spans = traced("""
from opentelemetry.sdk.trace import TracerProvider
with TracerProvider().get_tracer("host").start_as_current_span("turn") as turn:
    runtime.run("search('private')")
    asyncio.run(runtime.session().run_async("1"))
    tidegate.Runtime(telemetry=False).run("2")
print(f"{turn.context.trace_id:032x} {turn.context.span_id:016x}")
""")
    call, run, entry = spans
    assert (call.name, call.parent_span_id, run.name) == ("execute_tool search", run.span_id, "tidegate.run")
    assert {f"{span.trace_id.hex()} {span.parent_span_id.hex()}\n" for span in (run, entry)} == {done.stdout}
    assert "private" not in str(spans) and done.stderr == ""


def test_a_forked_child_sends_its_own_spans(traced):
    _, spans = traced("""
runtime.run("1")
child = os.fork()
runtime.run("2")
if child == 0:
    tidegate.flush_telemetry()
    os._exit(0)
os.waitpid(child, 0)
""")
    assert len(spans) == len({span.trace_id for span in spans}) == 3


def test_what_goes_wrong_is_told(traced):
    done, spans = traced("runtime.run('1')", OTEL_EXPORTER_OTLP_PROTOCOL="grpc")
    assert "RuntimeWarning: no spans will be sent: OTEL_EXPORTER_OTLP_PROTOCOL" in done.stderr and not spans
    done, spans = traced("runtime.run('1')", path="/elsewhere")
    assert "spans did not reach the OpenTelemetry collector" in done.stderr and "404" in done.stderr
