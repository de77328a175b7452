"""The page that SEPARA_PLAYGROUND names, driven by mouse, touch and keys, against the textbook's 2 x 2 formulas."""

import math
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from browser import DESKTOP, PHONE, SMALL_PHONE, BrowserTest, show_playground
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

PAGE = Path(os.environ["SEPARA_PLAYGROUND"])
Point = tuple[float, float]
A = [(1.0, 3.0), (3.0, 5.5), (5.0, 6.0), (7.0, 8.5), (4.0, 4.5)]
B = [(2.5, 1.5), (4.5, 2.5), (6.5, 5.0), (9.0, 6.0)]


def mean(points: list[Point]) -> Point:
    return fmean(x for x, _ in points), fmean(y for _, y in points)


def scatter(points: list[Point]) -> tuple[float, float, float]:
    """The entries a, b and d of [a b; b d]."""
    mx, my = mean(points)
    centered = [(x - mx, y - my) for x, y in points]
    return sum(x * x for x, _ in centered), sum(x * y for x, y in centered), sum(y * y for _, y in centered)


def principal_angle(points: list[Point]) -> float:
    a, b, d = scatter(points)
    return math.atan2(2 * b, a - d) / 2


def cluster(x: float, y: float, count: int, group: int) -> list[tuple[float, float, int]]:
    return [(x + 0.4 * math.cos(2.4 * i), y + 0.5 * math.sin(1.7 * i), group) for i in range(count)]


class Playground(BrowserTest):
    def setUp(self) -> None:
        self.open(DESKTOP)

    def open(self, size: tuple[int, int]) -> None:
        show_playground(self.browser, PAGE, size)
        self.pointer = "touch" if min(size) <= PHONE[0] else "mouse"
        self.set_points([])

    def press(self, text: str) -> None:
        self.browser.find_element(By.XPATH, f"//*[self::button or self::label][contains(., '{text}')]").click()

    def text(self, name: str) -> str:
        return str(self.browser.execute_script("return document.getElementById(arguments[0]).innerText", name))

    def accuracy(self, name: str) -> float:
        return float(self.text(f"{name}-accuracy").rstrip("%"))

    def box(self, name: str) -> dict[str, float]:
        script = "return document.getElementById(arguments[0]).getBoundingClientRect().toJSON()"
        return dict(self.browser.execute_script(script, name))

    def set_points(self, points: Sequence[tuple[float, float, int]]) -> None:
        self.browser.execute_script(
            "playground.setPoints(arguments[0].map(([x, y, group]) => ({x, y, group})))", points
        )

    def strokes(self, *strokes: list[Point]) -> list[Point]:
        """Presses at each stroke's first point and drags through the rest. Returns the points at whole pixels."""
        box = self.box("plot")
        unit = box["width"] / 10
        actions: list[dict[str, object]] = []
        reached = []
        for stroke in strokes:
            for i, (x, y) in enumerate(stroke):
                across, down = round(box["left"] + unit * x), round(box["bottom"] - unit * y)
                reached.append(((across - box["left"]) / unit, (box["bottom"] - down) / unit))
                actions.append({"type": "pointerMove", "x": across, "y": down, "duration": 0})
                if i == 0:
                    actions.append({"type": "pointerDown", "button": 0})
            actions.append({"type": "pointerUp", "button": 0})
        device = {"type": "pointer", "id": self.pointer, "parameters": {"pointerType": self.pointer}}
        self.browser.execute("actions", {"actions": [{**device, "actions": actions}]})
        return reached

    def add(self, group: str, points: list[Point]) -> list[Point]:
        self.press(f"Class {group}")
        return self.strokes(*([point] for point in points))

    def color(self, x: float, y: float) -> list[int]:
        """The canvas' red, green, blue and opacity."""
        script = """const side = points.width;
            return [...points.getContext('2d').getImageData(arguments[0] * side, arguments[1] * side, 1, 1).data]"""
        return list(self.browser.execute_script(script, x / 10, 1 - y / 10))

    def bluish(self, x: float, y: float) -> int:
        red, _, blue, _ = self.color(x, y)
        return blue - red

    def on_screen(self, selector: str, x: str = "0", y: str = "0") -> Point:
        """Where the browser draws a point of an SVG element `e`, in the plane's units."""
        script = f"""const e = document.querySelector(arguments[0]), box = plot.getBoundingClientRect();
            const p = new DOMPoint({x}, {y}).matrixTransform(e.getScreenCTM());
            return [10 * (p.x - box.left) / box.width, 10 * (box.bottom - p.y) / box.height];"""
        across, up = self.browser.execute_script(script, selector)
        return across, up

    def assert_axis(self, name: str, through: Point, angle: float, delta: float = 1e-4) -> None:
        first, second = (
            self.on_screen(f"#{name}-axis", f"e.x{i}.baseVal.value", f"e.y{i}.baseVal.value") for i in "12"
        )
        self.assertAlmostEqual(math.sin(math.atan2(second[1] - first[1], second[0] - first[0]) - angle), 0, delta=delta)
        self.assertLess(math.dist(mean([first, second]), through), 1e-3)

    def test_clicked_points_give_the_textbooks_axes_means_and_criterion(self) -> None:
        first, second = self.add("A", A), self.add("B", B)
        a, b, d = (own + other for own, other in zip(scatter(first), scatter(second), strict=True))
        dx, dy = (other - own for own, other in zip(mean(first), mean(second), strict=True))
        fisher = math.atan2(a * dy - b * dx, d * dx - b * dy)
        for name, angle in (("lda", fisher), ("pca", principal_angle(first + second))):
            self.assert_axis(name, mean(first + second), angle)
            u, v = math.cos(angle), math.sin(angle)
            criterion = (u * dx + v * dy) ** 2 / (a * u * u + 2 * b * u * v + d * v * v)
            self.assertAlmostEqual(float(self.text(f"{name}-criterion")) / criterion, 1, delta=0.006)
        self.assertEqual(self.text("lda-accuracy"), "100.0%")
        for group, points in enumerate((first, second)):
            self.assertLess(math.dist(self.on_screen(f"[data-group='{group}'] .mean"), mean(points)), 1e-3)

        x, y = self.on_screen("[data-group='0'] ellipse", "e.rx.baseVal.value")
        a, b, d = scatter(first)
        variance = ((a + d) / 2 + math.hypot((a - d) / 2, b)) / (len(A) - 1)
        self.assertAlmostEqual(math.dist((x, y), mean(first)), math.sqrt(5.9915 * variance), delta=1e-3)
        angle = math.atan2(y - mean(first)[1], x - mean(first)[0])
        self.assertAlmostEqual(math.sin(angle - principal_angle(first)), 0, delta=1e-4)

    def test_it_says_what_is_missing(self) -> None:
        self.assertIn("add points", self.text("status"))
        self.add("A", A[:1])
        self.assertIn("second point", self.text("status"))
        self.add("A", A[1:2])
        self.assertIn("second class", self.text("status"))
        self.add("B", B[:1])
        self.assertIn("1 more point", self.text("status"))
        self.assertFalse(self.browser.find_element(By.ID, "lda-axis").is_displayed())
        self.add("A", A[2:])
        self.assertIn("Class B needs 2 more points", self.text("status"))
        self.add("B", B[1:])
        self.assertEqual(self.text("status"), "")

    def test_points_on_a_line_or_a_spot_break_nothing(self) -> None:
        layouts = {
            "one spot": [(5, 5, i % 2) for i in range(8)],
            "a spot a class": [(3 + 4 * (i % 2), 5, i % 2) for i in range(8)],
            "one line": [(1 + i, 1 + i, i // 4) for i in range(8)],
            "parallel lines": [(1 + i // 2, 4 + i % 2, i % 2) for i in range(8)],
            "equal means": [(5 + s * (1 + k), 5 + t, k) for s in (-1, 1) for t in (-1, 1) for k in (0, 1)],
        }
        for name, points in layouts.items():
            self.set_points(points)
            for model, robust in (("lda", False), ("qda", False), ("mda", False), ("kernel", False), ("lda", True)):
                with self.subTest(name=name, model=model, robust=robust):
                    script = """document.querySelector(`[name=model][value=${arguments[0]}]`).checked = true;
                        robust.checked = arguments[1];
                        playground.redraw();"""
                    self.browser.execute_script(script, model, robust)
                    page = self.browser.execute_script("return document.querySelector('main').innerHTML")
                    self.assertNotRegex(page, "NaN|Infinity")
                    self.assertTrue(self.text("status") or self.text("model-accuracy").endswith("%"))

    def test_undo_takes_back_a_whole_drag_and_a_clear(self) -> None:
        self.strokes([(1, 1)], A)
        self.press("Clear")
        for count in ("0 points", "6 points", "1 point"):
            self.assertEqual(self.text("count"), count)
            self.press("Undo")

    def test_undo_restores_a_presets_caption_and_model(self) -> None:
        def page() -> list[str]:
            return [self.text(name) for name in ("lesson", "model-name", "count", "model-accuracy")]

        for preset, change in (("Two phenotypes", "A few wild points"), ("A few wild points", "Two rings")):
            self.press(preset)
            before = page()
            self.assertNotIn("", before)
            for act in (partial(self.press, change), partial(self.strokes, A)):
                act()
                self.assertNotEqual(page(), before)
                self.press("Undo")
                self.assertEqual(page(), before)

    def test_classes_with_no_spread_get_a_sentence_and_an_axis_along_the_gap(self) -> None:
        (ax, ay), (bx, by) = self.add("A", [(3, 3)] * 3)[0], self.add("B", [(7, 3.2)] * 3)[0]
        self.assertIn("no spread", self.text("status"))
        self.assertEqual([self.text("lda-criterion"), self.text("pca-criterion")], ["–", "–"])
        self.assertEqual(self.accuracy("lda"), 100)
        self.assert_axis("lda", ((ax + bx) / 2, (ay + by) / 2), math.atan2(by - ay, bx - ax))
        self.assertEqual([self.bluish(x, 9) > 0 for x in (4, 6)], [True, False])
        self.set_points([(11 / 3, 19 / 3, 0), (11 / 3, 19 / 3, 0), (1, 1, 1), (11 / 3, 1, 1)])
        self.assertIn("no spread along", self.text("status"))
        self.assertEqual(self.text("lda-criterion"), "–")

    def test_classes_along_one_line_get_an_axis_along_it(self) -> None:
        for slope in (0.15, -0.6, 4):
            with self.subTest(slope=slope):
                self.set_points([])
                angle = math.atan(slope)
                line = [(5 + t * math.cos(angle), 5 + t * math.sin(angle)) for t in (-4, -3.1, -2.5, -1, 1, 2.2, 3, 4)]
                points = self.add("A", line[:4]) + self.add("B", line[4:])
                self.assertIn("on one line", self.text("status"))
                self.assert_axis("lda", mean(points), angle, delta=0.005)
                # The border is square to the line: a step along it decides, however far one stands from it.
                for across in (-3, 3):
                    spots = [
                        (
                            5 + t * math.cos(angle) - across * math.sin(angle),
                            5 + t * math.sin(angle) + across * math.cos(angle),
                        )
                        for t in (-1, 1)
                    ]
                    self.assertEqual([self.bluish(*spot) > 0 for spot in spots], [True, False])

    def test_a_line_drawn_by_hand_gets_a_sentence_on_why_the_axis_crosses_it(self) -> None:
        self.set_points([(1 + i, 3 + i / 2 + 0.08 * math.sin(2.4 * i) + 0.1 * (i // 4), i // 4) for i in range(8)])
        self.assertIn("near one line", self.text("status"))

    def test_the_kernel_says_how_many_points_it_needs_and_then_separates(self) -> None:
        def ring(count: int) -> list[tuple[float, float, int]]:
            return [
                (5 + 3 * math.cos(math.tau * i / count), 5 + 3 * math.sin(math.tau * i / count), 1)
                for i in range(count)
            ]

        self.press("Kernel")
        for count in (4, 5, 6, 14):
            self.set_points(cluster(5.2, 5, count // 2, 0) + ring(count - count // 2))
            self.assertIn(f"kernel needs {15 - count} more point", self.text("status"))
            self.assertEqual([self.text("model-accuracy"), self.color(0.2, 9.8)[3]], ["–", 0])
        self.set_points(cluster(5.2, 5, 7, 0) + ring(8))
        self.assertEqual([self.text("status"), self.accuracy("model")], ["", 100])

    def test_clear_turns_off_the_outlier_switch_of_a_preset(self) -> None:
        self.press("A few wild points")
        self.press("Clear")
        self.press("MDA")
        self.set_points(cluster(5, 5, 12, 0) + cluster(2, 5, 18, 1) + cluster(8, 5, 6, 1))
        self.assertEqual(self.text("count"), "36 points")
        self.assertEqual([self.bluish(x, 7) > 0 for x in (2, 5, 8)], [False, True, False])
        self.press("Undo")
        self.press("Undo")
        self.assertEqual(self.text("count"), "105 points, 5 left out")

    def test_mda_says_which_class_needs_how_many_points_and_then_separates(self) -> None:
        def layout(middle: int, left: int, right: int, split: int = 1) -> None:
            self.set_points(
                cluster(5, 5, middle, 1 - split) + cluster(2, 5, left, split) + cluster(8.2, 5, right, split)
            )

        self.press("MDA")
        layout(3, 3, 3)
        self.assertIn("Class B needs 4 more points", self.text("status"))
        layout(7, 2, 2, split=0)
        self.assertIn("Class A needs 6 more points", self.text("status"))
        layout(3, 5, 4)
        self.assertIn("Class B needs 1 more point", self.text("status"))
        layout(3, 5, 5)
        self.assertEqual(self.text("status"), "")
        self.assertEqual([self.bluish(x, 7) > 0 for x in (2, 5, 8)], [False, True, False])
        self.press("Well separated")
        self.press("MDA")
        self.assertIn("no clear groups", self.text("status"))

    def test_the_keyboard_moves_a_cursor_and_drops_points(self) -> None:
        self.browser.execute_script("clear.disabled = false; clear.focus()")
        ActionChains(self.browser).send_keys(Keys.TAB).perform()
        self.assertTrue(self.browser.find_element(By.ID, "cursor").is_displayed())
        ActionChains(self.browser).send_keys(Keys.ENTER, *[Keys.RIGHT] * 4, *[Keys.UP] * 2, Keys.ENTER).perform()
        self.assertEqual(self.text("count"), "2 points")
        self.assertLess(math.dist(self.on_screen("#cursor"), (6, 5.5)), 1e-3)
        self.assert_axis("pca", (5.5, 5.25), math.atan2(0.5, 1))

    def test_one_point_of_each_class_shows_three_colored_marks(self) -> None:
        spots = [(2.0, 2.0, 0), (8.0, 3.0, 1), (5.0, 8.0, 2)]
        self.set_points(spots)
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, ".mean"), [])
        for (x, y, _), color in zip(spots, [(0, 114, 178), (230, 159, 0), (0, 158, 115)], strict=True):
            self.assertLess(math.dist(self.color(x, y)[:3], color), 5)

    def test_each_preset_teaches_its_lesson(self) -> None:
        self.press("Well separated")
        self.assertGreater(min(self.accuracy("pca"), self.accuracy("lda")), 98)
        self.press("PCA fails")
        self.assertGreater(self.accuracy("lda"), self.accuracy("pca") + 30)
        for preset, model in (("Unequal covariances", "QDA"), ("Two phenotypes", "MDA"), ("Two rings", "Kernel")):
            self.press(preset)
            self.assertIn(model, self.text("model-name"))
            self.assertGreater(self.accuracy("model"), self.accuracy("lda") + 15)
        self.assertGreater(self.accuracy("model"), 98)
        self.press("A few wild points")
        self.assertEqual(self.text("count"), "105 points, 5 left out")
        self.assertGreater(self.accuracy("model"), 98)
        self.press("Leave outliers out")
        self.assertEqual(self.text("count"), "105 points")
        self.assertLess(self.accuracy("model"), 80)

    def test_the_page_spells_out_its_terms(self) -> None:
        page = self.browser.find_element(By.TAG_NAME, "main").text.lower()
        for kind in ("linear", "quadratic", "mixture"):
            self.assertIn(f"{kind} discriminant analysis", page)
        self.assertRegex(page, "w is the scatter .* within .* b the scatter between")
        self.assert_legible(DESKTOP[0])

    def test_regions_are_shaded_in_their_classes_colors(self) -> None:
        self.press("PCA fails")
        self.assertGreater(self.bluish(0.5, 9), 50)
        self.assertLess(self.bluish(9.5, 1), -50)
        self.press("None")
        self.assertEqual(self.bluish(0.5, 9), 0)

    def test_it_works_by_touch_on_a_phone_with_nothing_over_the_points(self) -> None:
        self.open(PHONE)
        plane = self.box("plot")
        points = self.strokes([(5, 9.6)], A)
        self.assertEqual(self.text("count"), "6 points")
        self.assert_axis("pca", mean(points), principal_angle(points))
        self.assertIn("second class", self.text("status"))
        self.assertGreaterEqual(self.box("status")["top"], plane["bottom"])
        self.assertEqual(self.box("plot"), plane)

    def test_a_preset_brings_the_plane_its_caption_and_its_figures_into_view_on_a_phone(self) -> None:
        for size in (PHONE, SMALL_PHONE, (360, 520), (640, 300), (664, 390), (844, 340)):
            self.open(size)
            for preset in ("Two phenotypes", "Two rings", "A few wild points"):
                self.press(preset)
                for name in ("plot", "lesson", "figures"):
                    with self.subTest(size=size, preset=preset, part=name):
                        self.assertGreaterEqual(self.box(name)["top"], 0)
                        self.assertLessEqual(self.box(name)["bottom"], size[1])
            self.assertGreater(self.box("plot")["width"], 270)
            self.assert_legible(size[0])
            script = """const range = document.createRange();
                range.selectNodeContents(document.getElementById(arguments[0]));
                return range.getBoundingClientRect()[arguments[1]];"""
            criterion_end = self.browser.execute_script(script, "pca-criterion", "right")
            self.assertGreater(self.browser.execute_script(script, "pca-accuracy", "left"), criterion_end + 8)
