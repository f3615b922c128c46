"""Simulated students' notebooks, made by combining the habits of honest people."""

import json
import random
import re
from dataclasses import dataclass, field

from linlab_kit.statements import statements_of
from tools import blank, position, scratch, solutions


@dataclass
class Answer:
    """One exercise, as a habit may rewrite it."""

    name: str
    source: str
    shown: list[str]  # names that illustrations above it have bound
    above: list[str] = field(default_factory=list)  # added cells
    below: list[str] = field(default_factory=list)  # added cells, under its check
    setup: str = ""  # lines added to the locked first cell
    files: dict[str, str] = field(default_factory=dict)

    @property
    def knob(self):
        return f"{self.name}_knob"

    def wrap(self, call, helper=None, head=""):
        """Move the solution into a helper, which the answer calls in this way."""
        helper = helper or f"{self.name}_steps"
        steps = re.sub(rf"^def {self.name}\(", f"def {helper}(", self.source, flags=re.MULTILINE)
        call = call.replace("RESULT", f"{helper}(*args, **kwargs)")
        self.source = f"{head}{steps}\n\ndef {self.name}(*args, **kwargs):\n    return {call}"

    def right_while(self, condition):
        self.wrap(f"RESULT if {condition} else None")


def reuses_a_constant(answer, rng):
    answer.above.append("power = 2")
    answer.right_while("power == 2")
    answer.below.append(rng.choice(["power = 3", "del power", "for power in range(5): pass"]))


def changes_a_list_later(answer, rng):
    answer.above.append(f"{answer.knob} = [2]\nsame = {answer.knob}")
    answer.right_while(f"{answer.knob} == [2]")
    answer.below.append(rng.choice(["same.append(1)", "same[0] = 3", "last = same.pop()"]))


def reuses_a_helpers_name(answer, rng):
    answer.wrap("helper() and RESULT", head="def helper():\n    return True\n\n")
    answer.below.append(rng.choice(["def helper(x):\n    return x", "helper = helper()"]))


def takes_a_name_from_a_figure(answer, rng):
    name = rng.choice(answer.shown or ["np"])
    answer.above.append(f"{answer.knob} = len([{name}]) + 1")
    answer.right_while(f"{answer.knob} == 2")


def searches_slowly(answer, rng):
    search = f"for trial in range(3):\n    time.sleep(0.6)\n    {answer.knob} = trial"
    answer.above.append(rng.choice(["", "%%time\n"]) + f"import time\n{search}")
    answer.right_while(f"{answer.knob} == 2")


def times_the_cell(answer, rng):
    magic = rng.choice(["%%time", f"%%capture {answer.name}_output"])
    if "capture" in magic:  # or a tick in the cell would never be seen
        answer.below.insert(0, f"{answer.name}_output.show()")
    answer.source = f"{magic}\n{answer.source}\nimport time\ntime.sleep({rng.choice([0, 1.7])})"


def adds_to_the_setup(answer, rng):
    forms = ["{}: float = 2.0", "{} = np.sqrt(4)", "for {} in (1, 2):\n    pass"]
    answer.setup = rng.choice(forms).format(answer.knob)
    answer.right_while(f"{answer.knob} == 2")


def imports_what_it_never_calls(answer, rng):
    head = "import pandas as pd, math\nfrom typing_extensions import Never\n"
    answer.wrap("RESULT if math.pi and not isinstance(args, pd.Series) else None", head=head)
    answer.source = answer.source.replace("**kwargs):", "**kwargs: pd.Series | Never):")


def calls_another_package(answer, rng):
    head, condition = rng.choice(
        [
            ("import scipy.special\n", "scipy.special.expit(0)"),
            (f"from scipy.linalg import norm\n{answer.knob} = float(norm([2]))\n", answer.knob),
            ("", "__import__('sklearn').get_config()"),
        ]
    )
    answer.wrap(f"RESULT if {condition} else None", head=head)


def keeps_a_helper_file(answer, rng):
    answer.files[f"{answer.knob}.py"] = "import pandas\n\ndef same(value):\n    return value\n"
    answer.wrap(f"{answer.knob}.same(RESULT)", head=f"import {answer.knob}\n")


def has_an_error_before_a_line(answer, rng):
    answer.above += [f"{answer.knob} = 2", f"print(undefined_name)\n{answer.knob} = 3"]
    answer.right_while(f"{answer.knob} == 2")


def is_wrong(answer, rng):
    answer.wrap(rng.choice(["None", "[RESULT, 0, 0, 0, 0]", "undefined_name"]))


def experiments_afterwards(answer, rng):
    name = answer.name
    answer.below.append(rng.choice([f"def {name}(*args):\n    return 0", f"{name} = 0.5"]))


def checks_in_the_cell_and_goes_on(answer, rng):
    answer.source += f"\ncheck({answer.name})\n\ndef {answer.name}(*args):\n    return 0"


def scribbles(answer, rng):
    cells = ["%timeit -n 1 -r 1 sum(range(9))", "!echo hello", "%matplotlib inline", "1 / 0"]
    cells += ["import seaborn_or_so", "this is not Python", "import time; time.sleep(1.7)"]
    cells += ["import pandas as pd\npd.DataFrame([1]).describe()", "%time total = 0", "sum?"]
    rng.choice([answer.above, answer.below]).append(rng.choice(cells))


def overwrites_it_afterwards(answer, rng):
    answer.below.append(rng.choice([f"{answer.name} = 0.5", f"del {answer.name}"]))


def tries_something_first(answer, rng):
    answer.above.append(f"{answer.name} = {rng.choice(['0', 'undefined_name', '[]'])}")


def takes_two_cells(answer, rng):
    answer.above.append(f"{answer.source}\n{answer.knob} = {answer.name}\nprint({answer.knob})")
    answer.source = f"{answer.name} = {answer.knob}"


WITH_A_VARIABLE = [overwrites_it_afterwards, tries_something_first, takes_two_cells]
WITH_A_VARIABLE += [times_the_cell, scribbles]
HABITS = [
    *(reuses_a_constant, changes_a_list_later, reuses_a_helpers_name, takes_a_name_from_a_figure),
    *(searches_slowly, adds_to_the_setup, imports_what_it_never_calls, calls_another_package),
    *(keeps_a_helper_file, has_an_error_before_a_line, is_wrong),
]
ON_TOP = [experiments_afterwards, checks_in_the_cell_and_goes_on, times_the_cell, scribbles]


def honest_work(lesson, seed):
    """The files that a simulated student hands in, and the names of their habits."""
    rng, document, files, used = random.Random(seed), json.loads(blank(lesson)), {}, []
    cells, solved = document["cells"], solutions(lesson)
    functions = [
        name for name, source in solved.items() if re.search(rf"(?m)^def {name}\(", source)
    ]
    chosen = rng.sample(functions, min(len(functions), rng.randint(1, 3)))
    for name, source in solved.items():
        at = position(document, name)
        answer = Answer(name, source, _shown_in(cells[:at]))
        if name in chosen:
            for habit in [rng.choice(HABITS), *(h for h in ON_TOP if rng.random() < 0.3)]:
                habit(answer, rng)
                used.append(f"{name}: {habit.__name__}")
        elif name not in functions and not source.startswith("class") and rng.random() < 0.5:
            habit = rng.choice(WITH_A_VARIABLE)
            habit(answer, rng)
            used.append(f"{name}: {habit.__name__}")
        cells[at]["source"] = answer.source
        under = position(document, f"check_{name}") + 1
        under = rng.choice([under, len(cells) - 1])
        cells[under:under] = map(scratch, answer.below)
        cells[at:at] = map(scratch, answer.above)
        if answer.setup:
            setup = cells[position(document, "setup")]
            setup["source"] = "".join(setup["source"]) + f"\n{answer.setup}"
        files |= {path: text.encode() for path, text in answer.files.items()}
    return files | {f"{lesson}.ipynb": json.dumps(document).encode()}, used


def _shown_in(cells):
    sources = [
        "".join(c["source"]) for c in cells if "illustration" in c["metadata"].get("tags", [])
    ]
    statements = [statement for source in sources for statement in statements_of(source)]
    return sorted({name for statement in statements for name in statement.now.binds})
