"""What redaction catches, which real edits it alters, and how long it takes.

python benchmarks/redaction.py FOLDER

FOLDER holds Claude Code transcripts. What is printed of them is redacted.
"""

import base64
import json
import random
import string
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from replay_tui.core.base.redaction import MARK, Redactor

TRIES = 20
LEAK_LENGTH = 8
EDIT_TOOLS = ("Edit", "MultiEdit", "Write")
ALNUM = string.ascii_letters + string.digits


def generated(chance: random.Random) -> dict[str, Callable[[], str]]:
    return {
        "<ALNUM>": lambda: "".join(chance.choices(ALNUM, k=32)),
        "<HEX>": lambda: chance.randbytes(16).hex(),
        "<BASE64>": lambda: base64.b64encode(chance.randbytes(32)).decode(),
        "<PEM>": lambda: base64.b64encode(chance.randbytes(48)).decode(),
        "<UUID>": lambda: str(uuid.UUID(bytes=chance.randbytes(16))),
        "<PASSWORD>": lambda: "".join(chance.choices(ALNUM + "!#%*@^_-", k=14)),
    }


def filled(place: str, chance: random.Random) -> tuple[str, list[str]]:
    secrets = []
    for name, generate in generated(chance).items():
        while name in place:
            secrets.append(generate())
            place = place.replace(name, secrets[-1], 1)
    return place, secrets


def leaks(secret: str, text: str) -> bool:
    starts = range(len(secret) - LEAK_LENGTH + 1)
    return any(secret[start : start + LEAK_LENGTH] in text for start in starts)


def report_places() -> None:
    lines = Path(__file__).with_name("secret_places.txt").read_text().splitlines()
    places = [json.loads(line) for line in lines if not line.startswith("#")]
    chance, missed = random.Random(1), Counter[str]()
    for place in places * TRIES:
        text, secrets = filled(place, chance)
        redacted = Redactor().text(text)
        if any(leaks(secret, redacted) for secret in secrets):
            missed[place] += 1
    tried = len(places) * TRIES
    print(f"{tried - missed.total():,} of {tried:,} secrets were caught, in {len(places)} places.")
    for place, count in missed.most_common():
        print(f"  missed {count:2} of {TRIES}: {place!r}")


def messages(path: Path) -> Iterator[tuple[dict[str, Any], float]]:
    """Give each user and assistant record, with the seconds that it took to parse."""
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            start = time.process_time()
            try:
                record = json.loads(line)
            except ValueError:
                continue
            seconds = time.process_time() - start
            if isinstance(record, dict) and record.get("type") in ("user", "assistant"):
                yield record, seconds


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def edits_in(record: dict[str, Any]) -> dict[str, Any]:
    content = record.get("message", {}).get("content")
    blocks = content if isinstance(content, list) else []
    return {block["id"]: block["input"] for block in blocks if block.get("name") in EDIT_TOOLS}


def report_speed(paths: list[Path]) -> None:
    parsing = redacting = 0.0
    for path in paths:
        redactor = Redactor()
        for record, seconds in messages(path):
            start = time.process_time()
            redactor.value(record)
            redacting += time.process_time() - start
            parsing += seconds
    print(f"Redaction took {redacting:.1f} s, {redacting / parsing:.2f} × the time of parsing.")


def report_edits(paths: list[Path]) -> None:
    edits, altered = set(), {}
    for path in paths:
        redactor = Redactor()
        for record, _ in messages(path):
            after = edits_in(redactor.value(record))
            edits |= after.keys()
            altered |= {
                id_: after[id_] for id_, was in edits_in(record).items() if was != after[id_]
            }
    print(f"{len(altered)} of {len(edits):,} edits were altered.")
    for call, edit in altered.items():
        lines = {line.strip() for text in texts_in(edit) for line in text.split("\n")}
        print(f"  {call}", *sorted(line[:120] for line in lines if MARK in line), sep="\n    ")


if __name__ == "__main__":
    transcripts = sorted(Path(sys.argv[1]).rglob("*.jsonl")) if len(sys.argv) == 2 else []
    if not transcripts:
        sys.exit(__doc__)
    report_speed(transcripts)
    report_edits(transcripts)
    report_places()
