"""Run a command with NEO4J_URI naming an empty Neo4j: the one given, or else a throwaway one."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

HERE = Path(__file__).resolve().parent


@contextmanager
def throwaway_server():
    with tempfile.TemporaryDirectory() as folder:
        jars = Path(folder, "classpath")
        fetch = ["mvn", "-q", "-B", "dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
        subprocess.run(fetch, cwd=HERE, check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [
            "java",
            "-Xmx2g",
            "-cp",
            jars.read_text(),
            HERE / "Server.java",
            folder,
            str(port),
        ]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
            try:
                if not any(line == "ready\n" for line in server.stdout):
                    sys.exit("Neo4j did not start.")
                yield f"bolt://127.0.0.1:{port}"
            finally:
                server.kill()


if __name__ == "__main__":
    given = os.environ.get("NEO4J_URI")
    with nullcontext(given) if given else throwaway_server() as uri:
        code = subprocess.run(sys.argv[1:], env=os.environ | {"NEO4J_URI": uri}).returncode
    sys.exit(code)
