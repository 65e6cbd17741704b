"""The bodies that the API reference prefills."""

import re

from tests.calls import ok
from tests.pages.contests import DRAWN, KNOWN, Staged


def prefilled(server):
    """Each route that takes JSON, as its method, path, parameters and body."""
    for path, item in ok(server.call("GET", "/openapi.json"))["paths"].items():
        for method, operation in item.items():
            if "requestBody" in operation and "application/json" in operation["requestBody"]["content"]:
                given = {p["name"]: p["example"] for p in operation.get("parameters", []) if "example" in p}
                yield (
                    method.upper(),
                    path,
                    given,
                    operation["requestBody"]["content"]["application/json"]["example"],
                )


def send(server, method, path, given, body, **names):
    query = {name: str(value).lower() for name, value in given.items() if f"{{{name}}}" not in path}
    return server.call(method, path.format(**names | given), body, params=query)


def test_every_prefilled_body_works_and_leaves_a_running_contest_as_it_was(server):
    contest = Staged(server, [KNOWN, DRAWN | {"partial_credit": 0.5}])
    contest.solve("Red")
    routes = {" ".join(route[:2]): route for route in prefilled(server)}
    names = {"contest": contest.name, "problem": "drawn", "team": contest.team("Red")["id"]}

    def state():
        board = contest.organise("GET", "/scoreboard")
        ranked = [team for team in board["teams"] if not team["baseline"]]
        contests = ok(server.call("GET", "/v1/contests"))["contests"]
        return ranked, board["problems"], board["start"], board["end"], len(contests)

    def attempt_for(name):
        if name.endswith("/return"):
            return contest.start("Blue", "drawn")
        start = "contests/{contest}/problems/{problem}/attempts" if name.endswith("/final") else "attempts"
        return ok(send(server, *routes[f"POST /v1/{start}"], **names), 201)["id"]

    before = state()
    for name, route in routes.items():
        reply = send(server, *route, **names, attempt=attempt_for(name))
        assert reply.ok, (name, reply.text)
    assert state() == before


def test_a_route_documents_its_query_beside_its_key(server):
    parameters = ok(server.call("GET", "/openapi.json"))["paths"]["/v1/targets"]["post"]["parameters"]
    assert {"name", "public", "format", "Idempotency-Key"} <= {one["name"] for one in parameters}


def test_try_it_out_answers_a_query_with_nothing_typed(visitor):
    page = visitor.open("/ui/")
    page.get_by_role("link", name="API", exact=True).click()
    page.set_viewport_size({"width": 1280, "height": 800})
    page.locator('[data-path="/v1/targets/{name}/mq"]').click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response(re.compile("/mq$")) as reply:
        visitor.press("Execute")
    assert len(reply.value.json()["values"]) == 1
