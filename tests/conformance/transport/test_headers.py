"""What users type after --header and --url, and that no secret is shown."""

import json
from urllib.parse import quote

import pytest

from conformance.cli.target import make_target
from conformance.errors import UsageError
from conformance.transport import Message, Result, http
from conformance.transport.attachment import Attachment
from conformance.transport.concealment import HIDDEN, Secrets
from conformance.transport.headers import parse_header, secrets_of
from conformance.transport.http_client import Address
from tests.conformance.transport.scripted import connected, response, scripted

TOKEN = "Zq9/xK+7w$Lm=="


@pytest.fixture(autouse=True)
def surroundings(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", TOKEN)
    monkeypatch.setenv("FROM_FILE", "\ufeffWw3-from-a-file\r\n")
    monkeypatch.setenv("TWO_LINES", "Zq9\r\nX-Other: 1")
    monkeypatch.delenv("UNSET", raising=False)
    monkeypatch.setattr(http, "find_spec", lambda name: True)


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        ("Authorization: Bearer $MY_TOKEN", f"Bearer {TOKEN}", "Authorization: Bearer $MY_TOKEN"),
        ("Authorization:Bearer ${MY_TOKEN}", f"Bearer {TOKEN}", "Authorization: Bearer ${MY_TOKEN}"),
        (f"Authorization: Bearer {TOKEN}", f"Bearer {TOKEN}", "Authorization: Bearer $MY_TOKEN"),
        (
            "Authorization: bearer Ww3-typed",
            "bearer Ww3-typed",
            "Authorization: bearer $HEADER_AUTHORIZATION",
        ),
        ("X-Api-Key: Ww3-typed\r", "Ww3-typed", "X-Api-Key: $HEADER_X_API_KEY"),
        ("X-Api-Key: $FROM_FILE", "Ww3-from-a-file", "X-Api-Key: $FROM_FILE"),
        ("X-Api-Key: Ww3:${MY_TOKEN}", f"Ww3:{TOKEN}", "X-Api-Key: $HEADER_X_API_KEY"),
        ("Cookie: id=$MY_TOKEN", f"id={TOKEN}", "Cookie: id=$MY_TOKEN"),
    ],
)
def test_a_header_is_sent_whole_and_shown_as_a_reference(typed, value, shown):
    header = parse_header(typed)
    assert (header.value, header.shown) == (value, shown)
    seen = repr(header) + secrets_of([header]).conceal(f"got {value}.")
    assert "Zq9" not in seen and "Ww3" not in seen


@pytest.mark.parametrize("typed", ["Authorization: Odd Ww3-token", "Cookie: a=Ww3-token; b=2"])
def test_a_part_of_a_value_is_a_secret_too(typed):
    assert secrets_of([parse_header(typed)]).conceal("for Ww3-token") == f"for {HIDDEN}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"headers": [f"Bearer {TOKEN}"]}, "must be NAME:VALUE"),
        ({"headers": [f"Bearer {TOKEN}: x"]}, "must be NAME:VALUE"),
        ({"headers": ["Authorization: Bearer $UNSET"]}, "UNSET, which is not set"),
        ({"headers": ["Authorization: Bearer "]}, "has no value"),
        ({"headers": ["Authorization: $TWO_LINES"]}, "on one line"),
        ({"headers": ["Authorization: Zq9é"]}, "printable ASCII"),
        ({"headers": ["Content-Length: 1"]}, "cannot set"),
        ({"headers": ["A: 1", "a: 2"]}, "twice"),
        ({"serve": None, "reference": True, "headers": ["A: 1"]}, "--header needs --serve or --url"),
        ({"serve": "server 8000"}, "needs {port}"),
        ({"command": "server"}, "only one of --command and --serve"),
        ({"serve": None, "url": "http://127.0.0.1:1"}, "needs --workspaces"),
        ({"serve": None, "url": "http://me:Zq9@127.0.0.1"}, "with --header"),
        ({"serve": None, "url": "http://127.0.0.1/?key=Zq9"}, "with --header"),
        *(
            ({"serve": None, "url": url}, "must be like")
            for url in (
                "localhost:8000",
                "http://",
                "http://[::1",
                "http://a:99999",
                "http://a..b",
                "http://a/b c",
            )
        ),
    ],
)
def test_wrong_usage_is_named_without_the_secret(options, message):
    with pytest.raises(UsageError) as refusal:
        make_target(**{"serve": "server {port}"} | options)
    assert message in str(refusal.value) and "Zq9" not in str(refusal.value)


def test_an_http_target_needs_the_extra(monkeypatch):
    monkeypatch.setattr(http, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"pip install '\.\[http\]'"):
        make_target(serve="server {port}")


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("http://localhost:8000/", Address("localhost", 8000)),
        ("http://[::1]/v1", Address("::1", 80)),
        ("HTTPS://localhost/scope/v1/", Address("localhost", 443, "/scope", is_tls=True)),
    ],
)
def test_a_url_names_what_comes_before_v1(url, address, tmp_path):
    assert http.address_of(Attachment("--url", url, ".", workspaces=tmp_path)) == address


def test_a_token_in_the_command_is_used_and_not_shown():
    target = make_target(serve=f"server --token {TOKEN} {{port}}", headers=["X-Key: $MY_TOKEN"], timeout=5)
    assert TOKEN in target.argv
    assert target.arguments == (
        *("--serve", "server --token [hidden:MY_TOKEN] {port}"),
        *("--header", "X-Key: $MY_TOKEN", "--timeout", "5"),
    )


@pytest.mark.parametrize(
    "spell",
    [str, lambda text: quote(text, safe=""), lambda text: text.replace("/", "\\/").replace("+", "\\u002B")],
)
def test_a_secret_is_concealed_however_it_is_escaped(spell):
    assert Secrets((TOKEN,)).conceal(f"<{spell(TOKEN)}>") == f"<{HIDDEN}>"


def test_a_short_secret_is_concealed_only_as_a_word():
    assert Secrets(("test", "1")).conceal("1 test in test_a.py") == f"1 {HIDDEN} in test_a.py"


def test_keys_and_numbers_are_concealed():
    assert Secrets(("123456",)).conceal_within({"123456": [123456, 7]}) == {HIDDEN: [HIDDEN, 7]}


def test_no_cut_leaves_a_part_of_a_secret():
    secrets = Secrets((TOKEN,))
    for padding in range(60):
        data = (TOKEN + "." * padding).encode() * 30
        for part in (secrets.beginning(data, 40), secrets.end(data, 40)):
            assert set(part.replace(HIDDEN, "")) <= {"."}


@pytest.mark.parametrize(
    "reply",
    [
        response(200, b"." * 115 + TOKEN.encode()),
        response(500, b"." * 195 + TOKEN.encode()),
        response(400, TOKEN.encode()),
        response(200, {}, TOKEN),
        response(302, b"", None, f"Location: /login?token={quote(TOKEN, safe='')}"),
        TOKEN.encode(),
    ],
)
def test_what_the_transport_quotes_is_concealed(reply):
    with scripted(reply) as server, connected(server, "X-Key: $MY_TOKEN") as connection:
        seen = repr(connection.ask(Message("plan", {})))
    assert HIDDEN in seen and "zq9" not in seen.lower()


def test_an_answer_is_judged_as_it_came():
    answer = {"artifact_type": "verification_plan"}
    with scripted(response(200, json.dumps(answer).encode())) as server:
        with connected(server, "X-Key: verification") as connection:
            assert connection.ask(Message("plan", {})) == Result(answer)
        assert server.requests[0][1]["X-Key"] == "verification"
