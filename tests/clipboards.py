"""Numbers and tables as spreadsheets put them on the clipboard, written with no help from rs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    positive: str
    negative: str
    thousands: str = ","
    decimal: str = "."
    zero: str | None = None
    scale: int = 1
    lakhs: bool = False

    def write(self, value, decimals):
        if value == 0 and self.zero:
            return self.zero
        whole, _, fraction = f"{abs(value) * self.scale:.{decimals}f}".partition(".")
        groups = [whole[-3:]]
        whole = whole[:-3]
        size = 2 if self.lakhs else 3
        while whole:
            groups.insert(0, whole[-size:])
            whole = whole[:-size]
        digits = self.thousands.join(groups) + (self.decimal + fraction if fraction else "")
        return (self.negative if value < 0 else self.positive).format(digits)


FORMATS = {
    "general": Format("{}", "-{}", ""),
    "US": Format("{}", "-{}"),
    "US currency": Format("${}", "-${}"),
    "US currency in brackets": Format("${} ", "(${})"),
    "US accounting": Format(" $ {} ", " $ ({})", zero=" $ -   "),
    "US accounting, tight": Format(" ${} ", " $({})", zero=" $-   "),
    "accounting with no sign": Format(" {} ", " ({})", zero=" -   "),
    "US percent": Format("{}%", "-{}%", "", scale=100),
    "British": Format("£{}", "-£{}"),
    "Irish": Format("€{}", "-€{}"),
    "German general": Format("{}", "-{}", "", ","),
    "German": Format("{}", "-{}", ".", ","),
    "German currency": Format("{}\u00a0€", "-{}\u00a0€", ".", ","),
    "German accounting": Format(" {} € ", "- {} € ", ".", ",", zero=" -   € "),
    "German dollars": Format("{} $", "-{} $", ".", ","),
    "German percent": Format("{} %", "-{} %", "", ",", scale=100),
    "Dutch": Format("€ {}", "€ -{}", ".", ","),
    "French": Format("{}", "−{}", "\u202f", ","),
    "French currency": Format("{}\u00a0€", "({}\u00a0€)", "\u202f", ","),
    "French with plain spaces": Format("{} €", "-{} €", " ", ","),
    "Swiss": Format("{}", "-{}", "’"),
    "Swiss currency": Format("CHF {}", "CHF-{}", "'", zero=" CHF -   "),
    "Indian": Format("{}", "-{}", lakhs=True),
    "Indian currency": Format("₹ {}", "-₹ {}", lakhs=True, zero=" ₹ -   "),
}


def clipboard(rows, newline="\r\n", trailing="", quote=False):
    """Rows of text, with tabs between the cells."""
    if quote:
        rows = [[f'"{cell}"' if cell else "" for cell in row] for row in rows]
    return "".join("\t".join(row) + trailing + newline for row in rows)
