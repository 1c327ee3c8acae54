#include <math.h>
#include <stddef.h>

static double sigmoid(double z) { return 1.0 / (1.0 + exp(-z)); }

/* The gradient of the summed log loss with a ridge penalty. Labels are 0 or 1. */
void logistic_gradient(size_t n, size_t p, const double *X, const int *y, const double *beta,
                       double ridge, double *grad)
{
    for (size_t j = 0; j < p; j++)
        grad[j] = ridge * beta[j];

    for (size_t i = 0; i < n; i++) {
        double eta = 0.0;
        for (size_t j = 0; j < p; j++)
            eta += X[i * p + j] * beta[j];
        double residual = sigmoid(eta) - y[i];
        for (size_t j = 0; j < p; j++)
            grad[j] += residual * X[i * p + j];
    }
}
