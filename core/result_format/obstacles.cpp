#include "core/result_format/obstacles.hpp"

#include "core/trace/provenance.hpp"

namespace a2av {

std::string obstacle_words(Unforeseeable obstacle) {
  switch (obstacle) {
    case Unforeseeable::no_times: return "the trace has no times of the application";
    case Unforeseeable::no_rest:
      return "the trace cannot tell what else the job sent, and that may be most of its traffic. A new "
             "capture "
             "records it";
    case Unforeseeable::incomplete: return "the capture did not run to the end";
    case Unforeseeable::left_out:
      return "the capture left calls out: it was paused or limited, or met an intercommunicator or other "
             "jobs";
    case Unforeseeable::one_sided:
      return "the job's one-sided calls are not replayed, and they could take a notable part of it there";
    case Unforeseeable::management:
      return "the job makes so many communicators that this could take a notable part of it there, and that "
             "is not replayed";
    case Unforeseeable::shared_cores: return std::string(shared_cores_note);
    case Unforeseeable::swapped:
      return "the second side is more like the platform of the capture than the first. Name the replay on "
             "that platform first";
    case Unforeseeable::device:
      return "the job's buffers were on a GPU, and a side was not replayed from such buffers, or the capture "
             "does not say which they were";
    case Unforeseeable::no_timeline: return "the trace has no timeline. Capture the job again";
    case Unforeseeable::not_played: break;
  }
  return "that side has not played it. Replay it again, with time enough, and without --no-rest or --draw";
}

}  // namespace a2av
