// Conditional writes, in the form that the server was shown to honour. Some servers ignore a condition
// without a word, on all requests or on some, and some refuse an ETag in its quotes.
#pragma once

#include "store/remote/service.h"

namespace zarr::core {

class Guards {
 public:
  // Each kind of request is tried when it is first needed, on a temporary object in `folder`.
  Guards(const Bucket& bucket, std::string folder);

  bool cover_puts() { return spelling_for(Write::put) != Spelling::ignored; }
  bool cover_put(Pieces pieces);
  bool cover_erases() { return cover_puts() && spelling_for(Write::erase) != Spelling::ignored; }

  // What is known of plain puts, as a number for another process.
  int64_t tried() const { return static_cast<int64_t>(spellings_[0].load()); }
  void adopt(int64_t tried);

  // As the bucket's own, but they throw Kind::unsupported for what is not covered.
  bool put(Upload upload);
  bool erase(const std::string& name, const Condition& condition);

  [[noreturn]] static void refuse(std::string_view cause);

 private:
  enum class Write { put, put_in_parts, erase };
  // How the server wants a version in a condition.
  enum class Spelling { unknown, ignored, as_given, unquoted };
  class Trial;

  static Condition spelled(Condition condition, Spelling spelling);
  Spelling spelling_for(Write write);
  Write write_for(Pieces pieces);

  const Bucket& bucket_;
  const std::string folder_;
  std::atomic<Spelling> spellings_[3] = {};  // by Write
};

}  // namespace zarr::core
