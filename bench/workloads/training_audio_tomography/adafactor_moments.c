#include <stddef.h>

/* Updates the factored second moment: running means of the squared gradient by row and column. */
void adafactor_moments(size_t rows, size_t cols, const float *grad, float beta2, float eps,
                       float *row_var, float *col_var)
{
    for (size_t j = 0; j < cols; j++)
        col_var[j] *= beta2;

    for (size_t i = 0; i < rows; i++) {
        float row_sum = 0.0f;
        for (size_t j = 0; j < cols; j++) {
            float g2 = grad[i * cols + j] * grad[i * cols + j] + eps;
            row_sum += g2;
            col_var[j] += (1.0f - beta2) * g2 / rows;
        }
        row_var[i] = beta2 * row_var[i] + (1.0f - beta2) * row_sum / cols;
    }
}
