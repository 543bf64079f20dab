"""Pointing at plots, with a mouse on a laptop and with a finger on a phone."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from . import by_hand

NEAR = 0.05  # In the plots' units: two pixels or so.


@pytest.fixture(params=["mouse", "finger"])
def hand(request):
    """A page, a way to hold a point on it, and a way to tap one."""
    lab = request.getfixturevalue("lab" if request.param == "mouse" else "phone")
    tap = lab.page.mouse.click if request.param == "mouse" else lab.page.touchscreen.tap
    return lab, getattr(lab, request.param), tap


def assert_starts_near(lab, place):
    start = by_hand.arguments(lab.link())["start"]
    assert_allclose(start, place, atol=NEAR)
    assert_allclose(lab.points("main", "path"), by_hand.descent(start=start), atol=1e-9)


def edit_points(lab, slot):
    lab.page.locator(f"#{slot}").get_by_role("button", name="Edit points").click()
    lab.page.locator(f"#{slot}").evaluate("(slot) => slot.scrollIntoView({ block: 'end' })")


def test_dragging_and_tapping_set_the_start(hand):
    lab, hold, tap = hand
    with hold(lab.go().pixel("main", 0, -5)) as move:
        for place in ((1, -4.5), (3, -2)):
            move(lab.pixel("main", *place))
            assert_starts_near(lab, place)
    tap(*lab.pixel("main", -1, -1.5))
    assert_starts_near(lab, (-1, -1.5))


@pytest.mark.parametrize(("name", "place"), [("landscape", [1, 1]), ("slope", [1])])
def test_a_click_sets_the_start_on_a_formula(lab, name, place):
    lab.go(f"lab={name}&surface=x^2").page.mouse.click(*lab.pixel("main", 1, 1))
    assert_allclose(by_hand.arguments(lab.link())["start"], place, atol=NEAR)


def test_hovering_shows_the_error(lab):
    lab.go().page.mouse.move(*lab.pixel("main", 3, -2))
    tip = lab.page.locator("#main .tip").inner_text().replace("−", "-")
    m, c, error = map(float, re.fullmatch(r"E\((.+), (.+)\) = (.+)", tip).groups())
    x, y = by_hand.line_data().T
    assert_allclose([m, c], [3, -2], atol=0.1)
    assert error == pytest.approx(((y - m * x - c) ** 2).sum(), rel=0.01)


def test_a_click_on_the_sweep_adopts_that_rate(lab):
    lab.go().press("Rates")
    height = lab.points("second", "now")[0, 1] * 100
    lab.page.mouse.click(*lab.pixel("second", 0.002, height))
    lr = float(lab.link()["lr"])
    assert lr == pytest.approx(0.002, rel=0.06)
    assert_allclose(lab.points("main", "path"), by_hand.descent(lr=lr))


def test_points_are_added_dragged_and_deleted_and_travel_in_the_link(hand):
    lab, hold, tap = hand
    edit_points(lab.go("points=0,0;1,2;2,1;4,4"), "second")

    def assert_rows(*wanted):
        rows = lab.settle().points("second", "rows")
        assert_allclose(rows, wanted, atol=NEAR)
        assert_allclose(lab.points("main", "minimum")[0], np.polyfit(*rows.T, 1))
        return rows

    tap(*lab.pixel("second", 3, 1))
    assert_rows((0, 0), (1, 2), (2, 1), (4, 4), (3, 1))
    with hold(lab.pixel("second", 1, 2)) as move:
        move(lab.pixel("second", 1.5, 3.5))
        assert_rows((0, 0), (1.5, 3.5), (2, 1), (4, 4), (3, 1))
    tap(*lab.pixel("second", 2, 1))
    rows = assert_rows((0, 0), (1.5, 3.5), (4, 4), (3, 1))
    points = lab.link()["points"]
    assert_allclose(lab.go().go(f"points={points}").points("second", "rows"), rows)


def test_points_added_faster_than_the_server_answers_are_all_kept(lab):
    edit_points(lab.go("points=0,0;4,4"), "second")
    places = [lab.pixel("second", x, 2) for x in (1, 2, 3)]
    lab.page.evaluate(
        """() => {
          const { model } = labConnection, held = [];
          model.send_msg = (message) => held.push(message);
          window.release = () => { delete model.send_msg; held.forEach((m) => model.send_msg(m)); };
        }"""
    )
    for place in places:
        lab.page.mouse.click(*place)
    lab.page.evaluate("release()")
    wanted = [(0, 0), (4, 4), (1, 2), (2, 2), (3, 2)]
    assert_allclose(lab.settle().points("second", "rows"), wanted, atol=NEAR)


def test_a_point_joins_the_chosen_class_and_the_others_stay(lab):
    x, y = by_hand.clouds()
    edit_points(lab.go("lab=perceptron"), "main")
    lab.page.get_by_role("combobox", name="Class of new points").select_option(index=1)
    lab.page.mouse.click(*lab.pixel("main", -3, 3))
    assert lab.settle().notices() == []
    assert_allclose(lab.points("main", "positive"), [*x[y > 0], (-3, 3)], atol=NEAR)
    assert_allclose(lab.points("main", "negative"), x[y < 0], atol=1e-4)


def test_editing_a_real_data_set_keeps_its_names_and_its_fit(lab):
    rows = lab.go("data=anscombe3").points("second", "rows")
    edit_points(lab, "second")
    outlier = rows[:, 1].argmax()
    lab.page.mouse.click(*lab.pixel("second", *rows[outlier]))
    assert_allclose(lab.settle().line(), np.polyfit(*np.delete(rows, outlier, 0).T, 1), rtol=1e-6)


def test_the_3d_view_turns_by_mouse_and_by_keys(lab):
    relief = lab.go("lab=landscape").page.locator("canvas.relief")
    pictures = [relief.evaluate("(canvas) => canvas.toDataURL()")]
    x, y = lab.along(relief, 0.5)
    with lab.mouse((x, y)) as move:
        move((x + 60, y + 20))
    pictures.append(relief.evaluate("(canvas) => canvas.toDataURL()"))
    step = lab.step()
    relief.press("ArrowLeft")
    pictures.append(relief.evaluate("(canvas) => canvas.toDataURL()"))
    assert len(set(pictures)) == 3
    assert lab.step() == step


@pytest.mark.parametrize("slot", ["main", "second"])
def test_on_a_phone_the_chosen_plot_stays_in_view_while_a_slider_is_dragged(phone, slot):
    slider = phone.go().slider("Noise")
    if slot == "second":
        phone.press("Swap plots")
    slider.evaluate("(slider) => slider.scrollIntoView({ block: 'end' })")
    with phone.finger(phone.thumb(slider)) as move:
        move(phone.along(slider, 0.6))
        noise = float(phone.link()["noise"])
        assert noise > 1
        assert_allclose(phone.points("main", "path"), by_hand.descent(noise=noise))
        plot = phone.page.locator(f"#{slot} .area").bounding_box()
        assert plot["y"] >= 0
        assert plot["y"] + plot["height"] <= slider.bounding_box()["y"]


def test_on_a_phone_a_swipe_over_a_plot_scrolls_the_page(phone):
    x, y = phone.go().pixel("main", 3.5, -4.5)
    with phone.finger((x, y)) as move:
        move((x, y - 120))
        phone.page.wait_for_function("scrollY > 50")
        phone.page.wait_for_timeout(150)  # A finger that has come to rest does not fling the page.
    assert phone.link() == {}
