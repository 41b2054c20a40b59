"""A real `restante serve`, and a runner that prints TAP, for the tests written in Python."""

import asyncio
import contextlib
import functools
import inspect
import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import restante

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("RESTANTE_BUILD", SOURCE / "build"))
# Generous, because it is only ever waited out by a test that is failing.
PATIENCE = 120
ON_POSTGRESQL = os.environ.get("TEST_STORE") == "postgresql"

for name in [name for name in os.environ if name.startswith("RESTANTE_")]:
    del os.environ[name]
os.environ["no_proxy"] = "*"


async def eventually(check):
    """Returns what `check` gives once that is true. The runner limits the wait."""
    while True:
        value = check()
        if value := (await value if inspect.isawaitable(value) else value):
            return value
        await asyncio.sleep(0.05)


async def collect(items):
    return [item async for item in items]


async def raised(kind, call):
    try:
        value = await call
    except kind as error:
        return error
    raise AssertionError(f"got {value!r}, and no {kind.__name__}")


def equal(actual, expected):
    assert actual == expected, f"got {actual!r:.2000}, expected {expected!r:.2000}"


@contextlib.asynccontextmanager
async def program(*command, env, **options):
    """A child whose stdin and stdout are pipes, and which does not outlive the block."""
    child = await asyncio.create_subprocess_exec(
        *command, env=os.environ | env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    )
    try:
        yield child
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()


async def output_of(*command, env={}, typed="", **options):
    async with program(*command, env=env, stderr=subprocess.STDOUT, **options) as child:
        output = (await child.communicate(typed.encode()))[0].decode()
        assert child.returncode == 0, f"{command} gave {child.returncode}:\n{output}"
        return output


@functools.cache
def _database_server():
    """It ends with this process."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([BUILD / "tests/support/databases"], text=True, **pipes)


def _new_database():
    print(file=_database_server().stdin, flush=True)
    return _database_server().stdout.readline().strip()


class Stack:
    def __init__(self, **settings):
        if ON_POSTGRESQL:
            self._database = settings["store.url"] = _new_database()
        self._folder = tempfile.TemporaryDirectory(prefix="restante-")
        self.dir = Path(self._folder.name, "served")
        self._log = Path(self._folder.name, "log")
        self._sets = [f"--set={key}={value}" for key, value in settings.items()]
        self.port = 0
        self.env = {"RESTANTE_DIR": str(self.dir)}

    async def start(self):
        """After `kill`, it takes the same port."""
        (self.dir / "url").unlink(missing_ok=True)
        command = [BUILD / "restante", "serve", "--dir", self.dir, f"--port={self.port}"]
        with self._log.open("a") as log:
            self._serve = subprocess.Popen(command + self._sets, stdout=log, stderr=log)
        await eventually(lambda: (self.dir / "url").exists() or self._serve.poll() is not None)
        assert self._serve.poll() is None, self._log.read_text()
        self.url = (self.dir / "url").read_text().strip()
        self.admin = restante.AsyncClient(dir=self.dir).admin
        self.port = int(self.url.rsplit(":", 1)[1])

    async def kill(self):
        """SIGKILL for `restante serve` and all that descends from it."""
        family = [self._serve.pid]
        for pid in family:
            os.kill(pid, signal.SIGSTOP)  # so that it replaces no child
            family += map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
        for pid in reversed(family):  # children first, or they would learn of their parent's death
            os.kill(pid, signal.SIGKILL)
            await eventually(lambda: Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z")
        self._serve.wait()

    async def stored_bytes(self):
        """Without the write-ahead log, whose size is fixed, and PostgreSQL's own catalogs."""
        if ON_POSTGRESQL:
            query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
            return int(await output_of("psql", "-XAtc", query, self._database))
        [file] = self.dir.rglob("*.db")
        with contextlib.closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as store:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return store.execute(query).fetchone()[0]

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *exception):
        self._serve.terminate()
        await asyncio.to_thread(self._serve.wait)
        log = self._log.read_text()
        self._folder.cleanup()
        assert not re.search(r"\] bug: |Sanitizer|runtime error: ", log), log


class Cases(dict):
    """A decorator that collects tests by their names."""

    def __call__(self, test):
        self[test.__name__] = test
        return test


async def run_all(tests, at_once, patience=PATIENCE):
    """Runs `{name: coroutine function}`, or those whose names hold an argument of the program.

    Returns whether each passed.
    """
    room = asyncio.Semaphore(at_once)

    async def run(name, test):
        async with room:
            try:
                await asyncio.wait_for(test(), patience)
            except Exception:
                print(f"not ok - {name}\n{traceback.format_exc()}", flush=True)
                return False
            print(f"ok - {name}", flush=True)
            return True

    wanted = sys.argv[1:] or [""]
    chosen = [run(*each) for each in tests.items() if any(part in each[0] for part in wanted)]
    return await asyncio.gather(*chosen)


def finish(passes):
    print(f"1..{len(passes)}")
    sys.exit(0 if passes and all(passes) else 1)


def main(cases, **settings):
    """Runs the cases side by side, each given the one stack, and exits."""

    async def run():
        async with Stack(**settings) as stack:
            tests = {name: functools.partial(test, stack) for name, test in cases.items()}
            return await run_all(tests, at_once=4)

    finish(asyncio.run(run()))
