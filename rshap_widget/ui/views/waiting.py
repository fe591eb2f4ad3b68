"""What a slow answer is working on, and what would make it quicker."""

from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.ui.seen import Seen
from rshap_widget.wording import counted, joined, number

_USUAL_TOLERANCE = Settings().tolerance


def _in_method_tab(settings: Settings) -> list[str]:
    ways = []
    if settings.tolerance < _USUAL_TOLERANCE:
        ways.append(f"raise the tolerance ({number(_USUAL_TOLERANCE)} is usual)")
    else:
        ways.append("raise the tolerance")
    ways.append("set a budget" if settings.budget is None else "lower the budget")
    if settings.intervals:
        ways.append("turn off the error bars")
    return ways


def waiting_in_words(seen: Seen) -> str:
    question = seen.asked.question
    each_settings = [question.settings_for(each) for each in question.contenders()]
    functions = [settings.value_function for settings in each_settings]
    kinds = joined(sorted({function.kind for function in functions}))
    if seen.view.attribution == "functions":
        kinds = "every kind of"
    n_rows = seen.plans.n_rows
    of_rows = f" of {counted(n_rows, 'row')}" if n_rows > 1 else ""
    work = (
        f"Still working out {kinds} values{of_rows} against "
        f"{counted(len(functions), 'candidate')}, to a tolerance of "
        f"{number(question.settings.tolerance)}."
    )
    ways = [f"in the Method tab, {joined(_in_method_tab(question.settings), 'or')}"]
    if not all(isinstance(function, Marginal) for function in functions):
        ways.append("choose Marginal")
    if n_rows > 1:
        ways.append("explain fewer rows")
    return f"{work} To be quicker: {'; or '.join(ways)}."
