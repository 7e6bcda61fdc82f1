"""From a certificate to a signed envelope and back, with keys from openssl, and cosign on either side."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from conformance.certificate import passport
from conformance.certificate.artifacts import given_artifact, read_artifact
from conformance.certificate.attestation import PREDICATE_TYPE
from conformance.errors import UsageError
from conformance.report.saving import savings_of
from tests.conformance.report.test_certificate import STORED, command

pytest.importorskip("securesystemslib")
pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl on PATH")
needs_cosign = pytest.mark.skipif(not shutil.which("cosign"), reason="needs cosign on PATH")

IMAGE = "registry.example/app=sha256:" + "ab" * 32
ALGORITHMS = {
    "ed25519": "ed25519",
    "p256": "EC -pkeyopt ec_paramgen_curve:P-256",
    "p384": "EC -pkeyopt ec_paramgen_curve:P-384",
    "k256": "EC -pkeyopt ec_paramgen_curve:secp256k1",
    "rsa": "RSA -pkeyopt rsa_keygen_bits:1024",
    "locked": "ed25519 -aes256 -pass pass:sesame",
}


def shell(line, cwd=None):
    variables = os.environ | {"COSIGN_PASSWORD": "", "LC_ALL": "C"}
    return subprocess.run(line, shell=True, cwd=cwd, env=variables, capture_output=True, text=True)


def certify(**changes):
    """The stored certificate, bound and graded, and stamped now."""
    document = json.loads((STORED / "certificate.json").read_bytes())
    tally = {"own/pytest": 120, "supplied/pytest": 270}
    document |= {
        "format_version": 2,
        "rules": document["rules"][:3],
        "artifacts": [read_artifact(Path("app.whl")), read_artifact(Path("dist")), given_artifact(IMAGE)],
        "savings": savings_of({k: {"changes": 30, "unneeded": 300, "left_out": n} for k, n in tally.items()}),
    }
    hours = changes.pop("hours", 1)
    stamped = passport.stamped(
        msgspec.to_builtins(document | changes),
        endpoints=4,
        constraints=3,
        coverage=1,
        is_verified=True,
        hours=hours,
    )
    Path("certificate.json").write_text(json.dumps(stamped))


def sign(key="ed25519"):
    return command("sign", "certificate.json", f"--key={key}.pem", "--output=signed.json")


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name, algorithm in ALGORITHMS.items():
        public = f"openssl pkey -in {name}.pem -passin pass:sesame -pubout -out {name}.pub"
        assert not shell(
            f"openssl genpkey -algorithm {algorithm} -out {name}.pem && {public}", folder
        ).returncode
    return folder


@pytest.fixture(autouse=True)
def release(keys, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(keys, tmp_path / "release"))
    for name in ("app.whl", "dist/main.js", "dist/lib/a b.js", "dist/lib.js", "dist/.hidden"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)
    certify()
    assert sign().exit_code == 0


def verify(*arguments, name="signed.json", key="ed25519", otherwise=("--any-artifact",)):
    """The exit code, and the one line that gives its cause."""
    done = command("verify", name, *([f"--key={key}.pub"] if key else []), *arguments, *otherwise)
    assert not done.exit_code or len(done.output.splitlines()) == 1, done.exception
    return done.exit_code, done.output


@pytest.mark.parametrize("key", ["ed25519", "p256", "p384", "locked"])
def test_all_of_it_holds_for_the_right_key_and_no_other(key, monkeypatch):
    monkeypatch.setenv("CONFORMANCE_KEY_PASSPHRASE", "sesame")
    for saved in (Path(f"{key}.pem"), Path(f"{key}.pub")):
        saved.write_text(saved.read_text(), "utf-8-sig", newline="\r\n")
    assert sign(key).exit_code == 0
    shutil.copy("app.whl", "downloaded.whl")
    asked = ["--artifact=downloaded.whl", "--artifact=dist/", f"--artifact-digest={IMAGE.replace('=', '@')}"]
    code, line = verify(*asked, "--require=role=executor", "--require=ecosystem=pytest", key=key)
    assert (code, line.split()[0], "not checked" in line) == (0, "VERIFIED", False)
    other = "p256" if key == "ed25519" else "ed25519"
    assert verify(key=other) == (
        5,
        f"BAD SIGNATURE signed.json: it was not signed by {other}.pub, or has changed since.\n",
    )
    assert verify(f"--key={other}.pub", key=key)[0] == 0


def test_no_changed_byte_of_an_envelope_passes():
    text = json.dumps(json.loads(Path("signed.json").read_bytes()), separators=(",", ":"))
    end, codes = text.index('"payloadType"') - 8, set()
    for at in (*range(16), *range(16, end, 401), *range(end, len(text), 3)):
        Path("changed.json").write_text(text[:at] + chr(ord(text[at]) ^ 1) + text[at + 1 :])
        codes.add(verify(name="changed.json")[0])
    assert codes == {3, 5}


@pytest.mark.parametrize("signatures", [[{"sig": "AAAA"}], [], None])
def test_a_certificate_whose_author_was_not_checked_passes_only_if_that_is_asked_for(signatures):
    envelope = json.loads(Path("signed.json").read_bytes())
    Path("signed.json").write_text(json.dumps(envelope | {"signatures": signatures}))
    name = "certificate.json" if signatures is None else "signed.json"
    assert [verify(name=name, key=key)[0] for key in (None, "ed25519")] == [5, 5]
    assert verify("--unsigned", name=name)[0] == 5
    code, printed = verify("--unsigned", name=name, key=None)
    assert (code, "AUTHOR UNKNOWN" in printed, "VERIFIED" in printed) == (0, True, False)


def test_a_bound_certificate_needs_its_build():
    code, line = verify(otherwise=())
    assert (code, "--any-artifact" in line) == (6, True)
    code, printed = verify("--artifact=app.whl", otherwise=())
    assert (code, "dist (not checked)" in printed, "app.whl (not" in printed) == (0, True, False)
    certify(artifacts=[])
    sign()
    assert verify(otherwise=())[0] == 0


def test_the_receiver_sees_what_was_certified():
    certify(command=["--command", "app serve"], not_covered=["large cases"])
    sign()
    printed, result = verify()[1], json.loads(verify("--json")[1])
    shown = result["certificate"]
    assert (result["result"], result["signed_by"], shown["level"]) == ("verified", "ed25519.pub", "wire")
    for words in (
        shown["name"],
        shown["version"],
        *shown["roles"],
        *shown["modes"],
        "'app serve'",
        "large cases",
    ):
        assert words in printed
    assert "90% (74%–97%) in pytest, on a graph that the suite supplied" in printed
    refused = command("verify", "signed.json", "--json")
    assert (refused.exit_code, json.loads(refused.stdout)["result"]) == (5, "bad_signature")


def test_a_flood_of_signatures_is_refused():
    envelope = json.loads(Path("signed.json").read_bytes())
    Path("signed.json").write_text(json.dumps(envelope | {"signatures": [{"sig": "AAAA"}] * 200_000}))
    code, line = verify()
    assert (code, "more than 64 signatures" in line) == (3, True)


def test_a_folder_is_a_subject_by_its_dirhash():
    subjects = json.loads(base64.b64decode(json.loads(Path("signed.json").read_bytes())["payload"]))[
        "subject"
    ]
    assert [list(each["digest"]) for each in subjects] == [["sha256"], ["dirHash"], ["sha256"]]


@pytest.mark.parametrize(
    ("link", "change"),
    [
        ("ln -s ../real dist/out", "echo 2 > real/a"),
        ("ln -s ../real/a dist/out", "echo 2 > real/a"),
        ("ln -s $PWD/real dist/out && ln -s ../dist real/back && ln -s . real/self", "touch real/b"),
        ("ln -s ../later dist/out", "touch later"),
        ("ln -s dist/main.js hop && ln -s ../hop dist/out", "ln -sf dist/lib.js hop"),
        ("mv real dist/.git && ln -s .git/a dist/out", "echo 2 > dist/.git/a"),
    ],
)
def test_what_a_link_leads_to_is_a_part_of_the_folder(link, change):
    assert not shell(f"mkdir real && echo 1 > real/a && ln -s loop dist/loop && {link}").returncode
    before = read_artifact(Path("dist"))
    assert read_artifact(Path("dist")) == before
    assert not shell(change).returncode
    assert read_artifact(Path("dist")).digest != before.digest


@pytest.mark.parametrize(("old", "new"), [(b"PASSED", b"FAILED"), (b"abababab", b"cdcdcdcd")])
def test_a_statement_may_claim_no_more_than_its_certificate(old, new):
    envelope = json.loads(Path("signed.json").read_bytes())
    payload = base64.b64encode(base64.b64decode(envelope["payload"]).replace(old, new)).decode()
    Path("signed.json").write_text(json.dumps(envelope | {"payload": payload}))
    assert (verify()[0], verify("--unsigned", key=None)[0]) == (5, 2)


@pytest.mark.parametrize(
    "change",
    [
        "printf x >> app.whl",
        "printf x >> dist/.hidden",
        "mv dist/lib.js dist/lib/",
        "touch dist/empty",
        "mkdir dist/__pycache__ && touch dist/__pycache__/main.pyc",
        "cp dist/main.js kept && ln -sf ../kept dist/main.js",
    ],
)
def test_a_changed_artifact_is_not_the_one_that_was_judged(change):
    assert not shell(change).returncode
    code, line = verify("--artifact=app.whl", "--artifact=dist")
    assert (code, "not for " in line) == (6, True)


def test_a_folder_has_the_digest_of_what_sha256sum_prints():
    listing = shell("find . -type f | cut -c3- | sort | xargs -I{} shasum -a 256 {}", "dist").stdout
    Path("listing").write_text(listing)
    shell("git init -q && touch -t 200001010000 main.js && chmod +x main.js && mkdir empty", "dist")
    assert read_artifact(Path("listing")).digest == read_artifact(Path("dist")).digest
    assert (verify("--artifact=dist")[0], verify("--artifact=listing")[0]) == (0, 6)


@pytest.mark.parametrize(
    ("make", "words"), [("mkfifo it", "neither"), ("mkdir it", "no file"), (":", "No such")]
)
def test_what_cannot_be_digested_is_refused(make, words):
    shell(make)
    with pytest.raises(UsageError, match=words):
        read_artifact(Path("it"))
    assert verify("--artifact=it")[0] == 3


@pytest.mark.parametrize(
    ("wishes", "code", "words"),
    [
        ("level=core rule=protocol.handshake platform=linux saving=0.4", 0, "it meets"),
        ("mode=supplied saving>=90%", 0, "it meets"),
        ("saving=0.5", 6, "the saving for own/pytest is 40%, under 50%"),
        ("role=executor ecosystem=jest", 6, "ecosystem=jest is not met: it certifies pytest"),
        ("rule=plan.escalation", 6, "not proven"),
        ("rol=executor", 3, "KEY=VALUE"),
        ("saving=50", 3, "from 0 to 1"),
        ("saving=nan", 3, "from 0 to 1"),
    ],
)
def test_requirements(wishes, code, words):
    given, line = verify(*(f"--require={wish}" for wish in wishes.split()))
    assert (given, words in line) == (code, True), line


def test_the_level_core_does_not_meet_wire_and_no_grade_meets_no_saving():
    certify(level="core", savings=[], artifacts=[])
    assert "bound to no build" in sign().output
    asked = ("--require=level=core", "--require=level=wire", "--require=saving=0", "--artifact=app.whl")
    assert [verify(each)[0] for each in asked] == [0, 6, 6, 6]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--key=ed25519.pub", "it is a public key"),
        ("--key=rsa.pem", "must be Ed25519"),
        ("--key=k256.pem", "must be Ed25519"),
        ("--key=locked.pem", "CONFORMANCE_KEY_PASSPHRASE"),
        ("--key=app.whl", "not a private key"),
        ("--key=p256.pem --output=p256.pem", "would overwrite"),
        ("", "give one of"),
    ],
)
def test_a_wrong_key_is_named_and_nothing_is_written(arguments, words):
    done = command("sign", "certificate.json", "--output=new.json", *arguments.split())
    assert (done.exit_code, words in done.output, Path("new.json").exists()) == (2, True, False)


def test_a_pipe_or_a_link_is_not_replaced():
    shell("mkfifo pipe && ln -s app.whl link")
    codes = [command("sign", ".", "--statement", "--output", name).exit_code for name in ("pipe", "link")]
    assert (codes, Path("pipe").is_fifo(), Path("link").is_symlink()) == ([2, 2], True, True)


def test_an_altered_or_expired_certificate_is_not_signed():
    Path("certificate.json").write_text(Path("certificate.json").read_text().replace('"release"', '"other"'))
    assert (sign().exit_code, "hash in its passport" in sign().output) == (2, True)
    certify(hours=-1)
    assert (sign().exit_code, "expired" in sign().output) == (2, True)


@needs_cosign
@pytest.mark.nightly
@pytest.mark.parametrize("key", ["ed25519", "p256"])
def test_cosign_verifies_our_envelope(key):
    sign(key)
    check = f"cosign verify-blob-attestation --insecure-ignore-tlog --type {PREDICATE_TYPE}"
    check += f" --key {key}.pub --signature signed.json"
    assert (shell(f"{check} app.whl").returncode, shell(f"{check} dist/main.js").returncode) == (0, 1)


@needs_cosign
@pytest.mark.nightly
@pytest.mark.parametrize(
    ("form", "output"),
    [("statement", "--new-bundle-format=false --output-signature"), ("predicate", "--bundle")],
)
def test_what_cosign_signs_verifies_here(form, output):
    assert command("sign", "certificate.json", f"--{form}", "--output=unsigned.json").exit_code == 0
    done = shell(
        "cosign import-key-pair --key p256.pem --output-key-prefix own && "
        "cosign attest-blob --yes --use-signing-config=false --tlog-upload=false --key own.key "
        f"--type {PREDICATE_TYPE} --{form} unsigned.json {output} theirs.json app.whl"
    )
    assert done.returncode == 0, done.stderr
    assert [verify("--artifact=app.whl", name="theirs.json", key=key)[0] for key in ("own", "p384")] == [0, 5]
