"""Apply a comment, a resolution or a signature. The workbench and the file viewer share this."""

from rshap_widget.errors import InputError
from rshap_widget.review.review import Review
from rshap_widget.session import commands as do


def remark_on(review: Review, remark: do.Remark) -> Review:
    if isinstance(remark, do.AddComment):
        return review.comment(remark.text, remark.author, remark.on)
    if isinstance(remark, do.ResolveComment):
        return review.resolve(remark.id, remark.author)
    if remark.digest != review.digest:
        raise InputError("The choices or results changed just now. Look at them again, then sign.")
    return review.sign(remark.author)
