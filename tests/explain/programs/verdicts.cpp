// As in verdicts.c.
namespace grid {

template <typename T>
void scale(int n, T* x) {
  for (int i = 0; i < n; ++i) x[i] *= 2;  // => parallel threads
}

template <typename T>
void never_used(int n, T* x) {
  for (int i = 0; i < n; ++i) x[i] = 0;  // => host host if:host
}

struct Line {
  float cells[64];

  float total() const {
    float sum = 0;
    for (const float cell : cells) sum += cell;  // => reduction threads sum:+
    return sum;
  }
};

}  // namespace grid

const auto fill = [](int n, int* x) {
  for (int i = 0; i < n; ++i) x[i] = i;  // => host host
};

int main() {
  float floats[8] = {};
  int ints[8] = {};
  grid::scale(8, floats);
  grid::scale(8, ints);
}
