"""A private PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import needs

NOBODY = 65534


class Postgres:
    def __init__(self):
        debian = max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        self.control_program = debian or needs.program("pg_ctl", "PostgreSQL")
        self.data = tempfile.mkdtemp()
        # PostgreSQL refuses to run as root.
        self.owner = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}
        if self.owner:
            shutil.chown(self.data, **self.owner)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgres://tidegate@127.0.0.1:{self.port}/postgres"
        self.control("init", "-o", "--no-sync --username=tidegate --auth=trust --encoding=UTF8 --locale=C")
        self.start()

    def start(self):
        self.control(
            "start", "-l", f"{self.data}/log", "-o", f"-h 127.0.0.1 -p {self.port} -k '' --fsync=off"
        )

    def crash(self):
        self.control("stop", "-m", "immediate")

    def close(self):
        self.crash()
        shutil.rmtree(self.data)

    def control(self, *words):
        command = [self.control_program, "-D", self.data, *words]
        subprocess.run(command, cwd="/", check=True, stdout=subprocess.DEVNULL, **self.owner)
