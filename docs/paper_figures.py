"""``python docs/paper_figures.py`` prints the tables in paper.md."""

from collections.abc import Iterator

import numpy as np

import rshap_widget as rs
from rshap_widget import studies

Line = tuple[str, str, str]
TABLE_4 = {
    "bmi": [-4.867, -3.789, 94.922, 29.241, 1.763, 0.849, 4.053, 6.566, 13.019, 4.324],
    "bp": [0.114, -1.291, 42.604, 66.942, 2.187, 1.129, -0.167, -3.532, 11.136, 9.903],
}


def compas() -> Iterator[Line]:
    study = studies.compas()
    explainer = rs.Explainer(study.model, study.data)
    ranking, reference = (
        explainer.rank(study.rows, study.candidates, study.decision),
        explainer.select(study.reference),
    )
    black = [
        f"{(rows['race'] == 'African-American').mean():.0%}"
        for rows in (study.cohort, study.data, reference)
    ]
    yield "Mean prediction", "3.69", f"{ranking['classical'].explanation.base_values[0]:.2f}"
    yield (
        "High-risk defendants; reference rows",
        "264; 356",
        f"{len(study.cohort)}; {len(reference)}",
    )
    yield "Black among those at high risk; all; the reference", "94%; 60%; 48%", "; ".join(black)
    gaps = [f"{ranking[name].audit.gap:.2f}" for name in ("classical", *study.candidates)]
    yield "Gap in race's value, classical; rational", "rational is larger", "; ".join(gaps)


def diabetes() -> Iterator[Line]:
    study = studies.diabetes()
    explainer = rs.Explainer(study.model, study.data)
    for who, name, taste in (("Bert", "bmi", "low-fat"), ("Ernie", "bp", "low-carb")):
        reference = study.candidates[f"low {name}"]
        found = explainer(study.rows, reference, rs.Conditional(["empirical", "gaussian"]))
        shift = (found.base_values[0] - study.labels[explainer.select(reference).index].mean()) / 10
        values, printed = found.values[0] + shift, TABLE_4[name]
        yield (
            f"{who}'s values for bmi; bp",
            f"{printed[2]:.1f}; {printed[3]:.1f}",
            f"{values[2]:.1f}; {values[3]:.1f}",
        )
        yield "Largest difference over all ten", "", f"{np.abs(values - printed).max():.2f}"
        best = explainer.rank(study.rows, study.candidates, studies.diet(taste)).best
        yield f"{who}'s subspace and action", taste, f"{best.name}, {best.action}"


def credit() -> Iterator[Line]:
    study = studies.credit()
    peers = rs.Explainer(study.model, study.data, scale="logit").rank(
        study.rows, study.candidates, study.decision
    )["peers"]
    scores, values = (
        study.model.predict_proba(study.data)[:, 1],
        peers.explanation.to_frame().iloc[0],
    )
    yield "Borderline applicants", "189", str(len(study.cohort))
    yield (
        "Top quartile; Ruth's prediction",
        "0.76; 0.73",
        f"{np.quantile(scores, 0.75):.2f}; {scores[64]:.2f}",
    )
    for name, printed in {
        "gender": 0,
        "marital": 0,
        "age": -0.168,
        "amount": 0.061,
        "duration": -0.115,
        "savings": 0.013,
        "job": 0.128,
    }.items():
        yield f"Ruth's value for {name}, in log-odds", f"{printed:.2f}", f"{values[name]:.2f}"
    yield (
        "Her action",
        "repay sooner",
        f"{peers.action} (enough: {peers.chance:.0%} of her peers' values)",
    )


def table(lines: Iterator[Line]) -> str:
    return "\n".join(
        ["| | Paper | Here |", "|---|---|---|", *("| " + " | ".join(line) + " |" for line in lines)]
    )


if __name__ == "__main__":
    print(*(table(study()) for study in (compas, diabetes, credit)), sep="\n\n")
