"""What the user says about how to read a table."""

from msgspec import Struct


class Reading(Struct, frozen=True, omit_defaults=True):
    targets: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ()
    weights: str | None = None
    categorical: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    na: tuple[str, ...] = ()
    sheet: str | None = None
    intercept: bool = True  # without one, a category needs an indicator for every level

    @property
    def table_options(self) -> list[str]:
        """The options given that only a table can obey."""
        given = {
            "target": self.targets, "weights": self.weights, "categorical": self.categorical,
            "exclude": self.exclude, "na": self.na, "sheet": self.sheet,
        }  # fmt: skip
        return [f"--{option}" for option, value in given.items() if value]
