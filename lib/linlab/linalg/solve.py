"""Least squares, with or without a ridge penalty and a free bias."""

from .._arrays import Array, Scalar, epsilon, eye, namespace, zeros
from .columns import column_means, column_peaks


def solve_least_squares(X: Array, t: Array, ridge: float, bias: bool) -> tuple[Array, Scalar]:
    """The (w, b) minimising ‖Xw + b − t‖² + ridge·‖w‖²; the shortest such w."""
    xp = namespace(X)
    D = X.shape[1]
    if bias:
        x_mean, t_mean = column_means(X), column_means(t)
        w, _ = solve_least_squares(X - x_mean, t - t_mean, ridge, bias=False)
        return w, t_mean - x_mean @ w
    if D == 0:
        return zeros(0, like=X), 0.0
    if ridge > 0:
        X, t = xp.concat([X, ridge**0.5 * eye(D, like=X)]), xp.concat([t, zeros(D, like=X)])
    scale = column_peaks(X)
    U, s, Vt = xp.linalg.svd(X / scale, full_matrices=False)
    rank = int(xp.count_nonzero(s > s[0] * epsilon(X) * max(X.shape)))
    z = (t @ U[:, :rank]) / s[:rank]
    if rank == D:
        return z @ Vt / scale, 0.0
    if rank == 0:
        return zeros(D, like=X), 0.0
    Q, R = xp.linalg.qr((Vt[:rank, :] * scale).T)
    return Q @ xp.linalg.solve(R.T, z), 0.0
