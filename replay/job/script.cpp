#include "replay/job/script.hpp"

#include <algorithm>

namespace a2av::replay {

Script script_for(const AnchoredSteps& own, const Passage& passage, double compute_ratio) {
  Script script;
  const std::array marks_ns{passage.timed_from_ns, passage.timed_to_ns};
  std::size_t marks = 0;
  std::int64_t work_ns = 0;
  std::int64_t reached_ns = passage.from_ns;
  const auto add_line = [&](Id step) { script.lines.push_back({std::exchange(work_ns, 0), step}); };
  const auto add_mark = [&] {
    script.timed_ns += marks++ == 0 ? -reached_ns : reached_ns;
    add_line(no_id);
  };
  const auto pass_to = [&](std::int64_t time_ns, double ratio) {
    time_ns = std::clamp(time_ns, reached_ns, passage.to_ns);
    work_ns +=
        static_cast<std::int64_t>(ratio * static_cast<double>(time_ns - std::exchange(reached_ns, time_ns)));
  };
  // A mark that falls into a wait comes before it.
  const auto pass = [&](std::int64_t end_ns, double ratio, std::int64_t marks_before_ns) {
    while (marks < marks_ns.size() && marks_ns[marks] < marks_before_ns) {
      pass_to(std::min(marks_ns[marks], end_ns), ratio);
      add_mark();
    }
    pass_to(end_ns, ratio);
  };
  for (std::int64_t last_exit_ns = 0; const Step& step : own.steps) {
    const std::int64_t enter_ns = std::exchange(last_exit_ns, step.exit_ns) + step.computing_ns;
    const bool pauses = step.kind.action == Action::pause;
    pass(enter_ns, compute_ratio, pauses ? enter_ns : step.exit_ns);
    pass(step.exit_ns, pauses ? 1 : 0, pauses ? step.exit_ns : 0);
    const auto index = static_cast<Id>(&step - own.steps.data());
    if (!pauses && passage.from_ns <= own.anchors_ns[index] && own.anchors_ns[index] < passage.to_ns)
      add_line(index);
  }
  while (marks < marks_ns.size()) add_mark();
  add_line(no_id);
  return script;
}

Bytes Inboxes::take(std::vector<Bytes>& unused, std::size_t width) {
  if (!unused.empty()) {
    const Bytes offset = unused.back();
    unused.pop_back();
    return offset;
  }
  constexpr Bytes largest_page = 64 << 10;
  const Bytes size = Bytes{1} << width;
  const Bytes alignment = std::min(size, largest_page);
  bytes = (bytes + alignment - 1) / alignment * alignment + size;
  return places_[width].emplace_back(bytes - size);
}

}  // namespace a2av::replay
