#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"
#include "core/trace/rest_kinds.hpp"
#include "core/trace/step_kinds.hpp"

namespace a2av {

/// One thing that a rank did in MPI, and the computing before it. Times are from the start of the run.
struct Step {
  StepKind kind{};
  RestFunction function = RestFunction::send;  ///< of a collective
  /// A message's other rank; a collective's communicator; a call's id; or the step that a wait completes.
  Id subject = 0;
  /// A message's place among those of its sender to its receiver, or a collective's root.
  Id number = 0;
  Id site = no_id;                ///< among the timeline's
  Bytes bytes = 0;                ///< of a message, or of one rank's block; the polls that a poll stands for
  std::int64_t computing_ns = 0;  ///< from the last step's exit
  std::int64_t exit_ns = 0;

  [[nodiscard]] bool is_message() const { return kind.action <= Action::receive; }
  /// Whether other ranks have a step in the same thing.
  [[nodiscard]] bool is_joint() const { return kind.action <= Action::call; }
  bool operator==(const Step&) const = default;
};

/// A part of the run whose steps were kept. They may reach past its ends. Every message has both its steps,
/// and every collective those of all its members.
struct Excerpt {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  std::vector<std::string> steps;  ///< per rank, encoded

  bool operator==(const Excerpt&) const = default;
};

/// A function, and where it was called.
struct StepSite {
  std::string function;
  Id site = no_id;  ///< among the trace's

  auto operator<=>(const StepSite&) const = default;
};

/// Each rank's MPI calls in order. The first excerpt begins with the run, and the others sample the rest of
/// it evenly.
struct Timeline {
  std::int64_t run_ns = 0;
  std::uint64_t calls = 0;             ///< its steps, over all ranks
  std::vector<Group> communicators{};  ///< of the collectives; their members make them in one order
  std::vector<Excerpt> excerpts{};
  std::vector<StepSite> sites{};

  [[nodiscard]] double share_of_run() const;
  /// How many times an excerpt counts in the whole run.
  [[nodiscard]] double weight_of(const Excerpt& excerpt) const;
  /// Whether a moment counts in that excerpt. Rounding may put one after the end of the run.
  [[nodiscard]] bool holds(const Excerpt& excerpt, std::int64_t time_ns) const {
    return excerpt.begin_ns <= time_ns && (time_ns < excerpt.end_ns || excerpt.end_ns == run_ns);
  }
  bool operator==(const Timeline&) const = default;
};

/// Times are rounded: short ones by up to 12%, those of a millisecond by 2%, and longer ones by less.
std::string encode_steps(std::span<const Step> steps);
/// Throws an Error if they are damaged. It checks no site, and no subject but a wait's.
std::vector<Step> decode_steps(std::string_view bytes);

/// Calls `change` for every step.
void change_steps(Timeline& timeline, void (*change)(Step&));

}  // namespace a2av
