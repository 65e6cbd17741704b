import re
import socket
import threading
import traceback

import pytest
import responses
from click.testing import CliRunner

import querylearn as ql
from querylearn.cli import main
from querylearn.oracles import http
from tests import truth
from tests.sdk.foreign import foreign_oracle, majority


@pytest.fixture
def foreign(monkeypatch):
    monkeypatch.delenv("QUERYLEARN_TOKEN", raising=False)
    monkeypatch.delenv("QUERYLEARN_URL", raising=False)
    with foreign_oracle() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(http, "sleep", slept.append)
    return slept


def replying(status, body, **headers):
    return lambda handler: handler.reply(status, body, **headers)


def dripping(handler):
    handler.reply(200, b" ", Content_Length=10_000)
    for _ in range(100):
        threading.Event().wait(0.05)
        handler.wfile.write(b" ")


@pytest.mark.parametrize("token", [None, "secret"])
def test_a_minimal_oracle_is_enough(foreign, token):
    oracle = ql.connect(foreign.url, token)
    result = ql.learn(oracle)
    assert result.exact
    assert truth.table(result.hypothesis) == [majority(x) for x in truth.points(5)]
    with pytest.raises(ql.UnsupportedQuery):
        oracle.sq("a")


def test_a_point_is_paid_for_once(foreign):
    oracle = ql.connect(foreign.url)
    assert oracle.mq(["11100", "00000", "11100"]) == [1, 0, 1]
    assert oracle.mq(oracle.eq("0").point) == 1
    assert oracle.mq(["00000", "11111"]) == [0, 1]
    assert [body["points"] for path, _, body in foreign.seen if path.endswith("mq")] == [
        ["11100", "00000"],
        ["11111"],
    ]


@pytest.mark.parametrize("limits", [{"points": 5}, {"body_bytes": 53}, "unpublished"])
def test_batches_are_split_to_the_oracles_limit(foreign, limits):
    foreign.extra, foreign.most = {"limits": limits}, 5
    assert ql.connect(foreign.url).mq(truth.points(5)) == [majority(x) for x in truth.points(5)]
    assert limits == "unpublished" or len(foreign.seen) == 1 + 7


def test_retries_honour_retry_after_and_keep_their_key(foreign, waits):
    oracle = ql.connect(foreign.url, timeout=0.3)
    foreign.faults += [
        replying(429, {}, Retry_After=7),
        replying(502, b"<html>Bad gateway</html>"),
        lambda handler: None,  # hangs up
        replying(200, b'{"valu', Content_Length=15),
        lambda handler: threading.Event().wait(0.6),
        dripping,
    ]
    assert [oracle.mq("11100"), oracle.mq("00000")] == [1, 0]
    *tries, later = [headers["Idempotency-Key"] for _, headers, _ in foreign.seen[1:]]
    assert len(tries) >= 7 and len(set(tries)) == 1 and later not in tries
    assert 7 <= waits[0] < 8 and waits[1] < 1


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (replying(200, b"<html>Please log in</html>"), ql.BadAnswer, "did not answer with a JSON object"),
        (replying(200, {"equivalent": "yes"}), ql.BadAnswer, "expected true or false"),
        (replying(200, {"equivalent": False}), ql.BadAnswer, "expected an example"),
        (
            replying(200, {"equivalent": False, "counterexample": {"point": "1", "value": 1}}),
            ql.BadAnswer,
            "5 bits",
        ),
        (
            replying(200, {"equivalent": False, "counterexample": {"point": "00000", "value": 0}}),
            ql.Contradiction,
            "00000",
        ),
        (
            replying(200, {"equivalent": False, "counterexample": {"point": "00011", "value": 1}}),
            ql.Contradiction,
            "00011: its value was 0",
        ),
        (replying(200, {"equivalent": True}), ql.Contradiction, "00111: it accepted"),
        (replying(422, {"type": "urn:querylearn:undecided", "equivalent": True}), ql.Undecided, ""),
        (
            replying(403, {"type": "urn:querylearn:budget-exceeded", "detail": "no EQ left"}),
            ql.BudgetExceeded,
            "no EQ left",
        ),
        (replying(401, {}), ql.Unauthorized, "no token was sent"),
        (replying(429, {}, Retry_After=86400), ql.RateLimited, "429"),
    ],
)
def test_a_bad_reply_is_a_typed_error(foreign, fault, error, message):
    oracle = ql.connect(foreign.url)
    assert (oracle.mq("00011"), oracle.eq("0").point) == (0, "00111")
    foreign.faults.append(fault)
    with pytest.raises(error, match=message or None):
        oracle.eq("0")


@pytest.mark.parametrize("values", [[1], [1, True], [1, 2], [1, "0"], None])
def test_values_are_checked(foreign, values):
    oracle = ql.connect(foreign.url)
    foreign.faults.append(replying(200, {"values": values}))
    with pytest.raises(ql.BadAnswer):
        oracle.mq(["11111", "00000"])
    assert oracle.mq(["11111", "00000"]) == [1, 0]


def test_the_token_goes_to_no_other_host(foreign, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("QUERYLEARN_TOKEN", "secret")
    with foreign_oracle() as elsewhere:
        oracle = ql.connect(foreign.url, attempt=False)
        foreign.faults.append(replying(307, b"", Location=elsewhere.url))
        with pytest.raises(ql.OracleError, match="redirects to"):
            oracle.mq("00000")
        assert {headers["Authorization"] for _, headers, _ in foreign.seen} == {"Bearer secret"}
        assert elsewhere.seen == []
        monkeypatch.setenv("QUERYLEARN_URL", foreign.url)
        ql.connect(elsewhere.url).mq("00000")
        assert [headers.get("Authorization") for _, headers, _ in elsewhere.seen] == [None, None]


def test_a_closed_port_fails_after_few_tries(waits):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ql.Unreachable, match="refused"):
            ql.connect(f"http://127.0.0.1:{unused.getsockname()[1]}/oracle")
    assert len(waits) == 2


@responses.activate
def test_retries_end(waits):
    responses.get("http://oracle.test/o", status=503, json={"detail": "the disk is full"})
    with pytest.raises(ql.OracleError, match="503: the disk is full"):
        ql.connect("http://oracle.test/o", retries=4)
    assert len(responses.calls) == 5


@pytest.mark.parametrize("url", ["triage", "ftp://host/x", "http://", "http://host:port/x"])
def test_a_bad_address_is_named(url):
    with pytest.raises(ql.InvalidInput, match="expected an address"):
        ql.connect(url)


def test_the_key_is_quoted_and_the_drafts_409_is_tried_again(foreign, waits):
    oracle = ql.connect(foreign.url)
    foreign.faults += [replying(409, {"title": "A request is outstanding for this Idempotency-Key"})] * 2
    assert oracle.mq("11100") == 1
    (key,) = {headers["Idempotency-Key"] for _, headers, _ in foreign.seen[1:]}
    assert re.fullmatch('"[0-9a-f]{32}"', key) and len(waits) == 2
    foreign.faults.append(replying(409, {"type": "urn:querylearn:conflict"}))
    with pytest.raises(ql.OracleError, match="409"):
        oracle.mq("00000")
    assert len(waits) == 2


def test_a_password_in_the_address_is_sent_and_never_shown(foreign, waits):
    url = foreign.url.replace("//", "//ada:hunter2@")
    oracle, shown = ql.connect(url), []
    assert foreign.seen[0][1]["Authorization"] == "Basic YWRhOmh1bnRlcjI="
    for faults in (
        [replying(400, {})],
        [replying(200, b"<html>")],
        [replying(200, {"values": []})],
        [replying(307, b"", Location=url)],
        [lambda handler: None] * 11,
    ):
        foreign.faults += faults
        with pytest.raises(ql.OracleError) as caught:
            oracle.mq("00000")
        shown += traceback.format_exception(caught.value)
    done = CliRunner().invoke(main, ["learn", url, "--json"])
    assert done.exit_code == 0
    assert "hunter2" not in "".join([*shown, oracle.url, done.output, str(ql.compare(url, "cdnf"))])


@pytest.mark.parametrize(
    "url", ["ftp://a:hunter2@b/x", "http://a:hunter2/@b/x", "http://a:1#hunter2@b", "a:hunter2@b/x"]
)
def test_a_bad_address_does_not_show_its_password(url):
    with pytest.raises(ql.InvalidInput, match="expected an address") as caught:
        ql.connect(url)
    assert "hunter2" not in str(caught.value)
