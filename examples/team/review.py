"""review.py CHANGE: gives the team a change, shows its progress, and puts its question to you."""

import sys
import uuid

import restante
from team import PERSON, QUEUE


def decide(client: restante.Client, question: restante.types.Suspension) -> None:
    assert question.question_id and question.choices
    choice = ""
    while choice not in question.choices:
        choice = input(f"{question.prompt} [{'/'.join(question.choices)}] ").strip().lower()
    try:
        client.answer(question.question_id, choice, from_=PERSON)
    except (restante.Conflict, restante.Gone):
        print("That was settled elsewhere in the meantime.")


def main(change: str) -> None:
    with restante.Client() as client:
        turn = client.submit(f"review/{uuid.uuid4()}", change, queue=QUEUE)
        print(f"Submitted as {turn.id}, for team.py to pick up.")
        for event in client.output(turn.id):
            if event.type == "chunk":
                print(event.data)
            elif event.type == "reset":
                print("The lead is starting again.")
            elif event.type == "suspended" and event.data.question_id:
                decide(client, event.data)
            elif event.type == "end" and event.data.output_cut:
                print("The server took no more of the lead's output, so some findings are missing.")
        print(client.result(turn.id))


if __name__ == "__main__":
    try:
        main(" ".join(sys.argv[1:]) or sys.exit(__doc__))
    except restante.RestanteError as error:
        sys.exit(str(error))
    except (EOFError, KeyboardInterrupt):
        sys.exit(f"\nThe review goes on, and its question is mailed to {PERSON}.")
