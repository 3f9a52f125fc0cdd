#include <skewbench/strategies/cluster_formats/formats.h>

namespace skewbench {

// `auto` takes the last that recognises a file, so a program's own formats are asked first.
Catalog<ClusterFormatInfo> builtin_cluster_formats() {
  return {"cluster format",
          {{.name = "auto", .summary = "whichever of the others the file looks like"},
           twemproxy_config_format(),
           haproxy_config_format(),
           nginx_config_format(),
           kinesis_shards_format(),
           kafka_topics_format(),
           nodetool_ring_format(),
           redis_layout_format(),
           node_csv_format()}};
}

}  // namespace skewbench
