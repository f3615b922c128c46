"""Everyday slips that an exception's own words give away."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Slip:
    signs: tuple[str, ...]
    hint: str


_STRICT = "'Array' object has no attribute "
# These come from array-api-strict. They are first, since their signs are the more exact.
_ON_A_DEVICE = {
    "through-the-host": Slip(
        (
            *("device to a NumPy array", "extract host buffer"),
            *(f"{_STRICT}'{name}'" for name in ("get", "cpu", "numpy", "tolist")),
        ),
        "That line needs the data on the host. NumPy's functions, arrays and numbers cannot work "
        "with an array on a device. Use `xp` and plain Python numbers.",
    ),
    "wrong-device": Slip(
        ("two different devices", "mismatched devices", "same device"),
        "Arrays from two devices meet on that line. Give each new array the inputs' `device=`.",
    ),
    "wrong-dtype": Slip(
        ("mismatched dtypes",),
        "Arrays of two dtypes meet on that line. Give each new array the inputs' `dtype=`.",
    ),
    "host-array-mixed-in": Slip(
        (
            *("Expected Array or Python scalar", "must be array_api_strict arrays"),
            "object has no attribute '_array'",
        ),
        "Something on that line is not an array of the inputs' library. Make it with `xp`, or "
        "send it over with `xp.asarray` and `device=`.",
    ),
    "list-of-arrays": Slip(
        ("Nested Arrays are not allowed",), "`xp.stack` joins a list of arrays into one."
    ),
    "not-in-the-standard": Slip(
        (
            *(_STRICT, "'Array' has no len()", "module 'array_api_strict"),
            *("array iteration is not allowed", "Fancy indexing __setitem__"),
            *("multi-axes index only specifies", "Integer index arrays are only allowed"),
        ),
        "That line uses something of NumPy's that the array API leaves out. The lesson's table "
        "says what to write in its place.",
    ),
}

SLIPS = _ON_A_DEVICE | {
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
    "uneven-pieces": Slip(
        ("not result in an equal division", "inhomogeneous shape"),
        "That line needs pieces of one size, and these differ. A list can hold any sizes.",
    ),
    "overflow": Slip(
        ("OverflowError: ",),
        "A number grew too large. `math` and Python's `**` raise there, where NumPy gives inf.",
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
