"""An explanation's reasons as a table, and the parts of it that advice shares."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.errors import InputError
from rshap_widget.question.direction import implied_direction
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results import leaders, reasons
from rshap_widget.results.reasons import NO_FEATURE
from rshap_widget.table.levels import shown_feature
from rshap_widget.wording import names_where
from rshap_widget.work import batches

if TYPE_CHECKING:
    from rshap_widget.results.explanation import Explanation

NO_DIRECTION = (
    "Reasons need to know which way is adverse, and neither a goal nor the reference favours one "
    "side of the prediction. Pass higher_is_better=True or False."
)
_ROWS_RESAMPLED_UNASKED = 100
_ROWS_AT_ONCE = 1 << 14


def _marginal(found: "Explanation") -> "Explanation":
    """The same rows with the values that reasons come from, resampled if the rows are few."""
    intervals = len(found) <= _ROWS_RESAMPLED_UNASKED or found.settings.intervals
    wanted = found.settings.replace(value_function=MARGINAL, order=None, intervals=intervals)
    again = found.origin.again
    if again is None:
        if found.settings.replace(intervals=intervals) != wanted:
            raise InputError(
                "Reasons come from marginal values, and this copy has no model to compute them."
            )
        return found
    if wanted != found.settings or found.standard_errors.any():
        wanted = Settings(**dict(wanted))  # Values that serve means are too rough for reasons.
    if wanted == found.settings:
        return found
    return again(found.origin.explained, wanted)  # type: ignore[no-any-return]


def chosen_features(found: "Explanation", k: int, sign: float) -> Ints:
    """Rows by reasons. ``sign`` makes adverse values positive."""
    chosen = []
    for part in batches(len(found), _ROWS_AT_ONCE):
        adverse = sign * found.values[part]
        noise = leaders.noise(found.predictions[part], adverse, found.standard_errors[part])
        chosen.append(reasons.leading(np.where(adverse > noise, adverse, 0.0), k))
    return np.concatenate(chosen)


def _cells(found: "Explanation", rows: Ints, feature: int) -> Any:
    position, *others = found.players.positions_of(feature)
    if others:
        return shown_feature(found.rows, rows, found.players, feature, Meanings())
    cells = found.rows.columns[position].decode(found.rows.values[rows, position])
    return pd.Series(cells).to_numpy(dtype=object)


def _distinct(features: Ints) -> list[int]:
    return [each for each in np.unique(features).tolist() if each != NO_FEATURE]


def own_values(found: "Explanation", rows: Ints, features: Ints) -> Any:
    """Each of the rows' own value of its feature, as the table has it."""
    own = np.full(len(rows), np.nan, dtype=object)
    for each in _distinct(features):
        own[features == each] = _cells(found, rows[features == each], each)
    return own


def own_texts(found: "Explanation", rows: Ints, features: Ints) -> Any:
    """The same values as people read them."""
    texts = np.full(len(rows), "", dtype=object)
    for each in _distinct(features):
        texts[features == each] = found.shown(rows[features == each], each)
    return texts


def wordings(found: "Explanation") -> Any:
    """Each feature's wording as a reason."""
    return np.array([found.meanings.reason(name) for name in found.feature_names], dtype=object)


def hidden(found: "Explanation") -> Any:
    """For each row, the features that its reference matches, as text."""
    return names_where(found.matched, found.feature_names)


def table_of(found: "Explanation", k: int, higher_is_better: bool | None) -> pd.DataFrame:
    reasons.check_count(k)
    if higher_is_better is None:
        higher_is_better = implied_direction(found.goal, found.reference, found.meanings.goal)
    if higher_is_better is None:
        raise InputError(NO_DIRECTION)
    sign = reasons.adverse_sign(higher_is_better=higher_is_better)
    source = _marginal(found)
    chosen = chosen_features(source, k, sign)
    rows, ranks = np.nonzero(chosen != NO_FEATURE)
    features = chosen[rows, ranks]
    names = np.array(found.feature_names, dtype=object)
    columns = {
        "rank": ranks + 1,
        "feature": names[features],
        "own_value": own_values(found, rows, features),
        "value": source.values[rows, features],
        "stability": np.nan,
    }
    table = pd.DataFrame(columns, index=found.index[rows])
    if source.deviations is not None:
        shares = reasons.stability(source.values, source.deviations, sign, chosen)
        table["stability"] = shares[rows, ranks]
    if found.meanings.described:
        table["label"] = np.array(found.labels, dtype=object)[features]
        table["own_text"] = own_texts(found, rows, features)
        table["reason"] = wordings(found)[features]
    table.attrs["hidden"] = list(names[source.matched.any(axis=0)])
    if table.attrs["hidden"]:
        table["hidden"] = hidden(source)[rows]
    return table
