#include "base/worker_group.h"

#include "base/error.h"

namespace zarr::core {

// A message is "status size text", where the status 0 is success.
std::vector<std::string> WorkerGroup::share(FunctionRef<std::string()> step) const {
  if (size == 1) return {step()};
  Kind kind{};
  std::string text;
  try {
    text = step();
  } catch (const std::exception&) {
    const Error error = current_error();
    kind = error.kind();
    text = error.what();
  }
  const std::string all = gather(concat(static_cast<int>(kind), ' ', text.size(), ' ', text));

  std::string_view rest = all;
  const auto take_number = [&] {
    const size_t end = rest.find(' ');
    const auto number =
        end == std::string_view::npos ? std::nullopt : parse_number<size_t>(rest.substr(0, end));
    if (!number)
      throw Error(Kind::invalid_argument, "the gather callback must give the bytes of all ", size,
                  " workers");
    rest.remove_prefix(end + 1);
    return *number;
  };
  std::vector<std::string> texts;
  while (texts.size() < size) {
    const size_t status = take_number();
    const size_t length = take_number();
    texts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(texts.back().size());
    if (status != 0) throw Error(static_cast<Kind>(status), texts.back());
  }
  return texts;
}

void WorkerGroup::together(FunctionRef<void()> step) const {
  share([&] {
    step();
    return std::string();
  });
}

void WorkerGroup::by_leader(FunctionRef<void()> step) const {
  together([&] {
    if (leads()) step();
  });
}

}  // namespace zarr::core
