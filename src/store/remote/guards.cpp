#include "store/remote/guards.h"

#include "base/key.h"
#include "store/local/file.h"
#include "store/remote/crypto.h"

namespace zarr::core {

// A condition counts as honoured if a write fails when it is false, and succeeds when it is true.
class Guards::Trial {
 public:
  Trial(const Bucket& bucket, const std::string& folder, Write write)
      : bucket_(bucket), name_(join_key(folder, name_of(temporary_beside("")))), write_(write) {}

  Spelling run() {
    const Spelling found = write_ == Write::erase ? try_erases() : try_puts();
    // A writer need not be allowed to delete.
    if (exists_) answer_to([&] { return bucket_.erase(name_); });
    return found;
  }

 private:
  enum class Answer { done, conflict, refused };

  static Answer answer_to(FunctionRef<bool()> request) {
    try {
      return request() ? Answer::done : Answer::conflict;
    } catch (const Refusal&) {
      return Answer::refused;
    }
  }

  Spelling try_puts() {
    const Condition absent{Condition::Type::absent};
    if (put(absent) != Answer::done) {
      create();  // throws if the trouble is not with the condition
      return Spelling::ignored;
    }
    if (put(absent) != Answer::conflict || version_.empty()) return Spelling::ignored;
    for (const Spelling spelling : {Spelling::as_given, Spelling::unquoted}) {
      const Condition first = spelled({Condition::Type::version, version_}, spelling);
      if (put(first) == Answer::done) return put(first) == Answer::conflict ? spelling : Spelling::ignored;
    }
    return Spelling::ignored;
  }

  Spelling try_erases() {
    create();
    for (const Spelling spelling : {Spelling::as_given, Spelling::unquoted}) {
      const Answer to_false = erase(R"("00000000000000000000000000000000")", spelling);
      if (to_false == Answer::done) break;
      if (to_false == Answer::conflict && erase(version_, spelling) == Answer::done) return spelling;
    }
    return Spelling::ignored;
  }

  void create() {
    bucket_.put({.name = name_, .pieces = {}, .new_version = &version_});
    exists_ = true;
    if (version_.empty()) version_ = bucket_.version_of(get());
  }

  // Each put stores other bytes, and so makes a new version.
  Answer put(const Condition& condition) {
    const std::string content = random_hex(8);
    const Bytes bytes = as_bytes(content);
    std::string version;
    const Answer answer = answer_to([&] {
      const bool is_done =
          bucket_.put({name_, Pieces(&bytes, 1), condition, "", &version, write_ == Write::put_in_parts});
      if (is_done && !version.empty()) return true;
      // A write whose answer was lost is sent again, and then fails its own condition.
      const HttpResponse stored = get();
      version = bucket_.version_of(stored);
      return is_done || as_text(stored.body) == content;
    });
    if (answer == Answer::done) {
      exists_ = true;
      version_ = version;
    }
    return answer;
  }

  Answer erase(const std::string& version, Spelling spelling) {
    const Answer answer = answer_to([&] {
      return bucket_.erase(name_, spelled({Condition::Type::version, version}, spelling)) ||
             bucket_.says_missing(get());
    });
    exists_ = answer != Answer::done;
    return answer;
  }

  HttpResponse get() const { return bucket_.send(Service::request_for("GET", name_)); }

  const Bucket& bucket_;
  const std::string name_;
  const Write write_;
  bool exists_ = false;
  std::string version_;
};

Guards::Guards(const Bucket& bucket, std::string folder) : bucket_(bucket), folder_(std::move(folder)) {}

Guards::Spelling Guards::spelling_for(Write write) {
  if (bucket_.surely_honours_conditions()) return Spelling::as_given;
  std::atomic<Spelling>& spelling = spellings_[static_cast<size_t>(write)];
  if (spelling != Spelling::unknown) return spelling;
  const KeyLock one_trial(hash_place(join_key(bucket_.identity(), folder_)), "/conditions");
  if (spelling == Spelling::unknown) spelling = Trial(bucket_, folder_, write).run();
  return spelling;
}

void Guards::adopt(int64_t tried) {
  if (tried > 0 && tried <= static_cast<int64_t>(Spelling::unquoted))
    spellings_[0] = static_cast<Spelling>(tried);
}

Condition Guards::spelled(Condition condition, Spelling spelling) {
  if (spelling == Spelling::unquoted) std::erase(condition.version, '"');
  return condition;
}

// Where only a plain put is guarded, a large value goes up in one.
Guards::Write Guards::write_for(Pieces pieces) {
  const bool in_parts = bucket_.is_large(pieces) && (total_bytes(pieces) > most_bytes_at_once ||
                                                     spelling_for(Write::put_in_parts) != Spelling::ignored);
  return in_parts ? Write::put_in_parts : Write::put;
}

bool Guards::cover_put(Pieces pieces) {
  return cover_puts() && spelling_for(write_for(pieces)) != Spelling::ignored;
}

bool Guards::put(Upload upload) {
  if (!cover_put(upload.pieces))
    refuse(concat("this server ignores the conditions that guard a write of ", total_bytes(upload.pieces),
                  " bytes"));
  const Write write = write_for(upload.pieces);
  upload.condition = spelled(upload.condition, spelling_for(write));
  upload.in_parts = write == Write::put_in_parts;
  return bucket_.put(upload);
}

bool Guards::erase(const std::string& name, const Condition& condition) {
  if (!cover_erases()) refuse("this server ignores the condition that guards a deletion");
  return bucket_.erase(name, spelled(condition, spelling_for(Write::erase)));
}

void Guards::refuse(std::string_view cause) {
  throw Error(Kind::unsupported, cause,
              "; write whole chunks or, if no other process writes, set the option sole_writer=true");
}

}  // namespace zarr::core
