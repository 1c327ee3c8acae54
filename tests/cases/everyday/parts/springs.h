// What methods_in_another_file.cpp knows of springs.cpp.
#include <vector>

namespace springs {

struct Point {
  Point(float x, float y);
  float x, y;
};

Point operator+(const Point& a, const Point& b);
float length(const Point& p);
float length(float x);

template <typename T>
T clamped(T x, T most);

class Net {
 public:
  explicit Net(int n);
  float force(int i) const;
  static void stiffen();

 private:
  std::vector<float> rest_;
};

}  // namespace springs
