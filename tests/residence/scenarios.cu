// Plays the host's part by hand. The program runs the one scenario that its argument names.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "host_code.h"
#include "regions.cuh"
#include "residence.h"

#define CHECK(condition) \
  ((condition) ? void() : (std::printf("line %d: %s\n", __LINE__, #condition), std::exit(2)))

namespace {

using namespace heddle_residence;
using Cells = std::vector<unsigned>;

size_t up = 0, down = 0, transfers = 0;

void count(const Copy& copy) {
  (copy.is_upload ? up : down) += copy.bytes;
  ++transfers;
}

// Since the last time.
bool has_moved(size_t bytes_up, size_t bytes_down) {
  const bool is_so = up == bytes_up && down == bytes_down;
  if (!is_so) std::printf("%zu up, %zu down\n", up, down);
  up = down = transfers = 0;
  return is_so;
}

Hull hull_of(const unsigned* cells, size_t n) { return {as_address(cells), as_address(cells + n)}; }
Hull hull_of(const Cells& cells) { return hull_of(cells.data(), cells.size()); }

unsigned fetched(const unsigned& cell) {
  host_reads(hull_of(&cell, 1), "");
  return cell;
}

unsigned* mapped(size_t bytes, int sharing) {
  return static_cast<unsigned*>(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0));
}

void only_needed_bytes_move() {
  Cells x(1000, 1), y(1000, 0), t(1000, 0);
  for (int step = 0; step < 3; ++step) mix({1000, x.data(), y.data()});
  CHECK(has_moved(8000, 0) && held_bytes() == 8000);
  errno = 77;
  CHECK(fetched(y[7]) == 26 && fetched(x[7]) == 1 && has_moved(0, 4) && errno == 77);
  host_writes(hull_of(&x[9], 1), "");
  x[9] = 5;
  mix({1000, x.data(), t.data(), 1, 0, true});
  CHECK(fetched(t[9]) == 6 && has_moved(4, 4));
  host_releases(hull_of(t));
  settle_all("");
  CHECK(y[999] == 26 && has_moved(0, 3996) && held_bytes() == 0);
}

void an_alias_reads_what_is_overwritten() {
  Cells y(100, 4);
  mix({100, y.data(), y.data(), 1, 0, true});
  CHECK(fetched(y[99]) == 5);
  settle_all("");
}

void cell_by_cell_is_cheap() {
  Cells y(1 << 16, 1);
  for (const bool writes : {false, true}) {
    mix({1 << 16, y.data(), y.data()});
    transfers = 0;
    for (unsigned& cell : y) {
      (writes ? host_writes : host_reads)(hull_of(&cell, 1), "");
      CHECK(cell == (writes ? 21 : 5));
    }
    CHECK(transfers < 20);
  }
  settle_all("");
}

void cells_are_released_one_by_one() {
  Cells y(1 << 16, 1);
  mix({1 << 16, y.data(), y.data()});
  for (size_t i = 0; i < y.size(); i += 2) {
    host_releases(hull_of(&y[i], 1));
    y[i] = 7;
  }
  CHECK(held_bytes() == 0 && y[0] == 7 && y[1] == 5 && y[9000] == 7 && y[65535] == 5);
}

void growth_is_not_quadratic() {
  Cells y(64 * 500, 0);
  size_t moves = 0;
  const Mirror* last = nullptr;
  for (int rows = 1; rows <= 500; ++rows) {
    unsigned* row = &y[64 * (rows - 1)];
    mix({64, row, row, 64});
    mix({64 * rows, y.data(), y.data(), 64});
    const Mirror* now = own_table->find(hull_of(y.data(), 1));
    moves += std::exchange(last, now) != now;
  }
  CHECK(moves < 14 && has_moved(4 * y.size(), 0) && fetched(y[64 * 498]) == 21);
  settle_all("");
}

void some_memory_never_stays() {
  Cells x(100, 1), small(15, 0), local(100, 0);
  unsigned* shared = mapped(4096, MAP_SHARED);
  heddle_host::unannounced = hull_of(local);
  for (unsigned* y : {small.data(), local.data(), shared}) {
    const int n = y == small.data() ? 15 : 100;
    mix({n, x.data(), y});
    CHECK(y[14] == 2);
    y[14] = 10;
    mix({n, x.data(), y});
    CHECK(y[14] == 32);
  }
  CHECK(held_bytes() == 400);
  settle_all("");
}

void a_small_global_has_possible_cells() {
  static struct {
    unsigned y[4], rest[400];
  } globals;
  for (unsigned expected : {1, 41}) {
    mix({4, globals.y, globals.y, 1, 300});
    CHECK(globals.y[3] == expected);
    globals.y[3] = globals.rest[200] = 10;
  }
  host_allocates("");
  CHECK(held_bytes() == 0 && globals.rest[200] == 10);
}

void a_read_only_page_lies_between_cells() {
  unsigned* y = mapped(3 * 4096, MAP_PRIVATE);
  mprotect(y + 1024, 4096, PROT_READ);
  mix({2049, y, y, 2048});
  settle_all("");
  CHECK(y[0] == 1 && y[2048] == 1);
}

void another_thread_writes_between_cells() {
  Cells y(1000, 0);
  std::atomic<int> turn{0};
  std::thread other([&] {
    while (turn != 1) std::this_thread::yield();
    y[501] = 9;
    turn = 2;
  });
  mix({1000, y.data(), y.data(), 2});
  turn = 1;
  while (turn != 2) std::this_thread::yield();
  host_may_signal("");
  CHECK(held_bytes() == 0 && y[500] == 1 && y[501] == 9);
  other.join();
}

void library_threads_do_not_count() {
  Cells y(1000, 0);
  std::thread([] { pause(); }).detach();
  note_library_threads();
  mix({1000, y.data(), y.data()});
  host_may_signal("");
  CHECK(held_bytes() == 4000);
  settle_all("");
}

void a_thread_ends_with_data_on_the_device() {
  Cells y(1000, 0);
  std::thread([&] { mix({1000, y.data(), y.data()}); }).join();
  CHECK(y[999] == 1);
}

void large_copies_are_shared() {
  Cells y(3 << 20);
  std::iota(y.begin(), y.end(), 0);
  for (const int possible : {0, 1 << 21}) {
    mix({static_cast<int>(y.size()) - possible, y.data(), y.data(), 1001, possible});
    settle_all("");
  }
  for (unsigned i = 0; i < y.size(); ++i)
    CHECK(y[i] == (i % 1001 != 0 ? i : i < 1 << 20 ? 16 * i + 5 : 4 * i + 1));
}

void rows_stay_and_pointers_do_not() {
  std::vector<Cells> cells(100, Cells(50, 0));
  std::vector<unsigned*> rows;
  for (Cells& row : cells) rows.push_back(row.data());
  raise_rows(100, 50, rows.data());
  CHECK(transfers < 10);
  up = down = 0;
  raise_rows(100, 50, rows.data());
  CHECK(has_moved(800, 0) && footprints == 1 && rows[3] == cells[3].data());
  Cells other(50, 7);
  rows[3] = other.data();
  raise_rows(100, 50, rows.data());
  settle_all("");
  CHECK(cells[2][49] == 3 && cells[3][0] == 2 && other[49] == 8);
}

void hulls_are_remembered() {
  for (const bool by_extremes : {false, true}) {
    Cells index(500, 2), x(2000), y(500);
    std::iota(x.begin(), x.end(), 0);
    footprints = 0;
    for (int step = 0; step < 3; ++step) gather(500, index.data(), x.data(), y.data(), by_extremes);
    CHECK(by_extremes || footprints == 1);
    host_writes(hull_of(&index[9], 1), "");
    index[9] = 400;
    gather(500, index.data(), x.data(), y.data(), by_extremes);
    CHECK(fetched(y[9]) == 400);
    mix({500, index.data(), index.data()});
    gather(500, index.data(), x.data(), y.data(), by_extremes);
    CHECK(fetched(y[9]) == 1601 && fetched(y[8]) == 9);
    settle_all("");
  }
}

// The card has 100,000 bytes.
void a_full_card() {
  std::vector<Cells> arrays(5, Cells(10000, 0));
  for (int round = 0; round < 2; ++round) {
    for (Cells& y : arrays) CHECK(mix({10000, y.data(), y.data()}));
  }
  CHECK(held_bytes() == 80000);
  Mix greedy = {10000, arrays[4].data(), arrays[4].data()};
  greedy.scratch_bytes = 50000;
  CHECK(mix(greedy));
  greedy.scratch_bytes = 90000;
  CHECK(!mix(greedy) && arrays[4][9] == 85 && arrays[0][9] == 5);
  Cells large(30000, 0);
  CHECK(mix({20000, large.data(), large.data()}) && mix({24000, large.data(), large.data()}));
  CHECK(!mix({30000, large.data(), large.data()}) && large[0] == 21 && large[29999] == 1);
}

void a_missed_write() {
  Cells x(100, 1), y(100, 0);
  mix({100, x.data(), y.data()});
  x[5] = 2;
  mix({100, x.data(), y.data()});
}

void a_missed_read() {
  Cells y(100, 0);
  mix({100, y.data(), y.data(), 2});
  CHECK(y[0] != 0 && y[0] != 1 && y[1] == 0 && fetched(y[0]) == 1);
  settle_all("");
}

// Host and device take turns at random on one block of memory, beside a model of it.
void random_turns() {
  constexpr int size = 6000;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 dice(seed);
    const auto below = [&](int limit) { return static_cast<int>(dice() % limit); };
    Cells real(size, seed), model = real;
    heddle_host::unannounced = seed % 4 == 0 ? hull_of(&real[3000], 40) : Hull();
    for (int turn = 0; turn < 400; ++turn) {
      const int n = 1 + below(below(3) == 0 ? 24 : 900);
      const int at = below(size - n - 200), kind = below(16);
      const Hull hull = hull_of(&real[at], n);
      if (kind < 9) {
        int from = below(size - n);
        if (std::abs(from - at) < n) from = at;
        Mix it = {n, &model[from], &model[at], 1 + below(2), kind < 3 ? below(200) : 0};
        it.overwrites = it.step == 1 && below(3) == 0;
        it.fails = below(25) == 0;
        for (int i = 0; i < n; ++i) it.apply(i);
        it.x = &real[from];
        it.y = &real[at];
        mix(it);
      } else if (kind < 14) {
        kind < 11 ? host_reads(hull, "") : kind < 13 ? host_writes(hull, "") : host_releases(hull);
        CHECK(kind == 13 || std::equal(&real[at], &real[at + n], &model[at]));
        for (int i = at; i < at + n && kind >= 11; ++i) real[i] = model[i] = dice();
      } else if (below(8) == 0) {
        (kind == 14 ? settle_all : host_allocates)("");
      }
    }
    settle_all("");
    CHECK(real == model);
  }
}

// These run under HEDDLE_OFFLOAD=auto.
Mix costing(double operations, Cells& y, double in_order = 0) {
  Mix it = {static_cast<int>(y.size()), y.data(), y.data()};
  it.work = {operations, 1, in_order, false};
  return it;
}

void small_work_starts_nothing() {
  Cells y(1000, 0);
  for (int step = 0; step < 1000; ++step) CHECK(!mix(costing(1000, y)));
  CHECK(!mix(costing(1e7, y)) && !mix(costing(1e12, y, 1e12)));
  CHECK(heddle_process::device_owner == 0);
}

void medium_calls_add_up() {
  Cells y(1000, 0), other(100, 0);
  int on_host = 0;
  while (on_host < 1000 && !mix(costing(1e7, y))) ++on_host;
  CHECK(on_host > 3 && on_host < 100 && mix(costing(1e7, y)));
  CHECK(!mix(costing(100, other)) && heddle_host::small_host_calls == 1 && held_bytes() == 4000);
  CHECK(mix(costing(100, y)));
  for (int step = 0; step < 20; ++step) mix(costing(100, y));
  CHECK(!mix(costing(100, y)));
  unsigned expected = 0;
  for (int step = 0; step < on_host + 24; ++step) expected = 4 * expected + 1;
  CHECK(y[5] == expected);
}

void data_that_never_stays_is_seldom_bought() {
  Cells y(1 << 18, 0);
  CHECK(mix(costing(1e11, y)));
  int on_device = 0;
  for (int step = 0; step < 300; ++step) {
    host_writes(hull_of(y), "");
    on_device += mix(costing(3e5, y));
  }
  CHECK(on_device < 10);
  settle_all("");
}

void a_guess_gives_way_to_the_hulls() {
  Cells y(1 << 20, 0);
  Mix it = costing(100, y);
  it.step = 1 << 19;
  CHECK(mix(costing(1e11, y)));
  settle_all("");
  CHECK(!mix(it) && !mix(it));
  it.work.is_guessed = true;
  int on_host = 0;
  while (on_host < 20 && !mix(it)) ++on_host;
  CHECK(on_host < 20);
  settle_all("");
}

void device_memory_needs_the_device() {
  Cells y(4, 0);
  void* x = nullptr;
  cudaMalloc(&x, 16);
  cudaMemcpy(x, y.data(), 16, cudaMemcpyHostToDevice);
  Mix it = costing(4, y);
  it.x = static_cast<unsigned*>(x);
  CHECK(mix(it) && y[3] == 1);

  // Its base lies before it.
  using namespace heddle_runtime;
  const unsigned* base = it.x - (1 << 20);
  Region region("offset");
  const Argument arrays[] = {{"x", base}};
  region.takes(arrays);
  costs(region, 1, 1, 0, false);
  CHECK(region.run([&] { read(region, base, 1 << 20); }, [] { return cudaSuccess; }) == 1);
}

// There are four cards.
void show_card(bool chooses) {
#ifdef HEDDLE_EMULATOR
  heddle_emulator::cards = 4;
#endif
  if (chooses) cudaSetDevice(0);
  Cells y(4, 0);
  mix({4, y.data(), y.data()});
  int card = -1;
  cudaGetDevice(&card);
  std::printf("card %d\n", card);
}

void a_rank_takes_a_card() { show_card(false); }
void the_program_chooses_a_card() { show_card(true); }

}  // namespace

int main(int, char** words) {
#define SCENARIO(name) {#name, name}
  const std::map<std::string, void (*)()> scenarios = {
      SCENARIO(only_needed_bytes_move),
      SCENARIO(an_alias_reads_what_is_overwritten),
      SCENARIO(cell_by_cell_is_cheap),
      SCENARIO(cells_are_released_one_by_one),
      SCENARIO(growth_is_not_quadratic),
      SCENARIO(some_memory_never_stays),
      SCENARIO(a_small_global_has_possible_cells),
      SCENARIO(a_read_only_page_lies_between_cells),
      SCENARIO(another_thread_writes_between_cells),
      SCENARIO(library_threads_do_not_count),
      SCENARIO(a_thread_ends_with_data_on_the_device),
      SCENARIO(large_copies_are_shared),
      SCENARIO(rows_stay_and_pointers_do_not),
      SCENARIO(hulls_are_remembered),
      SCENARIO(a_full_card),
      SCENARIO(a_missed_write),
      SCENARIO(a_missed_read),
      SCENARIO(random_turns),
      SCENARIO(small_work_starts_nothing),
      SCENARIO(medium_calls_add_up),
      SCENARIO(data_that_never_stays_is_seldom_bought),
      SCENARIO(a_guess_gives_way_to_the_hulls),
      SCENARIO(device_memory_needs_the_device),
      SCENARIO(a_rank_takes_a_card),
      SCENARIO(the_program_chooses_a_card),
  };
  copy_observer = count;
  scenarios.at(words[1])();
}
