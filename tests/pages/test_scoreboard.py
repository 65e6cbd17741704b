"""The standings and their chart."""

from itertools import pairwise

from playwright.sync_api import expect

from tests.calls import ok
from tests.pages.contests import DRAWN, KNOWN, Staged

PAR_TEN = KNOWN | {"par": 10}


def standings(visitor):
    return [[" ".join(cell.split()) for cell in row] for row in visitor.rows("Standings")]


def legend_colours(page):
    pair = "li => [li.children[1].textContent, getComputedStyle(li.firstChild).borderTopColor]"
    expect(page.locator(".legend li").first).to_be_visible()
    return dict(page.locator(".legend li").evaluate_all(f"all => all.map({pair})"))


def test_the_scoreboard_moves_freezes_and_ends(server, visitor):
    contest = Staged(server, [PAR_TEN])
    contest.solve("Red", mq=30)
    page = visitor.open(f"{contest.ui}/scoreboard")
    before = [["1 Red", "50.0", "1", "50.01/1"], ["2 Blue", "0.0", "0", "–"]]
    assert standings(visitor) == before
    expect(page.locator("thead th").last).to_have_text("majority100 pointspar 10")
    colours = legend_colours(page)
    contest.change(freeze="now")
    contest.solve("Blue")
    visitor.sees_soon("Frozen at")
    assert standings(visitor) == before
    expect(page.locator(".legend li")).to_have_text(["Red50.0", "Blue0.0"])
    expect(page.locator(".hidden-band")).to_have_count(1)
    contest.change(end="now")
    visitor.sees_soon("final standings")
    assert standings(visitor) == [["1 Blue", "100.0", "1", "100.01/1"], ["2 Red", "50.0", "1", "50.01/1"]]
    assert legend_colours(page) == colours and len(set(colours.values())) == 2
    page.get_by_label("Mean cost").check()
    assert [row[3] for row in standings(visitor)] == ["101/1", "401/1"]
    expect(page.locator(".legend li")).to_have_text(["Blue100.0", "Red50.0"])
    for _ in range(2):
        page.get_by_role("img", name="The leaders over time").press("ArrowLeft")
    expect(page.locator(".legend li")).to_have_text(["Blue0.0", "Red50.0"])


def test_tied_lines_lie_side_by_side_and_names_are_whole(server, visitor):
    names = [f"A team with a name of some length, the {which}" for which in ("first", "second", "third")]
    page = visitor.open(f"{Staged(server, [PAR_TEN], names).ui}/scoreboard")
    expect(page.locator(".chart .line")).to_have_count(3)
    heights = sorted(
        page.locator(".chart .line").evaluate_all("all => all.map(l => l.getPointAtLength(9).y)")
    )
    assert all(above - below >= 2 for below, above in pairwise(heights))
    assert page.locator(".legend bdi").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_an_organiser_sees_through_the_freeze_only_on_request(server, visitor):
    contest = Staged(server, [PAR_TEN])
    contest.change(freeze="now")
    contest.solve("Blue")
    visitor.hold(server.token)
    page = visitor.open(f"{contest.ui}/scoreboard")
    assert [row[2] for row in standings(visitor)] == ["0", "0"]
    page.get_by_label("Show what was solved in the freeze").check()
    visitor.sees("Organiser's view")
    assert standings(visitor)[0][:2] == ["1 Blue", "100.0"]


def test_a_scoreboard_refreshes_by_itself_and_says_when_it_cannot(server, visitor):
    visitor.refusals = {502}
    contest = Staged(server, [PAR_TEN])
    visitor.page.clock.install()
    page = visitor.open(f"{contest.ui}/scoreboard")
    page.route("**/v1/**/scoreboard", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    page.clock.fast_forward(6000)
    visitor.sees("out of date")
    contest.solve("Red")
    page.clock.fast_forward(6000)
    visitor.sees("1/1")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_five_hundred_teams_and_fifty_problems(server, visitor):
    problems = [DRAWN | {"name": f"p{i}"} for i in range(49)] + [PAR_TEN | {"name": "p49"}]
    contest = Staged(server, problems, [f"Team {i:03}" for i in range(500)])
    contest.solve("Team 321", "p49")
    last = ok(server.call("GET", f"{contest.api}/scoreboard"))["teams"][-1]["name"]
    visitor.hold(contest.tokens[last])
    page = visitor.open(f"{contest.ui}/scoreboard")
    yours, first, *others = standings(visitor)
    assert (yours[0], first[0], first[-1], len(first), len(others)) == (
        f"2 {last} you",
        "1 Team 321",
        "100.01/1",
        53,
        24,
    )
    visitor.press("Next")
    visitor.sees("26–50 of 500 teams")
    page.get_by_label("Find a team").fill("team 32")
    assert len(standings(visitor)) == 10
    page.get_by_role("link", name="Team 321").click()
    assert [row[:2] for row in visitor.rows("Instances")] == [["Team 321", "p49 #1"]]


def test_a_par_that_is_still_missing_is_told_and_holds_back_the_grades(server, visitor):
    visitor.refusals = {409}
    contest = Staged(server, [KNOWN | {"par": "nobody"}])
    [told] = contest.organise("GET", "/scoreboard")["notices"]
    visitor.open(f"{contest.ui}/scoreboard")
    visitor.sees(told)
    visitor.hold(server.token)
    page = visitor.open(f"{contest.ui}/organise")
    visitor.press("Grades")
    expect(page.get_by_role("alert")).to_contain_text("nobody")
