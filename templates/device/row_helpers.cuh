// The bytes of one row or array that a function touches, and those that it writes.
struct Touched {
  Span all = {UINTPTR_MAX, 0}, written = {UINTPTR_MAX, 0};
  bool is_tested = false;  // It is a row, or steers subscripts. Other arrays have their own guards.
  uintptr_t base = 0;
};

// What a launcher learns by following a function's subscripts, with no work done on the cells.
// While it does, row n starts n << 39 bytes after its view.
struct RowSurvey {
  static constexpr int row_bits = 39;
  static constexpr size_t window_bytes = size_t{1} << 18;
  struct Window {
    uintptr_t begin;
    std::vector<char> bytes;
  };
  void* stream;
  mutable bool is_usable = true;
  mutable std::vector<Touched> rows = {};
  mutable std::map<std::pair<int64_t, int64_t>, size_t> numbers = {};  // By table and place in it.
  mutable std::map<std::pair<int64_t, uintptr_t>, Touched> arrays = {};
  mutable std::map<uintptr_t, Window> windows = {};  // Of the memory that was read, by their ends.
  mutable std::vector<char> room = {};
};

inline RowSurvey row_survey(void* stream = nullptr) { return {stream}; }

inline void abandon_survey(const RowSurvey& survey) { survey.is_usable = false; }

inline bool is_sound(const RowSurvey& survey) { return survey.is_usable; }

// Stands for row_start, in cells of `unit` bytes.
inline int64_t survey_row(const RowSurvey& survey, int64_t table, int64_t place, uint64_t address,
                          int64_t unit) {
  const auto known = survey.numbers.emplace(std::make_pair(table, place), survey.rows.size());
  if (known.second) survey.rows.push_back({{UINTPTR_MAX, 0}, {UINTPTR_MAX, 0}, true, address});
  const uint64_t number = known.first->second;
  if (number >> (62 - RowSurvey::row_bits) != 0) survey.is_usable = false;
  return survey.is_usable ? static_cast<int64_t>(number << RowSurvey::row_bits) / unit : 0;
}

// Gives the cell's address. A `group` is the views of one array, or negative for any view of rows.
template <typename T>
uintptr_t survey_cell(const RowSurvey& survey, int64_t group, const T* view, int64_t subscript,
                      bool is_written, bool steers = false) {
  const uintptr_t offset = static_cast<uintptr_t>(subscript) * sizeof(T);
  const uintptr_t number =
      (offset + (uintptr_t{1} << (RowSurvey::row_bits - 1))) >> RowSurvey::row_bits;
  if (group < 0 && number >= survey.rows.size()) survey.is_usable = false;
  const auto own = reinterpret_cast<uintptr_t>(view);
  if (!survey.is_usable) return 0;
  Touched& it = group < 0 ? survey.rows[number] : survey.arrays[std::make_pair(group, own)];
  const uintptr_t base = group < 0 ? it.base : own;
  if (base == 0) return 0;  // The C does not touch it.
  const uintptr_t cell = base + offset - (group < 0 ? number << RowSurvey::row_bits : 0);
  if (cell > UINTPTR_MAX / 2) survey.is_usable = false;
  for (Span* span : {&it.all, is_written ? &it.written : &it.all})
    *span = {std::min(span->begin, cell), std::max<uintptr_t>(span->end, cell + sizeof(T))};
  it.is_tested |= steers;
  return survey.is_usable ? cell : 0;
}

// Reads a cell whose value steers subscripts. Unless it `exists`, the C may not read it.
template <typename T>
T survey_peek(const RowSurvey& survey, int64_t group, const T* view, int64_t subscript,
              bool exists) {
  const uintptr_t cell = survey_cell(survey, group, view, subscript, false, true);
  if (cell == 0) return T{};
  auto window = survey.windows.upper_bound(cell);
  const char* from = reinterpret_cast<const char*>(cell);
  if (window == survey.windows.end() || window->second.begin > cell) {
    survey.room.resize(RowSurvey::window_bytes);
    char* const room = survey.room.data();
    const Span part = read_around(cell, exists, room, survey.room.size(), survey.stream);
    if (part.begin == part.end) return survey.is_usable = false, T{};
    window = survey.windows.end();
    if (part.begin < part.end) {
      RowSurvey::Window read = {part.begin, {room, room + (part.end - part.begin)}};
      window = survey.windows.emplace(part.end, std::move(read)).first;
    }
  }
  if (window != survey.windows.end()) {
    if (window->first < cell + sizeof(T)) return survey.is_usable = false, T{};
    from = &window->second.bytes[cell - window->second.begin];
  }
  if (std::is_same<T, bool>::value) return *from != 0;
  T value;
  memcpy(&value, from, sizeof value);
  return value;
}

// Whether nothing that is written meets anything else, where either is tested here.
inline bool rows_are_apart(const RowSurvey& survey) {
  std::vector<Touched> parts = survey.rows;
  for (const auto& it : survey.arrays) parts.push_back(it.second);
  std::vector<uintptr_t> begins[2], ends[2];  // By whether they are tested.
  for (const Touched& it : parts) {
    if (it.all.begin >= it.all.end) continue;
    begins[it.is_tested].push_back(it.all.begin);
    ends[it.is_tested].push_back(it.all.end);
  }
  for (auto* it : {&begins[0], &begins[1], &ends[0], &ends[1]}) std::sort(it->begin(), it->end());
  const auto meeting = [&](Span span, int kind) {
    const std::vector<uintptr_t>&first = begins[kind], &last = ends[kind];
    return (std::lower_bound(first.begin(), first.end(), span.end) - first.begin()) -
           (std::upper_bound(last.begin(), last.end(), span.begin) - last.begin());
  };
  return survey.is_usable && std::all_of(parts.begin(), parts.end(), [&](const Touched& it) {
           if (it.written.begin >= it.written.end) return true;
           return it.is_tested ? meeting(it.written, 0) + meeting(it.written, 1) == 1
                               : meeting(it.written, 1) == 0;
         });
}
