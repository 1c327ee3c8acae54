#include "generator/emit/function_printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/emit/checked_calls.h"
#include "generator/emit/expr_printer.h"
#include "generator/emit/name_rows.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/checks.h"
#include "ir/internal_error.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Whether the host function holds the table itself. Otherwise it stands before the kernels.
bool holds_table(const Function& host, const ConstantTable& table) {
  const auto is_its_address = [&](const Expr& it) {
    return as_call(it, Intrinsic::DeviceAddress) && uses(it, table.array);
  };
  return !any_expr(host.body, is_its_address) && used_vars(host.body).contains(table.array.name);
}

// "`qualifier`const float `name`[3] = {..};"
void print_table(const ConstantTable& table, const std::string& qualifier, const std::string& name,
                 CodeWriter& out) {
  const Identifiers none({});
  const ExprPrinter exprs(none, {});
  const auto values = mapped(table.values, [&](const Expr& it) { return exprs.converted(it); });
  const std::string head = fmt::format("{}const {} {}[{}] = ", qualifier,
                                       type_name(table.array.type.element()), name, values.size());
  out.line(head + layout::list("{", values, "}") + ";");
}

enum class Role : uint8_t { Kernel, Launcher, Host };

// Whether the spelling names a type that C++ tells apart from the IR's. A plain char may even be
// unsigned where the file is compiled.
bool is_retyped(const Parameter& parameter) {
  return parameter.spelling == "_Float16" || parameter.spelling == "__bf16" ||
         parameter.spelling.starts_with("struct ") || parameter.spelling == "char" ||
         (parameter.var.type.is_pointer() && parameter.spelling.ends_with("long long"));
}

std::string struct_key(const Parameter& view) { return view.view_of + ".struct"; }

bool uses_stream(const Block& body) {
  return contains_stmt<Launch, Allocate>(body) ||
         any_expr(body, [](const Expr& it) { return has(it, Trait::TakesStream); });
}

bool uses_workgroup(const Block& body) {
  return any_expr(body, [](const Expr& it) { return as_call(it, Intrinsic::Workgroup); });
}

// What the function calls must not be hidden by its variables.
std::set<std::string> names_called_by(const Function& function, Role role) {
  std::set<std::string> names;
  if (role == Role::Launcher) names.insert("stream");
  for (const Call& it : exprs_in<Call>(function.body)) names.insert(spelling_of(it));
  for (const Launch& it : stmts_in<Launch>(function.body)) names.insert(it.kernel);
  return names;
}

std::set<std::string> retyped_pointers(const Function& function, Role role) {
  std::set<std::string> names;
  for (const Parameter& parameter : function.parameters) {
    if (role != Role::Kernel && is_retyped(parameter) && parameter.view_of.empty())
      names.insert(parameter.var.name);
  }
  return names;
}

bool is_constant(const Expr& expr) {
  if (expr.as<IntConst>()) return true;
  const bool is_operation = expr.as<Unary>() || expr.as<Binary>() || expr.as<Select>();
  const bool is_helper = as_binary(expr, BinaryOp::Min, BinaryOp::Max) != nullptr;
  return is_operation && !is_helper && std::ranges::all_of(operands_of(expr), is_constant);
}

// The line before a loop that tells the compiler about its binding, if there is one.
std::string gpu_loop_hint(const ForLoop& loop) {
  if (loop.binding > Binding::Unrolled) throw InternalError("an unbound loop reached the printer");
  // Unrolled, it would take registers from the usual path.
  if (loop.binding == Binding::Seldom) return "#pragma unroll 1";
  if (loop.binding != Binding::Unrolled) return {};
  return evaluate(loop.begin) && evaluate(loop.end) ? "#pragma unroll" : "#pragma unroll 8";
}

// cpu/loop_shapes.h says what bindings mean there.
std::string cpu_loop_hint(const ForLoop& loop) {
  const auto trips = evaluate(loop.end - loop.begin);
  if (loop.binding == Binding::Parallel) return "HEDDLE_VECTORIZE";
  if (loop.binding == Binding::Team && trips) return fmt::format("HEDDLE_LANES({})", *trips);
  if (loop.binding > Binding::Unrolled) throw InternalError("an unbound loop reached the printer");
  const bool unrolls = loop.binding == Binding::Unrolled && trips > 1;
  return unrolls ? fmt::format("#pragma GCC unroll {}", *trips) : "";
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, Role role, const PrintStyle& style, CodeWriter& out)
      : function_(function),
        role_(role),
        style_(style),
        out_(out),
        identifiers_(names_called_by(function, role)),
        exprs_(identifiers_, retyped_pointers(function, role), style.is_for_cpu) {}

  void declaration(const std::string& head) { out_.line(head + parameters(false) + ";"); }

  // `instances` are all that the function stands for, or only itself.
  void kernel_definition(const std::vector<const Function*>& instances) {
    const auto items = mapped(function_.template_parameters, [&](const Expr& it) {
      return type_name(it.type()) + " " + identifiers_.declare(constant_key(it));
    });
    if (!items.empty()) out_.line("template " + layout::list("<", items, ">"));
    const std::string& name = items.empty() ? function_.name : function_.template_name;
    const std::string head = "__global__ void" + launch_bounds(instances);
    if (out_.fits_on_one_line(head + " " + name + "(")) return definition(head + " " + name);
    out_.line(head);
    definition(name);
  }

  // The function lacks the parameter through which it stores its result.
  void callee_definition(const Type& result) {
    is_callee_ = true;
    definition("__device__ __forceinline__ " + type_name(result) + " " + function_.name);
  }

  void definition(const std::string& head) {
    attribute_to(function_.location);
    file_level_tables();
    out_.open(head + parameters(true));
    own_tables();
    views();
    if (role_ == Role::Launcher && style_.is_for_cpu) hide_origins_of_rows();
    // Host code has its constants in each scope, since branches give one name different values.
    if (role_ == Role::Kernel) {
      declare_constants(constants_in(function_.body));
      out_.blank_line();
    }
    if (role_ == Role::Launcher && !style_.is_for_cpu)
      out_.line("(void)" +
                runtime_name("GetLastError();  // An earlier call's error is not this one's."));
    statements(function_.body);
    if (role_ == Role::Launcher) out_.line(exit_text(ExitKind::Return));
    out_.close();
    out_.attribute_to({});
  }

 private:
  // What has no location of its own stays with the statement around it.
  void attribute_to(const SourceLocation& location) {
    if (style_.line_directives && role_ != Role::Host && location.file) out_.attribute_to(location);
  }
  std::string runtime_name(const char* rest) const {
    return std::string(style_.dialect.prefix) + rest;
  }

  std::string parameters(bool hide_unused) {
    const VarSet used = used_vars(function_.body);
    const auto shown = [&](const std::string& name, bool is_used) {
      return hide_unused && !is_used ? " /*" + name + "*/" : " " + name;
    };
    std::vector<std::string> items;
    if (uses_workgroup(function_.body))
      items.push_back("heddle::Workgroup " + std::string(spelling_of(Intrinsic::Workgroup)));
    for (const Parameter& it : function_.parameters) {
      if (is_view(it)) {
        if (&it != &function_.parameters.front() && (&it)[-1].view_of == it.view_of) continue;
        const auto any_view = [&](const auto& test) {
          return std::ranges::any_of(function_.parameters, [&](const Parameter& other) {
            return other.view_of == it.view_of && test(other.var);
          });
        };
        const bool is_writable =
            std::ranges::any_of(function_.parameters, [&](const Parameter& view) {
              return view.view_of == it.view_of && view.rows_of.empty() && !view.var.type.read_only;
            });
        const bool is_used = any_view([&](const Var& view) { return used.contains(view.name); });
        items.push_back((is_writable ? "void*" : "const void*") +
                        shown(identifiers_.declare(struct_key(it)), is_used));
        continue;
      }
      const char* restrict_word = style_.is_for_cpu ? " __restrict" : " __restrict__";
      const bool keeps_spelling = role_ != Role::Kernel || !is_retyped(it);
      const bool is_restrict = role_ == Role::Kernel && it.is_restrict;
      items.push_back((keeps_spelling ? declared_type(it) : type_name(it.var.type)) +
                      (is_restrict ? restrict_word : "") +
                      shown(identifiers_.declare(it.var.name), used.contains(it.var.name)));
    }
    if (role_ == Role::Launcher && !style_.is_for_cpu) {
      items.push_back(runtime_name("Stream_t") + shown("stream", uses_stream(function_.body)));
    }
    return layout::list("(", items, ")");
  }

  bool is_view(const Parameter& parameter) const {
    return role_ == Role::Launcher && !parameter.view_of.empty();
  }

  // These are named first, so that no variable hides them.
  void file_level_tables() {
    VarSet tables = free_vars(function_.body);
    for (const Parameter& it : function_.parameters) tables.erase(it.var.name);
    for (const ConstantTable& it : function_.tables) {
      if (holds_table(function_, it)) tables.erase(it.array.name);
    }
    for (const auto& [name, table] : tables) identifiers_.declare(name);
  }

  void own_tables() {
    for (const ConstantTable& it : function_.tables) {
      if (holds_table(function_, it))
        print_table(it, "static ", identifiers_.declare(it.array.name), out_);
    }
  }

  void views() {
    const VarSet used = used_vars(function_.body);
    for (const Parameter& it : function_.parameters) {
      if (!is_view(it) || !used.contains(it.var.name)) continue;
      const std::string type = type_name(it.var.type);
      std::string base = identifiers_[struct_key(it)];
      // A constant table may lead to rows that are written.
      if (!it.rows_of.empty() && !it.var.type.read_only) base = "const_cast<void*>(" + base + ")";
      out_.line(fmt::format("{0} {1} ={2}static_cast<{0}>({3});", type,
                            identifiers_.declare(it.var.name), layout::hang, base));
    }
  }

  // A compiler that sees the caller too would take a view of rows to stay within its table.
  void hide_origins_of_rows() {
    const VarSet used = used_vars(function_.body);
    for (const Parameter& it : function_.parameters) {
      if (it.rows_of.empty() || !used.contains(it.var.name)) continue;
      out_.line(fmt::format(R"(__asm__("" : "+r"({}));  // It leads out of its table.)",
                            identifiers_[it.var.name]));
    }
  }

  std::string launch_bounds(const std::vector<const Function*>& instances) const {
    const auto most = [&](const auto& measure) {
      return measure(
          **std::ranges::max_element(instances, {}, [&](auto* it) { return measure(*it); }));
    };
    if (most([](const Function& it) { return it.threads; }) <= 1) return {};
    const auto bound = [&](size_t at, int value) {
      return function_.launch_bounds.empty() ? std::to_string(value)
                                             : exprs_.exact(function_.launch_bounds[at]);
    };
    const std::string threads = bound(0, function_.threads);
    std::string blocks = bound(1, function_.resident_blocks);
    const int resident = most([](const Function& it) { return it.threads * it.resident_blocks; });
    // The file may be built for any architecture, and nvcc warns of more threads than that can
    // hold.
    if (resident > threads_on_any_card)
      blocks = fmt::format("heddle::resident({}, {})", threads, blocks);
    const bool has_blocks = resident > 0 && style_.dialect.bounds_resident_blocks;
    return fmt::format(" __launch_bounds__({}{})", threads, has_blocks ? ", " + blocks : "");
  }

  std::vector<Expr> undeclared(std::vector<Expr> constants) const {
    std::erase_if(constants, [&](const Expr& it) { return identifiers_.has(constant_key(it)); });
    return constants;
  }

  void declare_constants(std::vector<Expr> constants) {
    for (constants = undeclared(constants); !constants.empty(); constants = undeclared(constants)) {
      const Type type = constants.front().type();
      std::vector<std::string> items;
      for (const Expr& it : constants) {
        if (it.type() == type)
          items.push_back(identifiers_.declare(constant_key(it)) + " = " + literal_text(it));
      }
      out_.line("constexpr " + type_name(type) + " " + layout::joined(items) + ";");
    }
  }

  void statements(const Block& block) {
    identifiers_.enter_scope();
    const VarSet changed = written_vars(block);
    const SourceLocation around = out_.attribution();
    for (const Stmt& stmt : block) {
      attribute_to(stmt.location());
      if (!undeclared(own_constants_in({stmt})).empty()) declare_constants(own_constants_in(block));
      statement(stmt, changed);
      out_.attribute_to(around);
      if (is_failure(stmt)) break;
    }
    identifiers_.leave_scope();
  }

  void statement(const Stmt& stmt, const VarSet& changed) {
    if (const auto text = simple_text(stmt)) return out_.line(*text);
    std::visit(
        Overloaded{
            [&](const Declare& it) { declare(it, changed.contains(it.var.name)); },
            [&](const Allocate& it) { allocate(it); },
            [&](const ForLoop& it) { for_loop(it); },
            [&](const While& it) { while_loop(it); },
            [&](const IfThenElse& it) { branch(it); },
            [&](const Routine& it) { routine(it); },
            [&](const Comment& it) {
              out_.blank_line();
              out_.comment(it.text);
            },
            [](const auto&) { throw InternalError("a dot or a kernel reached the printer"); },
        },
        stmt.node().kind);
  }

  // Of a statement that declares nothing and has no body.
  std::optional<std::string> simple_text(const Stmt& stmt) const {
    if (const auto* it = stmt.as<Assign>()) return exprs_.assignment(it->var, it->value) + ";";
    if (const auto* it = stmt.as<Store>()) {
      if (is_callee_) return "return " + exprs_.converted(it->value) + ";";
      return exprs_.assignment(load(it->array, it->subscripts), it->value) + ";";
    }
    if (const auto* it = stmt.as<Exit>()) return exit_text(it->kind);
    if (is_failure(stmt)) return "return " + failure_status(style_) + ";";
    if (const Expr made = call_in(stmt)) {
      if (!made.as<Call>() || made.as<Call>()->callee != refusal_hook)
        return exprs_.exact(made) + ";";
      return style_.is_for_cpu ? "return 3;" : "return " + runtime_name("ErrorNotSupported;");
    }
    if (stmt.as<Barrier>()) return "__syncthreads();";
    if (const auto* it = stmt.as<Launch>()) return launch_text(*it);
    return {};
  }

  std::string exit_text(ExitKind kind) const {
    if (kind != ExitKind::Return) return kind == ExitKind::Break ? "break;" : "continue;";
    if (role_ != Role::Launcher) return "return;";
    return style_.is_for_cpu ? "return 0;" : "return " + runtime_name("GetLastError();");
  }

  std::string launch_text(const Launch& it) const {
    auto arguments = mapped(it.arguments, [&](const Expr& each) { return exprs_.exact(each); });
    if (style_.is_for_cpu) {
      if (it.grid.type().is_integer()) return it.kernel + layout::list("(", arguments, ")") + ";";
      arguments.insert(arguments.begin(), {exprs_.exact(it.grid), it.kernel});
      return "heddle::launch" + layout::list("(", arguments, ")") + ";";
    }
    if (it.is_cooperative) {
      arguments.insert(arguments.begin(),
                       {it.kernel, exprs_.exact(it.grid), exprs_.exact(it.block), "stream"});
      return "heddle::launch_together" + layout::list("(", arguments, ")") + ";";
    }
    const std::string shape = exprs_.exact(it.grid) + ", " + exprs_.exact(it.block) + ", 0, stream";
    return it.kernel + "<<<" + layout::group(shape) + ">>>" + layout::list("(", arguments, ")") +
           ";";
  }

  void declare(const Declare& it, bool is_changed) {
    const Type& type = it.var.type;
    const std::string value = it.value ? " =" + layout::hang + exprs_.converted(it.value) : "";
    const bool is_const = it.value && !is_changed && !type.is_pointer();
    out_.line(fmt::format("{}{} {}{};", is_const ? "const " : "",
                          it.value && type.form == Form::Vector ? "auto" : type_name(type),
                          identifiers_.declare(it.var.name), value));
  }

  void allocate_scratch(const Allocate& it) {
    const std::string cell_type = type_name(it.array.type.element());
    const std::string count = exprs_.converted(it.extents.front());
    if (style_.is_for_cpu && fits_stack(it)) {
      return out_.line(
          fmt::format("{} {}[{}] = {{}};", cell_type, identifiers_.declare(it.array.name), count));
    }
    const std::string name = identifiers_.declare(it.array.name, ".cells");
    if (!style_.is_for_cpu && role_ != Role::Host) {
      return out_.line(fmt::format("const heddle::Scratch<{}> {}", cell_type, name) +
                       layout::list("(", {count, "stream"}, ");"));
    }
    out_.line(fmt::format("const heddle::Buffer<{}> {}({});", cell_type, name, count));
    out_.line(
        fmt::format("if ({}.cells == nullptr) return{};", name, role_ == Role::Host ? "" : " 1"));
  }

  void allocate(const Allocate& it) {
    if (it.memory == Memory::Scratch) return allocate_scratch(it);
    identifiers_.declare(it.array.name);
    out_.line(fmt::format("{}{} {};",
                          it.memory == Memory::Shared ? "__shared__ __align__(16) " : "",
                          type_name(it.array.type), exprs_.cell(it.array, it.extents)));
  }

  void for_loop(const ForLoop& it) {
    const std::string hint = style_.is_for_cpu ? cpu_loop_hint(it) : gpu_loop_hint(it);
    if (hint.starts_with('#')) {
      out_.directive(hint);
    } else if (!hint.empty()) {
      out_.line(hint);
    }
    identifiers_.enter_scope();
    const std::string counter = identifiers_.declare(it.counter.name);
    const std::string clauses = fmt::format(
        "{} {} = {};{}{};{}{}", type_name(it.counter.type), counter, exprs_.converted(it.begin),
        layout::gap, exprs_.exact(binary(BinaryOp::Less, it.counter, it.end)), layout::gap,
        it.step ? counter + " += " + exprs_.converted(it.step) : "++" + counter);
    controlled("for (" + layout::group(clauses) + ")", it.body);
    identifiers_.leave_scope();
  }

  void routine(const Routine& it) {
    identifiers_.enter_scope();
    const auto items = mapped(it.parameters, [&](const Var& var) {
      return type_name(var.type) + " " + identifiers_.declare(var.name);
    });
    out_.open("const auto " + it.name + " = [&]" + layout::list("(", items, ")"));
    const Role role = std::exchange(role_, role_ == Role::Launcher ? Role::Host : role_);
    statements(it.body);
    role_ = role;
    out_.close(";");
    identifiers_.leave_scope();
  }

  void while_loop(const While& it) {
    std::string next;
    for (const Stmt& stmt : it.next) {
      const Assign& step = *stmt.as<Assign>();
      next += (next.empty() ? "" : ",") + layout::gap +
              layout::group(exprs_.assignment(step.var, step.value));
    }
    const std::string condition = exprs_.exact(it.condition);
    controlled(next.empty() ? "while (" + condition + ")"
                            : "for (" + layout::group("; " + condition + ";" + next) + ")",
               it.body);
  }

  void branch(const IfThenElse& first) {
    const auto head = [&](const IfThenElse& it) {
      const bool is_decided = role_ == Role::Kernel && is_constant(it.condition);
      return (is_decided ? "if constexpr (" : "if (") + exprs_.exact(it.condition) + ")";
    };
    if (first.else_body.empty()) return controlled(head(first), first.then_body);
    out_.open(head(first));
    for (const IfThenElse* it = &first; it != nullptr;) {
      statements(it->then_body);
      const Block& rest = it->else_body;
      it = rest.size() == 1 ? rest.front().as<IfThenElse>() : nullptr;
      if (rest.empty()) break;
      if (it) attribute_to(rest.front().location());
      out_.reopen(it ? "else " + head(*it) : "else");
      if (!it) statements(rest);
    }
    out_.close();
  }

  void controlled(const std::string& head, const Block& body) {
    const bool is_alone = (body.size() == 1 || (!body.empty() && is_failure(body.front()))) &&
                          undeclared(own_constants_in(body)).empty();
    const auto text = is_alone ? simple_text(body.front()) : std::nullopt;
    if (text && out_.fits_on_one_line(head + " " + *text)) {
      attribute_to(body.front().location());
      return out_.line(head + " " + *text);
    }
    // Braces are for what takes more than two lines.
    if (text && out_.fits_on_one_line(head) && out_.fits_on_one_line("  " + *text)) {
      out_.line(head);
      attribute_to(body.front().location());
      return out_.line("  " + *text);
    }
    out_.open(head);
    statements(body);
    out_.close();
  }

  const Function& function_;
  Role role_;
  const PrintStyle& style_;
  CodeWriter& out_;
  Identifiers identifiers_;
  ExprPrinter exprs_;
  bool is_callee_ = false;
};

void print_callees(const Function& host, const PrintStyle& style, CodeWriter& out) {
  if (host.callees.empty()) return;
  out.line("namespace " + host.name + "_calls {");
  for (const Function& callee : host.callees) {
    Function it = with_plain_parameters(callee);
    it.parameters.pop_back();
    it.body = rewrite_stmts(it.body, [](const Stmt& stmt) {
      return stmt.as<Exit>() && stmt.as<Exit>()->kind == ExitKind::Return ? Block{} : Block{stmt};
    });
    out.blank_line();
    FunctionPrinter(it, Role::Kernel, style, out)
        .callee_definition(callee.parameters.back().var.type.element());
  }
  out.blank_line();
  out.line("}  // namespace " + host.name + "_calls");
  out.blank_line();
}

void print_instance(const Function& kernel, CodeWriter& out) {
  const auto items = mapped(kernel.template_parameters, [](const Expr& it) {
    return fmt::format("/*{}=*/{}", it.as<IntConst>()->name, literal_text(it));
  });
  const std::string head =
      fmt::format("constexpr auto {} = {}<", kernel.name, kernel.template_name);
  const std::string values = layout::joined(items) + ">;";
  if (out.fits_on_one_line(head + values)) return out.line(head + values);
  out.line(head);
  out.line("    " + values);
}

void print_kernel(const std::vector<const Function*>& instances, const PrintStyle& style,
                  CodeWriter& out) {
  const Function& first = *instances.front();
  const bool has_one_summary = std::ranges::all_of(
      instances, [&](const Function* it) { return it->summary == first.summary; });
  if (has_one_summary && !first.summary.empty()) out.comment(first.summary);
  if (style.is_for_cpu)
    return FunctionPrinter(first, Role::Kernel, style, out).definition("void " + first.name);
  FunctionPrinter(with_named_rows(first), Role::Kernel, style, out).kernel_definition(instances);
  if (first.template_name.empty()) return;
  out.blank_line();
  for (const Function* it : instances) {
    if (!has_one_summary && !it->summary.empty()) out.comment(it->summary);
    print_instance(*it, out);
  }
}

}  // namespace

std::string failure_status(const PrintStyle& style) {
  return style.is_for_cpu ? "2" : std::string(style.dialect.prefix) + "ErrorAssert";
}

bool fits_stack(const Allocate& scratch) {
  const auto cells = evaluate(scratch.extents.front());
  return cells && *cells <= thresholds::cpu::most_stack_bytes / scratch.array.type.element_bytes();
}

std::string declared_type(const Parameter& parameter) {
  const Type& type = parameter.var.type;
  if (parameter.spelling.empty()) return type_name(type);
  return (type.read_only ? "const " : "") + parameter.spelling + (type.is_pointer() ? "*" : "");
}

std::string launcher_of(const Function& host, const std::string& head, const PrintStyle& style) {
  CodeWriter out;
  FunctionPrinter(style.is_for_cpu ? host : with_checked_calls(host), Role::Launcher, style, out)
      .definition(head);
  return out.text();
}

void print_launcher_declaration(const Function& host, const std::string& head,
                                const PrintStyle& style, CodeWriter& out) {
  FunctionPrinter(host, Role::Launcher, style, out).declaration(head);
}

void print_host_function(const Function& function, const std::string& head, const PrintStyle& style,
                         CodeWriter& out) {
  FunctionPrinter(function, Role::Host, style, out).definition(head);
}

std::string kernels_of(const Program& program, const PrintStyle& style) {
  CodeWriter out;
  for (const ConstantTable& it : program.host.tables) {
    if (holds_table(program.host, it)) continue;
    // Not __constant__, which serves the lanes of a warp in turn where they read different cells.
    print_table(it, style.is_for_cpu ? "" : "__device__ ", Identifiers({}).declare(it.array.name),
                out);
    out.blank_line();
  }
  print_callees(program.host, style, out);
  for (const Function& kernel : program.kernels) {
    std::vector<const Function*> instances;
    for (const Function& it : program.kernels) {
      if (&it == &kernel || (!it.template_name.empty() && it.template_name == kernel.template_name))
        instances.push_back(&it);
    }
    if (instances.front() == &kernel) print_kernel(instances, style, out);
    out.blank_line();
  }
  return out.text();
}

Function with_plain_parameters(Function function) {
  for (Parameter& parameter : function.parameters)
    parameter = {.var = parameter.var, .rows_of = parameter.rows_of};
  return function;
}

}  // namespace heddle
