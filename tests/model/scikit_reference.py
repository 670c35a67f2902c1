"""Prints scikit-learn's log likelihood, then its mean and deviation at each query.

Usage: scikit_reference.py READINGS QUERIES. One line of output for each kernel.
"""

import sys

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

readings = np.loadtxt(sys.argv[1])
queries = np.loadtxt(sys.argv[2])
for kernel in (
    kernels.RBF(0.3),
    kernels.Matern(0.3, nu=0.5),
    kernels.Matern(0.3, nu=1.5),
    kernels.Matern(0.3, nu=2.5),
    kernels.RationalQuadratic(0.3, alpha=0.7),
):
    model = GaussianProcessRegressor(1.5 * kernel + 0.2, alpha=0.01, optimizer=None)
    model.fit(readings[:, :2], readings[:, 2])
    answers = np.column_stack(model.predict(queries, return_std=True))
    print(model.log_marginal_likelihood_value_, *answers.ravel())
