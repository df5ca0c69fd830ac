"""Both sides of one of a case's expectations. Rows are dicts, and their order does not count."""

from dataclasses import dataclass, field

from integration_tests.automate_dv.published import Case, Expected


def without(rows, others):
    """Each of the others takes away one equal row, so that duplicates show."""
    rest = list(rows)
    for row in others:
        if row in rest:
            rest.remove(row)
    return rest


@dataclass(frozen=True)
class Comparison:
    case: Case
    shape: object
    expected: Expected
    delivered: list  # for each staging table, all of its rows so far
    theirs: list
    ours: list
    rejected: list  # the load date and record source of each row in our error tables
    foreseen_rejections: list = field(default_factory=list)

    def differences(self):
        """One line for each; none if the sides agree."""
        sides = {
            "only theirs": without(self.theirs, self.ours),
            "only ours": without(self.ours, self.theirs),
            "rejected": without(self.rejected, self.foreseen_rejections),
            "not rejected": without(self.foreseen_rejections, self.rejected),
        }
        return [
            f"{self.case.id}, {side}: " + ", ".join(f"{name}={row[name]}" for name in sorted(row))
            for side, rows in sides.items()
            for row in rows
        ]
