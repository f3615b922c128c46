"""A simulated class's answers to lesson 1's written question, with longer code, and some copies.

The phrases are model-written. Each independent answer is put together from them at random, so
independent answers share many phrases. A copy is changed as someone who hides it might change it.
"""

import random
import re
import textwrap
from dataclasses import dataclass, replace

PHRASES = {
    "answer": "{verdict} {reason} {contrast} {clinic}|{reason} {verdict} {clinic}"
    "|{verdict} {reason} {example} {clinic} {why}|{figure} {verdict} {reason} {clinic}"
    "|{verdict} {contrast} {example} {clinic} {why}|{figure} {reason} {contrast} {clinic} {why}",
    "verdict": "{hedge} {squared} lets {typo} {move} {line} {more}.|{hedge} it is {squared}."
    "|{line} is {moved} {more} under {squared}.|with {squared}, {typo} has {effect}."
    "|{squared} is the one that {reacts} {typo}.|my answer is {squared}.",
    "reason": "{since} {squared} {grows}, {typo} {dominates}."
    "|{its_shape} {grows}, so {fit} {chases}."
    "|{its_shape} {grows} and {typo} {dominates}.|{fit} {chases} because {its_shape} {grows}.",
    "contrast": "{but} {absolute} {steady}, so {line} {stays}."
    "|{absolute} {steady} and {line} {stays}."
    "|{but} under {absolute} {line} {stays}, as it {steady}.",
    "example": "a miss of {n} costs {much} as much as a small one.|going from 1 to {n} {blows_up}."
    "|if one residual is about {n}, squaring {blows_up}."
    "|think of an error of {n}: that {blows_up}.",
    "figure": "in the plot {line} {tilts}.|the figure shows that {line} {tilts}."
    "|when I ran the cell, {line} {tilts}.|you can see that {line} {tilts}.",
    "clinic": "{still} {want} for {task}, where {danger}.|{still} {want} when {doing}."
    "|for {task} {want}, since {danger}.|when {doing}, {danger}, so {want}.",
    "why": "small misses {harmless}.|there the extreme values {real}."
    "|being slightly off {harmless}."
    "|unusual patients {real} and small misses {harmless}.",
    "hedge": "I think|clearly|it looks like|from the graph,|of the two,|as expected,|in this case",
    "squared": "the squared error|squared loss|the squared loss|MSE|the quadratic loss|L2"
    "|least squares",
    "absolute": "the absolute error|absolute loss|MAE|the L1 loss|the V-shaped loss|the other loss",
    "typo": "the typing error|the outlier|the mistyped point|one bad value|the typo|the wrong entry"
    "|that single patient|the far point",
    "line": "the line|the fit|the fitted line|the slope|our regression line|the best line",
    "move": "move|pull|drag|shift|tilt|distort|bend",
    "moved": "moved|pulled|dragged|shifted|thrown off|affected|skewed",
    "more": "more|much more|a lot further|far more strongly|the most|noticeably more",
    "effect": "a much bigger effect|far more influence|a lot of leverage|too much say"
    "|the larger pull",
    "reacts": "reacts to|suffers from|is sensitive to|gets fooled by|cannot ignore|overweights",
    "since": "since|because|as|given that|seeing that",
    "its_shape": "the parabola|its curve|the penalty|the loss|the square of a residual|the U shape",
    "grows": "grows quadratically|gets steeper and steeper|rises faster than the miss itself"
    "|punishes big residuals very heavily|has a slope that keeps increasing|shoots up far from zero"
    "|curves upward without limit|increases with the square of the distance",
    "dominates": "dominates the total cost|outweighs all the other points"
    "|counts for most of the sum"
    "|swamps the fourteen good patients|is worth more than the rest together"
    "|takes over the average",
    "fit": "the optimiser|the model|the fitting|the minimum|the algorithm|the best fit",
    "chases": "chases that point|gives up accuracy elsewhere|leans toward it"
    "|tries hard to shrink it"
    "|sacrifices the other patients|compromises on everyone else|swings round to get closer",
    "but": "but|in contrast|meanwhile|on the other hand|however|by comparison",
    "steady": "grows only linearly|has a constant slope|treats every unit of error alike"
    "|is just two straight lines|pulls equally however far the point is|acts like a median",
    "stays": "barely moves|stays with the majority|hardly changes|remains where it was"
    "|is robust|ignores the mistake|keeps following the trend",
    "n": "3|4|5|10|20|50|100|200",
    "much": "many times|hundreds of times|vastly more than twice|dozens of times",
    "blows_up": "blows the cost up|makes an enormous number|multiplies the loss hugely"
    "|adds a huge amount|becomes a giant penalty",
    "tilts": "tips toward the bad point|swings upward at one end|misses most of the dots"
    "|leaves the main cloud|is visibly too steep|rotates a long way",
    "still": "still,|even so,|in a clinic|nevertheless|in practice|all the same,|in a hospital",
    "want": "I would use it|we would want it|it is the better choice|doctors should prefer it"
    "|I would pick squared error|it makes sense|it is still useful|you would keep it",
    "task": "insulin dosing|chemotherapy doses|anaesthesia|blood loss in surgery|warfarin levels"
    "|intensive care beds|potassium readings|radiation planning|kidney function|oxygen supply"
    "|newborn weights|heart attack risk|transfusion stocks|ambulance waiting times",
    "doing": "predicting a drug dose|estimating blood sugar|screening for sepsis"
    "|setting a ventilator"
    "|forecasting tumour growth|monitoring blood pressure|planning dialysis|dosing children"
    "|triaging emergencies|ordering vaccines|timing a delivery|calibrating a pump",
    "danger": "one big mistake could be fatal|a large error harms the patient"
    "|an overdose is dangerous"
    "|missing by a lot is a disaster|we cannot afford a huge miss|severe cases matter most"
    "|a single wild prediction may kill someone|big errors cost far more than small ones",
    "harmless": "can be tolerated|will not hurt anybody|can be corrected next visit"
    "|may go unnoticed",
    "real": "are real and not typos|need the most attention|must not be ignored|carry information",
}
SHORT = [
    "The squared error, because it grows faster. Drug doses.",
    "Squared error. It is a parabola.",
    "The squared error moves the line more, because large residuals count for more when squared.",
]
SYNONYMS = dict(
    pair.split(">")
    for pair in re.findall(
        r"\S+",
        """because>since since>because big>large large>big huge>massive small>minor miss>error
        mistake>slip point>sample patients>people patient>person line>trend grows>climbs still>yet
        much>considerably want>choose use>apply shows>reveals plot>chart figure>chart cost>penalty
        loss>cost error>loss so>thus but>yet think>believe more>further pull>tug dangerous>risky
        predicting>forecasting estimating>predicting better>wiser barely>scarcely real>genuine
        would>might when>while where>as most>nearly_all bad>faulty other>remaining""",
    )
)
STEPS = [
    [
        "{mu}, {sd} = {X}.mean(axis=0), {X}.std(axis=0)\n{Z} = ({X} - {mu}) / {sd}",
        "{mu} = np.mean({X}, 0)\n{sd} = np.std({X}, 0) + {tiny}\n{Z} = ({X} - {mu}) / {sd}",
        "{Z} = {X} - {X}.mean(0)\n{Z} = {Z} / np.abs({Z}).max(axis=0)",
        "{Z} = ({X} - {X}.min(0)) / ({X}.max(0) - {X}.min(0) + {tiny})",
        "{Z} = np.array({X}, dtype=float)\nfor {j} in range({Z}.shape[1]):\n"
        "    {Z}[:, {j}] = ({Z}[:, {j}] - {Z}[:, {j}].mean()) / {Z}[:, {j}].std()",
    ],
    [
        "{A} = np.hstack([np.ones((len({Z}), 1)), {Z}])",
        "{A} = np.column_stack([{Z}, {Z} ** 2, np.ones({Z}.shape[0])])",
        "{A} = np.c_[{Z}, np.tanh({Z}), np.ones(len({t}))]",
        "{A} = np.concatenate([{Z} ** {j} for {j} in range({k})], axis=1)",
        "{A} = add_bias_column({Z})",
    ],
    [
        "{cut} = int({share} * len({t}))\n{A}1, {A}2 = {A}[:{cut}], {A}[{cut}:]\n"
        "{t}1, {t}2 = {t}[:{cut}], {t}[{cut}:]",
        "{cut} = np.arange(len({t})) % {k} == 0\n{A}1 = {A}[~{cut}]\n{t}1 = {t}[~{cut}]\n"
        "{A}2 = {A}[{cut}]\n{t}2 = {t}[{cut}]",
        "{cut} = np.random.default_rng({k}).random(len({t})) < {share}\n"
        "{A}1, {t}1 = {A}[{cut}], {t}[{cut}]\n{A}2, {t}2 = {A}[~{cut}], {t}[~{cut}]",
        "{A}1, {A}2 = np.array_split({A}, 2)\n{t}1, {t}2 = np.array_split({t}, 2)",
    ],
    [
        "{w} = np.linalg.lstsq({A}1, {t}1, rcond=None)[0]",
        "{w} = np.linalg.solve({A}1.T @ {A}1 + {rate} * np.eye({A}1.shape[1]), {A}1.T @ {t}1)",
        "{w} = np.linalg.pinv({A}1).dot({t}1)",
        "{w} = np.zeros({A}1.shape[1])\nfor {j} in range({steps}):\n"
        "    {w} -= {rate} * {A}1.T @ ({A}1 @ {w} - {t}1) / len({t}1)",
        "{w} = np.zeros(len({A}1[0]))\n{j} = 0\nwhile {j} < "
        "{steps}:\n    {r} = {t}1 - {A}1.dot({w})\n"
        "    {w} = {w} + {rate} * np.mean({A}1 * {r}[:, None], axis=0)\n    {j} += 1",
    ],
    [
        "return np.sqrt(np.mean(({A}2 @ {w} - {t}2) ** 2))",
        "{r} = {A}2.dot({w}) - {t}2\nreturn {w}, float(np.abs({r}).mean())",
        "return rmse({A}2 @ {w}, {t}2), r_squared({A}2 @ {w}, {t}2)",
        '{r} = {t}2 - np.dot({A}2, {w})\nprint("error", round({r}.std(), {k}))\nreturn {w}',
    ],
]
# Lines that a student adds of their own accord. Each gets an expression made up for it.
ASIDES = [
    "print({e})",
    "assert np.all(np.isfinite({e}))",
    "{r} = {e}",
    "if np.any({e} > {k}):\n    pass",
]
EXPRESSIONS = (
    "np.{f}({e})|({e}).{m}()|({e} - {e})|{e} * {k}|{e} / len({t})"
    "|np.{f}({e}) + {tiny}|{X}|{t}|{X}[:{k}]"
)
NAMES = {
    "X": "X data inputs features", "t": "t y target labels", "Z": "Z Xs scaled normed",
    "A": "A Phi design M", "mu": "mu mean centre m", "sd": "sd std spread s", "j": "j i col n",
    "cut": "cut split mask part", "w": "w weights theta beta", "r": "r res err diff",
    "name": "my_fit experiment try_model evaluate",
}  # fmt: skip
CONSTANTS = {
    "tiny": "1e-8 1e-9 1e-12 1e-6", "k": "2 3 4 5", "share": "0.7 0.75 0.8 0.9",
    "rate": "0.1 0.01 0.05 0.001", "steps": "100 200 500 1000",
    "f": "abs square sort cumsum sign round tanh", "m": "mean max min std sum var",
}  # fmt: skip
KINDS = ["files", "pasted", "reworded", "reworded", "renamed"]


@dataclass(frozen=True)
class Work:
    words: str
    code: str = ""  # an experiment of their own, which some students add


def simulated_class(
    size: int, copies: int, seed: int
) -> tuple[list[Work], dict[tuple[int, int], str]]:
    """Each student's work, and the kind of each planted copy by its pair of students."""
    rng = random.Random(seed)
    works = [_independent(rng) for _ in range(size)]
    originals = [n for n, work in enumerate(works) if work.code and work.words not in SHORT]
    sources = rng.sample(originals, copies)
    takers = rng.sample(sorted(set(range(size)) - set(sources)), copies)
    planted = {}
    for number, (source, taker) in enumerate(zip(sources, takers, strict=True)):
        kind, original = KINDS[number % len(KINDS)], works[source]
        works[taker] = {
            "files": original,
            "pasted": replace(works[taker], words=original.words),
            "reworded": replace(works[taker], words=reworded(original.words, rng)),
            "renamed": replace(works[taker], code=renamed(original.code, rng)),
        }[kind]
        planted[min(source, taker), max(source, taker)] = kind
    return works, planted


def reworded(text: str, rng: random.Random) -> str:
    """Synonyms go in, one word in ten goes out, and two sentences change places."""
    sentences = text.rstrip(".").split(". ")
    at = rng.randrange(len(sentences) - 1)
    sentences[at : at + 2] = sentences[at + 1], sentences[at]
    words = [word for word in ". ".join(sentences).split() if rng.random() > 0.1]
    swapped = re.sub(r"\w+", lambda word: SYNONYMS.get(word[0].lower(), word[0]), " ".join(words))
    return f"Basically, {swapped.replace('_', ' ')}."


def renamed(code: str, rng: random.Random) -> str:
    """Every name of the student's changes, and comments and blank lines go in."""
    names = "|".join(" ".join(NAMES.values()).split())
    code = re.sub(rf"(?<![.\w])({names})([12]?)\b", lambda n: f"my_{n[1][::-1]}{n[2]}", code)
    lines = [line + rng.choice(["", "", "  # next step", "\n"]) for line in code.split("\n")]
    return "\n".join(lines)


def _independent(rng: random.Random) -> Work:
    text = rng.choice(SHORT) if rng.random() < 0.15 else _expanded("answer", rng)
    text = re.sub(r"(?:^|(?<=\. ))\w", lambda letter: letter[0].upper(), text)
    return Work(text, _code(rng) if rng.random() < 0.5 else "")


def _expanded(name: str, rng: random.Random) -> str:
    phrase = rng.choice(PHRASES[name].split("|"))
    return re.sub(r"\{(\w+)\}", lambda slot: _expanded(slot[1], rng), phrase)


def _code(rng: random.Random) -> str:
    lines = [rng.choice(ways) for ways in STEPS]
    for _ in range(rng.randint(1, 3)):
        lines.insert(rng.randrange(len(lines)), rng.choice(ASIDES))
    code = "def {name}({X}, {t}):\n" + textwrap.indent("\n".join(lines), "    ")
    for ways in [EXPRESSIONS.split("|")[:6], *[EXPRESSIONS.split("|")] * 2, ["{X}", "{t}"]]:
        code = re.sub(r"\{e\}", lambda _, ways=ways: rng.choice(ways), code)
    code = code.format_map(
        {k: rng.choice(v.split()) for k, v in NAMES.items()} | {k: f"{{{k}}}" for k in CONSTANTS}
    )
    return re.sub(r"\{(\w+)\}", lambda slot: rng.choice(CONSTANTS[slot[1]].split()), code)
