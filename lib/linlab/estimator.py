"""The recipe in one object: basis + loss + penalty + optimiser."""

from dataclasses import dataclass, field
from typing import Any, Self

from ._arrays import Array
from ._checks import check
from .model import predict, r_squared
from .parts.base import Part, checked_like_training, fresh_copy
from .parts.features import FeatureMap
from .parts.losses import Loss, Squared
from .parts.optimizers import ActiveSet, Direct, Optimizer
from .parts.penalties import Lq, Penalty
from .parts.proximal import Proximal


@dataclass(eq=False)
class Regressor(Part):
    """y = scaling(basis(X))·w + b, with the (w, b) that minimises mean loss(y, t) + penalty(w).

    `Regressor()` is plain least squares. Left out, the optimiser is the most exact that suits the
    loss and penalty. After `fit`, `coef_` is w and `intercept_` is b. It works in scikit-learn's
    Pipeline and GridSearchCV, with settings such as `penalty__lam` and `basis__degree`.
    """

    basis: FeatureMap | None = None
    loss: Loss = field(default_factory=Squared)
    penalty: Penalty | None = None
    optimizer: Optimizer | None = None
    scaling: FeatureMap | None = None

    def fit(self, X: Array, t: Array) -> Self:
        """X is (N, D) and t is (N,)."""
        self._check_parts()
        X, t = check(X=X, t=t)
        features, maps = X, []
        for feature_map in filter(None, (self.basis, self.scaling)):
            maps.append(fresh_copy(feature_map).fit(features))
            features = maps[-1].transform(features)
        penalty = (self.penalty or Lq(0.0)).as_lq()
        optimizer = self.optimizer or _best_optimizer(self.loss, penalty)
        self.coef_, self.intercept_ = optimizer.minimize(features, t, self.loss, penalty)
        self.maps_, self.n_features_in_ = maps, X.shape[1]
        return self

    def predict(self, X: Array) -> Array:
        """X is (N, D) and the result is (N,)."""
        features = checked_like_training(self, X)
        for feature_map in self.maps_:
            features = feature_map.transform(features)
        return predict(features, self.coef_, self.intercept_)

    def score(self, X: Array, t: Array) -> float:
        """R² on these rows: higher is better."""
        return float(r_squared(self.predict(X), t))

    def _check_parts(self) -> None:
        for name, (method, example) in _PARTS.items():
            part = getattr(self, name)
            left_out = part is None and name != "loss"
            if not left_out and (isinstance(part, type) or not hasattr(part, method)):
                raise TypeError(f"{name} must be a part such as {example}, not {part!r}")

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so only then is it imported."""
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())


_PARTS = {
    "basis": ("transform", "Polynomial(3)"),
    "loss": ("derivative", "Squared()"),
    "penalty": ("as_lq", "L2(0.1)"),
    "optimizer": ("minimize", "Direct()"),
    "scaling": ("transform", "Standardize()"),
}


def _best_optimizer(loss: Loss, penalty: Lq) -> Optimizer:
    if isinstance(loss, Squared) and penalty.q in (1, 2):
        return Direct() if penalty.q == 2 else ActiveSet()
    return Proximal()
