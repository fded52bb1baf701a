#define FMT_HEADER_ONLY
#include <fmt/format.h>

std::string describe(const std::string &name, long count, double share) {
  return fmt::format("{:>12} {:#x} {:.3f}", name, count, share);
}
