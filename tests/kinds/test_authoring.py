"""What a checks file may say, and what `verify` and `release` refuse in one."""

import pytest

from linlab_grader.assignment.building import build
from linlab_grader.base.errors import CourseError
from linlab_grader.release.verify import verify

IDENTITY = "def f(x): return x"
SAMPLE = "@OwnSample\ndef sample(rng): return rng.normal(size=9)\n"


def one_case(case, rule="'same_values'", before=""):
    return f"{before}\nf = Exercise('f')\nf.group('g', 1, rule={rule})(lambda rng: [{case}])"


@pytest.mark.parametrize(
    ("checks", "solution", "said"),
    [
        (one_case("object()"), IDENTITY, "argument `x` of f is a object"),
        (one_case("{'a': [print]}"), IDENTITY, "argument `x` of f"),
        (one_case("np.ma.masked_less([1, 2], 2)"), IDENTITY, "MaskedArray that would be changed"),
        (one_case("pd.Series([[1], [2]])"), IDENTITY, "Series that would be changed"),
        (one_case("np.array(['2027-01-01'], 'datetime64[D]')"), IDENTITY, "argument `x` of f"),
        (one_case("1"), "def f(x): return x, iter([])", "right result of f holds"),
        (one_case("1", "r", "def r(y, right, x): return y == f(x)"), IDENTITY, "give an answer"),
        (
            one_case("1", "r", "import linlab\ndef r(y, *_): return linlab.rmse(y, y)"),
            IDENTITY,
            "uses `linlab`",
        ),
        (one_case("1", "lambda *_: True"), IDENTITY, "write it with `def`"),
        ("f = Exercise('g')", IDENTITY, "answer cell with the id g"),
        ("f = Exercise('f', hints=list('abcd'))", IDENTITY, "at most 3 hints"),
        ("f = Value('f', given='missing')", "f = 1", "no given cell above it sets"),
        ("f = Question('f', 1, 'e', options='abc')", "f = 'a'", "nobody could give"),
        ("f = Question('f', 1, lambda sample: 1)", "f = 1", "an OwnSample"),
        ("lesson = Lesson(seconds=3)", IDENTITY, "no setting 'seconds'"),
        ("lesson = Lesson(packages=['scikit-learn'])", IDENTITY, "as it is imported"),
    ],
)
def test_it_is_refused_with_its_name(written, checks, solution, said):
    with pytest.raises(CourseError, match=said):
        build(written(checks, f=solution), "own")


def test_one_reference_may_call_another(written):
    checks = """
        def f(x): return 2 * x
        f = Exercise(f)
        def g(x): return f(x) + 1
        g = Exercise(g)
        for each in (f, g):
            each.group("numbers", 1)(lambda rng: [(rng.normal(),)])
    """
    assert "linlab_kit.zip" in build(written(checks, f=IDENTITY, g=IDENTITY), "own").files


@pytest.mark.parametrize(
    ("checks", "solution", "said"),
    [
        (one_case("()"), "def f(): return 'b'", "shows the very cases"),
        (one_case("3.0"), IDENTITY, "shows the very cases"),
        (
            "f = Value('f', given='x')\nf.group('g', 1)(lambda rng: rng.normal(size=(3, 4)))",
            "f = len(x)",
            "one typed result passes",
        ),
        (
            "f = Question('f', 1, 'a', options='ab')",
            "### BEGIN SOLUTION\nwhy = 1\n### END SOLUTION\nf = 'a'",
            "the handout has the line `f = 'a'`",
        ),
        (SAMPLE + "f = Question('f', 1, len)", "f = 9", "right for 40 of 40"),
        ("f = Question('f', 1, 'a', options='ab')", "f = 'b'", "the solution loses marks on f"),
        (
            one_case("rng.normal()") + "\np = Practice('p', 'a', options='ab')",
            IDENTITY,
            "p: the wrong option b has no reason",
        ),
    ],
)
def test_verify_fails_a_lesson_that_gives_marks_away(written, sandbox, checks, solution, said):
    faults = verify(written(checks, "x = np.ones(4)", f=solution), "own", sandbox)
    assert any(said in fault for fault in faults), faults
