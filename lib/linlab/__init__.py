"""Linear regression, one topic a module.

X is (N, D), one sample a row; t and y are the (N,) targets and predictions; w is (D,) and b is the
bias, which is never penalised. The cost is J = ‖y − t‖² / (2N), and `lam` is λ in J + λ·R(w).
"""

from .bases import fourier_basis, gaussian_basis, polynomial_basis, sigmoid_basis
from .capstone import fit_predict
from .cross_validation import (
    group_kfold_indices,
    kernel_ridge_cv_costs,
    kfold_indices,
    lasso_cv_costs,
    ridge_cv_costs,
    ridge_loo_costs,
    select_average,
    select_minmax,
)
from .descent import cost_gradient, gradient_descent, gradient_step, numerical_gradient
from .direct import fit_line, fit_linear, least_squares, normal_equations
from .errors import ConvergenceWarning
from .estimator import Regressor
from .generalization import bias_variance, degree_costs, learning_curve, train_test_split
from .kernels import gaussian_kernel, kernel_predict, kernel_ridge, polynomial_kernel
from .large_data import RunningFit, chunked_normal_equations, conjugate_gradient, merge_triangles
from .lasso import fit_lasso, lasso_max_lambda, lasso_path, lasso_step, lq_penalty, soft_threshold
from .learning_rates import best_learning_rate, max_learning_rate, sgd
from .model import absolute_error, add_bias_column, cost, predict, r_squared, rmse, squared_error
from .parts.descents import BatchDescent, MiniBatchDescent, OnlineDescent
from .parts.features import Fourier, Gaussian, Sigmoid, Standardize, Whiten
from .parts.losses import Absolute, Huber, Squared
from .parts.optimizers import ActiveSet, Direct, Newton
from .parts.penalties import L1, L2, Lq
from .parts.polynomial import Polynomial
from .parts.proximal import Proximal
from .reading import fit_huber, fit_weighted, leverage, one_hot
from .ridge import fit_ridge, l2_penalty, ridge_cost, ridge_gradient, ridge_solution
from .scaling import standardize, whiten
from .selection import cv_costs, select_model
from .summary import Summary
from .uncertainty import bootstrap_weights, noise_variance, prediction_errors, standard_errors
from .vectorization import cost_surface, predict_many, squared_distances

__all__ = [
    "Absolute",
    "ActiveSet",
    "BatchDescent",
    "ConvergenceWarning",
    "Direct",
    "Fourier",
    "Gaussian",
    "Huber",
    "L1",
    "L2",
    "Lq",
    "MiniBatchDescent",
    "Newton",
    "OnlineDescent",
    "Polynomial",
    "Proximal",
    "Regressor",
    "RunningFit",
    "Sigmoid",
    "Squared",
    "Standardize",
    "Summary",
    "Whiten",
    "absolute_error",
    "add_bias_column",
    "best_learning_rate",
    "bias_variance",
    "bootstrap_weights",
    "chunked_normal_equations",
    "conjugate_gradient",
    "cost",
    "cost_gradient",
    "cost_surface",
    "cv_costs",
    "degree_costs",
    "fit_huber",
    "fit_lasso",
    "fit_line",
    "fit_linear",
    "fit_predict",
    "fit_ridge",
    "fit_weighted",
    "fourier_basis",
    "gaussian_basis",
    "gaussian_kernel",
    "gradient_descent",
    "gradient_step",
    "group_kfold_indices",
    "kernel_predict",
    "kernel_ridge",
    "kernel_ridge_cv_costs",
    "kfold_indices",
    "l2_penalty",
    "lasso_cv_costs",
    "lasso_max_lambda",
    "lasso_path",
    "lasso_step",
    "learning_curve",
    "least_squares",
    "leverage",
    "lq_penalty",
    "max_learning_rate",
    "merge_triangles",
    "noise_variance",
    "normal_equations",
    "numerical_gradient",
    "one_hot",
    "polynomial_basis",
    "polynomial_kernel",
    "predict",
    "predict_many",
    "prediction_errors",
    "r_squared",
    "ridge_cost",
    "ridge_cv_costs",
    "ridge_gradient",
    "ridge_loo_costs",
    "ridge_solution",
    "rmse",
    "select_average",
    "select_minmax",
    "select_model",
    "sgd",
    "sigmoid_basis",
    "soft_threshold",
    "squared_distances",
    "squared_error",
    "standard_errors",
    "standardize",
    "train_test_split",
    "whiten",
]
