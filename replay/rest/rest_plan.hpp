#pragma once

#include <span>
#include <string>

#include "trace/model/rest_steps.hpp"

namespace a2av::replay {

/// What all processes know of a step.
struct StepTerms {
  RestFunction function = RestFunction::send;
  Id split = 0;
  std::uint64_t weight = 0;
  double shrunk_by = 1;  ///< very large messages are timed in part, and their time is multiplied by this
  bool on_device = false;
};

struct PlannedMessage {
  ProcessId peer{};
  int bytes = 0;
};

/// One process's part in a step.
struct OwnStep {
  std::vector<PlannedMessage> sends;
  std::vector<PlannedMessage> receives;
  // Of a collective.
  std::uint64_t calls = 0;  ///< 0 if it has no part
  int block = 0;
  int root = 0;
};

/// A process's place in a split.
struct Seat {
  Id colour = no_id;
  Rank position = 0;
};

struct RestPlan {
  std::vector<Seat> seats;  ///< per split
  std::vector<OwnStep> steps;
};

std::vector<StepTerms> terms_of(const Rest& rest, std::span<const RestStep> steps);

/// Each process's plan, encoded.
std::vector<std::string> rest_plans(const Rest& rest, std::span<const RestStep> steps,
                                    std::span<const ProcessId> process_of_rank);
RestPlan decode_rest_plan(std::string_view bytes, std::span<const StepTerms> terms);

}  // namespace a2av::replay
