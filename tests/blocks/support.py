"""Two small standards and a bridge between them."""

import base64
import json
import struct


def vector(*values):
    return base64.b64encode(struct.pack("<3f", *values)).decode()


def header(source):
    return {
        "kind": "header",
        "blockType": "standard" if source else "bridge",
        "serializerVersion": "1",
        **({"standardKey": source, "version": "7"} if source else {}),
        "stableUriPropertyName": "uri",
        "embeddingDims": 3,
    }


def ref(name):
    return {"source": name.split(":")[0], "id": name}


def node(name, /, labels=("ForgedNode", "Thing"), embedding=None, **properties):
    fields = {"kind": "node", "ref": ref(name), "labels": sorted(labels), "stableId": name}
    fields["properties"] = dict(sorted((properties | {"uri": [name]}).items()))
    return fields | ({"embedding": embedding, "embeddingModelVersion": "m"} if embedding else {})


def edge(source, kind, target, tier="structural", **properties):
    properties |= {"provenanceTier": [tier]} if tier else {}
    return {
        "kind": "edge",
        "type": kind,
        "fromRef": ref(source),
        "toRef": ref(target),
        "properties": dict(sorted(properties.items())),
    }


def text_of(lines):
    return "".join(
        json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines
    )


HOSTILE_LABEL = "A` DETACH DELETE n //\\u0060 %s"
BLOCKS = {
    "tea": [
        header("tea"),
        node(
            "tea:green",
            embedding=vector(0.1, -2, 3.5),
            name=["Sencha 煎茶 '$x'"],
            none=[],
            sizes=[1, 2.5],
        ),
        node("tea:odd", labels=[HOSTILE_LABEL], ok=[True], **{"a` b": ["x", "y"]}),
        node("tea:top", embedding=vector(1, 0, 0)),
        edge("tea:top", "HAS", "tea:green", weight=[0.95]),
        edge("tea:top", "HAS", "tea:odd"),
    ],
    "cups": [header("cups"), node("cups:mug", embedding=vector(0, 1, 0))],
    "bridge": [header(None), edge("cups:mug", "HOLDS", "tea:green", "user-asserted")],
    "no-tier": [
        header("pots"),
        node("pots:a"),
        node("pots:b"),
        edge("pots:a", "HAS", "pots:b", None),
    ],
}


def write_blocks(folder):
    for name, lines in BLOCKS.items():
        (folder / name).write_text(text_of(lines), encoding="utf-8")
