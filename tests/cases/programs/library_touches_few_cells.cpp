// expect: copies 40000
// Between steps the C++ library gets a few cells of a 16,000-byte vector, or appends one.
#include <algorithm>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "check.h"

static void stir(int n, int* a, int t) {
  for (int i = 0; i < n; i++) a[i] = (a[i] * 3 + i + t) % 1009;
}

static void spell(int n, char* text, int t) {
  for (int i = 0; i < n; i++) text[i] = (char)((i * 7 + t) % 5);
}

int main() {
  std::vector<int> v(4000), seen;
  v.reserve(4008);
  std::mt19937 source(1);
  std::uniform_int_distribution<int> place(0, 3999);
  for (int t = 0; t < 7; t++) {
    stir((int)v.size(), v.data(), t);
    const int at = place(source);
    v[at] = 0;
    seen.push_back(v[std::clamp(at + 2000, 0, 3999)]);
    seen.push_back(std::clamp(v[900], 100, 800));
    const std::vector<int> window(v.begin() + 2000, v.begin() + 2004);
    seen.push_back(window[3]);
    v.push_back(t);
    v.push_back(t);
    v.pop_back();
  }
  v.push_back(1);
  v.push_back(2);  // Now it moves.
  SHOW_INT(int, "v", v.data(), v.size());

  std::vector<char> text(400);
  const char* letters = text.data();
  spell(400, text.data(), 1);
  std::string copy(letters, letters + 400);
  spell(400, text.data(), 2);
  copy.insert(0, letters, 400);
  std::ostringstream stream;
  spell(400, text.data(), 3);
  stream << std::string_view(letters, 400);
  copy += stream.str();
  SHOW_INT(char, "copy", copy.data(), copy.size());
  SHOW_INT(int, "seen", seen.data(), seen.size());
}
