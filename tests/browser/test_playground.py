"""The page that SEPARA_PLAYGROUND names, driven by mouse and touch, against the textbook's 2 x 2 formulas."""

import math
import os
from pathlib import Path
from statistics import fmean

from browser import BrowserTest, show_playground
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


class Playground(BrowserTest):
    def setUp(self) -> None:
        show_playground(self.browser, PAGE)
        self.press("Clear")

    def press(self, text: str) -> None:
        self.browser.find_element(By.XPATH, f"//*[self::button or self::label][contains(., '{text}')]").click()

    def text(self, name: str) -> str:
        return str(self.browser.find_element(By.ID, name).text)

    def pixel(self, point: Point) -> dict[str, float]:
        box = self.browser.execute_script("return plot.getBoundingClientRect()")
        return {"x": box["left"] + box["width"] * point[0] / 10, "y": box["bottom"] - box["height"] * point[1] / 10}

    def stroke(self, *points: Point) -> None:
        moves = [("mouseMoved", point) for point in points[1:]]
        for kind, point in [("mousePressed", points[0]), *moves, ("mouseReleased", points[-1])]:
            event = {"type": kind, "button": "left", "clickCount": 1, **self.pixel(point)}
            self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def add(self, group: str, points: list[Point]) -> None:
        self.press(f"Class {group}")
        for point in points:
            self.stroke(point)

    def on_screen(self, selector: str, x: str = "0", y: str = "0") -> Point:
        """Where the browser draws a point of an SVG element `e`, in the plane's units."""
        script = f"""const e = document.querySelector(arguments[0]), box = plot.getBoundingClientRect();
            const p = new DOMPoint({x}, {y}).matrixTransform(e.getScreenCTM());
            return [10 * (p.x - box.left) / box.width, 10 * (box.bottom - p.y) / box.height];"""
        across, up = self.browser.execute_script(script, selector)
        return across, up

    def assert_axis(self, name: str, through: Point, angle: float) -> None:
        first, second = (
            self.on_screen(f"#{name}-axis", f"e.x{i}.baseVal.value", f"e.y{i}.baseVal.value") for i in "12"
        )
        self.assertAlmostEqual(math.sin(math.atan2(second[1] - first[1], second[0] - first[0]) - angle), 0, delta=1e-4)
        self.assertLess(math.dist(mean([first, second]), through), 1e-3)

    def test_clicked_points_give_the_textbooks_axes_means_and_criterion(self) -> None:
        self.add("A", A)
        self.add("B", B)
        a, b, d = (first + second for first, second in zip(scatter(A), scatter(B), strict=True))
        dx, dy = (second - first for first, second in zip(mean(A), mean(B), strict=True))
        fisher = math.atan2(a * dy - b * dx, d * dx - b * dy)
        for name, angle in (("lda", fisher), ("pca", principal_angle(A + B))):
            self.assert_axis(name, mean(A + B), angle)
            u, v = math.cos(angle), math.sin(angle)
            criterion = (u * dx + v * dy) ** 2 / (a * u * u + 2 * b * u * v + d * v * v)
            self.assertAlmostEqual(float(self.text(f"{name}-criterion")) / criterion, 1, delta=0.006)
        self.assertEqual(self.text("lda-accuracy"), "100.0%")
        for group, points in enumerate((A, B)):
            self.assertLess(math.dist(self.on_screen(f"[data-group='{group}'] .mean"), mean(points)), 1e-3)

        x, y = self.on_screen("[data-group='0'] ellipse", "e.rx.baseVal.value")
        a, b, d = scatter(A)
        variance = ((a + d) / 2 + math.hypot((a - d) / 2, b)) / (len(A) - 1)
        self.assertAlmostEqual(math.dist((x, y), mean(A)), math.sqrt(5.9915 * variance), delta=1e-3)
        self.assertAlmostEqual(math.sin(math.atan2(y - mean(A)[1], x - mean(A)[0]) - principal_angle(A)), 0, delta=1e-4)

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
            self.browser.execute_script(
                "playground.setPoints(arguments[0].map(([x, y, group]) => ({x, y, group})))", points
            )
            for model in ("lda", "qda", "mda"):
                with self.subTest(name=name, model=model):
                    self.browser.find_element(By.CSS_SELECTOR, f"label:has([name=model][value={model}])").click()
                    page = self.browser.execute_script("return document.querySelector('main').innerHTML")
                    self.assertNotRegex(page, "NaN|Infinity")
                    self.assertTrue(self.text("status") or self.text("model-accuracy").endswith("%"))

    def test_undo_takes_back_a_whole_drag_and_a_clear(self) -> None:
        self.stroke((1, 1))
        self.stroke(*A)
        self.press("Clear")
        for count in ("0 points", "6 points", "1 point"):
            self.assertEqual(self.text("count"), count)
            self.press("Undo")

    def test_each_preset_teaches_its_lesson(self) -> None:
        def accuracy(name: str) -> float:
            return float(self.text(f"{name}-accuracy").rstrip("%"))

        self.press("Well separated")
        self.assertGreater(min(accuracy("pca"), accuracy("lda")), 98)
        self.press("PCA fails")
        self.assertGreater(accuracy("lda"), accuracy("pca") + 30)
        for preset, model in (("Unequal covariances", "QDA"), ("Two phenotypes", "MDA")):
            self.press(preset)
            self.assertIn(model, self.text("model-name"))
            self.assertGreater(accuracy("model"), accuracy("lda") + 15)

    def test_regions_are_shaded_in_their_classes_colors(self) -> None:
        def bluish(x: float, y: float) -> int:
            script = """const side = points.width;
                return [...points.getContext('2d').getImageData(arguments[0] * side, arguments[1] * side, 1, 1).data]"""
            red, _, blue, _ = self.browser.execute_script(script, x / 10, 1 - y / 10)
            return int(blue - red)

        self.press("PCA fails")
        self.assertGreater(bluish(0.5, 9), 50)
        self.assertLess(bluish(9.5, 1), -50)
        self.press("None")
        self.assertEqual(bluish(0.5, 9), 0)

    def test_it_works_by_touch_on_a_phone(self) -> None:
        show_playground(self.browser, PAGE, (360, 860))
        self.press("Clear")
        self.assert_legible(360)
        for kind, points in [("touchStart", A[:1]), *(("touchMove", [point]) for point in A[1:]), ("touchEnd", [])]:
            event = {"type": kind, "touchPoints": [self.pixel(point) for point in points]}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
        self.assertEqual(self.text("count"), "5 points")
        self.assert_axis("pca", mean(A), principal_angle(A))
