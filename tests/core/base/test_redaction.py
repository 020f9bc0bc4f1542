import pytest

from tests.support import calls, every_byte, import_session, session

# Assembled here, so that no scanner takes this file for a leak.
FILLER = "a1B2c3D4e5F6g7H8i9J0" * 2
KEY_BLOCK = "-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"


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
    everything = b"".join(every_byte(root).values())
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
    assert b"swordfish" not in b"".join(every_byte(root).values())
