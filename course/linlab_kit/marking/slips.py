"""Everyday slips that an exception's own words give away."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Slip:
    signs: tuple[str, ...]
    hint: str


SLIPS = {
    "if-on-array": Slip(
        ("truth value of an array",),
        "`if`, `and`, `max` and `min` want single numbers, and were given a whole array. "
        "`np.where`, `np.maximum` and `np.any` work on arrays.",
    ),
    "caret-for-power": Slip(
        ("bitwise_xor", "type(s) for ^"), "In Python a power is `**`, not `^`."
    ),
    "floats-into-integers": Slip(
        ("Cannot cast ufunc",),
        "`+=` or its kin tries to put fractions into an array of integers. Make a new array.",
    ),
    "number-function-on-array": Slip(
        ("can be converted to Python scalars",),
        "Something that takes one number, such as `math.exp` or `float`, was given an array.",
    ),
    "singular-matrix": Slip(
        ("Singular matrix",),
        "That matrix has no inverse. Is it the one you meant? Can its columns be dependent?",
    ),
    "shapes-do-not-fit": Slip(
        (
            *("could not be broadcast", "could not broadcast", "mismatch in its core dimension"),
            *("not aligned", "input array dimensions", "same number of dimensions"),
            *("cannot reshape", "Incompatible dimensions", "must be square", "enough dimensions"),
        ),
        "Two shapes do not fit on that line. Print the `.shape` of each array in it.",
    ),
    "undefined-name": Slip(
        ("NameError: ", "UnboundLocalError: "),
        "A name has no value there. Check its spelling, and that the line that sets it has run.",
    ),
    "called-a-value": Slip(
        ("object is not callable",),
        "Round brackets follow something that is not a function. Is a `*` missing, or `[ ]` meant?",
    ),
    "wrong-unpacking": Slip(
        ("values to unpack", "cannot unpack"),
        "The names left of `=` are not as many as the values on its right.",
    ),
    "index-out-of-range": Slip(
        ("out of bounds", "index out of range", "too many indices"),
        "Check which axis each index runs over, and how long that axis is. Counting starts at 0.",
    ),
}


def slip_in(error_text: str) -> str:
    return next((id for id, slip in SLIPS.items() if any(s in error_text for s in slip.signs)), "")
