// The JSON, and the page, which is that JSON with the texts and phrases that it shows.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <array>
#include <concepts>
#include <map>
#include <memory>

#include "generator/analysis/lanes/address_model.h"
#include "generator/support/template_files.h"
#include "generator/tools/explain/report.h"

namespace heddle::explain {
namespace {

// Goes up only if a field is removed or changes its meaning.
constexpr int json_version = 1;

class JsonWriter {
 public:
  JsonWriter(llvm::raw_ostream& out, bool is_for_page)
      : json_(out, is_for_page ? 0 : 2), is_for_page_(is_for_page) {}

  void write(const Report& report) {
    json_.object([&] {
      field("version", json_version);
      field("target", *report.target);
      for (const InputFile& it : report.inputs) sources_.emplace(it.source->name, it.source);
      json_.attributeArray("inputs", [&] {
        for (const InputFile& it : report.inputs) write(it.source->name);
      });
      field("loops", report.loops);
      field("launchers", report.launchers);
      field("messages", report.messages);
      field("summary", report.summary);
      field("needs_partial", report.needs_partial);
      if (!is_for_page_) return;
      json_.attributeObject("sources", [&] {
        for (const auto& [name, file] : sources_) field(valid(name), file->text);
      });
    });
  }

 private:
  static std::string valid(std::string_view text) {
    return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
  }

  template <typename Value>
  void field(llvm::StringRef name, const Value& value) {
    json_.attributeBegin(name);
    write(value);
    json_.attributeEnd();
  }

  template <typename Value>
  void page_field(llvm::StringRef name, const Value& value) {
    if (is_for_page_) field(name, value);
  }

  template <typename Item>
  void write(const std::vector<Item>& items) {
    json_.array([&] {
      for (const Item& item : items) write(item);
    });
  }

  template <typename Value>
  void write(const std::optional<Value>& value) {
    value ? write(*value) : json_.value(nullptr);
  }

  void write(std::integral auto number) { json_.value(number); }
  void write(double number) { json_.value(number); }
  void write(std::string_view text) { json_.value(valid(text)); }
  void write(const ir::Caveat& caveat) { write(caveat.text); }
  void write(Verdict verdict) { write(name_of(verdict)); }

  void write(const Target& target) {
    json_.object([&] {
      field("name", name_of(target.platform));
      field("arch", target.arch);
      if (target.platform == Platform::Cpu) return;
      field("warp_lanes", target.warp_lanes);
      field("sector_bytes", sector_bytes);
      field("banks", target.shared_banks);
      field("bank_bytes", target.bank_bytes);
    });
  }

  void write(const ir::SourceLocation& location) {
    if (!location.file) return json_.value(nullptr);
    sources_.emplace(location.file->name, location.file);
    json_.object([&] {
      field("file", location.file->name);
      field("line", location.line);
      field("column", location.column);
    });
  }

  void write(const Note& note) {
    json_.object([&] {
      field("location", note.location);
      field("message", note.message);
    });
  }

  void write(const Diagnostic& message) {
    json_.object([&] {
      field("code", message.code);
      field("location", message.location);
      field("message", message.message);
      field("notes", message.notes);
    });
  }

  void write(const Accumulation& it) {
    json_.object([&] {
      field("into", it.into);
      field("operation", it.operation);
      field("atomic", it.is_atomic);
    });
  }

  void write(const Change& change) {
    json_.object([&] {
      field("location", change.location);
      field("reason", change.reason);
      field("advice", change.advice);
    });
  }

  void write(const NestReport& nest) {
    json_.object([&] {
      field("location", nest.location);
      field("function", nest.function);
      field("run_by", name_of(nest.runner));
      field("share", nest.share);
      field("one_thread_if", nest.one_thread_if);
      field("change", nest.change);
    });
  }

  void write(const LoopReport& loop) {
    json_.object([&] {
      field("location", loop.location);
      field("last_line", loop.last_line);
      field("function", loop.function);
      field("counter", loop.counter);
      field("verdict", loop.verdict);
      field("run_by", name_of(loop.runner));
      field("reductions", loop.accumulations);
      field("notes", loop.notes);
      field("needs_drop_in", loop.needs_drop_in);
      field("if_selected", loop.if_selected);
      field("in_launcher", loop.in_launcher);
      field("one_thread_if", loop.one_thread_if);
      field("launchers", loop.launchers);
      page_field("headline", headline(loop));
      page_field("how", loop.needs_drop_in
                            ? fmt::format("{}; {}", describe(loop.runner), drop_in_only)
                            : std::string(describe(loop.runner)));
    });
  }

  void write(const LauncherReport& launcher) {
    json_.object([&] {
      field("name", launcher.name);
      field("location", launcher.location);
      field("route", name_of(launcher.route));
      field("caveats", launcher.caveats);
      field("arguments", launcher.arguments);
      field("kernels", launcher.kernels);
      page_field("call_text", describe_call(launcher));
      page_field("how", describe(launcher.route));
      page_field("listing", launcher.listing);
    });
  }

  // As [text, file, line, file, line, ..], since there are many.
  void write(const ListingLine& line) {
    json_.array([&] {
      write(line.text);
      for (const ir::SourceLocation& origin : line.origins) {
        sources_.emplace(origin.file->name, origin.file);
        write(origin.file->name);
        write(origin.line);
      }
    });
  }

  template <typename Value>
  void write(const std::pair<std::string, Value>& definition) {
    json_.object([&] {
      field("name", definition.first);
      field("value", definition.second);
    });
  }

  void write(const KernelReport& kernel) {
    json_.object([&] {
      field("name", kernel.name);
      field("location", kernel.location);
      field("summary", kernel.summary);
      field("guard", kernel.launch.guard);
      field("when", kernel.launch.when);
      field("grid", kernel.launch.grid);
      field("block", kernel.launch.block);
      field("where", kernel.launch.definitions);
      field("threads", kernel.threads);
      field("shared_bytes", kernel.shared_bytes);
      field("plan", kernel.plan);
      page_field("plan_text", describe(kernel.plan));
      field("planner", kernel.planner.empty() ? std::nullopt : std::optional(kernel.planner));
      field("rivals", kernel.rivals);
      field("prediction", kernel.forecast);
      page_field("cost_text", describe_cost(kernel));
      field("launches", kernel.launches);
      field("rewrites", kernel.rewrites);
      field("global_accesses", kernel.global);
      field("shared_accesses", kernel.shared);
      page_field("block_text", describe_block(kernel));
      page_field("lines", std::vector{kernel.first_line, kernel.last_line});
    });
  }

  void write(const Forecast& it) {
    json_.object([&] {
      field("sizes", it.sizes);
      field("seconds", it.seconds);
      field("limit", it.limit);
      field("guessed", it.guesses_trips);
      json_.attributeObject("limits", [&] {
        for (const auto& [name, seconds] : it.limits) field(name, seconds);
      });
    });
  }

  void write(const ir::Rival& it) {
    json_.object([&] {
      field("planner", it.name);
      field("slowdown", it.slowdown);
      field("limit", it.limit);
    });
  }

  void write(const PlanReport& plan) {
    json_.object([&] {
      field("loops", plan.loops);
      field("arrays", plan.arrays);
      field("stages", plan.stages);
    });
  }

  void write(const LoopShare& loop) {
    json_.object([&] {
      field("counter", loop.counter);
      field("tile", loop.tile);
      field("warps", loop.warps);
      field("lanes", loop.lanes);
      field("registers", loop.registers);
    });
  }

  void write(const ArrayRoute& it) {
    json_.object([&] {
      field("array", it.array);
      field("route", it.route);
      field("width", it.width);
    });
  }

  void write(const ir::Remark& rewrite) {
    json_.object([&] {
      field("pass", rewrite.pass);
      field("applied", rewrite.is_applied);
      field("message", rewrite.text);
    });
  }

  void site_fields(const AccessSite& site) {
    field("array", site.array);
    field("text", site.text);
    field("action", name_of(site.action));
    field("width", site.width);
    field("bytes", site.bytes);
    page_field("line", site.line);
  }

  void write(const GlobalAccess& access) {
    const Sectors& sectors = access.sectors;
    json_.object([&] {
      site_fields(access.site);
      field("lanes", access.lanes);
      field("least_sectors", sectors.least);
      field("most_sectors", sectors.most);
      field("needed_sectors", sectors.most ? std::optional(sectors.needed) : std::nullopt);
      field("clamped", sectors.is_clamped);
      field("why_unknown", sectors.least ? std::nullopt : std::optional(sectors.why));
      page_field("figure", describe(sectors));
    });
  }

  void write(const BankUse& use) {
    std::vector<std::optional<int64_t>> offsets;
    offsets.reserve(use.offsets.size());
    for (const int64_t it : use.offsets)
      offsets.push_back(it == idle_lane ? std::nullopt : std::optional(it));
    json_.object([&] {
      site_fields(use.site);
      field("conflict_degree", use.degree);
      field("lane_offsets", offsets);
      field("phases", use.phases);
      page_field("figure", describe(use));
    });
  }

  llvm::json::OStream json_;
  bool is_for_page_;
  std::map<std::string, std::shared_ptr<const ir::SourceFile>> sources_;  // All that were named.
};

std::string json_text(const Report& report, bool is_for_page) {
  std::string text;
  llvm::raw_string_ostream out(text);
  JsonWriter(out, is_for_page).write(report);
  return text;
}

// With no '<', nothing in the user's text can end the element that holds it.
std::string inert(std::string_view json) {
  std::string text;
  for (const char it : json) it == '<' ? text += "\\u003c" : text += it;
  return text;
}

}  // namespace

std::string as_json(const Report& report) { return json_text(report, false) + '\n'; }

std::string as_html(const Report& report) {
  const std::string data = inert(json_text(report, true));
  const auto parts = std::to_array<std::pair<llvm::StringRef, std::string_view>>({
      {"/*STYLE*/", template_text("explain/page.css")},
      {"/*REPORT*/", data},
      {"/*BANKS*/", template_text("explain/banks.js")},
      {"/*DETAILS*/", template_text("explain/details.js")},
      {"/*SCRIPT*/", template_text("explain/page.js")},
  });
  std::string page;
  llvm::StringRef rest = template_text("explain/page.html");
  for (const auto& [slot, text] : parts) {
    const auto [before, after] = rest.split(slot);
    page.append(before).append(text);
    rest = after;
  }
  return page.append(rest);
}

}  // namespace heddle::explain
