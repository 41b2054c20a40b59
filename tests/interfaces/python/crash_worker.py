"""crash_worker.py sync|asyncio RUNS-FILE: the worker that steps_come_through_crashes kills."""

import asyncio
import os
import sys

import restante
from either import as_sync, pause, together

OPTIONS = {"concurrency": 25, "lease_seconds": 2}
WORDS = 3


async def agent(turn):
    def speak(name):
        async def step(step):
            run = os.urandom(4).hex()
            with open(sys.argv[2], "a") as runs:
                runs.write(f"{turn.id} {name} {step.key} {run}\n")
            print(flush=True)
            for word in range(WORDS):
                turn.write(f"{name}.{word}")
                await pause(0.01)
            return run

        return turn.step(name, step)

    turn.write("start")
    runs = [await speak(name) for name in "012"]
    runs += await together(*map(speak, "345"))
    turn.write("asking")
    turn.write((await turn.ask("approve", "Go on?")).payload)
    runs += [await speak(name) for name in "67"]
    await turn.sleep("nap", 0.05)
    runs += [await speak(name) for name in "89"]
    turn.write("end")
    return runs


if __name__ == "__main__" and sys.argv[1] == "sync":
    restante.Client().work("default", as_sync(agent), **OPTIONS)
elif __name__ == "__main__":
    asyncio.run(restante.AsyncClient().work("default", agent, **OPTIONS))
