"""Where text lies on a page in a real browser."""

HEBREW = "השגיאה הריבועית (MSE) גדלה מהר יותר."
_BOX = "e => { const r = new Range(); r.selectNodeContents(e); return r.getBoundingClientRect(); }"


def text_box(locator):
    return locator.evaluate(_BOX)


def starts_at_the_right(paragraph):
    text, whole = text_box(paragraph), paragraph.bounding_box()
    return text["left"] > whole["x"] + 20 and text["right"] > whole["x"] + whole["width"] - 2
