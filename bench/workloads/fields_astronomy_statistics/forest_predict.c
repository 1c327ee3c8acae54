#include <stddef.h>

typedef struct {
  int feature; /* negative in a leaf */
  int left, right;
  float value; /* the threshold, or a leaf's prediction */
} Node;

/* The mean prediction of a forest of regression trees. */
void forest_predict(int nrows, int nfeatures, const float *X, int ntrees, const int *roots,
                    const Node *nodes, float *prediction) {
  for (int i = 0; i < nrows; ++i) {
    const float *row = X + (size_t)i * nfeatures;
    float sum = 0.0f;
    for (int t = 0; t < ntrees; ++t) {
      int at = roots[t];
      while (nodes[at].feature >= 0)
        at = row[nodes[at].feature] <= nodes[at].value ? nodes[at].left : nodes[at].right;
      sum += nodes[at].value;
    }
    prediction[i] = sum / ntrees;
  }
}
