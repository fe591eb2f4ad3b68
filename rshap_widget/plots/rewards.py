"""Each candidate's reward, beside the classical one."""

from matplotlib.axes import Axes

from rshap_widget.plots import geometry
from rshap_widget.plots.canvas import label_lines, new_axes, write_beside
from rshap_widget.question.decision import Decision
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import number, shortened


def draw(ranking: Ranking, ax: Axes | None) -> Axes:
    bars = geometry.reward_bars(ranking)
    ax = new_axes(ax, len(bars))
    for line, bar in enumerate(bars):
        colour = geometry.CHOSEN if bar.wins else geometry.NEUTRAL
        ax.barh(line, bar.reward, 0.55, color=colour, alpha=1 if bar.eligible else 0.35)
        if bar.high > bar.low:
            ax.errorbar(
                bar.reward,
                line,
                xerr=[[bar.reward - bar.low], [bar.high - bar.reward]],
                color="0.2",
                capsize=2,
                linewidth=1,
            )
        text = f"{number(bar.reward)}  {shortened(bar.action, 24)}" + (
            "" if bar.eligible else " (cannot win)"
        )
        write_beside(ax, text, max(bar.high, 0), line)
        if bar.name == CLASSICAL:
            ax.axvline(bar.reward, color=geometry.NEUTRAL, linestyle=":", linewidth=1, zorder=0)
    label_lines(ax, [shortened(bar.name, 48) for bar in bars])
    low, high = min([0.0, *(bar.low for bar in bars)]), max([0.0, *(bar.high for bar in bars)])
    ax.set_xlim(geometry.padded(low, high)[0] if low else 0, geometry.padded(low, high, 0.45)[1])
    numeric = isinstance(ranking.inquiry.decision, Decision)
    ax.set_xlabel("expected utility of the best action" if numeric else "preference")
    return ax
