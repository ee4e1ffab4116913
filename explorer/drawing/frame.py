"""The frame that every lab shares: header, picture, inspector, narration, timeline and keys."""

from collections.abc import Sequence

from explorer.drawing.code import draw_code
from explorer.drawing.header import draw_header, draw_tabs
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.primitives.panel_layout import draw_panel, draw_whole_panel
from explorer.drawing.primitives.text import clip, width_of, without_keys, wrap
from explorer.drawing.scene import Control, Hint, Scene, Timeline
from explorer.drawing.story import Story

# The inspector is under the picture, except on a screen that is this wide and not this tall.
SIDE_BY_SIDE, TALL = 120, 34
# From this width on, the code fits beside the picture.
ROOMY = 150
BORDERED = 20
_INSPECTOR_KEY = " i inspect "


def draw_frame(canvas: Canvas, scene: Scene) -> None:
    plain = scene.presenting or canvas.height < BORDERED
    shows_hints = bool(scene.hints) and not plain
    story = scene.story
    lines, room = _narration(scene, canvas.width)
    timeline_y = canvas.height - (2 if shows_hints else 1)
    bottom = timeline_y - room

    draw_header(canvas, scene)
    if plain and scene.shows_code and story:
        pane = canvas.child(canvas.width - 2, bottom - 2 if bottom < 20 else bottom // 2)
        draw_picture(canvas, scene, 1, 1, canvas.width - 2, bottom - 2 - pane.height)
        _draw_pane(
            canvas,
            pane,
            draw_code(pane, *story.code_of(scene.index, canvas.selected)),
            1,
            bottom - pane.height,
        )
    elif plain:
        draw_picture(canvas, scene, 1, 1, canvas.width - 2, bottom - 1)
    else:
        _draw_panes(canvas, scene, bottom)
    style = "bold" if plain or canvas.height >= TALL else ""
    if scene.notice:
        style = scene.notice.style
    for offset, line in enumerate(lines):
        canvas.put(1, bottom + offset, line, style)
    draw_timeline(canvas, scene, timeline_y)
    if shows_hints:
        draw_hints(canvas, scene.hints)


def _narration(scene: Scene, width: int) -> tuple[list[str], int]:
    """The lines under the picture, and the number of rows that are kept for them."""
    sentence = ""
    if scene.notice:
        sentence = scene.notice.sentence
    elif scene.story:
        sentence = scene.story.narrate(scene.index)
    lines = wrap(sentence if scene.hints else without_keys(sentence), width - 2)
    room = 3 if width < 76 else 2
    if scene.notice:
        room = max(room, min(len(lines), 5))
    if len(lines) > room:
        lines[room - 1 :] = [clip(" ".join(lines[room - 1 :]), width - 2)]
    return lines, room


def draw_picture(canvas: Canvas, scene: Scene, x: int, y: int, width: int, height: int) -> None:
    picture = canvas.child(width, height, scrolls=not scene.shows_details)
    if scene.story is None:
        picture.put_centred(0, width, height // 2, scene.busy, "accent")
    elif width >= 16 and height >= 3:
        scene.story.draw(picture, scene.index)
    else:
        picture.put(0, 0, "Too small", "dim")
    canvas.paste(picture, x, y, scrolls=not scene.shows_details)


def _draw_panes(canvas: Canvas, scene: Scene, bottom: int) -> None:
    """The picture in its box, with the inspector and whatever else is open, under it or beside it."""
    story, width, height = scene.story, canvas.width, bottom - 1
    is_open = scene.shows_code or scene.shows_details
    is_low = width >= SIDE_BY_SIDE and canvas.height < TALL
    side = 0
    if is_open and width >= ROOMY:
        side = min(width - 82, 100)
    elif is_low:
        side = min(48, width * 3 // 10 + 4)
    main = width - side
    open_is_beside = is_open and width >= ROOMY

    lower = 0
    if is_open and not open_is_beside:
        lower = height * 4 // 9 if scene.shows_code else height - 2
    elif not is_low or open_is_beside:
        rows = _inspector_rows(scene, main, height, is_asked_for=canvas.selected is not None)
        lower = rows + 1 if rows else 0
    canvas.box(0, 1, main, height, "faint")
    if side:
        canvas.box(main, 1, side, height, "faint")
    if lower:
        canvas.line([(0, bottom - 1 - lower), (main - 1, bottom - 1 - lower)], "faint")
    if lower < height - 2:
        draw_picture(canvas, scene, 1, 2, main - 2, height - 2 - lower)
    draw_tabs(canvas, scene, main)
    if story is None:
        return

    under, beside = Area(2, bottom - lower, main - 4, lower - 1), Area(main + 2, 2, side - 4, height - 2)
    panel = (scene.notice and scene.notice.panel) or story.inspect(scene.index, canvas.selected)
    if is_open:
        _draw_opened(canvas, scene, story, panel, beside if open_is_beside else under)
    # The legend belongs to the picture, so it has the picture's own border if that is long enough to share.
    waits = not lower and not is_low
    legend = clip(story.legend_at(scene.index), main - 6 - (len(_INSPECTOR_KEY) if waits else 0))
    shares_border = lower > 0 and not is_open and main >= max(SIDE_BY_SIDE, width_of(legend) + 50)
    if legend:
        legend_y = bottom - 1 - lower if shares_border else bottom - 1
        canvas.put_right(main - 2, legend_y, f" {legend} ", "dim")
    if waits:
        canvas.put(1, bottom - 1, _INSPECTOR_KEY, "accent", Control("details"))
    elif is_low and not open_is_beside:
        _draw_inspector(canvas, scene, panel, beside, beside.width, bottom - 1)
    elif shares_border:
        _draw_inspector(canvas, scene, panel, under, under.width - width_of(legend) - 3, bottom - 1)
    elif open_is_beside or not is_open:
        _draw_inspector(canvas, scene, panel, under, under.width, under.y - 1)


def _inspector_rows(scene: Scene, width: int, height: int, is_asked_for: bool) -> int:
    story, usual, most = scene.story, Story.least_inspector_rows, height // 5
    if story is None:
        return usual
    # A frame without keys is in an exported file, whose reader cannot ask for the inspector.
    can_wait = bool(scene.hints) and not (is_asked_for or (scene.notice and scene.notice.panel))
    if not story.least_inspector_rows and most <= usual and can_wait:
        return 0
    if story.has_brief_inspector and width >= 78:
        return 2
    if most <= usual:
        return story.least_inspector_rows or usual
    return max(2, story.least_inspector_rows, min(story.inspector_rows if width >= SIDE_BY_SIDE else 8, most))


def _draw_inspector(
    canvas: Canvas, scene: Scene, panel: Panel, place: Area, title_width: int, offer_y: int
) -> None:
    pane = canvas.child(place.width, place.height)
    draw_panel(pane, panel)
    title_end = _draw_pane(canvas, pane, clip(panel.title, title_width - 2), place.x, place.y)
    offer, right = " i shows all ", place.x + place.width
    has_room = offer_y >= place.y or title_end + len(offer) < right
    if (
        scene.hints
        and has_room
        and not scene.shows_details
        and any(part.parts or part.details for part in panel.parts)
    ):
        canvas.put_right(right, offer_y, offer, "dim", Control("details"))


def _draw_opened(canvas: Canvas, scene: Scene, story: Story, panel: Panel, place: Area) -> None:
    """The source code, or all that the inspector has to say."""
    pane = canvas.child(place.width, place.height, scrolls=scene.shows_details)
    if scene.shows_details:
        draw_whole_panel(pane, panel)
        _draw_pane(canvas, pane, f"in full: {panel.title}", place.x, place.y, scrolls=True)
    else:
        _draw_pane(
            canvas, pane, draw_code(pane, *story.code_of(scene.index, canvas.selected)), place.x, place.y
        )


def _draw_pane(canvas: Canvas, pane: Canvas, title: str, x: int, y: int, scrolls: bool = False) -> int:
    """Paste a pane with its title on the border above, and give the column after the title."""
    canvas.paste(pane, x, y, scrolls)
    return canvas.put(x, y - 1, f" {clip(title, pane.width - 2)} ", "accent") if title else x


def draw_timeline(canvas: Canvas, scene: Scene, y: int) -> None:
    if scene.story is None:
        return
    steps, x = len(scene.story), 1
    buttons = {
        "|◀": "jump(0)",
        "◀": "step(-1)",
        "▮▮" if scene.speed else "▷ ": "play",
        "▶": "step(1)",
        "▶|": "jump(-1)",
    }
    if scene.hints:
        for glyph, action in buttons.items():
            x = canvas.put(x, y, glyph, "accent", Control(action)) + 1
    track = max(8, min(60, canvas.width // 4 - 4))
    knob = round((track - 1) * scene.index / max(1, steps - 1))
    canvas.put(x, y, "─" * track, "faint", Timeline(x, track))
    canvas.put(x, y, "━" * knob + "●", "accent")
    x = canvas.put(x + track + 1, y, f"step {scene.index + 1:,}/{steps:,}") + 2
    status = scene.busy or (
        f"{scene.speed:g} a second (< >)" if scene.speed else scene.story.status(scene.index)
    )
    canvas.put_right(
        canvas.width - 1, y, clip(status, canvas.width - 1 - x), "current" if scene.busy else "dim"
    )


def draw_hints(canvas: Canvas, hints: Sequence[Hint]) -> None:
    """Draw the keys along the bottom row: as many as fit, in order, and always the last."""
    y, x = canvas.height - 1, 1
    canvas.put(0, y, " " * canvas.width, "strip")
    last = width_of(hints[-1].key + hints[-1].label) + 2
    for hint in hints:
        if hint is hints[-1] or x + width_of(hint.key + hint.label) + 3 + last <= canvas.width:
            x = canvas.put(x, y, hint.key, "strip accent bold", Control(hint.action))
            x = canvas.put(x, y, f" {hint.label}", "strip", Control(hint.action)) + 2
