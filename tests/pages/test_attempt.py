"""An attempt's timeline and its revealed target."""

import json
from random import Random

from playwright.sync_api import expect

from tests import truth
from tests.calls import MAJORITY, ok
from tests.pages.contests import KNOWN, Staged
from tests.randoms import random_concept, types_for

# Follows the edges of the drawing, by their ends' positions, to the label that a point reaches.
FOLLOW = """points => {
  const boxes = [...document.querySelectorAll('.node')].map(node => {
    const {e: x, f: y} = node.transform.baseVal[0].matrix;
    const right = x + node.querySelector('rect').width.baseVal.value;
    return {x, y, right, text: node.lastChild.textContent};
  });
  const near = (p, x, y) => Math.hypot(p.x - x, p.y - y) < 0.5;
  return points.map(point => {
    for (let box = boxes[0]; ; ) {
      if (box.text.startsWith('→')) box = boxes.find(other => other.text === box.text.slice(2));
      const variable = box.text.match(/x(\\d+)$/);
      if (!variable) return box.text;
      const edge = [...document.querySelectorAll('.edge.bit-' + point[variable[1]])]
        .find(path => near(path.getPointAtLength(0), box.right, box.y));
      box = boxes.find(other => near(edge.getPointAtLength(1e6), other.x, other.y));
    }
  });
}"""


def reveal(server, visitor, target):
    contest = Staged(server, [KNOWN | {"target": target}])
    attempt = contest.start("Red")
    contest.change(end="now")
    page = visitor.open(f"/ui/attempts/{attempt}/target")
    page.get_by_label("Drawing").check()
    return page


def test_the_timeline_follows_an_attempt(server, visitor):
    contest = Staged(server, [KNOWN | {"budget": {"mq": 50}}])
    attempt = contest.start("Red")
    visitor.open("/ui/attempts")
    page = visitor.sign_in(contest.tokens["Red"])
    page.get_by_role("link", name="majority").click()
    visitor.sees("No query has been asked yet")
    contest.ask("Red", attempt, "mq", points=["110", "001"])
    visitor.sees_soon("2 cases in 1 request")
    contest.ask("Red", attempt, "mq", points=["111"])
    contest.ask("Red", attempt, "eq", hypothesis={"type": "expr", "expr": "a & b | a & c"})
    visitor.sees_soon("3 cases in 2 requests")
    page.get_by_text("3 cases in 2 requests").click()
    contest.ask("Red", attempt, "eq", hypothesis=MAJORITY["concept"])
    visitor.sees_soon("equals the target")
    assert visitor.cases(3) == [["a b !c", "1"], ["!a !b c", "0"], ["a b c", "1"]]
    expect(page.locator(".timeline .when b")).to_have_text(["MQ", "EQ 1", "EQ 2"])
    assert visitor.cases(1, ".refuted") == [["!a b c", "1", "0"]]
    expect(page.locator(".legend")).to_have_text("MQ3")
    visitor.sees("3 of 50")
    visitor.sees("Solved in")
    expect(visitor.fact("Team")).to_have_text("Red")
    expect(visitor.fact("Cost")).to_have_text("23 at 1 × MQ + 10 × EQ")


def test_a_timeline_reads_every_page_of_the_log_and_is_its_owners_alone(server, visitor):
    visitor.refusals = {404}
    contest = Staged(server)
    attempt = contest.start("Red")
    for _ in range(3):  # each is longer than a page of the transcript
        contest.ask("Red", attempt, "eq", hypothesis={"type": "expr", "expr": "a" + " " * 2**20})
    visitor.open(f"/ui/attempts/{attempt}")
    page = visitor.sign_in(contest.tokens["Blue"])
    visitor.sees("no such attempt")
    page.get_by_title("Account").click()
    visitor.press("Sign out")
    visitor.sees("only with its owner's token")
    visitor.sign_in(contest.tokens["Red"])
    expect(page.locator(".timeline > li")).to_have_count(3)


def test_a_long_timeline_comes_in_parts(server, visitor):
    contest = Staged(server, rates={"requests_per_second": 10_000})
    attempt = contest.start("Red")
    for _ in range(104):
        contest.ask("Red", attempt, "eq", hypothesis={"type": "const", "value": 0})

    def short_page(route):
        entries = route.fetch().json()["entries"][:4]
        route.fulfill(json={"entries": entries, "next": entries[-1]["seq"]})

    visitor.page.route("**/transcript?*", short_page)
    visitor.hold(contest.tokens["Red"])
    page = visitor.open(f"/ui/attempts/{attempt}")
    visitor.sees("the first 100 of 104 requests")
    visitor.press("Load more")
    visitor.press("Show more (4 left)")
    assert page.locator(".timeline .when b").all_inner_texts() == [f"EQ {i + 1}" for i in range(104)]


def test_an_attempts_pages_outlast_its_log_and_its_contest(server, visitor):
    contest = Staged(server)
    attempt = contest.solve("Red", mq=2)
    contest.change(end="now")
    ok(server.call("POST", "/v1/prune", {"days": 0, "contest": contest.name}))
    visitor.hold(server.token)
    visitor.open(f"/ui/attempts/{attempt}")
    visitor.sees("has deleted this attempt's log")
    server.call("DELETE", contest.api)
    visitor.reload()
    expect(visitor.fact("MQ")).to_have_text("2")


def test_an_entry_that_waits_for_its_answer_is_no_yes_and_is_fetched_again(server, visitor):
    contest = Staged(server)
    attempt = contest.start("Red")
    contest.ask("Red", attempt, "eq", hypothesis={"type": "const", "value": 0})
    [entry] = ok(server.call("GET", f"/v1/attempts/{attempt}/transcript"))["entries"]
    del entry["counterexample"]
    waiting = {"entries": [entry | {"undecided": True, "pending": True}], "next": None}
    visitor.page.route("**/transcript?*", lambda route: route.fulfill(json=waiting), times=1)
    visitor.hold(contest.tokens["Red"])
    visitor.open(f"/ui/attempts/{attempt}")
    visitor.sees("has no answer yet")
    visitor.sees_soon("They differ on this case")


def test_hypotheses_of_every_type_are_shown(server, visitor):
    rng, outputs = Random(1), truth.LATTICES["bits"]
    target = {"variables": 6, "outputs": outputs, "concept": random_concept(Random(0), "bits", outputs, 6)}
    contest = Staged(server, [KNOWN | {"target": target}])
    attempt, kinds = contest.start("Red"), types_for(outputs) * 2
    for kind in kinds:
        contest.ask("Red", attempt, "eq", hypothesis=random_concept(rng, kind, outputs, 6))
    visitor.hold(contest.tokens["Red"])
    page = visitor.open(f"/ui/attempts/{attempt}")
    page.locator(".timeline > li > div > details").evaluate_all("all => all.forEach(d => d.open = true)")
    expect(page.locator(".timeline pre.rules")).to_have_count(len(kinds))


def test_the_drawing_computes_the_target(server, visitor):
    tests = [(0, 1, 2), (1, 3, 4), (2, 4, 3), (3, 5, 6), (4, 3, 7)]
    nodes = [dict(zip(("var", "low", "high"), test, strict=True)) for test in tests]
    tree = {"type": "tree", "nodes": nodes + [{"value": label} for label in ("red", "green", "blue")]}
    outputs, points = {"type": "labels"}, list(truth.points(5))
    page = reveal(server, visitor, {"variables": 5, "outputs": outputs, "concept": tree})
    expect(page.locator(".node.split")).to_have_count(5)
    assert page.evaluate(FOLLOW, points) == [
        json.dumps(truth.value(tree, outputs, point)) for point in points
    ]


def test_a_deep_branching_program_is_drawn_in_parts(server, visitor):
    n = 1000  # a parity, which has 2**n paths
    tests = [{"var": i, "low": 2 * i + 1 + odd, "high": 2 * i + 2 - odd} for i in range(n) for odd in (0, 1)]
    tree = {"type": "tree", "nodes": [tests[0], *tests[2:], {"value": 0}, {"value": 1}]}
    page = reveal(server, visitor, {"variables": n, "outputs": {"type": "boolean"}, "concept": tree})
    assert page.locator(".node").count() < 200
    page.get_by_role("button", name="Draw from x14 …").first.press("Enter")
    expect(page.locator(".node text").first).to_have_text("x14")
    visitor.press("Back up the tree")
    expect(page.locator(".node text").first).to_have_text("x0")


def test_a_value_too_long_for_its_leaf_is_listed_whole(server, visitor):
    tree = {
        "type": "tree",
        "nodes": [{"var": 0, "low": 1, "high": 2}, {"value": "0" * 64}, {"value": "01" * 32}],
    }
    page = reveal(
        server, visitor, {"variables": 1, "outputs": {"type": "bits", "width": 64}, "concept": tree}
    )
    page.locator("summary", has_text="f2").click()
    expect(page.locator("details pre")).to_contain_text("01" * 32)


def test_function_leaves_are_listed_once_each_and_the_care_set_is_shown(server, visitor):
    dnf = {"type": "dnf", "terms": [{"ones": [3], "zeros": [2]}, {"ones": [2, 4]}]}
    cnf = {"type": "cnf", "clauses": [{"ones": [2], "zeros": [4]}]}
    tests = [{"var": 0, "low": 1, "high": 2}, {"var": 1, "low": 2, "high": 3}]
    tree = {"type": "tree", "nodes": [*tests, {"concept": dnf}, {"concept": cnf}]}
    care = {"type": "parity", "vars": [0, 4], "negate": True}
    page = reveal(
        server, visitor, {"variables": 5, "outputs": {"type": "boolean"}, "concept": tree, "care": care}
    )
    expect(page.locator(".node.function text")).to_have_text(["f1", "f1", "f2"])
    expect(page.locator("summary")).to_have_text(["f1", "f2"])
    for leaf in page.locator("summary").all():
        leaf.click()
    expect(page.locator("details pre")).to_contain_text(["!x2 & x3", "x2 | !x4"])
    page.get_by_label("Rules", exact=True).check()
    visitor.sees("compare only where")
