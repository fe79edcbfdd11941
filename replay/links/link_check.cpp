#include "replay/links/link_check.hpp"

#include "analysis/hosts/rates.hpp"
#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/result_format/result_folder.hpp"
#include "replay/links/link_probes.hpp"
#include "replay/memory/memories.hpp"
#include "report/answers/platform.hpp"

namespace a2av::replay {

int check_links(const OutputOptions& output) {
  const std::int64_t began_ns = monotonic_ns();
  on_root([&] { check_output_folder(output); });
  const Machine machine(1);
  Cluster cluster = survey_cluster();
  LinkCheck result;
  cluster.rates =
      probe_hosts(cluster.host_of_process, Streams::equal, Memories(MemoryKind::host, machine).chosen());
  describe_platform(cluster, is_root() ? &result : nullptr);
  on_root([&] {
    result.ranks = process_count();
    result.oversubscribed = machine.oversubscribed();
    result.complete = true;
    result.elapsed_s = static_cast<double>(monotonic_ns() - began_ns) / 1e9;
    open_output_folder(output, "links", result);
    save_result(result.folder, true, [&](const std::string& draft) { write_link_check(draft, result); });
    write_file("-", fmt::format("{}Result: {}\n",
                                terminal_text(report::link_check_document(result, host_figures(result))),
                                printable(result.folder)));
  });
  // The root alone says so. A launcher ends the others at the first status that is not 0.
  return is_root() && !host_figures(result).slow.empty() ? 3 : 0;
}

}  // namespace a2av::replay
