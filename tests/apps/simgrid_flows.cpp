// simgrid_flows PLATFORM [FROM TO BYTES]...: when each flow ends under SimGrid's own max-min sharing.
#include <cstdio>
#include <simgrid/s4u.hpp>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  namespace s4u = simgrid::s4u;
  const std::vector<std::string> words(argv, argv + argc);
  xbt_log_control_set("root.thresh:error");
  const s4u::Engine engine("flows");
  for (const char* setting : {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:1e15"})
    s4u::Engine::set_config(setting);
  engine.load_platform(words.at(1));
  std::vector<double> ends((words.size() - 2) / 3);
  for (std::size_t flow = 0; flow < ends.size(); ++flow) {
    s4u::Host* from = s4u::Host::by_name(words[2 + 3 * flow]);
    s4u::Actor::create("flow", from, [&, flow, from] {
      s4u::Comm::sendto(from, s4u::Host::by_name(words[3 + 3 * flow]), std::stoull(words[4 + 3 * flow]));
      ends[flow] = s4u::Engine::get_clock();
    });
  }
  engine.run();
  for (const double end : ends) std::printf("%.9f\n", end);
}
