"""The signs, currencies and separators that spreadsheets write around and within a number."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

_MINUS = dict.fromkeys(map(ord, "−–—‒‐‑"), "-")
_SIGNS = "".join(c for c in map(chr, range(0x2100)) if unicodedata.category(c) == "Sc")
# Where these are at home, the decimal mark is a comma.
_CONTINENTAL = r"€|EUR|R\$|BRL|SEK|NOK|DKK|PLN|CZK|HUF|kr\.?|zł|Kč|Ft|₽|₺|₫"
_CODES = r"USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|MXN|ZAR|S?Fr\.?|Rs\.?"
CURRENCY = rf"{_CONTINENTAL}|{_CODES}|(?:US|CA|AU|NZ|HK|MX|[ACS])\$|[{_SIGNS}]"

_SHAPE = re.compile(r"(?P<mantissa>\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# 1,234 or 1.234: the mark may be a decimal one, or set off thousands.
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def other_mark(mark: str) -> str:
    return "." if mark == "," else ","


@dataclass(frozen=True)
class Numeral:
    """A number as it was written, before its decimal mark is known."""

    digits: str
    """With its points and commas, and any exponent."""
    is_negative: bool = False
    is_percentage: bool = False
    usual_mark: str | None = None
    """The decimal mark that goes with its currency, written as it is."""

    @property
    def reads_either_way(self) -> bool:
        return bool(_EITHER_WAY.fullmatch(self.digits))

    @property
    def shown_mark(self) -> str | None:
        """The decimal mark that its digits show. A mark that repeats sets off thousands."""
        marks = [c for c in self.digits if c in ".,"]
        if not marks or self.reads_either_way:
            return None
        last = marks[-1]
        return last if marks.count(last) == 1 else other_mark(last)

    @property
    def money_mark(self) -> str | None:
        """Money seldom has three decimals, so $1,200 and 1.200 € settle the mark. $1.200 cannot."""
        if self.reads_either_way and self.usual_mark and self.usual_mark not in self.digits:
            return self.usual_mark
        return None

    def value(self, mark: str) -> float:
        """``mark`` is the decimal mark, unless the digits show their own."""
        mark = self.shown_mark or mark
        size = float(self.digits.replace(other_mark(mark), "").replace(",", "."))
        if self.is_percentage:
            size = float(Decimal(repr(size)) / 100)
        return -size if self.is_negative and size else size


def _is_well_formed(numeral: Numeral) -> bool:
    """Whether any marks in the whole part set off thousands, or lakhs and crores."""
    shape = _SHAPE.fullmatch(numeral.digits)
    if shape is None:
        return False
    mark = numeral.shown_mark
    if mark is None:
        return True
    separator = other_mark(mark)
    whole, _, decimals = shape["mantissa"].partition(mark)
    grouped = rf"\d{{1,3}}([{separator}]\d{{2,3}})*[{separator}]\d{{3}}"
    is_regular = separator not in whole or re.fullmatch(grouped, whole) is not None
    return is_regular and re.fullmatch(r"\d*", decimals) is not None


def _without_currency(text: str) -> tuple[str, str | None]:
    """The rest of the text, and the decimal mark that usually goes with that currency."""
    currency = re.search(CURRENCY, text)
    if currency is None:
        return text, None
    before = text[: currency.start()]
    after = text[currency.end() :]
    is_in_front = not re.search(r"\d", before)
    if is_in_front:
        rest = f"{before}{after}".strip()
    elif re.search(r"\d", after):
        return text, None
    else:
        rest = f"{before.rstrip()}{after}".strip()
    # English puts the euro sign right before the digits.
    if re.fullmatch(_CONTINENTAL, currency[0]) and not re.search(r"€\(?\d", text):
        return rest, ","
    return rest, "." if is_in_front else None


def _without_sign(text: str) -> tuple[str, bool]:
    """The rest, and whether a dash on either side or accounting brackets made it negative."""
    for negative in (r"\((.*)\)", r"-(.*)", r"(.*)-"):
        signed = re.fullmatch(negative, text)
        if signed:
            return signed[1].strip(), True
    return text.removeprefix("+").strip(), False


def numeral_in(text: str) -> Numeral | None:
    """``None`` if the text is not one number."""
    if any(unicodedata.category(c) == "No" for c in text):
        return None  # A footnote's ² would turn into a digit.
    text = unicodedata.normalize("NFKC", text).translate(_MINUS)
    text = " ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split())
    rest, usual_mark = _without_currency(text)
    if rest == "-" and rest != text:
        return Numeral("0")
    is_percentage = bool(re.search(r"%\)?$", rest))
    rest = re.sub(r" ?%(?=\)?$)", "", rest)
    rest = re.sub(r"(?<=\d[.,])--?(?=\)?$)", "00", rest)  # 12.- has no cents.
    rest, is_negative = _without_sign(rest)
    digits = re.sub(r"(?<=\d)[ '’ʼ](?=\d{3}(?!\d))", "", rest)
    numeral = Numeral(digits, is_negative, is_percentage, usual_mark)
    return numeral if _is_well_formed(numeral) else None


def numeral_in_cell(cell: str) -> Numeral | None:
    """In a spreadsheet, a dash alone is how the accounting formats write zero."""
    if cell.strip().translate(_MINUS) == "-":
        return Numeral("0")
    return numeral_in(cell)
