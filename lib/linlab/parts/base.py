"""What every part shares: settings that can be read, changed and copied, as scikit-learn asks."""

import copy
import dataclasses
from typing import Any, Self, TypeVar

from ..errors import NotFitted

T = TypeVar("T")


@dataclasses.dataclass
class Part:
    """A dataclass whose fields are its settings. What `fit` learns has a name that ends in _."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings. With `deep`, also those of each part, as `penalty__lam`."""
        params = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        parts = {name: part for name, part in params.items() if hasattr(part, "get_params")}
        for name, part in parts.items() if deep else ():
            params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change settings, named as in `get_params`. A part is replaced before it is adjusted."""
        for key, value in sorted(params.items()):
            if key not in self.get_params():
                known = ", ".join(self.get_params()) or "none"
                raise ValueError(f"{type(self).__name__} has no setting {key}; it has {known}")
            name, _, inner = key.partition("__")
            if inner:  # on a copy, since other models may share that part
                value = fresh_copy(getattr(self, name)).set_params(**{inner: value})
            setattr(self, name, value)
        return self


def fresh_copy(model: T) -> T:
    """A copy to fit, so that nothing learned passes between it and the original."""
    clone = getattr(model, "__sklearn_clone__", None)
    return clone() if clone else copy.deepcopy(model)


def require_fitted(model: Any) -> None:
    if not hasattr(model, "n_features_in_"):
        raise NotFitted(f"this {type(model).__name__} is not fitted yet: call fit first")
