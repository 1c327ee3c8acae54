// Cells on the device in which kernels count their slow runs. They are read when the host waits
// anyway.
#pragma once

#include <cstring>
#include <list>

#include "buffer_pool.h"
#include "courier.h"
#include "traffic.h"

namespace heddle_residence {

struct Mark {
  Label label;
  const char* place;
  const char* why;
  void (*tell)(const Mark&, int times);
  Buffer cell = {};
  unsigned told = 0;
  bool is_due = true;
};

class Marks {
 public:
  bool are_due() const { return are_due_; }

  // Null if there is none like it yet.
  int* find(const Mark& like) {
    for (Mark& it : all_) {
      if (it.label.entry != like.label.entry || it.place != like.place || it.why != like.why)
        continue;
      it.is_due = are_due_ = true;
      return static_cast<int*>(as_pointer(it.cell.address));
    }
    return nullptr;
  }

  int* add(Courier& courier, const Mark& mark) {
    courier.send(cell_of(mark), 0, [](char* staged, const Hull&) { std::memset(staged, 0, 4); });
    report({mark.label, nullptr, sizeof(int), true});
    return find(all_.emplace_back(mark));
  }

  // They are told once the courier has waited.
  void start_reading(Courier& courier) {
    if (!std::exchange(are_due_, false)) return;
    for (Mark& it : all_) {
      if (!std::exchange(it.is_due, false)) continue;
      report({it.label, nullptr, sizeof(int), false});
      courier.receive(cell_of(it), 0, [&it](char* staged, const Hull&) {
        const unsigned before = it.told;
        std::memcpy(&it.told, staged, sizeof it.told);
        if (it.told != before) it.tell(it, static_cast<int>(it.told - before));
      });
    }
  }

  void give_back(BufferPool& pool) {
    for (const Mark& it : std::exchange(all_, {})) pool.give_back(it.cell);
  }

 private:
  static Hull cell_of(const Mark& it) { return {it.cell.address, it.cell.address + sizeof(int)}; }

  std::list<Mark> all_;
  bool are_due_ = false;
};

}  // namespace heddle_residence
