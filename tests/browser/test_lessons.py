from numpy.testing import assert_allclose
from playwright.sync_api import expect

from descentlab.app.lessons.links import lessons

from . import by_hand
from .conftest import on_both_hosts
from .test_access import assert_accessible

pytestmark = on_both_hosts

LESSON = lessons()["learning-rate"]


def assert_hidden(lab, is_hidden):
    assert (lab.settle().verdict() == "hidden") == is_hidden
    expect(lab.page.locator("#main .area")).to_be_visible()


def test_a_choice_is_selected_then_revealed_and_stays_answered(new_lab):
    page, question = LESSON.pages[0], LESSON.pages[0].question
    lab = new_lab().press("Lessons")
    lab.page.get_by_role("link", name=LESSON.title, exact=True).click()
    assert lab.link() == {"lesson": "learning-rate", "page": "1"}
    lab.page.keyboard.press("Space")
    expect(lab.button("Pause")).to_be_visible()
    assert_hidden(lab.press(f"B {question.choices[1]}"), True)
    strip = lab.press("Reveal").page.locator("#lesson")
    expect(strip).to_contain_text(f"Not quite. The answer: A. {question.choices[0]}")
    expect(strip).to_contain_text(page.text)
    assert_allclose(lab.points("main", "path"), by_hand.descent(lr=float(page.query["lr"])))
    assert "limit" not in lab.press("Next").words()  # The next page asks about it.
    assert_hidden(lab.reload().press("Previous"), False)
    expect(strip).to_contain_text("Not quite")
    assert_allclose(
        lab.type("Learning rate", "0.002").points("main", "path"), by_hand.descent(lr=0.002)
    )
    assert lab.press("Leave").link() == page.query | {"lr": "0.002"}
    expect(strip).to_be_hidden()


def test_a_clicker_gives_a_whole_lecture_and_goes_back_across_its_end(new_lab):
    lab, pages = (
        new_lab("lesson=lecture-1&present=on", width=1280, height=720),
        lessons()["lecture-1"].pages,
    )
    for number, page in enumerate(pages, start=1):
        expect(lab.page.locator("#lesson h2")).to_have_text(page.title)
        for is_hidden in [True] * bool(page.question or "hide" in page.query) + [False]:
            assert (lab.settle().verdict() == "hidden") == is_hidden
            assert lab.page.evaluate("side.scrollHeight <= side.clientHeight")
            lab.page.keyboard.press("PageDown" if number % 2 else "ArrowRight")
    assert lab.link() == {"lesson": "lecture-2", "page": "1", "present": "on"}
    lab.page.keyboard.press("PageUp")
    assert lab.link() == {"lesson": "lecture-1", "page": str(len(pages)), "present": "on"}


def test_a_guess_at_the_next_step_is_shown_beside_the_truth(lab):
    lab.go("lesson=lecture-1&page=5")
    lab.page.mouse.click(*lab.pixel("main", 2, -4))
    expect(lab.page.get_by_role("textbox", name="m", exact=True)).to_have_value("2")
    lab.page.get_by_role("textbox", name="c", exact=True).fill("−4.5")
    assert "start" not in lab.link() and "1.04" not in lab.words()
    assert_accessible(lab)
    assert "It lands at (1.04, −3.91). You guessed (2, −4.5)." in lab.press("Reveal").words()
    for mark, place in ((".guess", (2, -4.5)), (".truth", by_hand.descent()[1])):
        box = lab.page.locator(mark).bounding_box()
        centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        assert_allclose(centre, lab.pixel("main", *place), atol=2)
    assert "It lands at (1.04, −3.91)" in lab.type("Learning rate", "0.02").words()
    expect(lab.page.locator(".truth")).to_be_hidden()


def test_a_row_is_chosen_by_a_tap_or_from_a_list(lab):
    lab.go("lesson=lecture-1&page=2")
    assert not len(lab.points("main", "mistakes"))
    lab.page.mouse.click(*lab.pixel("main", 1.1, 2.8))
    rows = lab.page.get_by_role("combobox", name="choose the row")
    expect(rows).to_have_value("4")
    rows.select_option(label="3: (−1, 2), +1")
    assert "Right: row 3, at (−1, 2)." in lab.press("Reveal").words()


def test_a_steps_link_opens_that_step_with_only_its_controls(new_lab):
    lab, step = new_lab("lesson=learning-rate&page=2"), LESSON.pages[1]
    expect(lab.page.locator("#lesson h2")).to_have_text(step.title)
    expect(lab.page.locator("#controls").get_by_role("slider")).to_have_count(len(step.controls))
    assert_allclose(lab.points("main", "path"), by_hand.descent(lr=float(step.query["lr"])))


def test_another_data_set_drops_the_steps_start(lab):
    def query():  # With its blanks.
        return lab.settle().page.evaluate("descentlab.query")

    step = {"lesson": "perceptron", "page": "5", "hide": "off"}
    data_set = lab.go("lesson=perceptron&page=5").press("Reveal").page.get_by_label("Data set")
    data_set.select_option("and")
    assert query() == step | {"data": "and", "start": "", "steps": ""}
    assert_hidden(lab, False)
    assert lab.verdict() == "converged"
    lab.press("Reset")
    assert query() == step
    data_set.select_option("and")
    lab.settle().press("Leave")
    assert query() == {"lab": "perceptron", "data": "and"}


def test_after_a_click_on_next_space_plays_the_run(lab):
    lab.go("lesson=learning-rate&page=1").press("Reveal").press("Next")
    lab.page.keyboard.press("Space")
    expect(lab.button("Pause")).to_be_visible()
    assert lab.link()["page"] == "2"


def test_by_keyboard_the_focus_stays_on_next_up_to_the_next_lesson(lab):
    lab.go("lesson=learning-rate&page=4")
    lab.button("Next").focus()
    for name in ("Reveal", "Next lesson"):
        lab.page.keyboard.press("Enter")
        expect(lab.settle().button(name)).to_be_focused()


def test_on_a_phone_a_step_opens_with_the_plot_that_it_is_about(phone):
    for page, first, later in ((1, "#second", "#main"), (4, "#main", "#second")):
        box = phone.go(f"lesson=sgd&page={page}").page.locator
        assert box(first).bounding_box()["y"] < box(later).bounding_box()["y"]
