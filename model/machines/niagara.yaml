# Niagara, from runs of the ISC21 competition: the USTC team's (zongziren/ISC21-CodeChallenge)
# and those in shivunchinniah/isc21-scc.
# A platform file of a2av, for `a2av simulate --platform`. It was fitted to:
#   wrf.a2av: measured 60.2 s, predicted 60.4 s
#   balanced.a2av: measured 125 s, predicted 125 s
#   nearly-empty.a2av: measured 208 ms, predicted 208 ms
format_version: 1

# Chosen by fit
algorithm: pairwise
empty_messages: sent
throttle: 32
collectives: ompi
eager_limit: 8192
on_node_eager_limit: 0
blocking_eager_limit: 0

measured_nodes: 4
ranks_per_node: 40
call_time: 1.02 us            # a call, before its first message; not pinned down
message_time: 162 ns          # a core, for each message that it sends or receives; not pinned down
on_node_latency: 534 ns       # an empty message within a node; not pinned down
off_node_latency: 1.58 us     # an empty message through one switch
fault_time: 1.00 us           # a page fault; not pinned down
copy_rate: 3.24 GB/s          # a core, copying to itself; not pinned down
on_node_rate: 3.33 GB/s       # a core, with ranks of its node
off_node_rate: 3.01 GB/s      # a core, with other nodes; not pinned down
link_rate: 12.6 GB/s          # a node's link, in each direction
memory_rate: 78.8 GB/s        # all copying within a node; not pinned down
two_way_cost: 0.997%          # what traffic takes of a link's other direction; not pinned down
node_message_time: 30 ns      # a node's link, for each message; not pinned down
link_loss: 6%                 # added to bytes, when the nodes that one sends to double; from published machines
message_loss: 17%             # added to a message, when a rank's partners double; from published machines
further_link_loss: 6%         # the first, beyond the measured nodes; from published machines
further_message_loss: 17%     # the second, likewise; from published machines
crowding_time: 500 ns         # a message, if its node has thousands under way; from published machines
collective_factor: 100%       # other collectives, over what their algorithms give; from published machines

# A prediction's range is what these sets give, widened by the model's error.
# They fit about as well. Their times and rates are factors on those above.
error: 7.6%
alternatives:
  - {fault_time: 0.25, further_link_loss: 0.1, further_message_loss: 0.02, crowding_time: 0.001, collective_factor: 0.5}
  - {fault_time: 4, further_link_loss: 5, further_message_loss: 9, crowding_time: 3, collective_factor: 2}
  - {message_time: 0.991, copy_rate: 4.48, on_node_rate: 0.963, off_node_rate: 0.972}
  - {call_time: 0.223, off_node_latency: 1.01}
  - {memory_rate: 4.48}
  - {two_way_cost: 0.223}
  - {call_time: 4.48, off_node_latency: 0.993}
  - {two_way_cost: 4.48}
  - {node_message_time: 0.223}
  - {message_time: 1.01, copy_rate: 0.344, on_node_rate: 1.03, off_node_rate: 1.02}
  - {message_time: 1.03, on_node_latency: 0.404, off_node_latency: 1.09}
  - {off_node_rate: 2.46}
  - {copy_rate: 0.493, on_node_rate: 1.14, off_node_rate: 0.948, link_rate: 0.966, two_way_cost: 0.943, node_message_time: 0.987}
  - {memory_rate: 0.518}
  - {copy_rate: 1.75, on_node_rate: 0.902, off_node_rate: 1.04, link_rate: 1.03, two_way_cost: 1.05, node_message_time: 1.01}
  - {message_time: 0.98, on_node_latency: 1.72, off_node_latency: 0.952}
  - {node_message_time: 1.65}
  - {message_time: 0.625, on_node_latency: 1.02, off_node_latency: 1.14}
  - {call_time: 0.992, message_time: 0.65, on_node_latency: 0.861, off_node_latency: 1.15}
  - {call_time: 1.01, message_time: 1.37, on_node_latency: 1.11, off_node_latency: 0.905}
  - {message_time: 1.07, on_node_latency: 0.983, off_node_latency: 0.983, copy_rate: 1.34, on_node_rate: 1.03, off_node_rate: 0.791, link_rate: 1.01}
  - {message_time: 1.33, on_node_latency: 0.988, off_node_latency: 0.923}
  - {copy_rate: 1.03, on_node_rate: 0.943, off_node_rate: 0.984, link_rate: 1.06, two_way_cost: 1.09, node_message_time: 1.02}
  - {copy_rate: 0.972, on_node_rate: 1.06, off_node_rate: 1.02, link_rate: 0.947, two_way_cost: 0.917, node_message_time: 0.978}
