"""PostgreSQL as operators really have it: in another encoding, read-only, or behind a poor network."""

import socket
import threading
from contextlib import closing, contextmanager, suppress

import psycopg
import pytest
from click.testing import CliRunner

from querylearn_server.app import create_app
from querylearn_server.backend import Backend
from querylearn_server.cli import main
from querylearn_server.settings import Settings
from querylearn_server.storage import postgresql
from querylearn_server.storage.database import Database


@contextmanager
def serving(address):
    """Gives a call, with the organiser's token, of the application in this process."""
    backend = Backend(Settings(address, "token"))
    with closing(backend.database):
        backend.prepare()
        client = create_app(backend).test_client()
        yield lambda path, body=None: client.open(
            path, method="POST" if body else "GET", json=body, headers={"Authorization": "Bearer token"}
        )


def administer(postgres, address, statement):
    with psycopg.connect(f"{postgres.url}/postgres", autocommit=True) as connection:
        connection.execute(statement.format(address.rpartition("/")[2]))


def drop_connections(postgres, address):
    ends = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{}'"
    administer(postgres, address, ends)


def test_sql_ascii_holds_any_name(postgres):
    with serving(postgres.new_database("SQL_ASCII")) as call:
        assert call("/v1/tokens", {"name": "Łódź"}).status_code == 201
        assert call("/v1/tokens").json["tokens"][0]["name"] == "Łódź"


def test_latin1_is_refused_when_new_and_explained_when_in_use(postgres, tmp_path, monkeypatch):
    address = postgres.new_database("LATIN1")
    result = CliRunner().invoke(main, ["serve", "--data", str(tmp_path), "--database", address])
    assert "LATIN1, cannot hold every name; use `createdb --encoding UTF8" in result.output
    with monkeypatch.context() as patched, closing(Database(address)) as database:
        patched.setattr(Database, "check_encoding", lambda _: None)
        database.migrate()
    with serving(address) as call:
        assert call("/v1/tokens", {"name": "Zoë"}).status_code == 201
        problem = call("/v1/tokens", {"name": "Łódź"})
        assert (problem.status_code, "encoding" in problem.json["detail"]) == (422, True)


def test_a_read_only_database_is_unhealthy_until_it_takes_writes_again(postgres):
    with serving(address := postgres.new_database()) as call:
        administer(postgres, address, "ALTER DATABASE {} SET default_transaction_read_only = on")
        drop_connections(postgres, address)
        assert [call("/v1/health").status_code, call("/v1/tokens", {"name": "a"}).status_code] == [503, 503]
        administer(postgres, address, "ALTER DATABASE {} RESET default_transaction_read_only")
        assert [call("/v1/health").status_code, call("/v1/tokens", {"name": "a"}).status_code] == [200, 201]


def test_a_dropped_idle_connection_costs_no_request(postgres):
    with serving(address := postgres.new_database()) as call:
        for _ in range(2):
            assert [call("/v1/targets/absent").status_code, call("/v1/health").status_code] == [404, 200]
            drop_connections(postgres, address)


@contextmanager
def relay(port):
    """Gives the port of a relay to `port`, and an event that makes it swallow everything."""
    silent = threading.Event()

    def pump(source, sink):
        with suppress(OSError), source:
            while data := source.recv(2**16):
                if not silent.is_set():
                    sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in ends, ends[::-1]:
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1], silent


@pytest.mark.parametrize(("path", "status"), [("/v1/health", 200), ("/v1/targets/absent", 404)])
def test_a_silent_network_is_503_and_the_server_recovers(postgres, monkeypatch, path, status):
    with relay(postgres.port) as (port, silent):
        address = postgres.new_database().replace(f":{postgres.port}/", f":{port}/") + "?connect_timeout=2"
        with serving(address) as call:
            assert call(path).status_code == status
            monkeypatch.setattr(postgresql.Connection, "patience", property(lambda _: 0.3, lambda *_: None))
            silent.set()
            assert call(path).status_code == 503
            monkeypatch.undo()
            silent.clear()
            assert call(path).status_code == status
