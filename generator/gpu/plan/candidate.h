// The ways in which a nest could run. Each planner offers some, and plan-nests picks among them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

struct Candidate {
  Nest nest;  // A planner may have rewritten it.
  ir::RootOperation root{};
  ir::Plan plan;
  int threads = 0;
  int resident_blocks = 0;  // As in Kernel.

  // The launcher's test of the sizes that it is made for, and its kernel's label there. Without a
  // test it is right for all sizes.
  ir::Expr when;
  std::string label;
  ir::Block launcher;  // Declares what the launcher chooses for it.
  ir::Expr is_idle;    // When rows are so short that most threads would rest. Null if never.

  std::string summary;               // Replaces the kernel's, if set.
  std::vector<std::string> remarks;  // Made if it is chosen.

  int inner_axis() const { return static_cast<int>(nest.loops.size()) - 1; }

  // Gives neighbouring pieces of the innermost loop to neighbouring threads: as many as the user
  // has set, or else `usual`.
  void spread_along_rows(int usual, const Tuning& tuning);
};

// A candidate with nothing decided yet.
Candidate candidate_over(const Nest& nest, ir::RootOperation root);

// The site's kernel as the candidate plans it, after what the launcher chooses for it.
ir::Block launch_of(const Candidate& it, KernelSite site);

struct Offer {
  std::vector<Candidate> candidates;  // Of two that cost the same, the first wins.
  std::string refusal;                // Why there are none, where the user may wonder.
  std::string impossible;             // The limit that the tuning settings break.
};

// `nest` is the site's, or another form of it. A planner may take names, but reports nothing.
using Planner = Offer (*)(const Nest& nest, const KernelSite& site);

// A thread for each iteration, which any nest allows. The setting `plan` has this name for it.
inline constexpr std::string_view plain_planner = "elements";
Offer offer_elements(const Nest& nest, const KernelSite& site);

}  // namespace heddle
