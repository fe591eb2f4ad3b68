"""A workbench's browsers, without a browser."""

from rshap_widget.session import commands as do


def seat(workbench):
    """That of whoever acted last, once it shows the answer."""
    workbench.wait()
    return workbench._parts.screen.active


def shown(workbench):
    return seat(workbench).snapshots


class Person:
    """Sends what a browser sends, and reads what it is sent."""

    def __init__(self, workbench, name):
        self.workbench, self.name = workbench, name
        self.do("join", keeps_work=True)

    def do(self, verb, /, gesture=None, **fields):
        command = {"do": verb, **fields}
        request = do.Request(
            id="", command=command, browser=self.name, author=self.name, gesture=gesture
        )
        return self.workbench._parts.screen.respond(request)

    def bound(self, name, key="0", **ends):
        edit = {"do": "change_condition", "key": key, **ends}
        return self.do("edit_subspace", target="candidate", name=name, edit=edit)

    @property
    def sees(self):
        self.workbench.wait()
        return self.workbench._parts.screen._seat_of[self.name].snapshots
