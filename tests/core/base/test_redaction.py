import base64
import json
import random
import string

import pytest

from replay_tui.core.base.redaction import MARK, Redactor
from tests.support import calls, import_session, session, unpacked_store

# Assembled here, so that no scanner takes this file for a leak.
FILLER = "a1B2c3D4e5F6g7H8i9J0" * 2
KEY_BLOCK = "-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"
KEY_LINES = [base64.b64encode(random.Random(line).randbytes(48)).decode() for line in range(12)]
KEY = KEY_BLOCK.format("\n".join(KEY_LINES))

# The forms in which a transcript holds a file's text.
FORMS = {
    "plain": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "added": lambda text: "\n".join(f"+{line}" for line in text.split("\n")),
    "removed": lambda text: "\n".join(f"-{line}" for line in text.split("\n")),
    "numbered": lambda text: "\n".join(f"{n:6}→{line}" for n, line in enumerate(text.split("\n"))),
    "JSON": lambda text: json.dumps({"output": text}),
}


def leaking(places, form):
    """List the places from which a generated secret, put for `<SECRET>`, is not removed."""
    chance, found = random.Random(1), set()
    for place in places * 10:
        secret = "".join(chance.choices(string.ascii_letters + string.digits, k=40))
        redacted = Redactor().text(form(place.replace("<SECRET>", secret)))
        if any(secret[start : start + 8] in redacted for start in range(33)):
            found.add(place)
    return sorted(found)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("id {} here", "AKIA" + "Q7" * 8),
        ("echo {}", "ghp_" + FILLER[:36]),
        ("\x1b[32m{}\x1b[0m", "sk-ant-api03-" + FILLER),
        ("post {}", "xoxb-" + "1234-5678-abcdefgh"),
        ("jwt {}", f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}"),
        (KEY_BLOCK, f"{FILLER}\n{FILLER[::-1]}"),
        ("psql postgres://app:{}@db/shop", "hunter2"),
        ("git clone https://me:{}@example.com/r", "p@ss!word"),
        ("curl -H 'Authorization: Bearer {}'", "opaquevalue"),
        ("curl -u admin:{} example.com", "hunter2"),
        ("curl 'example.com/?access_token={}&page=2'", "9f8e7d6c5b4a"),
        ("export DB_PASSWORD={}", "swordfish"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJal/K7MDENG/" + FILLER[:27]),
        ('api_key = "{}"', "correct-horse"),
        ('{{"password": "{}"}}', "two words"),
        ("password: {}", "swordfish"),
        ("deploy --token {} --now", "zebra-crossing"),
        ("mysql -u root -p{} shop", "hunter2"),
    ],
)
def test_a_secret_is_in_no_file(project, root, template, secret):
    text = template.format(secret)
    run = session(config=f"before\n{text}\n")
    run.title(text)
    run.prompt(text)
    run.read("config.py", why=text)
    run.edit("config.py", text, f"# {text}")
    run.bash(text, f"error: {text}", code=1)
    import_session(project, run)
    project.fix(project.add(text, command=text, error=text).id, text, summary=text)
    everything = b"".join(unpacked_store(root).values())
    assert all(part.encode() not in everything for part in secret.split("\n"))
    assert "[REDACTED]" in project.detail(calls(project)[2].id).command


@pytest.mark.parametrize(
    "code",
    [
        "token = read_token()",
        "def login(password: str, token: Token) -> None:",
        "connect(password=password, api_key=self.api_key)",
        'secret = os.environ["SECRET"]',
        "export API_KEY=$OTHER_KEY",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        '"max_tokens": 4096, "input_tokens": 123456',
        "http://localhost:8000/a@b",
        "pip install task-runner-with-a-very-long-name",
        'if token == "identifier":',
        'key = "3f2b8c1e-7a4d-4e9b-b6c2-91d05e8f7a13"',
        'primaryKey: "customer_number"',
        'getToken("refresh")',
        "--- PASS: TestLogin2Factor (0.01s)",
        "CREATE USER ann WITH PASSWORD '${DB_PASSWORD}'",
        "src/db.go:5432:12:error:undefined",
    ],
)
def test_code_that_only_mentions_secrets_is_left_alone(project, code):
    assert project.add("step", command=code).command == code


def test_a_secret_seen_once_is_known_without_its_name(project):
    run = session()
    run.bash("cat .env", f"SERVICE_TOKEN={FILLER}")
    run.bash(f"login {FILLER}")
    import_session(project, run)
    assert calls(project)[1].label == "login [REDACTED]"


def test_an_argument_is_known_by_its_field(project, root):
    run = session()
    run.result(run.call("mcp__db__connect", {"user": "app", "password": "swordfish"}), "ok")
    import_session(project, run)
    assert project.detail("last:1").arguments == {"user": "app", "password": "[REDACTED]"}
    assert b"swordfish" not in b"".join(unpacked_store(root).values())


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_secret_is_known_by_its_place(form):
    places = [
        "MAPS_KEY=<SECRET>",
        "SESSION_SECRET_EU=<SECRET>",
        "ADMIN_PASSWORD='%<SECRET>'",
        "ADMIN_PASSWORD=r2;<SECRET>",
        "webhook_token: |\n  <SECRET>\n",
        "- name: QUEUE_TOKEN\n  value: <SECRET>",
        "<key>ApiKey</key>\n<string><SECRET></string>",
        'variable "admin_password" {\n  type = string\n  default = "<SECRET>"\n}',
        '#define MQTT_PASSWORD "<SECRET>"',
        'hmacKey := []byte("<SECRET>")',
        'get(url, auth=("ann", "<SECRET>"))',
        "ALTER ROLE ann WITH PASSWORD '<SECRET>';",
        "localhost:5432:shop:ann:<SECRET>",
        ".dockerconfigjson: <SECRET>",
        'psk="<SECRET>"',
        "X-Vault-Token: <SECRET>",
        "Set-Cookie: sid=<SECRET>; Secure",
        "https://maps.example.test/?appid=<SECRET>",
        "podman login \\\n  -p <SECRET> example.test",
        "vault login <SECRET>",
        "tvly-<SECRET>",
    ]
    assert leaking(places, form) == []


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_no_secret_is_left_in_a_place_that_was_once_missed(shared, form):
    lines = (shared / "misread/secrets.txt").read_text().splitlines()
    assert leaking(list(map(json.loads, lines)), form) == []


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    "part",
    [slice(None), slice(2), slice(4, 7), slice(-2, None)],
    ids=["all", "top", "middle", "end"],
)
def test_any_part_of_a_private_key_is_replaced_line_by_line(form, part):
    text = form("\n".join(KEY.split("\n")[part]) + "\n")
    redacted = Redactor().text(text)
    assert [line for line in KEY_LINES if line[2:20] in redacted] == []
    assert redacted.count("\n") == text.count("\n")


def test_a_certificate_is_left_alone():
    certificate = KEY.replace("RSA PRIVATE KEY", "CERTIFICATE")
    assert Redactor().text(certificate) == certificate


@pytest.mark.parametrize("sign", "+- ")
def test_a_private_key_in_a_patch_with_one_string_a_line_is_in_no_file(project, root, sign):
    run = session()
    hunk = {"oldStart": 1, "newStart": 1, "lines": [sign + line for line in KEY.split("\n")]}
    call = run.call("Edit", {"file_path": "id_rsa", "old_string": "a", "new_string": "b"})
    run.result(call, "Updated.", facts={"structuredPatch": [hunk]})
    import_session(project, run)
    everything = b"".join(unpacked_store(root).values())
    assert [line for line in KEY_LINES if line[2:20].encode() in everything] == []
    assert MARK.encode() in everything
