"""team.py [MEMBER...]: runs a lead and three reviewers, or only those named, until Ctrl-C."""

import asyncio
import functools
import sys

import restante
from model import complete

QUEUE = "reviews"
REVIEWERS = ["security", "performance", "docs"]
PERSON = "person:owner"
PATIENCE_SECONDS = 3600


async def review(role: str, turn: restante.AsyncRunningTurn) -> str:
    return await complete(role, f"Review this change for {role}: {turn.payload}")


async def consult(turn: restante.AsyncRunningTurn, role: str) -> str:
    try:
        finding = await turn.call(
            role, turn.payload, queue=f"{QUEUE}.{role}", ttl_seconds=PATIENCE_SECONDS
        )
    except restante.EndedError as error:
        finding = f"no review, since its turn is {error.state}."
    return f"{role}: {finding}"


async def lead(turn: restante.AsyncRunningTurn) -> str:
    # Nothing runs while the reviewers work or the person thinks. After each wait this handler
    # starts again from here, and what it has done already returns at once.
    turn.write(f"Asking {len(REVIEWERS)} reviewers.")
    findings = await asyncio.gather(*(consult(turn, role) for role in REVIEWERS))
    for finding in findings:
        turn.write(finding)
    prompt = "Sum up these reviews:\n" + "\n".join(findings)
    summary = await turn.step("sum up", lambda: complete("lead", prompt))
    answer = await turn.ask("merge", f"{summary} Merge it?", to=PERSON, choices=["merge", "reject"])
    if answer.reason != "answered":
        return "Left as it is, since nobody decided."
    verdict = "Merged" if answer.payload == "merge" else "Rejected"
    return f"{verdict}, as {answer.from_} decided."


async def serve(client: restante.AsyncClient, member: str) -> None:
    if member == "lead":
        await client.work(QUEUE, lead, concurrency=8)
    else:
        await client.work(f"{QUEUE}.{member}", functools.partial(review, member), concurrency=8)


async def main(members: list[str]) -> None:
    async with restante.AsyncClient() as client:
        print(f"At work on {client.url}: {', '.join(members)}. Ctrl-C stops them.", flush=True)
        await asyncio.gather(*(serve(client, member) for member in members))


if __name__ == "__main__":
    everyone = ["lead", *REVIEWERS]
    if not set(sys.argv[1:]) <= set(everyone):
        sys.exit(f"The members are {', '.join(everyone)}.")
    try:
        asyncio.run(main(sys.argv[1:] or everyone))
    except restante.RestanteError as error:
        sys.exit(str(error))
