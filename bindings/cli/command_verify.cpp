#include "command.h"

namespace zarrctl {

Command verify_command() {
  return {"verify", "Not built yet", "", {}, {"verify --help"}, [](const Arguments&, Output&) { return 1; }};
}

}  // namespace zarrctl
