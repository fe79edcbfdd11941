#include "tests/unit/support.hpp"

#include <rapidcheck.h>

#include <filesystem>

#include "core/base/error.hpp"
#include "core/trace/builder.hpp"

namespace a2av::testing {

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::uint64_t draw(std::uint64_t low, std::uint64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

bool holds(const std::function<std::string()>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  return rc::check([&] {
    if (const std::string fault = property(); !fault.empty()) RC_FAIL(fault);
  });
}

Trace draw_trace() {
  Trace trace;
  trace.ranks = static_cast<Rank>(draw(1, 9));
  TraceBuilder builder(trace);
  for (std::uint64_t calls = draw(1, 6); calls > 0; --calls) {
    Group group = whole_group(trace.ranks);
    if (!trace.calls.empty()) {
      for (Rank& rank : group) std::swap(rank, group[draw(0, group.size() - 1)]);
      group.resize(draw(1, group.size()));
    }
    std::vector<Cell> cells(draw(0, 12));
    const auto position = [&] { return static_cast<Rank>(draw(0, group.size() - 1)); };
    for (Cell& cell : cells) cell = {position(), position(), draw(1, Bytes{1} << draw(1, 54))};
    builder.call(builder.pattern(builder.group(group), cells));
    if (draw(0, 1) == 1) builder.call(static_cast<Id>(draw(0, trace.patterns.size() - 1)));
  }
  return trace;
}

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "a2av-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail_errno("cannot make a scratch folder");
}

ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path_); }

}  // namespace a2av::testing
