"""Every command that a workbench takes, drawn at random from what its screen offers."""

from typing import get_args

from rshap_widget.question.value_functions import SamplerName
from rshap_widget.session import commands as do

SAMPLERS = get_args(SamplerName)
TEXTS = ("1", "0,5", "-2", "20", "p30", "", "2020-02-01", "x", "0.3")


def every_verb():
    definitions = do.Request.model_json_schema()["$defs"].values()
    verbs = [each.get("properties", {}).get("do") for each in definitions]
    return {verb for each in verbs if each for verb in each.get("enum") or [each["const"]]}


def verbs_of(command):
    return {command["do"], *([command["edit"]["do"]] if "edit" in command else [])}


class Hand:
    """Each ``_on_…`` method lists what can be done in one part of the screen."""

    def __init__(self, rng, sees, features):
        self.rng, self.sees, self.features = rng, sees, features
        self.name = sees.editors["selected"]
        self.feature, self.text = rng.choice(features), rng.choice(TEXTS)

    def one(self, *options):
        return self.rng.choice(options)

    def any(self, done):
        """Half of the time, one that has not taken effect yet."""
        parts = [getattr(self, name)() for name in dir(self) if name.startswith("_on_")]
        new = [each for part in parts for each in part if verbs_of(each) - done]
        if new and self.rng.random() < 0.5:
            return self.one(*new)
        return self.one(*self.one(*filter(None, parts)))

    def _conditions(self, target, view):
        sampling = self.one({"shuffle": True}, {"cutoff": self.text}, {"uniform": self.one(0, 1)})
        edits = [
            {"do": "add_condition", "column": self.one(None, "when", *self.features)},
            {"do": "write_condition", "text": "plain < 1 or not prediction.between(0, 1)"},
            {"do": "change_sampling", **sampling},
        ]
        for card in view["cards"]:
            change = self.one(
                {"mode": self.one(*card["modes"])},
                {"low": self.text},
                {"high": self.text},
                {"brush": [0.1, 0.8]},
                {"negated": True},
                {"gaps": self.one("in", "only")},
                {"low_strict": True},
                {"choose": 0},
            )
            edits += [{"do": "change_condition", "key": card["key"], **change}] * 2
            edits.append({"do": "remove_condition", "key": card["key"]})
        return [
            {"do": "edit_subspace", "target": target, "name": self.name, "edit": edit}
            for edit in edits
        ]

    def _on_builders(self):
        views = {
            "candidate": self.sees.editors["subspace"],
            "goal": self.sees.editors["goal"],
            "cohort": self.sees.header["cohort"],
        }
        return [each for key, view in views.items() if view for each in self._conditions(key, view)]

    def _on_candidates(self):
        found = (self.sees.editors["suggestions"] or {"found": []})["found"]
        return [
            {"do": "add_candidate", "copy_of": self.one(None, self.name)},
            {"do": "rename_candidate", "name": self.name, "new": self.feature},
            {"do": "remove_candidate", "name": self.name},
            {"do": "look", "candidate": self.one(*self.sees.editors["candidates"])["name"]},
            {"do": "suggest"},
            *({"do": "adopt", "name": each["name"]} for each in found for _ in range(4)),
        ]

    def _on_header(self):
        kept = (self.sees.kept or {}).get("edits") or "{}"
        return [
            {"do": "undo"},
            {"do": "redo"},
            {"do": "use_cohort"},
            {"do": "pick_row", "position": self.one(1, 2, 3), "add": self.one(0, 0, 1)},
            {"do": "look", "attribution": self.one(*self.sees.attribution["tabs"])[0]},
            {"do": "look", "reward": self.one(*self.sees.reward["tabs"])[0], "show_all": True},
            {"do": "look", "attribution": "dependence", "feature": self.one("", self.feature)},
            {"do": "look", "attribution": "waterfall", "pairs": self.one("", self.feature)},
            {"do": "look", "color": self.one("", self.feature)},
            {"do": "restore", "kept": kept},
        ]

    def _on_graph(self):
        placed = [
            name for each in self.sees.editors["graph"]["components"] for name in each["members"]
        ]
        other = self.one(*(placed or self.features))
        where = self.one("last", "last", "apart", "out", "beside")
        edits = [
            {"do": "place_features", "features": [self.feature], "where": where, "beside": other},
            {"do": "place_features", "features": [self.feature], "where": "last"},
            {"do": "set_arrow", "cause": self.feature, "effect": other, "present": self.one(0, 1)},
            {"do": "set_confounded", "member": self.feature, "confounded": True},
        ]
        return [{"do": "edit_graph", "edit": edit} for edit in edits]

    def _on_method(self):
        function = {
            "do": "set_value_function",
            "kind": self.one("marginal", "conditional", "causal"),
            "samplers": [self.one(*SAMPLERS)],
            "candidate": self.one(None, None, self.name),
        }
        setting = self.one(
            {"asymmetric": True}, {"min_rows": self.text}, {"budget": "500"}, {"tolerance": "0.2"}
        )
        return [function, function, {"do": "set_settings", **setting}]

    def _change(self):
        how = self.one("any", "up", "set")
        return {"feature": self.feature, "how": how, "amount": self.one(None, None, self.text)}

    def _on_decision(self):
        kind = self.one("recourse", "recourse", "audit", "stated", "preference", "none")
        edits = {
            "recourse": [],
            "audit": [{"do": "set_audit", "materiality": "0.3"}],
            "preference": [{"do": "prefer", "candidate": self.name, "place": self.one(0, 1)}],
        }.get(self.sees.editors["decision"]["kind"], []) * 3
        edits.append({"do": "choose_decision", "kind": kind})
        return [{"do": "edit_decision", "edit": edit} for edit in edits]

    def _on_table(self):
        decision = self.sees.editors["decision"]
        if not decision["table"]:
            return self._on_decision()
        action = self.one(*decision["table"]["actions"])
        outcome = self.one(*decision["table"]["outcomes"])
        cell = {"action": action, "outcome": outcome}
        axis, old = self.one(("action", action), ("outcome", outcome), ("action", None))
        edits = [
            {"do": "set_utility", **cell, "text": self.text},
            {"do": "edit_label", "axis": axis, "old": old, "new": self.one(None, self.feature)},
            {"do": "paste_utilities", **cell, "text": f"{action}\t1\t2\nstay\t3\t0"},
            {"do": "mark_outcome", "outcome": outcome},
        ]
        if decision["kind"] == "recourse":
            edits += [{"do": "set_change", "action": action, **self._change()}] * 2
        if decision["kind"] == "stated":
            stated = {"candidate": self.name, **cell}
            edits += [{"do": "set_probability", **stated, "text": "0.3"}] * 2
            edits += [{"do": "paste_probabilities", **stated, "text": "20%\t80%"}] * 2
        return [{"do": "edit_decision", "edit": edit} for edit in edits]

    def _on_plans(self):
        keys = [line["key"] for line in (self.sees.plan["results"] or {"lines": []})["lines"]]
        option = self.one({"k": "2"}, {"max_changes": "1"}, {"goal": "prediction >= 2"})
        edits = [
            {"do": "allow", "features": [self.feature], "allowed": self.one(1, 1, 0)},
            {"do": "limit_change", **self._change(), "cost": self.one(None, "2")},
            {"do": "set_plan_options", **option},
            {"do": "update_decision"},
        ]
        if keys:
            edits += [
                {"do": "adopt_region", "plan": keys[0]},
                {"do": "make_actions", "plans": keys},
            ]
        return [{"do": "edit_plan", "edit": edit} for edit in edits]

    def _on_groups(self):
        groups = self.sees.groups
        edits = [{"add": self.feature}, {"with_changes": self.one(True, False)}]
        edits += [{"remove": column["name"]} for column in groups["chosen"]]
        names = (groups["results"] or {"names": []})["names"]
        if names:
            edits.append({"versus": self.one("", *names)})
        looks = [{"do": "look", "group": name} for name in names[:1]]
        return [*({"do": "set_groups", **edit} for edit in edits), *looks]

    def _on_review(self):
        review = self.sees.file["review"]
        if review is None:
            return []
        return [
            {"do": "comment", "author": self.feature, "text": self.feature, "on": {}},
            {"do": "sign", "author": self.feature, "digest": review["digest"]},
            {"do": "save", "path": self.one("a", "b")},
            {"do": "open", "path": "a"},
            {"do": "describe", "title": self.text, "purpose": self.feature},
            {"do": "verify"},
            {"do": self.one("file", "report", "code")},
            *({"do": "resolve", "author": "A", "id": each["id"]} for each in review["comments"]),
        ]

    def _on_searches(self):
        return [
            {"do": "find_rows", "candidate": self.one(None, self.name)},
            {"do": "find_levels", "column": self.feature, "search": "a"},
            {"do": "try_values", "values": {self.feature: self.text}},
            {"do": "join", "keeps_work": True},
            {"do": "compare_samplers"},
            {"do": "letter", "row": self.one(0, 1, 99)},
            {"do": "zip_letters"},
        ]
