"""Draws the speeds as an SVG file: a panel of grouped bars for each size."""

import math
from dataclasses import dataclass
from html import escape

COLOURS = {"targetdp-cc": "#d55e00", "macro": "#8c8c8c", "ispc": "#0072b2", "kokkos": "#56b4e9"}
LEFT, RIGHT, TOP = 60, 20, 70
PANEL_HEIGHT, BARS_HEIGHT, GROUP_WIDTH = 310, 230, 64


@dataclass
class Panel:
    title: str
    bandwidth: float
    speeds: dict[str, dict[str, float]]  # GB/s, by kernel and then by contender


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{escape(words)}</text>'


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def rule(left: float, right: float, y: float, dashed: bool = False) -> str:
    style = 'stroke="black" stroke-dasharray="6 4"' if dashed else 'stroke="#ddd"'
    return f'<path d="M{left:.1f} {y:.1f}H{right:.1f}" {style}/>'


def tick_step(highest: float) -> float:
    power = math.pow(10, math.floor(math.log10(highest / 6)))
    return next(power * factor for factor in (1, 2, 5, 10) if highest / (power * factor) <= 6)


def draw_panel(panel: Panel, top: float, right: float) -> list[str]:
    highest = max(panel.bandwidth, *(max(speeds.values()) for speeds in panel.speeds.values()))
    step = tick_step(highest)
    ticks = math.ceil(highest / step)
    scale = BARS_HEIGHT / (ticks * step)
    floor = top + 30 + BARS_HEIGHT
    parts = [text(LEFT, top + 16, f"{panel.title} (GB/s)", size=14)]
    for tick in range(ticks + 1):
        y = floor - tick * step * scale
        parts += [rule(LEFT, right, y), text(LEFT - 8, y + 4, f"{tick * step:g}", "end")]
    for place, (kernel, speeds) in enumerate(panel.speeds.items()):
        left = LEFT + place * GROUP_WIDTH
        width = (GROUP_WIDTH - 14) / len(speeds)
        for bar, (name, speed) in enumerate(speeds.items()):
            height = speed * scale
            parts.append(rectangle(left + 7 + bar * width, floor - height, width - 1, height, COLOURS[name]))
        parts.append(text(left + GROUP_WIDTH / 2, floor + 16, kernel, "middle", 11))
    return [*parts, rule(LEFT, right, floor - panel.bandwidth * scale, dashed=True)]


def draw_legend(contenders: list[str], y: float) -> list[str]:
    parts = []
    for place, name in enumerate(contenders):
        x = LEFT + 110 * place
        parts += [rectangle(x, y - 10, 12, 12, COLOURS[name]), text(x + 17, y, name)]
    x = LEFT + 110 * len(contenders)
    return [*parts, rule(x, x + 26, y - 4, dashed=True), text(x + 32, y, "best streaming loop")]


def draw(title: str, contenders: list[str], panels: list[Panel]) -> str:
    right = LEFT + GROUP_WIDTH * max(10, *(len(panel.speeds) for panel in panels))
    width, height = right + RIGHT, TOP + PANEL_HEIGHT * len(panels)
    parts = [rectangle(0, 0, width, height, "white"), text(LEFT, 28, title, size=16), *draw_legend(contenders, 54)]
    for place, panel in enumerate(panels):
        parts += draw_panel(panel, TOP + place * PANEL_HEIGHT, right)
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])
