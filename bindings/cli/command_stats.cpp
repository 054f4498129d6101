#include "command.h"

namespace zarrctl {

Command stats_command() {
  return {"stats", "Not built yet", "", {}, {"stats --help"}, [](const Arguments&, Output&) { return 1; }};
}

}  // namespace zarrctl
