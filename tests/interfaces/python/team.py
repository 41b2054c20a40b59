"""The app in examples/team, run as its README says."""

import signal
import sys

import restante
from harness import SOURCE, Cases, collect, equal, main, output_of, program

case = Cases()
APP = SOURCE / "examples/team"


@case
async def lead_fans_out_gathers_and_asks_a_person(stack):
    async with program(sys.executable, APP / "team.py", env=stack.env) as team:
        review = [sys.executable, APP / "review.py", "Store passwords in a cache"]
        said = await output_of(*review, env=stack.env, typed="perhaps\r\n Merge \r\n")
        for reviewer in ("security", "performance", "docs"):
            equal(said.count(f"\n{reviewer}: "), 1)
        equal(said.count("[merge/reject]"), 2)
        assert said.endswith("Merged, as person:owner decided.\n"), said

        said = await output_of(*review, env=stack.env, typed="reject\n")
        assert said.endswith("Rejected, as person:owner decided.\n"), said
        team.send_signal(signal.SIGTERM)
        equal(await team.wait(), 0)

    async with restante.AsyncClient(dir=stack.dir) as client:
        leads = [it.id for it in await collect(client.conversations(prefix="review/"))]
        [turn] = await collect(client.turns(leads[0]))
        equal([child.state for child in await collect(client.children(turn.id))], ["completed"] * 3)


main(case)
