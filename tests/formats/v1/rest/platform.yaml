# A platform file of a2av, for `a2av simulate --platform`. It was fitted to:
#   trace.a2av: measured 20.8 us, predicted 21.5 us
format_version: 1

# As in Open MPI v4.1.4
algorithm: ompi
empty_messages: sent
throttle: 32
eager_limit: 8192

call_time: 1.55 us            # a call, before its first message; not pinned down
message_time: 165 ns          # a core, for each message that it sends or receives; not pinned down
on_node_latency: 595 ns       # an empty message within a node; not pinned down
off_node_latency: 1.50 us     # an empty message through one switch; not pinned down
fault_time: 1.00 us           # a page fault; not pinned down
copy_rate: 5 GB/s             # a core, copying to itself; not pinned down
on_node_rate: 2.54 GB/s       # a core, with ranks of its node; not pinned down
off_node_rate: 6 GB/s         # a core, with other nodes; not pinned down
link_rate: 12.5 GB/s          # a node's link, in each direction; not pinned down
memory_rate: 79.9 GB/s        # all copying within a node; not pinned down
two_way_cost: 1%              # what traffic takes of a link's other direction; not pinned down

# A prediction's range is what these sets give, widened by the model's error.
# They fit about as well. Their times and rates are factors on those above.
error: 5.0%
alternatives:
  - {off_node_latency: 0.25, fault_time: 0.25, copy_rate: 4, off_node_rate: 4, link_rate: 4, two_way_cost: 0.25}
  - {off_node_latency: 4, fault_time: 4, copy_rate: 0.25, off_node_rate: 0.25, link_rate: 0.25, two_way_cost: 4}
  - {memory_rate: 4.48}
  - {call_time: 1.16, message_time: 0.223, on_node_latency: 1.05, on_node_rate: 0.856}
  - {memory_rate: 0.223}
  - {call_time: 0.898, message_time: 2.95, on_node_latency: 0.965, on_node_rate: 1.12}
  - {call_time: 1.21, message_time: 1.04, on_node_latency: 0.357, on_node_rate: 0.819}
  - {call_time: 0.858, message_time: 0.972, on_node_latency: 2.29, on_node_rate: 1.17}
  - {call_time: 0.595, message_time: 1.08, on_node_latency: 1.15, on_node_rate: 0.653}
  - {call_time: 1.55, message_time: 1.08, on_node_latency: 1.16, on_node_rate: 1.66}
  - {call_time: 1.63, message_time: 0.933, on_node_latency: 0.88, on_node_rate: 1.49}
  - {call_time: 0.658, message_time: 0.926, on_node_latency: 0.869, on_node_rate: 0.619}
