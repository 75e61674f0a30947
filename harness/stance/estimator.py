"""What our scikit-learn estimators share: they show and pickle no secret, and no model that they opened."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import BaseEstimator

from ..models.options import without_login
from ..options import Secret
from .comments import Comment

Pairs = Iterable[tuple[str, str] | Comment]


class _Address(str):
    """A server's address that is shown without its password, since a notebook keeps what it shows."""

    def __repr__(self) -> str:
        return repr(without_login(self))


class ModelEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator with the `ModelOptions` among its parameters. It keeps open models in `_opened`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the constructor's arguments. Whatever shows the estimator takes them from here."""
        parameters: dict[str, Any] = super().get_params(deep)
        hidden = {"base_url": _Address, "token": Secret}
        return parameters | {
            name: hide(parameters[name]) for name, hide in hidden.items() if type(parameters[name]) is str
        }

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_opened"}
        return state | {"token": None, "base_url": state["base_url"] and without_login(str(state["base_url"]))}
